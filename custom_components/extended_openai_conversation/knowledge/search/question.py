"""Take a question apart into the words to look for. Nothing in it is syntax."""

from collections.abc import Iterator
from itertools import pairwise
import re
from typing import NamedTuple

from ..index.text.terms import Script, Terms, code_of, script_of, word_terms, words
from .forms import TURKISH_ENDING, is_inflection
from .stop_words import (
    EVERYDAY_WORDS,
    STOP_WORDS,
    language_asked_in,
    surely_stop_words,
    without_unspaced_stop_words,
)

MAX_QUESTION_CHARS = 1000
_MAX_WORDS = 128
_CODE_WEIGHT = 1.5
_EVERYDAY_WEIGHT = 0.5
# In these languages a longer word is several in one, and says as much as they would.
_COMPOUNDING, _MAX_SIMPLE_CHARS, _MAX_COMPOUND_WEIGHT = ("de", "nl"), 10, 2
# Of the letters or the digits of a code, and of two words that may be one.
_PIECE_WEIGHT = 0.3
_CHARACTER_WEIGHT, _PAIR_WEIGHT, _TRIPLE_WEIGHT = 0.6, 0.6, 0.4
# So many runs of three Thai letters are about a word.
_TRIPLES_IN_WORD = 3
# What stays together as it was typed: a word, or a code such as E:24 or SMS46MI08E.
_TOKEN = re.compile(r"[^\s,;/\ud800-\udfff]+")
_MAX_TYPED_CHARS = 40
# Turkish puts an apostrophe between a name or a number and its ending: Ankara'da.
_APOSTROPHE_ENDING = re.compile(
    rf"(?:(?<=\w\w)|(?<=\d))['\u2019]{TURKISH_ENDING}\b(?<=\w)"
)
_VIETNAMESE = re.compile("[ơư\u1ea0-\u1ef9]")


class Word(NamedTuple):
    """Something to look for."""

    terms: Terms
    """Its plain term and, if it was typed with accents, the term with them."""
    typed: str
    place: int
    weight: float = 1
    evidence: float = 1
    """A passage matches once the evidence of its words adds up to 1."""
    has_forms: bool = False
    is_code: bool = False


def parse(query: str) -> list[Word]:
    """Return what to look for. Stop words count only if there is nothing else."""
    query = _APOSTROPHE_ENDING.sub("", query[:MAX_QUESTION_CHARS])
    tokens = [
        (token.strip("\"'.:?!()")[:_MAX_TYPED_CHARS], words(token))
        for token in _TOKEN.findall(without_unspaced_stop_words(query))
    ]
    # UN, IT and WHO are no stop words, unless the whole question is in capitals.
    asked = {piece for _, pieces in tokens for piece in pieces}
    names = {
        typed.casefold()
        for typed, _ in tokens
        if typed[1:].isupper() and not query.isupper()
    }
    skip, doubtful = surely_stop_words(asked) - names, STOP_WORDS - names
    if asked <= skip | doubtful:
        skip = doubtful = frozenset()
    found = [
        word._replace(evidence=0, typed="") if word.terms[-1] in doubtful else word
        for word in _words(tokens, skip)
    ]
    if _VIETNAMESE.search(" ".join(asked)):
        # Its words never change, so a syllable with another ending is another word.
        found = [
            word if word.typed.isascii() else word._replace(has_forms=False)
            for word in found
        ]
    distinct: dict[Terms, Word] = {}
    for word in found:
        if word.evidence > distinct.setdefault(word.terms, word).evidence:
            distinct[word.terms] = word
    return _weighed(list(distinct.values())[:_MAX_WORDS], language_asked_in(asked))


def _weighed(found: list[Word], language: str) -> list[Word]:
    """Weigh words by how much they say, which their rarity in a few files hides."""
    spelt = [word.terms[0] for word in found if word.has_forms]

    def weight(word: Word) -> float:
        plain, says = word.terms[0], 1.0
        if plain in EVERYDAY_WORDS.get(language, ()):
            says = _EVERYDAY_WEIGHT
        elif language in _COMPOUNDING and len(plain) > _MAX_SIMPLE_CHARS:
            says = min(len(plain) / _MAX_SIMPLE_CHARS, _MAX_COMPOUND_WEIGHT)
        # "insurance insurer" counts as one word, since each finds the other.
        kin = sum(other != plain and is_inflection(plain, other) for other in spelt)
        return says / (1 + kin)

    return [
        word._replace(weight=weight(word)) if word.has_forms else word for word in found
    ]


def _words(tokens: list[tuple[str, list[str]]], skip: frozenset[str]) -> Iterator[Word]:
    place, before = 0, ""
    for typed, pieces in tokens:
        codes = [code for pair in pairwise(pieces) if (code := code_of(*pair))]
        for code in codes:
            share = 1 / len(codes)
            yield Word((code,), typed, place, _CODE_WEIGHT * share, share, is_code=True)
        for number, piece in enumerate(pieces):
            if before and not (codes and number):
                yield from _joined(before, piece, place, skip)
            is_in_code = any(
                code_of(*pair)
                for pair in pairwise(pieces[max(number - 1, 0) : number + 2])
            )
            if script_of(piece) in (Script.DENSE, Script.UNSPACED):
                yield from _runs(piece, place)
            elif piece not in skip:
                word = Word(word_terms(piece)[0], typed, place)
                if is_in_code:
                    yield word._replace(weight=_PIECE_WEIGHT, evidence=0)
                else:
                    yield word._replace(has_forms=not piece.isdigit())
            place, before = place + len(word_terms(piece)), piece


def _joined(
    first: str, second: str, place: int, skip: frozenset[str]
) -> Iterator[Word]:
    """Yield two words as one, as a file may spell them: `E 24`, `Wi-Fi`, `log in`."""
    if code := code_of(first, second):
        is_grammar = any(len(one) > 1 and one in skip for one in (first, second))
        yield Word((code,), "", place, _PIECE_WEIGHT if is_grammar else 1, 0)
    elif first not in skip and script_of(first) is script_of(second) is Script.SPACED:
        yield Word(word_terms(first + second)[0][:1], "", place, evidence=1)


def _runs(text: str, place: int) -> Iterator[Word]:
    """Yield the runs of characters of a text without spaces."""
    runs = word_terms(text)
    for at, found in enumerate(runs, place):
        if script_of(text) is Script.UNSPACED:
            yield Word(
                found, "", at, _TRIPLE_WEIGHT, 1 / min(len(runs), _TRIPLES_IN_WORD)
            )
        else:
            yield Word(found[:1], "", at, _CHARACTER_WEIGHT, float(len(text) == 1))
            if pair := found[1:]:
                yield Word(pair, "", at, _PAIR_WEIGHT)
