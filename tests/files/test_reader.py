"""The results of reading a file whole."""

import asyncio
import errno
import os
from pathlib import Path
import random

import pytest

from tests.common import SIZE_LIMIT, write

GERMAN = "Die Spülmaschine läuft täglich.\nGrüße aus Köln, schöne Tage für 5 €.\n"
FRENCH = (
    "Le café est prêt à côté de la fenêtre.\nLa clé de l'été est cachée derrière.\n"
)
RUSSIAN = (
    "Посудомоечная машина работает каждый день.\nКлюч лежит под ковриком у двери.\n"
)
JAPANESE = "食器洗い機は毎日動いています。\n鍵は玄関のマットの下にあります。\n"


@pytest.fixture
def read_bytes(agent, workspace):
    async def read(data):
        write(workspace / "file.txt", data)
        return await agent.read("file.txt")

    return read


@pytest.mark.parametrize(
    "content",
    [
        "",
        "\n",
        "  padded \n\n",
        "é😀\n",
        "\x1b[31mred\x1b[0m\n",
        "a\fb\u2028c",
        "+AGE- ~{",
        "[1]",
    ],
    ids=repr,
)
async def test_text_comes_back_exactly(read_bytes, content):
    assert await read_bytes(content) == {
        "content": content,
        "size": len(content.encode()),
    }


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"], ids=["LF", "CRLF", "CR"])
@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be"])
async def test_byte_order_mark_and_line_ends(read_bytes, codec, line_end):
    for content in ("a,b", GERMAN):
        data = ("\ufeff" + content.replace("\n", line_end)).encode(codec)
        assert await read_bytes(data) == {"content": content, "size": len(data)}


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be", "utf-32"])
async def test_unmarked_utf_16_or_utf_32_is_right_or_refused(read_bytes, codec):
    for content in ("a,b", "name,room\nlamp,hall\n", GERMAN):
        result = await read_bytes(content.encode(codec))
        assert result.get("content") == content or result["error"].startswith(
            "Binary file: "
        )


@pytest.mark.parametrize(
    ("content", "codec"),
    [
        (GERMAN, "cp1252"),
        (FRENCH, "cp1252"),
        ("room,temperature\nKüche,21 °C\n", "cp1252"),
        ("Price: £20 for the café\n", "cp1252"),
        (RUSSIAN, "cp1251"),
        (JAPANESE, "shift_jis"),
    ],
    ids=["German", "French", "CSV", "one line", "Russian", "Japanese"],
)
async def test_legacy_encoding_is_read_and_reported(read_bytes, content, codec):
    data = content.encode(codec)
    result = await read_bytes(data)
    assert result["content"] == content
    assert result["size"] == len(data)
    assert data.decode(result["encoding"]) == content


@pytest.mark.parametrize(
    "data",
    [random.Random(1).randbytes(4096), bytes(512)],
    ids=["random", "zeros"],
)
async def test_binary_file(read_bytes, data):
    result = await read_bytes(data)
    assert list(result) == ["error"]
    assert result["error"].startswith("Binary file: file.txt")


async def test_utf_8_log_that_ends_inside_a_character(read_bytes):
    result = await read_bytes(GERMAN.encode() + "ü".encode()[:1])
    assert result["content"].startswith(GERMAN)


async def test_size_limit_counts_bytes(read_bytes):
    content = "é" * (SIZE_LIMIT // 2)
    assert await read_bytes(content) == {"content": content, "size": SIZE_LIMIT}
    assert await read_bytes(content + "x") == {
        "error": "File too large: 1048577 bytes (limit: 1048576)"
    }


async def test_huge_file_is_refused_unread(agent, workspace):
    os.truncate(write(workspace / "huge.log"), 2**34)
    assert await agent.read("huge.log") == {
        "error": f"File too large: {2**34} bytes (limit: 1048576)"
    }


@pytest.mark.parametrize(
    ("path", "error"),
    [
        ("zzz.bin", "File not found: zzz.bin"),
        ("no/zzz.bin", "File not found: no/zzz.bin"),
        ("{}/zzz.bin", "File not found: zzz.bin"),
        ("folder", "Not a file: folder"),
        ("{}/folder", "Not a file: folder"),
        ("folder/a.txt/below", "File not found: folder/a.txt/below"),
    ],
)
async def test_errors(agent, workspace, path, error):
    write(workspace / "folder" / "a.txt")
    result = await agent.read(path.format(workspace))
    assert result["error"] == error
    assert "content" not in result


async def test_omitted_argument(agent):
    assert (await agent.run("read"))["error"].startswith("Not a file: ")


async def test_permission_error(agent, workspace, around_open):
    """The refusal is injected, because file modes do not hold back root."""

    def refuse():
        raise PermissionError(errno.EACCES, "Permission denied")

    write(workspace / "locked.txt")
    around_open("locked.txt", before=refuse)
    assert await agent.read("locked.txt") == {"error": "Permission error: locked.txt"}


async def test_changes_are_seen_at_once(read_bytes):
    assert (await read_bytes("old"))["content"] == "old"
    assert (await read_bytes("new"))["content"] == "new"


async def test_no_descriptor_stays_open(agent, workspace):
    write(workspace / "sub" / "a.txt")
    write(workspace / "sub" / "zeros", bytes(SIZE_LIMIT + 1))
    os.mkfifo(workspace / "sub" / "pipe")

    def still_open():
        targets = (os.path.realpath(link) for link in Path("/proc/self/fd").iterdir())
        return [target for target in targets if target.startswith(str(workspace))]

    with (workspace / "sub" / "a.txt").open():
        assert still_open()
    for name in ("a.txt", "A.TXT", "zeros", "pipe", "missing", ""):
        await agent.read(f"sub/{name}")

    # The indexer may be looking at the files just now.
    for _ in range(100):
        if not (found := still_open()):
            break
        await asyncio.sleep(0.05)
    assert not found
