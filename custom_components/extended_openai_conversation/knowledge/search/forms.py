"""Find the words of the files that are other forms of a word, or compounds of it.

Two words are compared by the longest run of letters that they share, and by what is
left before and after it. That needs no knowledge of which language they are in.
"""

from collections import defaultdict
from difflib import get_close_matches
from enum import IntEnum
import json
from math import ceil
import re
import sqlite3


class Kinship(IntEnum):
    """How a word of the files is related to one that is asked for, closest first."""

    SAME_ACCENTS = 0
    SAME = 1
    INFLECTED = 2
    COMPOUND = 3
    """It holds the word, or is most of it."""
    HALF = 4
    """It is one of the two words that the word is made of."""
    SAME_START = 5
    """From here on a word helps to rank a passage, but does not make it a match."""
    SIMILAR = 6


_VOWEL = (
    "[\u0430\u0435\u0438\u043e\u0443\u044b-\u044f\u0454\u0456"
    "\u03b1\u03b5\u03b7\u03b9\u03bf\u03c5\u03c9]"
)
_OTHER_LETTER = "[^a-z\u0370-\u04ff]"
_I = "[iu\N{LATIN SMALL LETTER DOTLESS I}ü]"
TURKISH_ENDING = (
    f"(?:l[ae]r)?(?:s?{_I}|{_I}?[mn]{_I}z|{_I}m(?!e))?"
    f"(?:n?[dt][ae](?:n|ki)?|n?{_I}n|[ny]?(?:[ae]|{_I})|yl[ae])?(?:[dt]{_I}r)?"
)
"""Any of these in turn: the plural, an owner, a case, "is"."""
_ENDING = re.compile(
    rf"""[aeiouy]?[dmnrst]? | [aeio](?:ns|nt|rs|rn|st|ste[nr]?|t?e[nr]?|d[ao]s?|t[aeio])
    # English, and what it shares with French
    | ly | ally | als? | ings? | ie[sdr] | ees? | ments? | [ae]nces? | able | ity | ness
    | (?:at|it)?(?:ions?|ed|es?|ing|ors?|ive) | [ae]?ux
    # German, Scandinavian, Polish and Romanian
    | ung(?:en)? | te[nt]? | [ae]rna | ene | ow | ach | ami | ego | ul(?:ui)? | i?lor
    | [ei]le | ii | elor | [ae]?rea | eaza | este
    | {TURKISH_ENDING}
    # Cyrillic and Greek, and any other script
    | (?:{_VOWEL}.?|\u043b)?[^a-z]? | {_OTHER_LETTER}{{1,3}}""",
    re.VERBOSE,
)
_SHORT_ENDING = re.compile(
    rf"|s|e|es|ed|en|ing|(?=l[ae]r|s?[iu]n..){TURKISH_ENDING}"
    rf"|{_VOWEL}(?:.?|[\u0433\u043c]{_VOWEL}|{_VOWEL}[\u03bd\u03c3])|{_OTHER_LETTER}{{1,2}}"
)
# What may leave only a short stem of a long word.
_LONG_ENDING = re.compile(rf"(?=.{{4}})[bgkp]?{TURKISH_ENDING}|[ei]lor|[^a-z]{{3}}")
# In Turkish a vowel softens the consonant before it: kitap, kitaba.
_SOFTENED = re.compile(
    rf"(?:k{TURKISH_ENDING} g|p{TURKISH_ENDING} b)(?=[aeiu]){TURKISH_ENDING}"
)
# German participles, and the articles and particles of Arabic and Hebrew.
_PREFIX = re.compile(
    "|ge|[\u0648\u0641]?(?:[\u0628\u0643]?\u0627\u0644|\u0644\u0644"
    "|[\u0628\u0643\u0644\u064a\u062a\u0646\u0633])?"
    "|[\u05d5\u05d1\u05db\u05dc\u05de\u05e9\u05d4]{1,3}"
)
_ARTICLE = re.compile(
    "^[\u0648\u0641]?(?:[\u0628\u0643]?\u0627\u0644|\u0644\u0644)(?=...)"
)
# Hebrew and Arabic leave vowels out, and the scripts of India leave most out.
_COMPACT = re.compile("[\u0590-\u0dff]")
_UMLAUT = re.compile("(?<=[aou])e")
_SHORT, _STEM, _LONG_STEM, _LONG_PART = 3, 4, 5, 7
_SHARE_IN_COMMON = 0.6
_MAX_CANDIDATES, _MAX_FORMS = 500, 40

_CANDIDATES = f"""
SELECT * FROM (SELECT word FROM word_parts WHERE word_parts MATCH :runs
    LIMIT {_MAX_CANDIDATES})
UNION SELECT * FROM (SELECT word FROM words WHERE word >= :start
    AND word < :start || char(0x10ffff) AND length(word) <= :longest
    LIMIT {_MAX_CANDIDATES})
UNION SELECT word FROM words WHERE word IN (SELECT value FROM json_each(:parts))
"""  # noqa: S608
_SAME_START = f"""SELECT word FROM words WHERE word >= :start
    AND word < :start || char(0x10ffff) AND abs(length(word) - :length) <= 2
    LIMIT {_MAX_CANDIDATES}"""  # noqa: S608
_MISSPELT_SHARE = 0.8


def forms_of(db: sqlite3.Connection, word: str) -> dict[Kinship, list[str]]:
    """Return the plain words of the index that are related to a plain word."""
    forms: dict[Kinship, list[str]] = defaultdict(list)
    core = _ARTICLE.sub("", word)
    if len(core) < _SHORT:
        return forms
    least = _SHORT if _COMPACT.match(core) else _STEM
    size = min(len(core), max(least, ceil(_SHARE_IN_COMMON * len(core))))
    cuts = range(_SHORT, len(core) - _SHORT + 1)
    parts = [part for at in cuts for part in (core[:at], core[at:])]
    is_short = len(core) <= _LONG_STEM + 1
    stem = _STEM if _LONG_ENDING.fullmatch(core[_STEM:]) else _LONG_STEM
    values = {
        "runs": " OR ".join(f'"{run}"' for run in _runs(core, size)),
        "start": core[: _SHORT if is_short else stem],
        "longest": len(core) + (4 if is_short else 8),
        "parts": json.dumps([*parts, _UMLAUT.sub("", core)]),
    }
    found = {other for (other,) in db.execute(_CANDIDATES, values)} - {word}
    halves = _halves(core, found)
    for other in sorted(found, key=lambda other: (abs(len(other) - len(core)), other)):
        kinship = _kinship(core, other, size)
        if other in halves and (kinship is None or kinship > Kinship.HALF):
            kinship = Kinship.HALF
        if kinship and len(forms[kinship]) < _MAX_FORMS:
            forms[kinship].append(other)
    return dict(forms)


def is_form_of(word: str, other: str) -> bool:
    """Return whether another plain word is an inflection or a compound of a word."""
    core = _ARTICLE.sub("", word)
    return _kinship(core, other, len(core)) in (Kinship.INFLECTED, Kinship.COMPOUND)


def is_inflection(word: str, other: str) -> bool:
    """Return whether two plain words differ only in their endings."""
    return (
        word[:_SHORT] == other[:_SHORT]
        and _kinship(word, other, len(word)) is Kinship.INFLECTED
    )


def misspellings(db: sqlite3.Connection, word: str, similar: list[str]) -> list[str]:
    """Return the words that a word may have been meant to be."""
    if len(word) < _LONG_STEM:
        return []
    alike = db.execute(_SAME_START, {"start": word[:2], "length": len(word)})
    others = {other for (other,) in alike}.union(similar) - {word}
    return get_close_matches(word, others, _MAX_FORMS, _MISSPELT_SHARE)


def _runs(word: str, size: int) -> list[str]:
    return [word[at : at + size] for at in range(len(word) - size + 1)]


def _halves(word: str, known: set[str]) -> set[str]:
    """Return the pairs of known words that make up a word, with a letter between."""
    return {
        half
        for at in range(_SHORT, len(word) - _STEM + 1)
        for link in ("", "s", "n", "e", "en", "es")
        if word[:at] in known
        and word.startswith(link, at)
        and len(rest := word[at + len(link) :]) >= _STEM
        and rest in known
        for half in (word[:at], rest)
    }


def _kinship(word: str, other: str, similar_run: int) -> Kinship | None:
    if _UMLAUT.sub("", word) == _UMLAUT.sub("", other) and len(word) > _STEM:
        return Kinship.INFLECTED
    start, other_start, size = _longest_run(word, other)
    before, after = word[:start], word[start + size :]
    other_before, other_after = other[:other_start], other[other_start + size :]
    starts_alike = _PREFIX.fullmatch(before) and _PREFIX.fullmatch(other_before)
    if starts_alike and _are_endings(word[start : start + size], after, other_after):
        return Kinship.INFLECTED
    if _is_part(size, before, after, other_before, other_after):
        return Kinship.COMPOUND
    if size >= _LONG_PART and _is_part(size, other_before, other_after, before, after):
        return Kinship.COMPOUND
    if starts_alike and size >= max(
        _LONG_STEM, _SHARE_IN_COMMON * min(len(word), len(other))
    ):
        return Kinship.SAME_START
    is_similar = (
        size >= max(similar_run, _SHARE_IN_COMMON * len(other) - 1)
        or (starts_alike and size >= _STEM)
        or (size == len(other) >= _STEM and not (before and after))
    )
    return Kinship.SIMILAR if is_similar else None


def _longest_run(word: str, other: str) -> tuple[int, int, int]:
    """Return where in each word their longest common run starts, and its length."""
    best, start, end = (0, 0, 0), 0, _SHORT
    while end <= len(word):
        if (at := other.find(word[start:end])) >= 0:
            while end < len(word) and other.startswith(word[start : end + 1], at):
                end += 1
            best = (start, at, end - start)
            end += 1  # Only a longer run is of interest from here on.
        start, end = start + 1, end + 1
    return best


def _are_endings(stem: str, *endings: str) -> bool:
    """Return whether a stem with either ending is the same word."""
    if len(stem) < _SHORT:
        return False
    # As in setting and stopped
    endings = tuple(
        one[1:] if one[1:] in ("ing", "ed", "er") and one[0] == stem[-1] else one
        for one in endings
    )
    if len(stem) == _SHORT:
        # A car is no care.
        return "".join(endings) != "e" and all(map(_SHORT_ENDING.fullmatch, endings))
    if _SOFTENED.fullmatch(" ".join(sorted(endings, reverse=True))):
        return True
    if len(stem) >= _LONG_STEM and max(map(len, endings)) <= 2 + (
        len(stem) >= _LONG_PART
    ):
        return True
    # The run may have taken in the first letter of both endings.
    return all(map(_ENDING.fullmatch, endings)) or (
        len(stem) > _STEM and all(_ENDING.fullmatch(stem[-1] + one) for one in endings)
    )


def _is_part(size: int, before: str, after: str, front: str, back: str) -> bool:
    """Return whether a word, less its ending, is a part of one with more around it."""
    if before or size < _SHORT:
        return False
    if after and not (size >= _LONG_STEM and _ENDING.fullmatch(after)):
        return False
    if size >= _LONG_STEM:
        return max(len(front), len(back)) >= _SHORT - 1
    # Short words turn up by chance in the middle of others, and at the end of many.
    rest = _LONG_PART if size == _SHORT else _STEM
    return (not front and len(back) >= rest) or (
        len(front) >= rest and bool(_SHORT_ENDING.fullmatch(back))
    )
