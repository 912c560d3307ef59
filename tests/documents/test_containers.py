"""Archives, mailboxes and packed logs, and the formats that are only named."""

import gzip
from io import BytesIO
import tarfile
from zipfile import ZIP_STORED, ZipFile

import pytest

from custom_components.extended_openai_conversation.documents.model import DocumentError

from .office import zipped
from .reading import extract, lines_of_fixture, refusal  # noqa: F401

pytestmark = pytest.mark.usefixtures("socket_enabled")


async def test_a_zip_gives_its_files_under_plain_names():
    members = {"a/": "", "a/b.txt": "1", "../../A\\b.txt": "22", "__MACOSX/._b": "x"}
    lines, files = await extract(zipped(members | {"x\ny": ""}), "a.zip")
    assert files == {"a/b.txt": b"1", "A/b-2.txt": b"22", "x y": b""}
    assert lines[1:3] == ["- a/b.txt (1 bytes)", "- A/b-2.txt (2 bytes)"]


async def test_a_name_in_utf_8_that_is_not_marked_so():
    data = zipped({"Ma__rz.txt": "1"}).replace(b"a__", "a\u0308".encode())
    assert list((await extract(data, "a.zip"))[1]) == ["März.txt"]


async def test_a_damaged_member_costs_only_itself():
    data = zipped({"a.txt": "first", "b.txt": "second"}, ZIP_STORED)
    lines, files = await extract(data.replace(b"first", b"worst"), "a.zip")
    assert files == {"b.txt": b"second"}
    assert lines[1] == "- 'a.txt' [Not read: it is damaged]"


async def test_a_zip_that_unpacks_to_too_much():
    with ZipFile(file := BytesIO(), "w") as archive:
        archive.writestr("a.txt", "x")
        archive.getinfo("a.txt").file_size = 600_000_000
    with pytest.raises(DocumentError, match="over 500 MB"):
        await extract(file.getvalue(), "a.zip")


@pytest.mark.parametrize(("name", "end"), [("a.mbox", "\n"), ("Inbox", "\r\n")])
async def test_a_mailbox_gives_each_mail(name, end):
    start = "From a@example.com Mon Mar  2 10:00:00 2026\nFrom: a@example.com\n"
    data = (
        f"{start}Date: 2 Mar 2026 10:00 +0100\nSubject: =?utf-8?q?Geb=C3=BChr_1/2?=\n"
        "Content-Transfer-Encoding: base64\n\nODQg4oKs\n\n"
        f"{start}\n>From May on\n\nFrom Monday at 9:30 until May 2027\n\n"
        f"{start}\n-----BEGIN PGP MESSAGE-----\n"
    )
    lines, files = await extract(data.replace("\n", end).encode(), name)
    assert list(files) == ["2026-03-02 Gebühr 1-2.eml", "message.eml", "message-2.eml"]
    assert {"84 €", "From May on", "From Monday at 9:30 until May 2027"} <= set(lines)
    assert "encrypted with PGP" in lines[-1]
    assert (await extract(files["2026-03-02 Gebühr 1-2.eml"], "a.eml"))[0][-1] == "84 €"


async def test_a_mail_that_thunderbird_has_deleted_is_left_out():
    data = "".join(
        f"From - Mon, 2 Mar 2026 10:00:00\nX-Mozilla-Status: {status}\n"
        f"From: a@example.com\nSubject: {subject}\n\nX-Mozilla-Status: 0008\n"
        for subject, status in (("Draft", "0009"), ("Offer", "0011"))
    )
    lines, files = await extract(data.encode(), "a.mbox")
    assert list(files) == ["Offer.eml"]
    assert lines[-1] == "[Mails that were deleted or moved, not shown: 1]"


@pytest.mark.parametrize("codec", ["utf-8", "cp1252", "utf-16"])
async def test_a_packed_log_in_several_members(codec):
    lines = ["all is quiet"] * 30_000 + ["Die Tür zur Küche ist geöffnet", "", "end"]
    data = "\r\n".join(lines).encode(codec)
    packed = gzip.compress(data[:101]) + gzip.compress(data[101:])
    assert (await extract(packed, "a.log.1.gz", country="DE"))[0] == lines


def tar():
    with tarfile.open(fileobj=(file := BytesIO()), mode="w") as archive:
        archive.addfile(tarfile.TarInfo("a.txt"))
    return file.getvalue()


OOXML = {"[Content_Types].xml": ""}
NAMED = {
    "a.pages": (
        zipped({"Index/Document.iwa": ""}),
        "a Pages document. Export it as DOCX",
    ),
    "a.numbers": (zipped({"index.xml": ""}), "Export it as XLSX"),
    "a.key": (zipped({"Index/Document.iwa": ""}), "a Keynote presentation"),
    "a.oxps": (zipped(OOXML | {"Documents/1/Pages/1.fpage": ""}), "an XPS document"),
    "a.xlsb": (zipped(OOXML | {"xl/workbook.bin": ""}), "Save it as XLSX"),
    "a.MOV": (b"\0\0\0\x14ftypqt  \0\0\0\0", "a video"),
    "clip": (b"\x1aE\xdf\xa3\1\0\0", "a video"),
    "a.DNG": (b"II*\0\x08\0\0\0", "a RAW photo. Export it as JPEG"),
    "a.m4a": (b"\0\0\0\x14ftypM4A \0\0\0\0", "a sound recording"),
    "a.tar": (tar(), "TAR archive. Unpack it"),
    "a.tar.gz": (gzip.compress(tar(), mtime=0), "a TAR archive. Unpack it"),
    "cut.gz": (gzip.compress(b"text\n" * 9000, mtime=0)[:-20], "cut short"),
}


async def test_what_is_not_read_is_named(lines_of):
    for name, (data, words) in NAMED.items():
        assert words in await refusal(lines_of(name, data))
