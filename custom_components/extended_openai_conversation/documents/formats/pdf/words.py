"""Where the visible text of a PDF's page stands, for each direction that it runs in."""

from collections import Counter, defaultdict
from collections.abc import Set as AbstractSet
from itertools import groupby, pairwise
import math
import re
from statistics import median

from ...layout import PlacedWord
from ...layout.direction import RIGHT_TO_LEFT
from .characters import LINE_END_HYPHEN, NOTHING, Characters, Rect, clean
from .phrases import RAISED, TOUCHING, Phrase
from .scripts import TOKEN, pieces_of, take_downward
from .visibility import is_clipped

STRUCK, END_STRUCK = "\x0e", "\x0f"
"""Stand around struck-out text. The words of the real mark would sway the layout."""

_BETWEEN = rf" \r\n\t\xa0{NOTHING}{LINE_END_HYPHEN}"
_WORD = re.compile(f"[^{_BETWEEN}]+{LINE_END_HYPHEN}?|{LINE_END_HYPHEN}")
_LINE = re.compile(r"[^\r\n]+")
_NUMBER = re.compile(r"\d(?:[.,\u2212-]?\d)+")
_SAMPLES = 9
_MAX_SKEW = math.radians(10)
# In sizes of the font.
ASCENT = 0.8
_LEVEL = 0.1
_LETTER_WIDTH = 0.55
_SPACE = 0.15
_WIDE_SPACE = 0.45
_LETTER_SPACING = 0.8
_COLLIDING = -0.2
_OVERLAP = -0.4
_SCRIPT_SIZE = 0.85


def direction(characters: Characters) -> tuple[int, float]:
    """Return the quarter turns to the left that most text runs at, and its skew."""
    text = characters.text
    angles = [
        characters.font(word.start())[:2]
        for index in range(0, len(text), len(text) // _SAMPLES + 1)
        if (word := _WORD.search(text, index))
    ]
    straight = [pair for pair in angles if abs(pair[1]) < _MAX_SKEW]
    if not straight:
        return 0, 0
    [(turns, _)] = Counter(turns for turns, _ in straight).most_common(1)
    return turns, median(skew for other, skew in straight if other == turns)


class Words:
    """Collects phrases, each in the coordinates of a page that is turned to read it."""

    def __init__(
        self,
        characters: Characters,
        shown: Rect,
        skew: float,
        struck: AbstractSet[int] = frozenset(),
    ) -> None:
        """Read the part of the page that is shown, and mark the `struck` indexes."""
        self.by_turns: dict[int, list[PlacedWord]] = defaultdict(list)
        self.slanted: list[str] = []
        """The lines that lie across the others, such as a watermark."""
        self._characters = characters
        self._text = text = characters.text
        self._shown = shown
        self._slope = math.tan(skew)
        self._phrase: Phrase | None = None
        self._stop = self._slanted_stop = 0
        # A number that is drawn in pieces may hide an exponent, or be two that collide.
        self._uneven = [
            number.start()
            for number in _NUMBER.finditer(text)
            if not characters.are_drawn_together(number.start(), number.end() - 1)
        ][::-1]
        edges = sorted(struck ^ {index + 1 for index in struck})
        for start, end in pairwise([0, *edges, len(text)]):
            self._is_struck = start in struck
            self._read_stretch(start, end)
        if not text.isascii() and 0 in self.by_turns:
            self.slanted += take_downward(self.by_turns[0])

    def turned(self, rect: Rect, turns: int) -> Rect:
        """Return a box as it lies with the text upright, and y growing downward."""
        left, top, right, bottom = rect
        top, bottom = -top, -bottom
        if not (turns or self._slope):
            return left, top, right, bottom
        for _ in range(turns):
            left, top, right, bottom = -bottom, left, -top, right
        drop = (left + right) / 2 * self._slope
        return left, top + drop, right, bottom + drop

    def _read_stretch(self, start: int, end: int) -> None:
        if not RIGHT_TO_LEFT.search(self._text, start, end):
            self._read(start, end)
        else:
            for line in _LINE.finditer(self._text, start, end):
                is_mixed = RIGHT_TO_LEFT.search(line[0])
                (self._read_mixed if is_mixed else self._read)(*line.span())
        self._finish()

    def _read(self, start: int, end: int) -> None:
        text, rect, uneven = self._text, self._characters.rect, self._uneven
        page_left, _, page_right, _ = self._shown
        for word in _WORD.finditer(text, start, end):
            first, last = word.span()
            left, top, _, bottom = head = rect(first)
            _, _, right, low = tail = rect(last - 1) if last - first > 1 else head
            is_even = True
            while uneven and uneven[-1] < last:
                is_even &= uneven.pop() < first
            phrase = self._phrase
            # Nearly every word simply follows the one before, in the same font.
            if (
                phrase
                and abs(phrase.bottom + bottom) + abs(low - bottom)
                < _LEVEL * phrase.size
                and not (phrase.turns or phrase.is_script)
                and is_even
                and 0 < left - phrase.right < _WIDE_SPACE * phrase.size
                and 0
                < right - left
                < (top - bottom) * (last - first + 1) * _LETTER_WIDTH
                and page_left < right < page_right
                and text[first - 1] == " "
            ):
                phrase.text += f" {word[0]}"
                phrase.right, self._stop = right, last
            else:
                self._add_word(first, last, head, tail, is_even=is_even)
            if word[0].endswith(("___", "....")):
                self._finish()  # What was filled in is drawn on top of this.

    def _add_word(
        self, first: int, last: int, head: Rect, tail: Rect, *, is_even: bool
    ) -> None:
        turns, skew, baseline, size = self.place(first, head)
        if last - first == 1 and abs(skew) < _MAX_SKEW:
            self._add(first, last, head, turns, baseline, size)
            return
        start, end = self.turned(head, turns), self.turned(tail, turns)
        count, height = last - first, max(start[3] - start[1], size * 1.15)
        if abs(skew) > _MAX_SKEW:
            self._add_slanted(first, last, head)
        elif (
            is_even
            and abs(end[3] - start[3]) < size * _LEVEL
            and 0 < end[2] - start[0] < height * (count + 1) * _LETTER_WIDTH
        ):
            self._add(first, last, _union(head, tail), turns, baseline, size)
        else:
            # Spreadsheets reach the next cell by spacing letters, which PDFium joins.
            for rect, glyph in groupby(range(first, last), self._characters.rect):
                index, *rest = glyph
                if rect[1::2] != head[1::2] or turns % 2:
                    turns, _, baseline, size = self.place(index, head := rect)
                stop = index + 1 + len(rest)
                self._add(index, stop, rect, turns, baseline, size)

    def place(self, index: int, rect: Rect) -> tuple[int, float, float, float]:
        """Return a character's turns, skew, upright baseline, and its font's size."""
        turns, skew, size = self._characters.font(index)
        x, y = self._characters.origin(index)
        height = rect[2] - rect[0] if turns % 2 else rect[1] - rect[3]
        if height > 0 and not height / 5 < size < height * 5:
            size = height  # A font of bitmaps has a scale of its own.
        baseline = self.turned((x, y, x, y), turns)[1] if turns or self._slope else -y
        return turns, skew, baseline, size or 1

    def _add(
        self,
        first: int,
        last: int,
        rect: Rect,
        turns: int,
        baseline: float,
        size: float,
    ) -> None:
        """Go on with the phrase, or begin another."""
        text, between = self._text[first:last], self._text[self._stop : first]
        self._stop = last
        if not self._is_shown(rect):
            return
        left, _, right, bottom = self.turned(rect, turns)
        is_spaced = False
        if (phrase := self._phrase) and phrase.turns == turns:
            gap = (left - phrase.right) / phrase.size
            rise = (phrase.baseline - baseline) / phrase.size
            is_script = size < _SCRIPT_SIZE * phrase.size and -0.4 < rise < 0.7
            is_under = is_script and rise < -TOUCHING and gap < -_SPACE
            if is_under and text[0].isdigit() and phrase.end_numerator():
                gap, between = 0, ""
            if gap > _OVERLAP and (abs(rise) < _SPACE or is_script):
                is_spaced = bool(between) and (between == " " or gap > _SPACE)
                is_spaced |= gap < _COLLIDING and (phrase.text[-1] + text).isdigit()
                if gap < (_WIDE_SPACE if between else _LETTER_SPACING):
                    is_touching = rise > RAISED and gap < TOUCHING
                    phrase.add(text, rise, is_spaced=is_spaced and not is_touching)
                    phrase.right = max(phrase.right, right)
                    phrase.bottom = bottom
                    return
        self._finish()
        if not is_clipped(self._characters.handle, first):
            text = f" {text}" if is_spaced else text
            self._phrase = Phrase(turns, baseline, size, left, right, bottom, text)

    def _finish(self) -> None:
        if phrase := self._phrase:
            top = phrase.baseline - ASCENT * phrase.size
            box = phrase.left, top, phrase.right, top + phrase.size
            text = clean(phrase.text)
            if self._is_struck and (words := text.strip()):
                text = text.replace(words, f"{STRUCK}{words}{END_STRUCK}", 1)
            self.by_turns[phrase.turns].append(PlacedWord(*box, text))
            self._phrase = None

    def _is_shown(self, rect: Rect) -> bool:
        left, top, right, bottom = self._shown
        return rect[2] > left and rect[0] < right and rect[1] > bottom and rect[3] < top

    def _add_slanted(self, first: int, last: int, rect: Rect) -> None:
        if self._is_shown(rect):
            text = clean(self._text[first:last])
            if self.slanted and self._text[self._slanted_stop : first] == " ":
                self.slanted[-1] += f" {text}"
            else:
                self.slanted.append(text)
            self._slanted_stop = last

    def _read_mixed(self, start: int, end: int) -> None:
        """Give each word and sign apart, for the layout to put in order."""
        self._finish()
        for token in TOKEN.finditer(self._text, start, end):
            rects = list(map(self._characters.rect, range(*token.span())))
            turns, _, baseline, size = self.place(token.start(), rects[0])
            if not self._is_shown(_union(rects[0], rects[-1])):
                continue
            boxes = (self.turned(rect, turns) for rect in rects)
            letters = [
                (c, box[0], box[2]) for c, box in zip(token[0], boxes, strict=True)
            ]
            for text, left, right in pieces_of(letters, _LETTER_SPACING * size):
                self._phrase = Phrase(turns, baseline, size, left, right, 0, text)
                self._finish()


def _union(a: Rect, b: Rect) -> Rect:
    return min(a[0], b[0]), max(a[1], b[1]), max(a[2], b[2]), min(a[3], b[3])
