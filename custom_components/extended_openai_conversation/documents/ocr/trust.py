"""Decide which of the lines that were read on a page to believe.

In a script that it does not know, the model is sure of the digits and of letters that
look Latin, and passes over the rest. Two things show this: the ink that it passed over,
and a text that has hardly any letters but those.
"""

import re

from .lines import StripText

# Thresholds for how well a line was read, from 0 to 1.
POOR, GOOD = 0.5, 0.85
_STRAY, _DOUBTFUL, _FLAWLESS = 0.65, 0.8, 0.95
# The share of a page's ink that may stay unread. Worn receipts stay below it.
_LETTERS_MISSING = 0.08
# Of a page in two scripts, at least this much is flawless.
_MIN_SHARE = 0.25
# In pixels at the height of reading: some four letters.
_WORD_OF_INK = 60
_MIN_WORD = 3

_LIKE_CYRILLIC = "ABCEHKMOPTXYaceopxy"
_LIKE_GREEK = "ABEHIKMNOPTXYZo"
_GREEK = re.compile("[\u0391-\u03c9]")
_WORD = re.compile(r"[^\W\d_]+")
_LOOK_ALIKE_WORD = re.compile(rf"\b[{_LIKE_CYRILLIC}]{{5,}}\b")
# About every second Latin capital is a look-alike. A page is taken for another script
# if it has four of them for each other letter, and this many more.
_LOOK_ALIKES_PER_LETTER, _SPARE_LOOK_ALIKES = 4, 14


def trusted(lines: list[StripText]) -> tuple[list[StripText], bool]:
    """Return the lines to believe, and whether any writing is left out."""
    writing = [one for one in lines if one.strip.is_oblong and one.ink > _WORD_OF_INK]
    ink = sum(line.ink for line in writing)
    is_doubtful = sum(line.merit * line.ink for line in writing) < _DOUBTFUL * ink
    kept = list(filter(_is_beyond_doubt if is_doubtful else _is_credible, lines))
    if _only_looks_latin(kept):
        return [], True
    # It also finds a letter or two in leaves and clouds.
    if sum(line.ink for line in kept) < _MIN_SHARE * ink or not any(
        line.merit > GOOD and sum(map(str.isalnum, line.text)) >= _MIN_WORD
        for line in kept
    ):
        return [], len(writing) > 1
    lost = set(writing).difference(kept)
    return kept, any(line.ink > 2 * _WORD_OF_INK for line in lost) or (
        sum(line.unread for line in writing) > _LETTERS_MISSING * ink
    )


def _is_beyond_doubt(line: StripText) -> bool:
    return line.merit > _FLAWLESS and not _LOOK_ALIKE_WORD.search(line.text)


def _is_credible(line: StripText) -> bool:
    if line.unread > _WORD_OF_INK:
        return line.merit > POOR
    return line.confidence > (POOR if len(line.text) >= _MIN_WORD else _STRAY)


def _only_looks_latin(lines: list[StripText]) -> bool:
    """Return whether these are Cyrillic or Greek capitals, as on a receipt."""
    letters = "".join({word for line in lines for word in _WORD.findall(line.text)})
    twins = _LIKE_GREEK if _GREEK.search(letters) else _LIKE_CYRILLIC
    others = sum(letter not in twins for letter in _GREEK.sub("", letters))
    alike = len(letters) - others
    return alike >= _LOOK_ALIKES_PER_LETTER * others + _SPARE_LOOK_ALIKES
