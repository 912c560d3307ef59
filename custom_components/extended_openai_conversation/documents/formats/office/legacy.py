"""Word and PowerPoint files in the formats from before 2007."""

from typing import BinaryIO

from office_oxide import Document, OfficeOxideError
from olefile import OleFileIO  # type: ignore[import-untyped]

from ...model import DocumentError
from ...output import Output
from ..blocks import write_blocks
from ..html import html_blocks


def extract(file: BinaryIO, out: Output) -> None:
    """Write out the text."""
    with OleFileIO(file) as container:
        is_word = container.exists("WordDocument")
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
            out.mark(f"Slide {index}", index)
            write_blocks(out, html_blocks(slide.replace(f"<h2>Slide {index}</h2>", "")))
    elif blocks := html_blocks(html):
        write_blocks(out, blocks)
    else:
        raise DocumentError("empty_document")
