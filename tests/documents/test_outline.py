"""A document's title and date, and the headings that its sections lie under."""

from io import BytesIO
from zipfile import ZipFile

import pytest

from .office import docx, links, para, pptx, shape, xml
from .outlook import msg
from .reading import outline
from .workbooks import grid, xlsx

pytestmark = pytest.mark.usefixtures("socket_enabled")

HEADING = '<w:outlineLvl w:val="0"/>'


def titled(package, title):
    """Return an Office file with a title in its properties."""
    with ZipFile(BytesIO(package)) as source, ZipFile(file := BytesIO(), "w") as copy:
        for name in source.namelist():
            data = source.read(name)
            if name == "_rels/.rels":
                more = links({"core-properties": "core.xml"}).partition(">")[2]
                data = data.replace(b"</Relationships>", more.encode())
            copy.writestr(name, data)
        copy.writestr("core.xml", f"<properties><title>{title}</title></properties>")
    return file.getvalue()


@pytest.mark.parametrize(
    ("stored", "title"),
    [
        ("Lease,\n  Mill Road", "Lease, Mill Road"),
        ("Presentation of the accounts", "Presentation of the accounts"),
        ("Microsoft Word - x.doc", None),
        ("PowerPoint Presentation", None),
        ("PowerPoint-Präsentation", None),
        ("Présentation PowerPoint", None),
        ("Untitled document", None),
        ("Dokument1", None),
        ("9001676154_B.indd", None),
        (" - ", None),
    ],
)
async def test_placeholders_are_no_titles(stored, title):
    found = await outline(titled(docx(para("Text")), stored), "a.docx")
    assert (found.title, found.date) == (title, None)


async def test_the_title_on_the_page_beats_the_stored_one():
    styles = xml("w:styles", '<w:style w:styleId="T"><w:name w:val="Title"/></w:style>')
    letter = docx(para("Notice", '<w:pStyle w:val="T"/>'), styles=styles)
    assert (await outline(titled(letter, "Template"), "a.docx")).title == "Notice"


async def test_a_section_starts_at_each_heading():
    body = (
        para("Dear all") + para("Rent", HEADING) + para("900") + para("Pets", HEADING)
    )
    found = await outline(docx(body), "a.docx")
    assert [(one.line, one.title) for one in found.sections] == [
        (2, "Rent"),
        (4, "Pets"),
    ]


async def test_a_slide_does_not_lie_under_the_one_before():
    deck = pptx(shape("Garden", role="title"), shape("Roses"))
    found = await outline(titled(deck, "Template"), "a.pptx")
    assert found.title == "Garden"
    assert {(one.page, one.title) for one in found.sections} == {
        (1, "Garden"),
        (2, None),
    }


async def test_a_sheet_is_a_section():
    found = await outline(xlsx(grid(["Item", "Sum"], ["Gas", 4])), "a.xlsx")
    assert found.sections[0].line == 1
    assert {one.title for one in found.sections} == {"Data"}


@pytest.mark.parametrize(
    ("sent", "day"), [("Sun, 1 Mar 2026 23:30:00 -0800", "2026-03-01"), ("soon", None)]
)
async def test_a_mail_has_its_subject_and_the_senders_day(sent, day):
    found = await outline(f"Subject: Gas bill\nDate: {sent}\n\nPay".encode(), "a.eml")
    assert (found.title, found.date) == ("Gas bill", day)


async def test_an_outlook_mail_has_them_too():
    found = await outline(
        msg({0x0037: "Gas bill", 0x0039: 133512192000000000}), "a.msg"
    )
    assert (found.title, found.date) == ("Gas bill", "2024-02-01")
