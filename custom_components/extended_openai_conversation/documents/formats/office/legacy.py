"""Word and PowerPoint files in the formats from before 2007."""

from contextlib import suppress
import struct
from typing import BinaryIO

from office_oxide import Document, OfficeOxideError
from olefile import OleFileIO  # type: ignore[import-untyped]

from ...model import DocumentError
from ...output import Output
from ..blocks import write_blocks, write_slide
from ..html import html_blocks

_CODE_PAGE, _TITLE = 1, 2


def extract(file: BinaryIO, out: Output) -> None:
    """Write out the text."""
    with OleFileIO(file) as container:
        is_word = container.exists("WordDocument")
        title = _title(container)
    file.seek(0)
    try:
        document = Document.from_bytes(file.read(), "doc" if is_word else "ppt")
        # The plain text has no rows in its tables, no slides and no notes.
        html = document.to_html()
    except OfficeOxideError as err:
        if "encrypted" in str(err).lower():
            raise DocumentError("password_protected") from err
        raise
    if not is_word:
        for index, slide in enumerate(html.split("<hr />"), 1):
            blocks = html_blocks(slide.replace(f"<h2>Slide {index}</h2>", ""))
            write_slide(out, index, blocks)
    elif blocks := html_blocks(html):
        write_blocks(out, blocks)
    else:
        raise DocumentError("empty_document")
    out.set_title(title)


def _title(container: OleFileIO) -> str | None:
    """Return the title in the document's properties."""
    # Faulty properties are no reason to refuse the text.
    with suppress(LookupError, OSError, ValueError, struct.error):
        properties = container.getproperties("\x05SummaryInformation")
        if isinstance(title := properties[_TITLE], bytes):
            # The code page is stored as a signed number.
            return title.decode(f"cp{properties[_CODE_PAGE] & 0xFFFF}")
    return None
