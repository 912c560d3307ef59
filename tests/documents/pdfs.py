"""Generated PDFs."""

from hashlib import md5
from io import BytesIO

from PIL import Image, ImageDraw

FONT = b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"


def placed(x, y, text, size=10):
    """Return the drawing of some text, so many points from the bottom left."""
    encoded = text.encode("cp1252").hex().encode()
    return b"BT /F %d Tf %.2f %.2f Td <%s> Tj ET\n" % (size, x, y, encoded)


def drawn_pdf(*pages, page_keys=b"", catalog_keys=b"", trailer_keys=b"", objects=()):
    """Return a PDF with one page for each drawing. Extra objects count from 4."""
    first = 4 + len(objects)
    kids = b" ".join(b"%d 0 R" % (first + 2 * index) for index in range(len(pages)))
    bodies = [
        b"<</Type/Catalog/Pages 2 0 R%s>>" % catalog_keys,
        b"<</Type/Pages/Kids[%s]/Count %d>>" % (kids, len(pages)),
        FONT,
        *objects,
    ]
    for drawing in pages:
        bodies += [
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents %d 0 R"
            b"/Resources<</Font<</F 3 0 R>>>>%s>>" % (len(bodies) + 2, page_keys),
            b"<</Length %d>>\nstream\n%s\nendstream" % (len(drawing), drawing),
        ]
    data = bytearray(b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n")
    table = bytearray(b"xref\n0 %d\n0000000000 65535 f \n" % (len(bodies) + 1))
    for number, body in enumerate(bodies, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    trailer = b"trailer\n<</Size %d/Root 1 0 R%s>>\n" % (len(bodies) + 1, trailer_keys)
    return bytes(data + table + trailer + b"startxref\n%d\n%%%%EOF\n" % len(data))


def text_pdf(*pages):
    """Return a PDF with one page for each text of up to 60 lines. "" is blank."""
    return drawn_pdf(
        *(
            b"".join(
                placed(50, 800 - 13 * index, line)
                for index, line in enumerate(page.splitlines())
            )
            for page in pages
        )
    )


def scanned_pdf(pages=1):
    """Return a PDF whose pages are pictures."""
    image = Image.new("RGB", (595, 842), "white")
    ImageDraw.Draw(image).text((50, 50), "Scanned", "black")
    file = BytesIO()
    image.save(file, "PDF", save_all=True, append_images=[image] * (pages - 1))
    return file.getvalue()


def encrypted_pdf():
    """Return a PDF that the empty password does not open."""
    owner, user = (md5(word).hexdigest().encode() * 2 for word in (b"owner", b"user"))
    return drawn_pdf(
        placed(50, 800, "Secret"),
        objects=[b"<</Filter/Standard/V 1/R 2/P -4/O<%s>/U<%s>>>" % (owner, user)],
        trailer_keys=b"/Encrypt 4 0 R/ID[<00112233><00112233>]",
    )
