"""Choose between the plain and the formatted version of a mail's body."""

import re

from ..blocks import Block, one_line

# Versions with the same content differ in up to this share of their words.
_MAX_OTHER_SHARE = 0.1
# A stub is short, and names HTML or links to the mail on the web.
_MAX_STUB_CHARS = 300
_STUB = re.compile(r"html|https?://", re.IGNORECASE)
_NO_CONTENT = re.compile(r"(?:https?://|mailto:|cid:)\S+|\[Image: [^]]*]")
_WORD = re.compile(r"[^\W_]+")
_FORMATTING = re.compile(r"\[struck out: |[☐☑☒✓✗]")


def fullest(plain: list[Block], formatted: list[Block]) -> list[Block]:
    """Return the plain body if it says all, else the formatted one, or else both."""
    if not plain or not formatted:
        return plain or formatted
    plain_text, formatted_text = one_line(plain), one_line(formatted)
    marks = _FORMATTING.findall(formatted_text)
    if not _says_more(formatted_text, plain_text) and all(
        mark in plain_text for mark in marks
    ):
        return plain
    # The plain version runs a struck-out value and the new one together.
    unmarked = re.sub(r"\[struck out: |]", "", formatted_text)
    if _is_stub(plain_text) or not _says_more(
        plain_text, f"{formatted_text} {unmarked}"
    ):
        return formatted
    return [*formatted, "", "The mail's plain-text version:", *plain]


def _says_more(text: str, other: str) -> bool:
    """Return whether a text has a number, or many words, that another lacks."""
    words = _words(text)
    added = words - _words(other)
    return _has_number(added) or len(added) > _MAX_OTHER_SHARE * len(words)


def _is_stub(text: str) -> bool:
    is_short = len(_NO_CONTENT.sub("", text)) <= _MAX_STUB_CHARS
    return is_short and bool(_STUB.search(text)) and not _has_number(_words(text))


def _words(text: str) -> set[str]:
    return set(_WORD.findall(_NO_CONTENT.sub(" ", text).casefold()))


def _has_number(words: set[str]) -> bool:
    return any(character.isdigit() for word in words for character in word)
