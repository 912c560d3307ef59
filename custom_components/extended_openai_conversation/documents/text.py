"""Turn the bytes of a text file into text."""

from dataclasses import dataclass
import re

from turbohtml.detect import detect

# The detector obeys an HTML charset declaration within this many bytes, even in
# a note that merely quotes one.
_PRESCAN_BYTES = 1024
_DECLARATION = re.compile(rb"charset", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Encoding:
    """How a file's bytes stand for text."""

    codec: str
    guess: str | None
    """The name of a legacy encoding, when it is not certain."""

    def decode(self, data: bytes, *, at_start: bool = True) -> str:
        """Return the text, without a byte order mark and with LF line ends."""
        text = data.decode(self.codec.removesuffix("-sig"), "replace")
        if at_start:
            text = text.removeprefix("\ufeff")
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def encoding_of(data: bytes, *, html: bool = False) -> Encoding:
    """Return the encoding of some text."""
    if not html:
        data = _DECLARATION.sub(b"", data[:_PRESCAN_BYTES]) + data[_PRESCAN_BYTES:]
    # A log that is being written can end in half a character.
    lines = data[: data.rfind(b"\n") + 1]
    match = detect(data if lines.isascii() else lines)
    return Encoding(
        match.codec or "utf-8", match.encoding if match.confidence < 1 else None
    )
