"""A spoiled document gives its text or a cause, and never an error of our code."""

from io import BytesIO
import re
from zipfile import ZipFile

from hypothesis import given, strategies as st
import pytest

from custom_components.extended_openai_conversation.documents import formats
from custom_components.extended_openai_conversation.documents.formats.sheets.numbers import (
    number_format,
)
from custom_components.extended_openai_conversation.documents.model import DocumentError
from custom_components.extended_openai_conversation.documents.output import Output
from tests.documents import office, workbooks
from tests.documents.outlook import message, msg

from .common import examples, made_of

MAIL = msg(
    {0x0037: "Bill", 0x1000: "See below", 0x0039: 133512192000000000, 0x3FFD: 1252},
    [{0x0C15: 1, 0x3003: "a@example.com"}],
    [{0x3701: b"%PDF-"}, {0x3701: message({0x1013: b"<p>4711"}, header=24)}],
)
USED = [at for at, byte in enumerate(MAIL) if byte not in (0, 255)]
KEYS = [
    *(0x001A, 0x0037, 0x007D, 0x0039, 0x0042, 0x5D02, 0x3001, 0x3003, 0x0C15, 0x1000),
    *(0x1009, 0x1013, 0x3701, 0x3707, 0x370E, 0x3FDE, 0x3FF1, 0x3FFD),
]
TEXTS = made_of(
    *("IPM.Note.SMIME", ".MultipartSigned", "Date: ", "=?utf-8?q?", "<table><td>"),
    *"a@/.\\\0\n é😀",
    most=4,
)
PROPERTIES = st.dictionaries(
    st.sampled_from(KEYS),
    TEXTS
    | st.binary(max_size=20)
    | st.integers(0, 2**64 - 1)
    | st.sampled_from([932, 1049, 1200, 1252, 20127, 28602, 50220, 65001]),
    max_size=6,
)
CELL = (
    '<w:tc><w:tcPr><w:gridSpan w:val="2"/><w:vMerge w:val="restart"/></w:tcPr>{}</w:tc>'
)
LISTED = '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr>'
PACKAGES = {
    "docx": office.docx(
        office.para("Title", '<w:outlineLvl w:val="0"/>')
        + office.para("Item", LISTED) * 2
        + f"<w:tbl><w:tr>{CELL.format(office.para('Cell')) * 2}</w:tr></w:tbl>"
        + office.para('<w:r><w:sym w:font="Symbol" w:char="F061"/></w:r>'),
        numbering=office.xml(
            "w:numbering",
            '<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:start w:val="1"/>'
            '<w:numFmt w:val="lowerRoman"/><w:lvlText w:val="%1."/></w:lvl>'
            '</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>',
        ),
    ),
    "pptx": office.pptx(
        office.shape("Title", role="title") + office.shape("Text", 3, 2),
        office.frame(
            '<a:tbl><a:tr><a:tc gridSpan="2" rowSpan="2">'
            f"<a:txBody>{office.drawn('Cell')}</a:txBody></a:tc></a:tr></a:tbl>"
        ),
    ),
    "xlsx": workbooks.xlsx(
        '<row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" s="1"><v>1.5</v></c></row>',
        formats=["0.0%"],
        strings="<si><t>Cell</t></si>",
        after='<mergeCells><mergeCell ref="A1:A2"/></mergeCells>',
    ),
}
SPOT = re.compile(rb' (?!xmlns)[\w:]+="([^"]*)"|>([^<]+)<|(<[^<>]+/>)')
ODD = ["", "0", "-1", "9", "1.5", "99999999999", "1e999", "nan", "²", "x", "A0", "%9"]
CODES = made_of(
    *("[h]", "[>5]", "[<0]", "[Red]", "[$€-407]", "General", "E+", "AM/PM", "yy"),
    *'0#?.,%/;@"\\_*[ -1dmhse²',
    most=8,
)


def read(data):
    """Return a document's text, or the refusal."""
    text = BytesIO()
    try:
        out = Output(text, BytesIO())
        formats.extract(BytesIO(data), out, name="a", url=None, charset=None)
    except DocumentError as err:
        return err
    return text.getvalue().decode()


@examples(100)
@given(
    PROPERTIES,
    st.lists(PROPERTIES, max_size=2),
    st.lists(PROPERTIES, max_size=2),
    st.sampled_from([None, "utf-8"]),
)
def test_mail_with_any_properties(values, recipients, attachments, codec):
    assert read(msg(values, recipients, attachments, codec=codec))


@examples(200)
@given(st.dictionaries(st.sampled_from(USED), st.integers(0, 255), max_size=4))
def test_mail_with_changed_bytes(changes):
    assert read(bytes(changes.get(at, byte) for at, byte in enumerate(MAIL)))


@examples(50)
@given(st.integers(8, len(MAIL)))
def test_mail_that_is_cut_short(size):
    result = read(MAIL[:size])
    assert result == read(MAIL) or result.args == ("damaged_file", formats.CUT_SHORT)


@pytest.mark.parametrize("kind", PACKAGES)
@examples(60)
@given(st.data())
def test_package_with_an_odd_value(kind, data):
    with ZipFile(BytesIO(PACKAGES[kind])) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    spots = [
        (name, *spot.span(spot.lastindex))
        for name, part in parts.items()
        for spot in SPOT.finditer(part)
    ]
    name, start, end = data.draw(st.sampled_from(spots))
    odd = data.draw(st.sampled_from(ODD)).encode()
    parts[name] = parts[name][:start] + odd + parts[name][end:]
    with ZipFile(file := BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    assert read(file.getvalue()) is not None


@examples(300)
@given(CODES, st.floats() | st.floats(-1e5, 1e5), st.booleans())
def test_any_number_in_any_format(code, value, mac):
    assert len(number_format(164, code, mac)(value)) < 1000


HEADER = made_of(
    *("text/plain", "multipart/mixed", "message/rfc822", "attachment", "; name", "*0"),
    *(
        "; filename",
        "; charset=",
        "; boundary=b",
        "utf-8''",
        "=?utf-8?b?",
        "?=",
        "idna",
    ),
    *"=*\"';%(\\é",
    most=6,
)


@examples(100)
@given(HEADER, HEADER, st.sampled_from(["base64", "quoted-printable", "x-uuencode"]))
def test_internet_mail_with_any_headers(kind, disposition, encoding):
    assert read(
        f"From: a@example.com\nMIME-Version: 1.0\nContent-Type: {kind}\n"
        f"Content-Disposition: {disposition}\nContent-Transfer-Encoding: {encoding}\n"
        "\n--b\n\nHé\n--b--\n".encode()
    )
