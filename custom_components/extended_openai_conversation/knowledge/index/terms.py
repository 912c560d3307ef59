"""Turn text in any language into the terms by which it is found.

A text is folded into `_its_words_`, and every term is a substring of that: a word,
a few characters of one, or a code. Parts of words are what match inflected and
compound words, and scripts without spaces, with no knowledge of the language.
"""

from functools import lru_cache
import re
import unicodedata

# A character is a syllable or a word.
_DENSE = "\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003ffff"
# Thai, Lao, Myanmar and Khmer put no space between words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
# Hebrew and Arabic leave vowels out, and the scripts of India leave most out.
_COMPACT = "\u0590-\u0dff"
_WORD = re.compile(f"[^ 0-9{_DENSE}{_UNSPACED}]+|[0-9]+|[{_DENSE}]+|[{_UNSPACED}]+")
_SCRIPT = re.compile(f"([{_DENSE}])|([{_UNSPACED}])|([{_COMPACT}])|([0-9])|")
_CODE = re.compile(r"_(?=([^_0-9]{1,3}_[0-9]{1,8}_|[0-9]{1,8}_[^_]{1,3}_))")
_HYPHENATED = re.compile(r"\b([^\W\d]++)-\n?(?=([^\W\d]+))")
# What writers leave out at will: accents, vowel points, the nukta, joiners.
_OPTIONAL = re.compile(
    "[\u00ad\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7"
    "\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed\u093c\u09bc\u0a3c"
    "\u200b-\u200f\u2060\ufe00-\ufe0f]"
)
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
    }
)
_MAX_WORD_CHARS = 32
_MAX_KNOWN_CHARACTERS = 20_000


class _Folding(dict[int, str | None]):
    """A table for str.translate that is filled as characters turn up."""

    def __init__(self, gap: str) -> None:
        self._gap = gap

    def __missing__(self, code: int) -> str | None:
        plain = _OPTIONAL.sub("", unicodedata.normalize("NFD", chr(code).casefold()))
        folded = "".join(
            str(unicodedata.decimal(char, char))
            if unicodedata.category(char)[0] in "LMN"
            else self._gap
            for char in unicodedata.normalize("NFC", plain).translate(_VARIANTS)
        )
        if len(self) < _MAX_KNOWN_CHARACTERS:
            self[code] = folded or None
        return folded or None


_SPACED, _SQUEEZED = _Folding(" "), _Folding("")


def _words(text: str) -> list[str]:
    """Return words and numbers without case or accents. `E24` is two of them."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).translate(_SPACED))


def squeeze(text: str) -> str:
    """Return the words of a text with nothing between them, which is much quicker."""
    return unicodedata.normalize("NFKC", text).translate(_SQUEEZED)


def fold(text: str) -> str:
    """Return `_its_words_`, followed by the hyphenated ones written as one."""
    if "-" in text:
        text = " ".join([text, *map("".join, _HYPHENATED.findall(text))])
    return f"_{'_'.join(_words(text))}_"


def word_terms(word: str) -> list[str]:
    """Return the terms of one folded word, or of a run of words without spaces."""
    script = _SCRIPT.match(word)
    assert script
    dense, unspaced, compact, number = script.groups()
    if dense:
        return [*word, *grams(word, 2)]
    if unspaced:
        return grams(word, 3) or [f"_{word}_"]
    whole = f"_{word}_"
    parts = [] if number else grams(whole, 3 if compact else 4)
    return parts if len(word) > _MAX_WORD_CHARS or whole in parts else [whole, *parts]


def codes(folded: str) -> list[str]:
    """Return the terms for a number with its short neighbour, such as `_e_24_`."""
    return [f"_{code}" for code in _CODE.findall(folded)]


def index_terms(folded: str) -> str:
    """Return all terms of a folded text, with spaces between them."""
    terms = [
        _listed_cached(word) if len(word) <= _MAX_WORD_CHARS else _listed(word)
        for word in set(folded.split("_"))
        if word
    ]
    return " ".join(terms + codes(folded))


def grams(text: str, size: int) -> list[str]:
    """Return every run of so many characters."""
    return [text[at : at + size] for at in range(len(text) - size + 1)]


def _listed(word: str) -> str:
    return " ".join(word_terms(word))


_listed_cached = lru_cache(8192)(_listed)
