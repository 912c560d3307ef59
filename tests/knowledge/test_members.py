"""Files inside a mail or an archive."""

from email.message import EmailMessage

import pytest

from custom_components.extended_openai_conversation.knowledge.index import updates
from custom_components.extended_openai_conversation.runtime import async_get_runtime
from tests.common import DOMAIN, Caller, denied, write
from tests.documents.pdfs import text_pdf

from .test_library import listing, paths, reload, search

TRIP = "mail/letter.eml/trip.pdf"
KEY = b"-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n"


def mail(attachments, body="See the attachment"):
    message = EmailMessage()
    message["From"], message["To"] = "ann@example.com", "bob@example.com"
    message["Subject"], message["Date"] = "Hello", "Mon, 5 Jan 2026 10:00:00 +0000"
    message.set_content(body)
    for name, data in attachments.items():
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return message.as_bytes()


PDF = text_pdf("Pack warm clothes", "The ferry leaves at nine")
LETTER = mail({"trip.pdf": PDF, "list.txt": b"walrus"})


@pytest.fixture
async def agent(make_agent):
    tools = ["read_file", "list_files", "search_files", "write_file"]
    return await make_agent(file_tools=tools)


async def test_every_tool_takes_the_path(agent, workspace):
    write(workspace / "mail/letter.eml", LETTER)
    write(workspace / "other.txt", "Another ferry")
    [hit] = await search(agent, "ferry", path="mail")
    assert (hit["path"], hit["page"]) == (TRIP, 2)
    for path in (TRIP, hit["id"], "Mail/LETTER.eml/Trip.pdf"):
        assert "at nine" in (await agent.call("read_file", {"path": path}))["content"]
    for path in (TRIP, hit["id"], "mail/letter.eml"):
        assert await paths(agent, "ferry", path=path) == [TRIP]

    assert (await listing(agent))["mail/letter.eml"]["files_inside"] == 2
    listed = await agent.action("list_files", path="mail/letter.eml", pattern="*.pdf")
    [entry] = listed["entries"]
    assert (entry["path"], entry["id"], entry["size"]) == (TRIP, hit["id"], len(PDF))
    assert TRIP in (await agent.action("read_file", path="mail/letter.eml"))["note"]

    missing = await agent.call("read_file", {"path": "mail/letter.eml/trap.pdf"})
    assert missing["suggestions"][0] == TRIP
    assert "error" in await agent.call("write_file", {"path": TRIP, "content": "x"})
    assert (workspace / "mail/letter.eml").read_bytes() == LETTER


async def test_page_downloads_a_member(agent, workspace, hass_client):
    write(workspace / "mail/letter.eml", LETTER)
    client = await hass_client()
    response = await client.get(f"/api/{DOMAIN}/file?path={TRIP.encode().hex()}")
    assert await response.read() == PDF


async def test_members_follow_their_file(agent, workspace):
    letter = write(workspace / "a.eml", mail({"inner.eml": LETTER}))
    [hit] = await search(agent, "ferry")
    assert hit["path"] == "a.eml/inner.eml/trip.pdf"

    async def found():
        return [(one["id"], one["path"]) for one in await search(agent, "ferry")]

    await reload(agent)
    assert await found() == [(hit["id"], hit["path"])]
    letter = letter.rename(workspace / "b.eml")
    assert await found() == [(hit["id"], "b.eml/inner.eml/trip.pdf")]

    letter.write_bytes(mail({"inner.eml": mail({"list.txt": b"pelican"})}))
    assert await paths(agent, "ferry walrus pelican") == ["b.eml/inner.eml/list.txt"]
    assert "error" in await agent.call("read_file", {"path": hit["id"]})
    letter.unlink()
    assert await paths(agent, "pelican") == []


async def test_only_changed_members_are_indexed_again(hass, agent, workspace):
    write(workspace / "a.eml", mail({"a.txt": b"walrus", "b.txt": b"beaver"}))
    await search(agent, "walrus")
    heard = set()
    async_get_runtime(hass).library.async_subscribe(heard.update)
    write(workspace / "a.eml", mail({"a.txt": b"walrus", "b.txt": b"badger"}))
    assert await paths(agent, "badger beaver") == ["a.eml/b.txt"]
    assert await paths(agent, "beaver") == []
    assert heard == {"a.eml", "a.eml/b.txt"}


async def test_members_of_a_private_file_are_private(agent, workspace):
    letter = write(workspace / "letter.eml", LETTER)
    [hit] = await search(agent, "ferry", Caller.USER)
    (workspace / "private").mkdir()
    letter.rename(workspace / "private/letter.eml")
    assert await paths(agent, "ferry trip", by=Caller.USER) == []
    path = "private/letter.eml/trip.pdf"
    assert await paths(agent, "ferry") == [path]
    for tool, name in (
        ("read_file", path),
        ("read_file", hit["id"]),
        ("list_files", "private/letter.eml"),
    ):
        result = await agent.call(tool, {"path": name}, by=Caller.USER)
        assert result == {"error": denied(name)}


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("secrets.yaml", b"a: walrus"),
        ("tls.key", b"walrus"),
        ("a.txt", KEY + b"walrus"),
    ],
)
async def test_forbidden_member_is_refused(agent, workspace, name, data):
    write(workspace / "letter.eml", mail({name: data}))
    assert await paths(agent, "walrus") == []
    result = await agent.call("read_file", {"path": f"letter.eml/{name}"})
    assert result["error"] == denied(f"letter.eml/{name}")


async def test_depth_is_limited(agent, workspace):
    data = mail({"deep.txt": b"walrus"}, "pelican")
    for _ in range(4):
        data = mail({"m.eml": data})
    write(workspace / "m.eml", data)
    last = "/".join(["m.eml"] * 5)
    assert await paths(agent, "walrus pelican") == [last]
    result = await agent.call("read_file", {"path": f"{last}/deep.txt"})
    assert "inside 4 others" in result["error"]


async def test_members_of_members_are_limited(agent, workspace, monkeypatch):
    monkeypatch.setattr(updates, "_NESTED_FILES", 0)
    monkeypatch.setattr(updates, "_BYTES_PER_NESTED_FILE", 10**6)
    write(workspace / "a.eml", mail({"inner.eml": LETTER}))
    result = {"indexing": True}
    while "indexing" in result:
        result = await agent.action("search_files", query="ferry")
    assert (result["results"], result["unread"]) == ([], 1)
    assert await paths(agent, "ferry", path="a.eml/inner.eml/trip.pdf")
    # A member that failed gets another try when the file around it changes.
    monkeypatch.setattr(updates, "_NESTED_FILES", 10)
    write(workspace / "a.eml", mail({"inner.eml": LETTER}, "Sent again"))
    assert await paths(agent, "ferry") == ["a.eml/inner.eml/trip.pdf"]


async def test_a_mail_in_a_mailbox_is_found_and_counted_once(agent, workspace):
    start = b"From ann@example.com Mon Jan  5 10:00:00 2026\n"
    write(workspace / "old.mbox", start + mail({}, "The ferry is late"))
    member = "old.mbox/2026-01-05 Hello.eml"
    assert await paths(agent, "ferry") == [member]
    assert await paths(agent, "ferry", path="old.mbox") == [member]
    for path, found in (("", member), ("old.mbox", member), ("*.mbox", "old.mbox")):
        counted = await agent.action("grep_files", pattern="ferry", path=path)
        assert counted["files"] == {found: 1}


async def test_an_attachment_is_found_by_the_subject_of_its_mail(agent, workspace):
    write(workspace / "a.eml", mail({"1.pdf": PDF, "2.eml": b"Subject: Bye\n\nNo"}))
    assert sorted(await paths(agent, "hello")) == ["a.eml", "a.eml/1.pdf"]
