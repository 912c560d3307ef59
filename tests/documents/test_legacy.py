"""Word and PowerPoint files from before 2007."""

from pathlib import Path
import shutil
import struct
import subprocess

import pytest

from .outlook import compound
from .reading import lines_of_fixture, refusal  # noqa: F401


def doc(text, flags=0):
    """Return a document whose text is one piece, as [MS-DOC] lays it out."""
    head = bytearray(1024)
    for at, form, *values in (
        (0, "HH6xH", 0xA5EC, 0xC1, 0x200 | flags),
        (0x20, "H", 14),
        (0x3E, "H", 22),
        (0x4C, "I", len(text)),
        (0x98, "H", 93),
        (0x1A2, "II", 0, 21),
    ):
        struct.pack_into(f"<{form}", head, at, *values)
    pieces = struct.pack("<BIII2xI2x", 2, 16, 0, len(text), len(head))
    return compound(
        {"WordDocument": bytes(head) + text.encode("utf-16-le"), "1Table": pieces}
    )


def record(kind, content, version=0):
    return struct.pack("<HHI", version, kind, len(content)) + content


def ppt(*texts):
    """Return a presentation with a slide for each text, as [MS-PPT] lays it out."""
    boxes = (
        record(3999, struct.pack("<I", 4)) + record(4000, text.encode("utf-16-le"))
        for text in texts
    )
    slides = b"".join(record(1011, bytes(20)) + box for box in boxes)
    return compound({"PowerPoint Document": record(1000, record(4080, slides, 15), 15)})


async def test_word(lines_of):
    lines = await lines_of("a.doc", doc("Spüler <b> 日本語.\rDescale monthly.\r"))
    assert [line.lstrip("# ") for line in lines] == [
        "Spüler <b> 日本語.",
        "Descale monthly.",
    ]


async def test_slides_are_marked(lines_of):
    assert await lines_of("a.ppt", ppt("One <hr />", "Two")) == [
        *("--- Slide 1 ---", "One <hr />", "--- Slide 2 ---", "Two")
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (doc("Secret\r", flags=0x100), "Password-protected"),
        (doc("Text\r")[:-4096], "cut short"),
    ],
    ids=["encrypted", "cut short"],
)
async def test_refusal_names_the_cause(lines_of, data, cause):
    assert cause in await refusal(lines_of("a.doc", data))


@pytest.fixture
def table_by_writer(tmp_path):
    office = shutil.which("soffice")
    if not (office and Path(office).resolve().with_name("libswlo.so").exists()):
        pytest.skip("LibreOffice Writer is not installed")
    (tmp_path / "a.html").write_text(
        "<table><tr><td>Code<td>Meaning<td>Fix<tr><td>E15<td><td>Tilt</table>"
    )
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [office, profile, "--convert-to", "doc:MS Word 97", "a.html"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    return (tmp_path / "a.doc").read_bytes()


async def test_table_keeps_its_rows(table_by_writer, lines_of):
    lines = await lines_of("a.doc", table_by_writer)
    assert [cell.strip() for cell in lines[-1].strip("|").split("|")] == [
        "E15",
        "",
        "Tilt",
    ]
