"""The sidebar page, in Chromium. SCREENSHOTS names a folder to keep pictures in."""

import json
import os
from pathlib import Path
import shutil

from playwright.sync_api import expect, sync_playwright
import pytest

from scripts.devtools.household import configure_agent
from scripts.devtools.project import DOMAIN
from tests.documents.pdfs import encrypted_pdf, text_pdf
from tests.support.model_server import call, text, tool_calls

DESKTOP, PHONE = {"width": 1280, "height": 720}, {"width": 390, "height": 780}
MARKUP = "<img src=x onerror=alert(1)>"
FAULT = "Error E24: the drain hose is blocked.\nStraighten it and clean the filter."
MANUAL = text_pdf(
    *(FAULT if n == 37 else f"Chapter {n}: loading the racks." for n in range(1, 61))
)


@pytest.fixture
def workspace(ha, entry_id):
    return ha.config_dir / DOMAIN


@pytest.fixture
def page(ha):
    """Return a logged-in page, which must not fail or load anything from outside."""
    faults = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport=DESKTOP)
        page.set_default_timeout(15_000)
        expect.set_options(timeout=15_000)
        page.add_init_script(ha.browser_login_script())
        page.on("dialog", faults.append)
        page.on("pageerror", lambda e: DOMAIN in (e.stack or "") and faults.append(e))
        page.on("request", lambda r: r.url.startswith(ha.url) or faults.append(r.url))
        yield page
        browser.close()
    assert not faults


def look(page, name):
    """Check that the page fits each screen, in each theme."""
    page.mouse.move(0, 0)
    for device, viewport in (("phone", PHONE), ("desktop", DESKTOP)):
        page.set_viewport_size(viewport)
        page.wait_for_function("document.documentElement.scrollWidth <= innerWidth")
        if folder := os.environ.get("SCREENSHOTS"):
            for scheme in ("dark", "light"):
                page.emulate_media(color_scheme=scheme)
                page.wait_for_timeout(300)
                page.screenshot(path=Path(folder, f"{name}-{device}-{scheme}.png"))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def choose(page, name, action):
    press(page, f"Actions for {name}")
    page.get_by_role("menuitem", name=action).click()


def give(page, field, name, data):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    page.locator(f"input[name={field}]").set_input_files(file)


def drop(page, target, name):
    transfer = page.evaluate_handle(
        """name => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([name], name));
            return transfer;
        }""",
        name,
    )
    target.dispatch_event("drop", {"dataTransfer": transfer})


def ask(page, question):
    page.get_by_label("Question").fill(question)
    page.keyboard.press("Enter")


def test_a_manual_from_upload_to_deletion(ha, entry_id, server, workspace, page):
    configure_agent(ha, entry_id, functions="")
    (workspace / "private").mkdir(exist_ok=True)
    ha.write(f"{DOMAIN}/Insurance.pdf", encrypted_pdf())
    page.goto(f"{ha.url}/{DOMAIN}")
    give(page, "upload", "Dishwasher.pdf", MANUAL)
    row = page.get_by_role("listitem").filter(has_text="Dishwasher.pdf")
    expect(row.filter(has_text="60 pages")).to_contain_text("Indexed")
    expect(page.get_by_text("Password-protected")).to_be_visible()
    assert (workspace / "Dishwasher.pdf").read_bytes() == MANUAL

    page.get_by_label("Search all files").fill("What does E24 mean?")
    hit = page.get_by_role("button", name="page 37")
    expect(hit).to_be_visible()
    look(page, "search")
    hit.click()
    expect(page.get_by_role("img", name="Page 37")).to_be_visible()
    expect(page.locator("dialog pre")).to_contain_text("drain hose")
    look(page, "preview")
    press(page, "Next")
    expect(page.locator("dialog pre")).to_contain_text("Chapter 38")
    page.keyboard.press("Escape")
    press(page, "Workspace")

    server.queue(
        tool_calls(call("search_files", {"query": "E24"})),
        text(
            "The drain hose is blocked. Straighten it and clean the filter (page 37)."
        ),
    )
    choose(page, "Dishwasher.pdf", "Ask about it")
    ask(page, "What does E24 mean?")
    expect(page.get_by_role("button", name="Dishwasher.pdf, page 37")).to_be_visible()
    assert "attachment:Dishwasher.pdf" in json.dumps(server.requests[-1].body)
    assert "drain hose" in server.requests[-1].body["messages"][-1]["content"]
    look(page, "files")

    server.queue(
        tool_calls(call("read_file", {"path": "attachment:receipt.txt"})),
        text("<b>Yes</b>"),
    )
    give(page, "attachment", "receipt.txt", b"Bought in March")
    ask(page, "Is it under warranty?")
    expect(page.get_by_role("log")).to_contain_text("<b>Yes</b>")
    expect(page.get_by_role("log")).to_contain_text("Read receipt.txt")
    sent = json.dumps(server.requests[-1].body)
    assert "Bought in March" in sent
    assert "What does E24 mean?" in sent
    assert not list(workspace.rglob("receipt.txt"))

    choose(page, "Dishwasher.pdf", "Delete")
    assert (workspace / "Dishwasher.pdf").exists()
    press(page, "Delete")
    expect(row).to_have_count(0)
    assert not (workspace / "Dishwasher.pdf").exists()
    (workspace / "Insurance.pdf").unlink()


def test_drop_replace_download_and_move(ha, workspace, page):
    name = f"{MARKUP} ü+#%.txt"
    page.goto(f"{ha.url}/{DOMAIN}")
    press(page, "New folder")
    page.keyboard.type("Garden\n")
    press(page, "Garden")
    expect(page.get_by_text("No files yet")).to_be_visible()
    drop(page, page.locator("section.files"), name)
    page.locator(".row").filter(has_text=name).click()
    expect(page.locator("dialog pre")).to_have_text(name)
    press(page, "Close")

    for answer, content in (("Keep the old one", name), ("Replace", "new")):
        give(page, "upload", name, b"new")
        press(page, answer)
        expect(page.get_by_role("progressbar")).to_have_count(0)
        with page.expect_download() as download:
            choose(page, name, "Download")
        assert download.value.path().read_text() == content

    choose(page, name, "Rename or move")
    page.get_by_label("Path").fill("/Garden")
    press(page, "Save")
    expect(page.locator("dialog .alert")).to_have_text("That name is taken: Garden")
    look(page, "rename")
    page.get_by_label("Path").fill("/moved.txt")
    press(page, "Save")
    expect(page.get_by_text("No files yet")).to_be_visible()
    page.go_back()
    expect(page.get_by_text("moved.txt")).to_be_visible()
    (workspace / "moved.txt").unlink()


def test_a_folder_of_5000_files(ha, workspace, page):
    for number in range(5000):
        ha.write(f"{DOMAIN}/many/{number:04}.txt", "text")
    page.goto(f"{ha.url}/{DOMAIN}#folder=many")
    press(page, "Next files")
    expect(page.get_by_text("101\N{EN DASH}200 of 5,000")).to_be_visible()
    page.get_by_label("Search all files").fill("4321.t")
    expect(page.get_by_role("button", name="Actions for 4321.txt")).to_be_visible()
    shutil.rmtree(workspace / "many")


def test_what_an_agent_overwrote_is_restored(ha, entry_id, server, workspace, page):
    configure_agent(ha, entry_id, functions="", file_tools=["write_file"])
    note = f"The spare key is with the neighbour. {MARKUP}"
    ha.write(f"{DOMAIN}/keys.md", note)
    page.goto(f"{ha.url}/{DOMAIN}")
    for content in ("The key is under the mat.", "Gone"):
        arguments = {"path": "keys.md", "content": content}
        server.queue(tool_calls(call("write_file", arguments)), text(content))
        ask(page, "Note this")
        expect(page.get_by_role("log")).to_contain_text(content)
    assert (workspace / "keys.md").read_text() == "Gone"
    expect(page.locator(".row").filter(has_text="keys.md")).to_contain_text(" 4 B")

    choose(page, "keys.md", "Earlier versions")
    page.get_by_role("radio", name=note).check()
    look(page, "versions")
    press(page, "Restore")
    expect(page.locator("dialog.confirm")).to_have_count(0)
    assert (workspace / "keys.md").read_text() == note
    press(page, "Earlier versions of all files")
    expect(page.get_by_role("radio", name="keys.md")).to_have_count(3)
    (workspace / "keys.md").unlink()


def test_private_files_stay_private_and_deleted_ones_return(ha, workspace, page):
    private = workspace / "private"
    private.mkdir(exist_ok=True)
    page.goto(f"{ha.url}/{DOMAIN}")
    row = page.locator(".row").filter(has_text="Administrators only")
    drop(page, row, "will.txt")
    expect(page.get_by_role("progressbar")).to_have_count(0)
    row.click()

    def rename(name, typed):
        choose(page, name, "Rename or move")
        page.get_by_label("Path").fill(typed)
        press(page, "Save")

    rename("will.txt", "testament.txt")
    rename("testament.txt", "/testament.txt")
    asking = page.get_by_role("dialog", name="Move it out of private?")
    expect(asking).to_be_visible()
    look(page, "leaving-private")
    asking.get_by_role("button", name="Cancel").click()
    assert os.listdir(private) == ["testament.txt"]

    choose(page, "testament.txt", "Delete")
    look(page, "delete")
    press(page, "Delete")
    expect(page.get_by_text("No files yet")).to_be_visible()
    press(page, "Deleted files")
    look(page, "deleted")
    press(page, "Restore private/testament.txt")
    press(page, "Close")
    choose(page, "testament.txt", "Delete")
    assert (private / "testament.txt").read_text() == "will.txt"
    press(page, "Delete")
    press(page, "Deleted files")
    press(page, "Remove private/testament.txt for good")
    press(page, "Remove for good")
    expect(page.get_by_text("private/testament.txt")).to_have_count(0)
    assert not os.listdir(private)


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
        look(page, "folder-form")
        press(page, "Submit")
        expect(page.get_by_text(readers)).to_be_visible()
        look(page, "folder-added")
        press(page, "Finish")

    page.goto(f"{ha.url}/{DOMAIN}#folder=scans")
    expect(page.locator(".row").filter(has_text="Boiler")).to_contain_text("Indexed")
    expect(page.get_by_role("button", name="Upload")).to_have_count(0)
    press(page, "Actions for Boiler.txt")
    expect(page.get_by_role("menuitem")).to_have_text(["Ask about it", "Download"])
    look(page, "added-folder")
    page.keyboard.press("Escape")
    share.rename(tmp_path / "away")
    press(page, "Workspace")
    expect(page.locator(".row").filter(has_text="scans")).to_contain_text("Away")
    look(page, "away")
    for one in ha.ws("config_entries/subentries/list", entry_id=entry_id):
        if one["subentry_type"] == "folder":
            ids = {"entry_id": entry_id, "subentry_id": one["subentry_id"]}
            ha.ws("config_entries/subentries/delete", **ids)
