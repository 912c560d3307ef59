"""Documents for the stress runs."""

from email.message import EmailMessage
import zlib

from tests.documents import office, pdfs

KINDS = ("pdf", "docx", "xlsx", "pptx", "eml", "csv", "txt")
_FILLER = "Rinse the filter and check the drain hose before you call for service"
_SHEETS = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"


def mark(number: int) -> str:
    """Return a word that only one document holds."""
    return f"7070{number:05}"


def document(kind: str, word: str, length: int = 100) -> bytes:
    """Return a document of so many lines, of which the first holds a word."""
    lines = [f"The code is {word}", *(f"{_FILLER} {n}" for n in range(1, length))]
    match kind:
        case "pdf":
            pages = ("\n".join(lines[at : at + 50]) for at in range(0, length, 50))
            return pdfs.text_pdf(*pages)
        case "docx":
            return office.docx("".join(map(office.para, lines)))
        case "pptx":
            return office.pptx(*map(office.shape, lines))
        case "xlsx":
            return _workbook(lines)
        case "eml":
            mail = EmailMessage()
            mail["From"], mail["Subject"] = "shop@example.com", "Service"
            mail.set_content("\n".join(lines))
            return bytes(mail)
    return "\n".join(lines).encode()


def _workbook(lines: list[str]) -> bytes:
    rows = "".join(
        f'<row r="{n}"><c r="A{n}" t="inlineStr"><is><t>{line}</t></is></c></row>'
        for n, line in enumerate(lines, 1)
    )
    links = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    parts = {
        "xl/workbook.xml": f'<workbook xmlns="{_SHEETS}" xmlns:r="{links}"><sheets>'
        '<sheet name="Data" sheetId="1" r:id="worksheet"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": office.links({"worksheet": "sheet.xml"}),
        "xl/sheet.xml": f'<worksheet xmlns="{_SHEETS}"><sheetData>{rows}</sheetData>'
        "</worksheet>",
    }
    return office.package("xl/workbook.xml", parts)


def pdf_of_size(word: str, size: int) -> bytes:
    """Return a PDF of exactly this size, most of it a stream that is never drawn."""

    def padded(count: int) -> bytes:
        stream = b"<</Length %d>>\nstream\n%s\nendstream" % (count, bytes(count))
        return pdfs.drawn_pdf(pdfs.placed(50, 800, word), objects=[stream])

    return padded(size - 2000).ljust(size, b"\n")


def deflated(head: bytes, megabytes: int, wbits: int = zlib.MAX_WBITS) -> bytes:
    """Return some bytes and then this much white space, compressed."""
    packer = zlib.compressobj(1, wbits=wbits)
    parts = [head, *[b" " * 10**6] * megabytes]
    return b"".join(map(packer.compress, parts)) + packer.flush()


def swelling_pdf(word: str, megabytes: int) -> bytes:
    """Return a small PDF whose page unpacks to this size."""
    data = deflated(pdfs.placed(50, 800, word), megabytes)
    head = b"<</Filter/FlateDecode/Length %d>>" % len(data)
    stream = b"%s\nstream\n%s\nendstream" % (head, data)
    return pdfs.drawn_pdf(b"", page_keys=b"/Contents 4 0 R", objects=[stream])
