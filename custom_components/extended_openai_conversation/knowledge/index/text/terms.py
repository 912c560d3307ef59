"""Turn text in any language into the terms by which it is found.

A term is a word, a number, or a code such as `e24`. A word with accents is a term
both with and without them. Scripts without spaces give runs of a few characters.
"""

from collections.abc import Callable
from enum import Enum, auto
from functools import lru_cache
import re
import unicodedata

MAX_WORD_CHARS = 40

_DENSE = "\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003ffff"
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_WORD = re.compile(f"[^ 0-9{_DENSE}{_UNSPACED}]+|[0-9]+|[{_DENSE}]+|[{_UNSPACED}]+")
_SCRIPT = re.compile(f"([{_DENSE}])|([{_UNSPACED}])|([0-9])|")
_HYPHENATED = re.compile(r"\b([^\W\d]++)[-\u2010\u2011]\s*+(?=([^\W\d]+))")
# What tells no words apart: vowel points, joiners, the dot of a Turkish capital I.
_IGNORED = re.compile(
    "[\u00ad\u0307\u0483-\u0489\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7"
    "\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed"
    "\u200b-\u200f\u2060\ufe00-\ufe0f]"
)
# What tells words apart, but is often left out: accents, tones, the hamza, the nukta.
_MARKS = re.compile("[\u0300-\u036f\u0653-\u0655\u093c\u09bc\u0a3c]")
# Letters that are typed for each other, and that Unicode does not relate.
_VARIANTS = str.maketrans(
    {
        "\N{LATIN SMALL LETTER DOTLESS I}": "i",
        "đ": "d",
        "ħ": "h",
        "ł": "l",
        "ø": "o",
        "æ": "ae",
        "œ": "oe",
        "\N{ARABIC LETTER ALEF WASLA}": "\N{ARABIC LETTER ALEF}",
        "\N{ARABIC LETTER ALEF MAKSURA}": "\N{ARABIC LETTER YEH}",
        "\N{ARABIC LETTER FARSI YEH}": "\N{ARABIC LETTER YEH}",
        "\N{ARABIC LETTER KEHEH}": "\N{ARABIC LETTER KAF}",
        "\N{ARABIC LETTER TEH MARBUTA}": "\N{ARABIC LETTER HEH}",
        "\N{DEVANAGARI SIGN CANDRABINDU}": "\N{DEVANAGARI SIGN ANUSVARA}",
        "\N{DEVANAGARI VOWEL SIGN II}": "\N{DEVANAGARI VOWEL SIGN I}",
        "\N{DEVANAGARI VOWEL SIGN UU}": "\N{DEVANAGARI VOWEL SIGN U}",
        "\N{DEVANAGARI VOWEL SIGN CANDRA O}": "\N{DEVANAGARI VOWEL SIGN AA}",
    }
)
_MAX_CODE_LETTERS, _MAX_CODE_DIGITS = 3, 8
_MAX_KNOWN_CHARACTERS = 20_000

type Terms = tuple[str, ...]
"""The terms that stand at one place in a text."""


class Script(Enum):
    """How a run of characters is made into terms."""

    SPACED = auto()
    NUMBER = auto()
    DENSE = auto()
    """Chinese, Japanese and Korean, where a character is a syllable or a word."""
    UNSPACED = auto()
    """Thai, Lao, Myanmar and Khmer, which put no space between words."""


class _Table(dict[int, str]):
    """A table for str.translate that is filled as characters turn up."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, code: int) -> str:
        converted = self._convert(chr(code))
        if len(self) < _MAX_KNOWN_CHARACTERS:
            self[code] = converted
        return converted


def _lower(character: str) -> str:
    """Return a letter in lower case, a digit in ASCII, and anything else as a space."""
    kept = unicodedata.normalize("NFC", _IGNORED.sub("", character.casefold()))
    return "".join(
        str(unicodedata.decimal(one, one))
        if unicodedata.category(one)[0] in "LMN"
        else " "
        for one in kept
    )


def _unmarked(character: str) -> str:
    bare = _MARKS.sub("", unicodedata.normalize("NFD", character))
    return unicodedata.normalize("NFC", bare).translate(_VARIANTS)


_LOWER, _UNMARKED = _Table(_lower), _Table(_unmarked)
_SQUEEZED = _Table(lambda character: plain(_lower(character)).replace(" ", ""))


def words(text: str) -> list[str]:
    """Return the words and numbers in lower case. `E24` is two of them."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).translate(_LOWER))


def plain(word: str) -> str:
    """Return a word without its accents."""
    return word.translate(_UNMARKED)


def squeeze(text: str) -> str:
    """Return the plain words of a text with nothing between them, which is quick."""
    return unicodedata.normalize("NFKC", text).translate(_SQUEEZED)


def script_of(word: str) -> Script:
    """Return the script of one of the `words`."""
    match = _SCRIPT.match(word)
    assert match
    scripts = (Script.SPACED, Script.DENSE, Script.UNSPACED, Script.NUMBER)
    return scripts[match.lastindex or 0]


def code_of(first: str, second: str) -> str | None:
    """Return the term for a number with a few letters beside it, such as `e24`."""
    letters, number = (second, first) if first.isdigit() else (first, second)
    is_code = (
        len(letters) <= _MAX_CODE_LETTERS
        and len(number) <= _MAX_CODE_DIGITS
        and number.isdigit()
        and script_of(letters) is Script.SPACED
    )
    return plain(first + second) if is_code else None


def word_terms(word: str) -> tuple[Terms, ...]:
    """Return the terms at each place of a word, or of a run of words without spaces."""
    script = script_of(word)
    if script is Script.DENSE:
        pairs = [(word[at], word[at : at + 2]) for at in range(len(word) - 1)]
        return (*pairs, (word[-1],))
    if script is Script.UNSPACED:
        return tuple((word[at : at + 3],) for at in range(max(len(word) - 2, 1)))
    word = word[:MAX_WORD_CHARS]
    bare = plain(word) or word
    return ((word,) if bare == word else (bare, word),)


_cached_terms = lru_cache(8192)(word_terms)


def terms(text: str) -> list[Terms]:
    """Return the terms at each place, and then the hyphenated words written as one."""
    if "-" in text or not text.isascii():
        text = " ".join([text, *map("".join, _HYPHENATED.findall(text))])
    found: list[Terms] = []
    before = "none"
    for word in words(text):
        if (word.isdigit() or before.isdigit()) and (code := code_of(before, word)):
            found.append((*_cached_terms(word)[0], code))
        else:
            found += (_cached_terms if len(word) <= MAX_WORD_CHARS else word_terms)(
                word
            )
        before = word
    return found
