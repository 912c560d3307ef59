"""The characters of a PDF's page, each at the index by which PDFium knows it."""

from collections.abc import Iterator
import ctypes
from functools import cached_property
import math
import re
from struct import Struct
from typing import Any
from unicodedata import normalize

from pypdfium2 import raw  # type: ignore[import-untyped]

from ...layout.direction import LETTERS
from ..fonts import Font

NOTHING = "\0"
"""Holds the place of a character that is left out."""
LINE_END_HYPHEN = "\x02"
UNREADABLE = "\ufffd"

type Rect = tuple[float, float, float, float]
"""Left, top, right and bottom, with the origin at the bottom left."""

_RECT, _MATRIX = Struct("4f"), Struct("6f")
_ACCENTS = dict(
    zip(
        "`´ˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛",  # noqa: RUF001
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304"
        "\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{''.join(_ACCENTS)}\u0300-\u0328]")
_ACCENT_REACH = (1, -1, 2, -2, 3, -3)
_MAX_LOOSE_ACCENTS = 500
_SPECIAL = re.compile("[\x02\ufffe\xad\uf020-\uf0ff]")
_CONTROL = re.compile("[\x01\x03-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_ODD = re.compile(f"{_CONTROL.pattern}|[\ue000-\uf8ff\ufffd]")
_SUSPECT = re.compile("[^ \r\n]{3,}")
_FONT_NAME = re.compile(r"(?:\w{6}\+)?([A-Za-z]*?)(?:MT)?[ -]?(\d?)(?:[-,].*)?")
_SAMPLE_STEP = 40
_COPY_OFFSET = 0.12
"""In heights of a line, and less than the narrowest letter."""
_DOUBLED = (
    re.compile(rf"([^\s{LETTERS}])(?=\1)"),
    re.compile(r"(?<!\S)(\S{2,30}?)\1(?!\S)"),
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_LONE_CONTROL = re.compile(rf"(?<![^\W\d]){_CONTROL.pattern}+(?![^\W\d])")
_RUN_OF_UNREADABLE = re.compile(f"{UNREADABLE}(?: ?{UNREADABLE})+")
_VOWEL = re.compile("[aeiouy]|[^\0-\x7f]", re.IGNORECASE)


class Characters:
    """What a page's glyphs stand for, and where they are."""

    def __init__(self, textpage: Any) -> None:
        """Read from one of PDFium's text pages."""
        self._textpage = textpage  # Its handle lasts as long as it does.
        self.handle = textpage.raw
        # PDFium answers into these. Making them anew would take longer than the call.
        self._rect, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self.text = self._read()
        self._replace(
            {at.start(): self._special(at) for at in _SPECIAL.finditer(self.text)}
        )
        self._replace(self._gibberish())
        self._replace(dict.fromkeys(self._copies(), NOTHING))
        self._replace(self._accents())

    def rect(self, index: int) -> Rect:
        """Return a character's box, which is as high as its line."""
        raw.FPDFText_GetLooseCharBox(self.handle, index, self._rect)
        return _RECT.unpack(self._rect)

    def origin(self, index: int) -> tuple[float, float]:
        """Return where a character starts on its baseline."""
        raw.FPDFText_GetCharOrigin(self.handle, index, self._x, self._y)
        return self._x.value, self._y.value

    def font(self, index: int) -> tuple[int, float, float]:
        """Return a character's quarter turns to the left, further angle, and size."""
        raw.FPDFText_GetMatrix(self.handle, index, self._matrix)
        a, b, c, d, _, _ = _MATRIX.unpack(self._matrix)
        size = raw.FPDFText_GetFontSize(self.handle, index)
        if not b and a * size > 0:
            return 0, 0, abs(size * d)
        angle = math.atan2(b * size, a * size)
        turns = round(angle * 2 / math.pi) if math.isfinite(angle) else 0
        scale = (a * d - b * c) / (math.hypot(a, b) or 1)
        return turns % 4, angle - turns * math.pi / 2, abs(size * scale)

    def are_drawn_together(self, first: int, last: int) -> bool:
        """Return whether one instruction draws both characters."""
        drawn = raw.FPDFText_GetTextObject
        return bytes(drawn(self.handle, first)) == bytes(drawn(self.handle, last))

    def _read(self) -> str:
        count = max(raw.FPDFText_CountChars(self.handle), 0)
        units = (ctypes.c_ushort * (2 * count + 1))()
        written = raw.FPDFText_GetText(self.handle, 0, count, units) - 1
        text = bytes(units)[: 2 * count].decode("utf-16-le", "surrogatepass")
        if written == count == len(text):
            return text
        codes = (raw.FPDFText_GetUnicode(self.handle, i) for i in range(count))
        return "".join(chr(code) if code <= 0x10FFFF else NOTHING for code in codes)

    def _replace(self, changes: dict[int, str]) -> None:
        if changes:
            characters = list(self.text)
            for index, character in changes.items():
                characters[index] = character
            self.text = "".join(characters)

    def _special(self, found: re.Match[str]) -> str:
        """Return what a hyphen's mark, or the code of a symbol, shows."""
        index = found.start()
        if found[0] == "\xad":
            left, _, right, _ = self._ink(index)
            return "-" if right - left > 0.1 else NOTHING
        if found[0] in "\x02\ufffe":
            is_hyphen = raw.FPDFText_IsHyphen(self.handle, index) == 1
            return LINE_END_HYPHEN if is_hyphen else "\x01"
        name = ctypes.create_string_buffer(128)
        raw.FPDFText_GetFontInfo(self.handle, index, name, len(name), None)
        if parts := _FONT_NAME.fullmatch(name.value.decode("latin-1")):
            symbol = Font(" ".join(parts.groups()).strip()).piece(found[0])
            return symbol if len(symbol) == 1 else found[0]
        return found[0]

    def _gibberish(self) -> dict[int, str]:
        """Find the words in fonts that do not say which letters their glyphs are."""
        text, handle = self.text, self.handle
        if not _ODD.search(text) and not any(
            raw.FPDFText_HasUnicodeMapError(handle, index)
            for index in range(0, len(text), _SAMPLE_STEP)
        ):
            return {}
        suspects = [
            word
            for word in _SUSPECT.finditer(text)
            if (
                raw.FPDFText_HasUnicodeMapError(handle, word.start() + 1)
                and raw.FPDFText_HasUnicodeMapError(handle, word.end() - 1)
            )
            or len(_ODD.findall(word[0])) > 1
        ]
        # The codes of many such fonts are those of the letters after all.
        if _is_language("".join(word[0] for word in suspects)):
            return {}
        return {at: UNREADABLE for word in suspects for at in range(*word.span())}

    def _copies(self) -> Iterator[int]:
        """Find the letters and words that are drawn again at once, to look bold."""
        for pattern in _DOUBLED:
            for found in pattern.finditer(self.text):
                first, second = self.rect(found.start(1)), self.rect(found.end(1))
                left, top, right, bottom = first
                reach = (top - bottom) * _COPY_OFFSET
                if (
                    first != second  # The letters of a ligature share their box.
                    and abs(second[0] - left) < min(reach, (right - left) / 2)
                    and abs(second[1] - top) < reach
                ):
                    yield from range(found.end(1), found.end(1) + len(found[1]))

    def _accents(self) -> dict[int, str]:
        """Join each accent to the letter that it is drawn on."""
        text = self.text
        changes: dict[int, str] = {}
        searches = 0
        for found in _ACCENT.finditer(text):
            index, mark = found.start(), _ACCENTS.get(found[0], found[0])
            near = [index + step for step in _ACCENT_REACH]
            base = self._under(
                index, {at: self.rect(at) for at in near if self._is_letter(at)}
            )
            if base is None and searches < _MAX_LOOSE_ACCENTS and self._is_alone(index):
                searches += 1
                base = self._under(index, self._letters)
            if base is not None:
                letter = changes.get(base, text[base]).replace("\u0131", "i")
                if len(accented := normalize("NFC", letter + mark)) == 1:
                    changes |= {base: accented, index: NOTHING}
        return changes

    def _is_letter(self, index: int) -> bool:
        letter = self.text[index : index + 1] if index >= 0 else ""
        return letter.isalpha() and letter not in _ACCENTS

    def _is_alone(self, index: int) -> bool:
        return not (self._is_letter(index - 1) or self._is_letter(index + 1))

    @cached_property
    def _letters(self) -> dict[int, Rect]:
        return {
            at: self.rect(at) for at in range(len(self.text)) if self._is_letter(at)
        }

    def _under(self, accent: int, letters: dict[int, Rect]) -> int | None:
        left, top, right, bottom = self._ink(accent)
        x, y = (left + right) / 2, (top + bottom) / 2
        holding = [
            (abs(y - (top + bottom) / 2), index)
            for index, (left, top, right, bottom) in letters.items()
            if left < x < right and bottom < y < top + (top - bottom) / 5
        ]
        return min(holding)[1] if holding else None

    def _ink(self, index: int) -> Rect:
        left, right, bottom, top = sides = [ctypes.c_double() for _ in range(4)]
        raw.FPDFText_GetCharBox(self.handle, index, *sides)
        return left.value, top.value, right.value, bottom.value


def _is_language(text: str) -> bool:
    """Return whether this is mostly letters and digits, with vowels as words have."""
    letters = "".join(filter(str.isalpha, text))
    return (
        len(_ODD.findall(text)) <= len(text) / 20
        and sum(map(str.isalnum, text)) >= len(text) * 0.6
        and 0.25 * len(letters) <= len(_VOWEL.findall(letters))
    )


def clean(text: str) -> str:
    """Return a stretch of a page's characters as text."""
    if text.isascii() and text.isprintable():
        return text
    if _SURROGATE.search(text):
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _LIGATURE.sub(lambda match: normalize("NFKC", match[0]), text)
    text = _CONTROL.sub(UNREADABLE, _LONE_CONTROL.sub("", text))
    text = _RUN_OF_UNREADABLE.sub(UNREADABLE, text.replace(LINE_END_HYPHEN, "-"))
    return text.replace("\uffff", "")
