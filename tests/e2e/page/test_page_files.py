"""Looking after the files on the page."""

import os
import unicodedata

from playwright.sync_api import expect
import pytest

from scripts.devtools.household import configure_agent
from scripts.devtools.project import DOMAIN
from tests.documents.pdfs import encrypted_pdf
from tests.support.model_server import call, text, tool_calls

from .steps import (
    MARKUP,
    PHONE,
    answer,
    ask,
    choose,
    drop,
    give,
    look,
    press,
    row,
    saved,
    search,
    visit,
)


def test_from_an_empty_page_to_many_files(ha, workspace, page, tmp_path):
    visit(ha, page)
    expect(page.get_by_text("Add the manuals of your appliances")).to_be_visible()
    expect(row(page, "private")).to_contain_text("Administrators only")
    look(page, "empty")

    names = [f"Müller scan {number}.txt" for number in (1, 2, 3, 4, 5, 6, 7, 10)]
    give(page, "upload", saved(tmp_path, dict.fromkeys(names, b"old")))
    expect(page.locator(".listing .name")).to_have_text(["private", *names])
    from_a_mac = {unicodedata.normalize("NFD", name): b"new" for name in names}
    for reply, content in (("Skip all", "old"), ("Replace all", "new")):
        give(page, "upload", saved(tmp_path, from_a_mac))
        expect(page.get_by_text("8 files are already there")).to_be_visible()
        look(page, "replace")
        answer(page, reply)
        expect(page.locator(".uploads li")).to_have_count(0)
        assert [one.read_text() for one in workspace.glob("M*")] == [content] * 8

    ha.write(f"{DOMAIN}/Insurance.pdf", encrypted_pdf())
    expect(row(page, "Insurance")).to_contain_text("This file needs a password")
    press(page, "Actions for Insurance.pdf")
    look(page, "menu")
    (workspace / "Insurance.pdf").unlink()
    expect(row(page, "Insurance")).to_have_count(0)

    for number in range(150):
        ha.write(f"{DOMAIN}/many/{number}.txt", "")
    row(page, "many").click()
    press(page, "Next")
    expect(page.get_by_text("101\N{EN DASH}150 of 150")).to_be_visible()
    search(page, "43.t")
    expect(page.locator(".listing .name")).to_have_text(["many/43.txt", "many/143.txt"])


@pytest.mark.parametrize("browser_context", ["chromium"], indirect=True)
def test_a_german_user_is_spoken_to_in_german(ha, workspace, browser_context):
    ha.write(f"{DOMAIN}/Police.pdf", encrypted_pdf()[:300])
    with browser_context.browser.new_context(locale="de", viewport=PHONE) as german:
        german.add_init_script(ha.browser_login_script())
        page = german.new_page()
        page.goto(f"{ha.url}/{DOMAIN}")
        expect(page.get_by_role("button", name="Hochladen", exact=True)).to_be_visible()
        expect(row(page, "Police")).to_contain_text("Diese Datei ist beschädigt")
        look(page, "german")


def test_rename_move_and_delete(ha, workspace, page):
    name = f"{MARKUP} ü+#%.txt"
    ha.write(f"{DOMAIN}/b.txt", "b")
    visit(ha, page)
    drop(page.locator(".files"), name)
    with page.expect_download() as download:
        choose(page, name, "Download")
    assert download.value.url.startswith(f"{ha.url}/api/{DOMAIN}/file")

    choose(page, name, "Rename")
    field = page.locator("ha-dialog input")
    field.fill("b")
    field.press("Enter")
    expect(page.get_by_text("That name is taken: b.txt")).to_be_visible()
    look(page, "rename")
    field.fill("Taxes")
    answer(page, "Rename")
    assert (workspace / "Taxes.txt").read_text() == name

    choose(page, None, "Select several")
    row(page, "Taxes.txt").click()
    row(page, "b.txt").click()
    look(page, "select")
    press(page, "Move")
    page.locator(".picker .row").filter(has_text="private").wait_for()
    look(page, "move")
    page.locator(".picker .row").filter(has_text="private").click()
    press(page, "New folder")
    field.fill("2026")
    answer(page, "Create")
    answer(page, "Move here")
    assert sorted(os.listdir(workspace / "private/2026")) == ["Taxes.txt", "b.txt"]

    expect(page.locator(".selecting")).to_be_hidden()
    drop(row(page, "private"), "will.txt")
    expect(page.locator(".uploads li")).to_have_count(0)
    row(page, "private").click()
    drop(page.get_by_role("button", name="All files"), "menu.txt")
    expect(page.locator(".uploads li")).to_have_count(0)
    choose(page, "will.txt", "Move")
    press(page, "Move here")
    expect(page.get_by_text("Make this readable for everyone?")).to_be_visible()
    look(page, "leaving-private")
    answer(page, "Cancel")
    answer(page, "Cancel")
    assert (workspace / "menu.txt").exists()
    will = workspace / "private/will.txt"

    choose(page, "will.txt", "Delete")
    look(page, "delete")
    assert will.exists()
    answer(page, "Delete")
    assert not will.exists()
    choose(page, None, "Deleted files")
    restore = page.get_by_role("button", name="Restore private/will.txt")
    expect(restore).to_be_visible()
    look(page, "deleted")
    restore.click()
    expect(restore).to_have_count(0)
    answer(page, "Close")
    assert will.read_text() == "will.txt"
    choose(page, "will.txt", "Delete")
    answer(page, "Delete")
    choose(page, None, "Deleted files")
    press(page, "Remove private/will.txt for good")
    page.get_by_text("Remove this for good?").wait_for()
    answer(page, "Remove for good")
    expect(restore).to_have_count(0)


def test_what_an_agent_overwrote_is_restored(ha, entry_id, server, workspace, page):
    configure_agent(ha, entry_id, functions="", file_tools=["write_file"])
    note = f"The spare key is with the neighbour, says {page.context.browser.version}."
    ha.write(f"{DOMAIN}/keys.md", note + MARKUP)
    visit(ha, page)
    arguments = {"path": "keys.md", "content": "Gone"}
    server.queue(tool_calls(call("write_file", arguments)), text("Noted"))
    ask(page, "Note this")
    expect(page.get_by_role("button", name="Changed keys.md")).to_be_visible()
    expect(row(page, "keys.md")).to_contain_text("4 bytes")

    choose(page, "keys.md", "Earlier versions")
    page.get_by_role("radio", name=note).check()
    look(page, "versions")
    answer(page, "Restore")
    assert (workspace / "keys.md").read_text() == note + MARKUP


def test_a_folder_is_added_by_its_form(ha, entry_id, page, tmp_path):
    share = tmp_path / "share"
    share.mkdir()
    (share / "Boiler.txt").write_text("Serviced in May")
    page.goto(f"{ha.url}/config/integrations/integration/{DOMAIN}")
    for name, path, readers in (
        ("scans", share, "Anyone who can talk to an agent can now"),
        ("config", ha.config_dir, "because it holds a configuration.yaml"),
    ):
        page.get_by_role("button", name="Add folder").click()
        page.get_by_role("textbox", name="Name").fill(name)
        page.get_by_role("textbox", name="Path").fill(str(path))
        press(page, "Submit")
        expect(page.get_by_text(readers)).to_be_visible()
        press(page, "Finish")

    visit(ha, page, "scans")
    expect(row(page, "Boiler")).to_contain_text("Searchable")
    expect(page.get_by_role("button", name="Upload")).to_have_count(0)
    press(page, "Actions for Boiler.txt")
    expect(page.get_by_role("menuitem")).to_have_text(["Ask about it", "Download"])
    look(page, "added-folder")
    page.keyboard.press("Escape")
    share.rename(tmp_path / "away")
    press(page, "All files")
    expect(row(page, "scans")).to_contain_text("Not connected")
    look(page, "away")
    for one in ha.ws("config_entries/subentries/list", entry_id=entry_id):
        if one["subentry_type"] == "folder":
            ids = {"entry_id": entry_id, "subentry_id": one["subentry_id"]}
            ha.ws("config_entries/subentries/delete", **ids)
