"""Tell a text's language by its script, or else by its commonest words.

Statistical detectors are better on a single line, but keep some 80 MB in memory.
"""

from collections import Counter, defaultdict
from functools import cache
import re
import unicodedata

from stop_words import LANGUAGE_MAPPING, get_stop_words

# By the first word of a letter's Unicode name.
_BY_SCRIPT = {
    "ARMENIAN": "hy",
    "BENGALI": "bn",
    "CJK": "zh",
    "DEVANAGARI": "hi",
    "GEORGIAN": "ka",
    "GREEK": "el",
    "GUJARATI": "gu",
    "HANGUL": "ko",
    "HEBREW": "he",
    "HIRAGANA": "ja",
    "KATAKANA": "ja",
    "TAMIL": "ta",
    "THAI": "th",
}
# The library's list for Malay holds the words that tell Indonesian.
_LEFT_OUT = {*_BY_SCRIPT.values(), "ms"}
_WORD = re.compile(r"(?<![\w./@-])[^\W\d_]{2,}(?![\w/@-]|\.\w)")
_MIN_WORDS = 3
_MIN_SCORE = 1.2
_MIN_LEAD = 1.2
# Danish and Norwegian never gain that lead, so with this many words the best one wins.
_PLENTY_OF_WORDS = 12


def language_of(sample: str) -> str | None:
    """Return the ISO 639-1 code of a text's language, if that is clear."""
    sample = unicodedata.normalize("NFC", sample)
    return _by_script(sample) or _by_words(sample)


def _by_script(sample: str) -> str | None:
    if sample.isascii():
        return None
    letters = Counter[str | None]()
    for letter, count in Counter(filter(str.isalpha, sample)).items():
        letters[_BY_SCRIPT.get(unicodedata.name(letter, "").partition(" ")[0])] += count
    if letters["ja"] * 10 > letters["zh"]:  # Japanese has Chinese characters too.
        letters["ja"] += letters.pop("zh", 0)
    # Names and codes are in Latin letters, and take more of them.
    letters[None] //= 2
    return letters.most_common(1)[0][0]


def _by_words(sample: str) -> str | None:
    known = _languages_of_words()
    scores, hits = defaultdict[str, float](float), Counter[str]()
    for word, count in Counter(_WORD.findall(sample.lower())).items():
        for language in (languages := known.get(word, ())):
            scores[language] += count**0.5 / len(languages)
            hits[language] += 1
    if not scores:
        return None
    best = max(scores, key=scores.__getitem__)
    if hits[best] >= _PLENTY_OF_WORDS:
        return best
    score = scores.pop(best)
    needed = max(_MIN_SCORE, _MIN_LEAD * max(scores.values(), default=0))
    return best if score >= needed and hits[best] >= _MIN_WORDS else None


@cache
def _languages_of_words() -> dict[str, tuple[str, ...]]:
    """Read the lists, which blocks."""
    known: dict[str, tuple[str, ...]] = {}
    for language in sorted(LANGUAGE_MAPPING.keys() - _LEFT_OUT):
        for word in set(get_stop_words(language, cache=False)):
            known[word] = (*known.get(word, ()), language)
    return known
