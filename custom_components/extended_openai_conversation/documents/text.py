"""Turn bytes into text. This is the one place where an encoding is chosen."""

import codecs
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from turbohtml import parse
from turbohtml.detect import Detection, detect

from .signatures import UTF16_MARKS

# Programs send these labels without looking at the text.
_DEFAULT_LABELS = ("ascii", "us-ascii", "utf-8", "utf8")
# The web's decoders refuse some charsets outright, and ignore UTF-16's byte order mark.
_BETTER_IN_PYTHON = ("replacement", "UTF-16LE")


@dataclass(frozen=True, slots=True)
class Encoding:
    """How a file's bytes stand for text."""

    codec: str
    guess: str | None = None
    """The name of a legacy encoding, which nothing but the text suggests."""

    def decode(self, data: bytes, *, at_start: bool = True) -> str:
        """Return the text, without a byte order mark and with LF line ends."""
        text = data.decode(self.codec.removesuffix("-sig"), "replace")
        if at_start:
            text = text.removeprefix("\ufeff")
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


UTF8 = Encoding("utf-8")


def encoding_of(data: bytes, country: str | None, *, html: bool = False) -> Encoding:
    """Return the encoding of some text in a home in this country."""
    if _is_utf8(data):
        return UTF8
    # Without its tags, a note that quotes `<meta charset>` is not taken at its word.
    sample = data if html else data.replace(b"<", b" ")
    match = detect(sample, Detection(tld=country.lower() if country else None))
    is_certain = match.bom or data.isascii()
    return Encoding(match.codec or "utf-8", None if is_certain else match.encoding)


def _is_utf8(data: bytes) -> bool:
    """Return whether whole UTF-8 characters are at least as many as broken ones.

    The detector rules UTF-8 out at the first stray byte, as every other one does.
    """
    sound = data.decode(errors="ignore")
    broken = len(data.decode(errors="replace")) - len(sound)
    beyond_ascii = len(sound) - len(sound.encode("ascii", "ignore"))
    return beyond_ascii >= max(broken, 1)


def without_utf16(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Yield a text with no byte order mark, and with line ends that are single bytes.

    Only UTF-16 is converted for that, to UTF-8.
    """
    rest = iter(pieces)
    first = next(rest, b"")
    if first.startswith(UTF16_MARKS):
        texts = codecs.iterdecode(chain([first], rest), "utf-16", "replace")
        return map(str.encode, texts)
    return chain([first.removeprefix(codecs.BOM_UTF8)], rest)


def codec_of(label: str | None) -> str | None:
    """Return the codec for a charset's name, as browsers and mail programs read it."""
    if not label or label.lower() in _DEFAULT_LABELS:
        return None
    with suppress(LookupError, ValueError):
        if (name := parse(b"", encoding=label).encoding) not in _BETTER_IN_PYTHON:
            return f"whatwg-{name}"
    with suppress(LookupError, ValueError):
        b"\xff".decode(label, "replace")
        return label
    return None


def decode(
    data: bytes, label: str | None, country: str | None, *, html: bool = False
) -> str:
    """Return text in the charset that it is labelled with, or else the detected one."""
    codec = codec_of(label) or encoding_of(data, country, html=html).codec
    return data.decode(codec, "replace").removeprefix("\ufeff")
