"""Turn text into the kinds of file that a household has."""

from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime, time
from email.message import EmailMessage
from io import BytesIO
import mimetypes
from textwrap import wrap
from zipfile import ZipFile, ZipInfo

from PIL import Image, ImageDraw, ImageFont

from tests.documents.pdfs import drawn_pdf, placed

_OFFICE = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_OFFICE}/spreadsheetml/2006/main"'
_LINKS = f"{_OFFICE}/officeDocument/2006/relationships"
_SIZES = {"#": 20, "##": 14}


def english(day: date) -> str:
    """Return a date as a British letter has it."""
    return f"{day.day} {day:%B %Y}"


def german(amount: float) -> str:
    """Return an amount as 1.234,56."""
    return f"{amount:,.2f}".translate(str.maketrans(",.", ".,"))


def pdf(*pages: str) -> bytes:
    """Return a PDF. # starts a title, ## a heading, and a tab the next column."""
    return drawn_pdf(*map(_drawing, pages))


def _drawing(page: str) -> bytes:
    drawing, y = b"", 800.0
    for paragraph in page.strip().split("\n"):
        mark, _, rest = paragraph.partition(" ")
        size = _SIZES.get(mark, 10)
        text = rest if mark in _SIZES else paragraph
        y -= size * 0.8
        for line in [text] if "\t" in text else wrap(text, 95):
            for column, cell in enumerate(line.split("\t")):
                drawing += placed(50 + 200 * column, y, cell, size)
            y -= size * 1.3
    return drawing


def scan(text: str) -> bytes:
    """Return a PDF that is only a slightly crooked picture of a letter."""
    image = Image.new("L", (1240, 1754), 245)
    font = ImageFont.load_default(28)
    ImageDraw.Draw(image).multiline_text((120, 140), text, 30, font, spacing=18)
    image = image.rotate(0.6, Image.Resampling.BILINEAR, fillcolor=245)
    stamps = dict.fromkeys(("creationDate", "modDate"))
    image.save(file := BytesIO(), "PDF", resolution=150, **stamps)
    return file.getvalue()


def mail(
    sender: str, subject: str, day: date, body: str, attached: Mapping[str, bytes] = {}
) -> bytes:
    """Return a mail as a mail program saves it."""
    message = EmailMessage()
    message["From"], message["To"] = sender, "Anna Carter <anna@carter.example>"
    message["Subject"] = subject
    message["Date"] = datetime.combine(day, time(9, 41), UTC)
    message.set_content(body)
    for name, content in attached.items():
        kind, subtype = (mimetypes.guess_file_type(name)[0] or "").split("/")
        message.add_attachment(content, kind, subtype, filename=name)
    if attached:
        message.set_boundary("next-part")
    return message.as_bytes()


def workbook(sheets: Mapping[str, Sequence[Sequence[str | float]]]) -> bytes:
    """Return an Excel workbook with these rows on each sheet."""
    names = "".join(
        f'<sheet name="{name}" sheetId="{at + 1}" r:id="r{at}"/>'
        for at, name in enumerate(sheets)
    )
    parts = {f"xl/{at}.xml": _sheet(rows) for at, rows in enumerate(sheets.values())}
    spreadsheet = "application/vnd.openxmlformats-officedocument.spreadsheetml"
    types = "".join(
        f'<Override PartName="/{name}" ContentType="{spreadsheet}.{kind}+xml"/>'
        for name, kind in {
            "xl/workbook.xml": "sheet.main",
            **dict.fromkeys(parts, "worksheet"),
        }.items()
    )
    parts |= {
        "[Content_Types].xml": f'<Types xmlns="{_OFFICE}/package/2006/content-types">'
        '<Default Extension="rels" '
        'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f"{types}</Types>",
        "_rels/.rels": _links("officeDocument", ["xl/workbook.xml"]),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_LINKS}">'
        f"<sheets>{names}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": _links(
            "worksheet", [f"{at}.xml" for at in range(len(sheets))]
        ),
    }
    with ZipFile(file := BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(ZipInfo(name), content)
    return file.getvalue()


def _sheet(rows: Sequence[Sequence[str | float]]) -> str:
    def cell(place: str, value: str | float) -> str:
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'
        return f'<c r="{place}"><v>{value}</v></c>'

    body = "".join(
        f'<row r="{number}">'
        + "".join(cell(f"{chr(65 + at)}{number}", one) for at, one in enumerate(row))
        + "</row>"
        for number, row in enumerate(rows, 1)
    )
    return f"<worksheet {_MAIN}><sheetData>{body}</sheetData></worksheet>"


def _links(kind: str, targets: Sequence[str]) -> str:
    links = "".join(
        f'<Relationship Id="r{at}" Type="{_LINKS}/{kind}" Target="{target}"/>'
        for at, target in enumerate(targets)
    )
    namespace = f"{_OFFICE}/package/2006/relationships"
    return f'<Relationships xmlns="{namespace}">{links}</Relationships>'
