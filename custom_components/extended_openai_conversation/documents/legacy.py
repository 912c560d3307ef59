"""Word and PowerPoint files in the formats from before 2007."""

from typing import BinaryIO

from office_oxide import Document, OfficeOxideError
from olefile import OleFileIO  # type: ignore[import-untyped]

from .model import DocumentError
from .output import Output


def extract(file: BinaryIO, out: Output) -> None:
    """Write out the text."""
    with OleFileIO(file) as container:
        is_word = container.exists("WordDocument")
    file.seek(0)
    try:
        document = Document.from_bytes(file.read(), "doc" if is_word else "ppt")
        out.write(document.plain_text().strip())
    except OfficeOxideError as err:
        if "encrypted" in str(err).lower():
            raise DocumentError("password_protected") from err
        raise
