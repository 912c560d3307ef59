"""What the page lists and finds, without a browser."""

import json
import os
import sqlite3
import unicodedata

from pytest_homeassistant_custom_component.common import async_capture_events

from tests.common import DOMAIN, write
from tests.documents.pdfs import encrypted_pdf, text_pdf
from tests.documents.test_picture import black_png

from .conftest import marks


async def test_a_listing_has_facts_and_no_words(settled, workspace, config_dir):
    write(workspace / "scan 10.pdf", encrypted_pdf())
    write(workspace / "scan 2.pdf", text_pdf("Contents")[:300])
    write(workspace / "Ärzte 2026-03-04.md", "# Doctors\n\nDentist")
    write(workspace / "wall.png", black_png(14_200))

    private, doctors, cut, locked, huge = (await settled())["entries"]

    assert private == {"path": "private/"}
    assert (doctors["title"], doctors["date"]) == ("Doctors", "2026-03-04")
    assert cut["reason"] == ["is_damaged", {"path": "scan 2.pdf"}]
    assert locked["reason"] == ["password_protected", {"path": "scan 10.pdf"}]
    assert huge["reason"] == ["too_many_pixels", {"path": "wall.png", "limit": "200"}]
    [index] = (config_dir / ".cache" / DOMAIN).glob("*.db")
    db = sqlite3.connect(index)
    stored = [json.loads(one) for (one,) in db.execute("SELECT record FROM files")]
    db.close()
    problems = [one["problem"] for one in stored if one["problem"]]
    assert sorted(problems) == [cut["reason"], locked["reason"], huge["reason"]]


async def test_every_matching_file_is_found(settled, command, workspace):
    for number in range(45):
        terms = "".join(f"Term {number}.{n} applies to you. " for n in range(22))
        write(workspace / f"{number}.txt", f"🙂 {terms}Die Stromrechnungen.")
    await settled()

    files, offset = [], 0
    while offset is not None:
        found = await command("search", query="Stromrechnung", offset=offset)
        assert found["total"] == 45
        files += found["files"]
        offset = found["next_offset"]

    assert len({one["path"] for one in files}) == len(files) == 45
    for one in files:
        assert marks(one["places"][0]["snippet"]) == ["Stromrechnungen"]


async def test_only_opening_a_file_is_logged(hass, settled, command, workspace):
    write(workspace / "a.txt")
    events = async_capture_events(hass, f"{DOMAIN}_file_access")
    await settled()
    await command("search", query="text")
    await command("view", path="a.txt", opening=True)
    await command("view", path="a.txt", line=2)
    assert [(one.data["action"], one.data["path"]) for one in events] == [
        ("read", "a.txt")
    ]


async def test_another_unicode_form_is_the_same_name(command, workspace):
    write(workspace / "Büro/Müller.txt")
    write(workspace / "a.txt")
    folder, name = (unicodedata.normalize("NFD", one) for one in ("Büro", "Müller.txt"))
    assert await command("make_folder", path=folder) == "already_exists"
    assert await command("check_upload", path=f"{folder}/{name}") == "already_exists"
    moving = {"path": "a.txt", "new_path": f"Büro/{name}"}
    assert await command("rename", **moving) == "already_exists"
    assert await command("rename", path="a.txt", new_path=f"{folder}/a.txt") is None
    assert sorted(os.listdir(workspace / "Büro")) == ["Müller.txt", "a.txt"]


async def test_the_page_is_told_of_a_new_file(hass, settled, hass_ws_client, workspace):
    await settled()
    client = await hass_ws_client(hass)
    await client.send_json_auto_id({"type": f"{DOMAIN}/subscribe"})
    assert (await client.receive_json())["success"]
    write(workspace / "a.txt")
    await settled()
    assert (await client.receive_json(timeout=10))["type"] == "event"
