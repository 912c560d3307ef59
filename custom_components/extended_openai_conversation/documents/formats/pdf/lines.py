"""The lines of a PDF's page, in PDFium's reading order, cut at wide gaps."""

from collections import Counter
from collections.abc import Iterator
import ctypes
import math
import re
from struct import Struct
from typing import Any
from unicodedata import normalize

from pypdfium2 import raw  # type: ignore[import-untyped]

from .layout import CELL_GAP, Box, Cell, Line

_WORD = re.compile(r"\S+")
_LINE = re.compile(r"\S[^\r\n]*")
# PDFium joins a line that ends in a hyphen to the next, and leaves one of these.
_HYPHEN = re.compile("[\x02\ufffe](.?)")
_CONTROL = re.compile("[\0-\x08\x0e-\x1f\xad\uffff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_ALEF_LAM = re.compile("[\u0622\u0623\u0625\u0627]\u0644")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_NUMBER = re.compile("[0-9][0-9.,\u2212-]*[0-9]")
_SUPERSCRIPTS = str.maketrans("0123456789-\u2212", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_RAISED_BY = 0.25
_ANGLE_SAMPLES = 9
_RECT = Struct("4f")


class PageText:
    """The characters of a page, with the page turned so that most read upright."""

    def __init__(self, textpage: Any) -> None:
        """Read from one of PDFium's text pages."""
        self._textpage = textpage  # Its handle lasts as long as it does.
        self._handle = textpage.raw
        self._rect = raw.FS_RECTF()
        self._measure = ctypes.byref(self._rect)
        self._text = self._characters()
        size = len(self._text)
        turns = Counter(
            round(raw.FPDFText_GetCharAngle(self._handle, word.start()) * 2 / math.pi)
            for index in range(0, size, size // _ANGLE_SAMPLES + 1)
            if (word := _WORD.search(self._text, index))
        )
        self.turns = turns.most_common(1)[0][0] % 4 if turns else 0
        """The quarter turns to the left that put the text upright."""

    def lines(self) -> Iterator[Line]:
        """Yield each line as its cells."""
        for line in _LINE.finditer(self._text):
            start, end = line.start(), line.start() + len(line[0].rstrip())
            self._raise_exponents(start, end)
            if _RIGHT_TO_LEFT.search(line[0]):
                yield [self._right_to_left(start, end)]
            else:
                yield self._cells(start, end)

    def upright(self, rect: Any) -> Box:
        """Return where a rectangle lies on the turned page."""
        box = rect.left, rect.right, rect.bottom, rect.top
        for _ in range(self.turns):
            box = -box[3], -box[2], box[0], box[1]
        return box

    def _characters(self) -> str:
        """Return the text, in which each character has the index that PDFium uses."""
        count = max(raw.FPDFText_CountChars(self._handle), 0)
        units = (ctypes.c_ushort * (2 * count + 1))()
        written = raw.FPDFText_GetText(self._handle, 0, count, units) - 1
        text = bytes(units)[: 2 * count].decode("utf-16-le", "surrogatepass")
        if written == count == len(text):
            return text
        codes = (raw.FPDFText_GetUnicode(self._handle, i) for i in range(count))
        return "".join(chr(code) if code <= 0x10FFFF else "\0" for code in codes)

    def _box(self, index: int) -> Box:
        raw.FPDFText_GetLooseCharBox(self._handle, index, self._measure)
        if self.turns:
            return self.upright(self._rect)
        left, top, right, bottom = _RECT.unpack(self._rect)
        return left, right, bottom, top

    def _raise_exponents(self, start: int, end: int) -> None:
        """Keep an exponent or a footnote's mark from joining the number before it."""
        for number in _NUMBER.finditer(self._text, start, end):
            first, last = number.span()
            _, _, bottom, top = self._box(first)
            index, floor = last, bottom + (top - bottom) * _RAISED_BY
            while index > first + 1 and self._box(index - 1)[2] > floor > bottom:
                index -= 1
            if index < last:
                raised = self._text[index:last].translate(_SUPERSCRIPTS)
                self._text = self._text[:index] + raised + self._text[last:]

    def _cells(self, start: int, end: int) -> Line:
        cells = []
        left, right, bottom, top = self._box(start)
        stop = start
        for first, last, (begins, _, low, high), ends in self._words(start, end):
            if first > start and begins - right > CELL_GAP * max(high - low, 1):
                text = _clean(self._text[start:stop])
                cells.append(Cell(left, right, bottom, top, text))
                start, left, right, bottom, top = first, begins, ends, low, high
            right, stop = max(right, ends), last
        cells.append(Cell(left, right, bottom, top, _clean(self._text[start:stop])))
        return cells

    def _words(self, start: int, end: int) -> Iterator[tuple[int, int, Box, float]]:
        """Yield each word's range, the box of its first character, and its end."""
        for word in _WORD.finditer(self._text, start, end):
            first, last = word.span()
            box = self._box(first)
            right = box[1] if last - first == 1 else self._box(last - 1)[1]
            if right - box[0] <= (box[3] - box[2]) * (last - first + 1) * 0.55:
                yield first, last, box, right
                continue
            # Spreadsheets reach the next cell by spacing letters, which PDFium joins.
            for index in range(first, last):
                box = self._box(index)
                yield index, index + 1, box, box[1]

    def _right_to_left(self, start: int, end: int) -> Cell:
        def in_order(pair: re.Match[str]) -> str:
            """PDFium reverses the two letters of the one glyph for lam and alef."""
            index = start + pair.start()
            one_glyph = self._box(index) == self._box(index + 1)
            return pair[0][::-1] if one_glyph else pair[0]

        boxes = [self._box(index) for index in range(start, end)]
        return Cell(
            min(box[0] for box in boxes),
            max(box[1] for box in boxes),
            *boxes[0][2:],
            _clean(_ALEF_LAM.sub(in_order, self._text[start:end])),
        )


def _clean(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    # A hyphen before a capital or a digit belongs to the word.
    text = _HYPHEN.sub(lambda m: m[1] if m[1].islower() else f"-{m[1]}", text)
    if _SURROGATE.search(text):
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _LIGATURE.sub(lambda match: normalize("NFKC", match[0]), text)
    return " ".join(_CONTROL.sub("", text).split())
