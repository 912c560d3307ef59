"""Rich Text Format, which many a file named .doc really is."""

from typing import BinaryIO

from striprtf.striprtf import rtf_to_text

from .output import Output


def extract(file: BinaryIO, out: Output) -> None:
    """Write out the text."""
    source = file.read().decode("cp1252", "replace")
    text = rtf_to_text(source, errors="replace")  # type: ignore[no-untyped-call]
    out.write(text.strip())
