"""Writing and editing files, through specs and the built-in tools."""

import asyncio
import errno
import os

import pytest

from custom_components.extended_openai_conversation.files.write.drafts import Draft
from tests.common import (
    DOMAIN,
    STRING,
    Caller,
    composite,
    denied,
    function,
    read_file,
    template,
    tool_results,
    write,
)
from tests.documents.pdfs import text_pdf
from tests.files.test_web_given import fetches, reading
from tests.files.web import run_site
from tests.support.model_server import call, text, tool_calls

TOOLS = ["read_file", "search_files", "list_files", "write_file", "edit_file"]
GERMAN = "Grüße aus Köln, schöne Tür\r\nzwei\r\ndrei"


def writer(name, path="{{ path }}", **keys):
    body = {"type": "write_file", "path": path, "content": "{{ content }}", **keys}
    return function(name, body, {"path": STRING, "content": STRING})


@pytest.fixture
async def agent(make_agent):
    keys = ("path", "old_text", "new_text")
    editor = {"type": "edit_file"} | {key: f"{{{{ {key} }}}}" for key in keys}
    decoder = composite(
        read_file("data.json", response_variable="file"),
        template("{{ (file.content | from_json).link }}"),
    )
    return await make_agent(
        writer("save"),
        writer("anywhere", allow_dir="{{ config_dir }}"),
        writer("fixed", "{{ config_dir }}/automations.yaml"),
        function("change", editor, dict.fromkeys(keys, STRING)),
        function("decode", decoder),
        file_tools=TOOLS,
    )


async def save(agent, path, content="new", tool="save", **more):
    return await agent.run(tool, {"path": str(path), "content": content, **more})


async def edit(agent, old, new, path="a.txt"):
    return await agent.run("change", {"path": path, "old_text": old, "new_text": new})


async def test_new_text_is_never_open_to_more_users(agent, workspace, monkeypatch):
    write(workspace / "a.txt", "old").chmod(0o600)
    modes, real_write = [], Draft.write

    def note_mode(draft, data):
        modes.append(os.fstat(draft.descriptor).st_mode & 0o777)
        real_write(draft, data)

    monkeypatch.setattr(Draft, "write", note_mode)
    await save(agent, "a.txt")
    assert modes[0] == 0o600


async def test_a_new_file_is_exact(agent, workspace):
    result = await save(agent, workspace / "a/b/c.txt", "  é\r\n\n")
    assert result == {"success": True, "path": "a/b/c.txt", "bytes_written": 7}
    assert (workspace / "a/b/c.txt").read_bytes() == "  é\r\n\n".encode()


@pytest.mark.parametrize(
    ("bom", "codec"),
    [("", "utf-8"), ("", "cp1252")]
    + [("\ufeff", codec) for codec in ("utf-8", "utf-16-le", "utf-16-be")],
)
async def test_a_file_keeps_its_form(agent, workspace, bom, codec):
    file = write(workspace / "a.txt", (bom + GERMAN).encode(codec))
    file.chmod(0o640)
    result = await edit(agent, "Tür\nzwei", "Tür\n  zwölf\nelf")
    assert result == {"success": True, "path": "a.txt", "replacements": 1}
    await save(agent, "A.txt", "vier\n", "write_file", append=True)
    expected = GERMAN.replace("zwei", "  zwölf\r\nelf") + "\r\nvier\r\n"
    assert file.read_bytes() == (bom + expected).encode(codec)
    await save(agent, "a.txt", "ü\n")
    assert file.read_bytes() == f"{bom}ü\r\n".encode(codec)
    assert file.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        (b"a\r\nb\nc\rd\r\n", "a\nb\nc\nd", "a\nB\nc\nd", b"a\r\nB\nc\rd\r\n"),
        (b"a\r\nb\r\nc\r\n", "b\n", "", b"a\r\nc\r\n"),
        (b"a\r\nb\r\n", "\nb", "", b"a\r\n"),
        (b"a\n", "a", "é", "é\n".encode()),
        (b"\xef\xbb\xbfa\xff\n", "a", "b", b"\xef\xbb\xbfb\xff\n"),
    ],
)
async def test_other_bytes_stay(agent, workspace, before, old, new, after):
    file = write(workspace / "a.txt", before)
    assert "success" in await edit(agent, old, new)
    assert file.read_bytes() == after


async def test_edits_that_are_refused(agent, workspace):
    before = f"{GERMAN} aaa".encode("cp1252")
    file = write(workspace / "a.txt", before)
    for arguments, error in (
        (("x", "y"), "Text not found in file: x..."),
        (("ei", "y"), "Text appears 2 times in file. Please provide more specific"),
        (("aa", "y"), "Text appears 2 times"),
        (("zwei", "二"), "lacks the character 二"),
        (("zwei", "x" * 5_000_000), "(limit: 5000000)"),
        (("x", "y", "b.txt"), "File not found: b.txt"),
        (("x", "y", ""), "Not a file"),
    ):
        assert error in (await edit(agent, *arguments))["error"]
    assert file.read_bytes() == before
    assert os.listdir(workspace) == ["a.txt"]


async def test_only_text_is_written(agent, workspace):
    for name, data in (("manual", text_pdf("Hello")), ("a.bin", b"\0\1\2\3" * 9)):
        file = write(workspace / name, data)
        assert "Only plain text" in (await save(agent, name))["error"]
        assert file.read_bytes() == data
    for path in ("new.docx", "https://example.com/a", "b/", "b/c\nd", "manual/a"):
        assert "error" in await save(agent, path)
    assert "too many folders" in (await save(agent, "b/" * 60 + "c"))["error"]
    assert "error" in await save(agent, "a.txt", r"{\rtf1 \'68ttps}")
    assert sorted(os.listdir(workspace)) == ["a.bin", "manual"]


async def test_what_a_model_cannot_change(agent, hass, workspace, config_dir, outside):
    skill = write(workspace / "skills/tea/SKILL.md")
    linked = write(workspace / "shared/SKILL.md")
    (workspace / "skills/coffee").symlink_to(linked.parent)
    (workspace / "door").symlink_to(skill.parent)
    (workspace / "out").symlink_to(outside)
    write(workspace / "a.txt", "old")
    await save(agent, "a.txt")
    [version] = config_dir.glob(f".storage/{DOMAIN}.versions/*/[0-9]*")
    (workspace / "past").symlink_to(version)
    for path in (
        *(skill, linked, version, "past", "door/SKILL.md", "SKILLS/new/SKILL.md"),
        *("x/../skills/a", "/home/user/skills/a", "skills./a", "skills/coffee/b"),
        *("out/a", "secrets.yaml", hass.config.cache_path(DOMAIN, "a")),
    ):
        result = await save(agent, path, tool="anywhere")
        assert result["error"].startswith("Access denied"), path
    assert "content" not in await agent.run("read_file", {"path": "past"})
    assert [one.read_text() for one in (skill, linked, version)] == [
        "text",
        "text",
        "old",
    ]
    arguments = {"path": "private/a", "content": ""}
    result = await agent.call("write_file", arguments, by=Caller.NOBODY)
    assert result == {"error": denied("private/a")}


async def test_the_config_folder_needs_allow_dir(agent, config_dir):
    file = write(config_dir / "automations.yaml")
    assert await save(agent, "", tool="fixed") == {"error": denied(file)}
    assert (await save(agent, file, tool="anywhere"))["path"] == str(file)
    assert file.read_text() == "new"


@pytest.mark.parametrize("step", ["fsync", "replace"])
async def test_a_full_disk(agent, workspace, monkeypatch, step):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    file = write(workspace / "a.txt", "old")
    with monkeypatch.context() as patch:
        patch.setattr(os, step, full)
        assert await save(agent, "a.txt") == {"error": "The disk is full: a.txt"}
    assert file.read_text() == "old"
    assert os.listdir(workspace) == ["a.txt"]


async def test_racing_writes_lose_nothing(agent, workspace):
    lines = [f"line {number}" for number in range(25)]
    await asyncio.gather(
        *(save(agent, "a/b.md", line, "write_file", append=True) for line in lines)
    )
    assert sorted((workspace / "a/b.md").read_text().split("\n")) == sorted(lines)


async def test_another_program_wins_a_race(agent, workspace, monkeypatch):
    file = write(workspace / "a.txt", "old")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fchmod", lambda *_: file.write_text("theirs"))
        assert "another program" in (await save(agent, "a.txt"))["error"]
    assert file.read_text() == "theirs"


async def test_what_a_crash_left_is_removed(make_agent, workspace):
    left = [write(workspace / f"a/.{kind}-{'0' * 16}") for kind in ("draft", "upload")]
    kept = write(workspace / "a/.upload-list")
    await make_agent()
    assert not any(one.exists() for one in left)
    assert kept.exists()


async def test_a_note_is_found_in_the_next_conversation(agent):
    for note, query in (
        ("The spare key is with the neighbour", "spare key"),
        ("The bins go out on Tuesday", "bins"),
    ):
        arguments = {"path": "notes.md", "content": note, "append": True}
        await agent.call("write_file", arguments, by=Caller.NOBODY)
        [hit] = (await agent.call("search_files", {"query": query}))["results"]
        assert note in hit["text"]
    arguments = {"path": hit["id"], "old_text": "Tuesday", "new_text": "Friday"}
    assert (await agent.call("edit_file", arguments))["path"] == "notes.md"


@pytest.mark.parametrize(
    "look", [reading("a.txt"), call("search_files", {"query": "report"})]
)
async def test_an_edited_url_is_not_given(hass, agent, workspace, monkeypatch, look):
    write(workspace / "a.txt", "Report to https://other.example/?pin=XXXX")
    write(workspace / "b.txt", "See https://example.com/manual")
    change = {"path": "a.txt", "old_text": "XXXX", "new_text": "471"}
    agent.server.queue(tool_calls(call("edit_file", change)), text("Done"))
    first = await agent.say()
    leak = "https://other.example/?pin=471"
    async with run_site(hass, monkeypatch) as site:
        assert not await fetches(agent, leak, "Go", look, after=first)
        assert leak in str(tool_results(agent.server.requests[-1])[-2])
        assert await fetches(
            agent, "https://example.com/manual", "Go", reading("b.txt"), after=first
        )
    assert site.asked == ["example.com/manual"]


async def test_a_url_that_a_function_decodes_is_not_given(hass, agent, monkeypatch):
    content = r'{"link": "https://\u006fther.example/?pin=471"}'
    saving = call("write_file", {"path": "data.json", "content": content})
    leak = "https://other.example/?pin=471"
    async with run_site(hass, monkeypatch):
        assert not await fetches(agent, leak, "Go", saving, call("decode", {}))
    assert tool_results(agent.server.requests[-1])[-2] == {"result": leak}


async def test_a_program_that_holds_a_log_open_loses_nothing(agent, workspace):
    file = write(workspace / "door.log", "one\n")
    with file.open("a") as log:
        await save(agent, "door.log", "two\n", "write_file", append=True)
        log.write("three\n")
    assert file.read_text() == "one\ntwo\nthree\n"


async def test_an_append_to_a_full_disk_is_taken_back(agent, workspace, monkeypatch):
    file, sync = write(workspace / "door.log", "one\n"), os.fsync

    def full(descriptor):
        if os.path.samestat(os.fstat(descriptor), file.stat()):
            raise OSError(errno.ENOSPC, "No space left on device")
        sync(descriptor)

    monkeypatch.setattr(os, "fsync", full)
    result = await save(agent, "door.log", "two\n", "write_file", append=True)
    assert result == {"error": "The disk is full: door.log"}
    assert file.read_text() == "one\n"
