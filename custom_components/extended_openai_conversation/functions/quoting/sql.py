"""Write values into SQLite's SQL."""

from collections.abc import Iterator
import re
from typing import Any

from ..base import FunctionError
from .pieces import HOLE, Pieces, Value, fill, is_number

_TOKEN = re.compile(
    r"""'(?:[^']|'')*'?|"(?:[^"]|"")*"?|`(?:[^`]|``)*`?|\[[^]]*]?"""
    r"|--[^\n]*|/\*.*?(?:\*/|\Z)|.",
    re.DOTALL,
)
# SQLite takes "x" for a column if there is one, and for text otherwise.
_WANTS_TEXT = re.compile(
    r"""(?:[=<>]|\|\||\b(?:LIKE|GLOB|IS(?:\s+NOT)?|BETWEEN)"""
    r"""|\bIN\s*\((?:\s*(?:'[^']*'|"[^"]*")\s*,)*)\s*\Z""",
    re.IGNORECASE,
)


def to_sql(pieces: Pieces) -> str:
    """Return the statement."""
    skeleton, values = pieces.skeleton()
    written = []
    for token in _TOKEN.finditer(skeleton):
        text = token[0]
        if HOLE in text:
            text = _write(text, skeleton[: token.start()], values)
        written.append(text)
    return "".join(written)


def _write(token: str, before: str, values: Iterator[Value]) -> str:
    quote = token[0]
    if quote == HOLE:
        value = next(values)
        if is_number(value):  # Two minus signs would begin a comment.
            return f" {value.text}" if before.endswith("-") else value.text
        if not isinstance(value.raw, (list, tuple)) or value.encoded:
            return f" {_literal(value.text)} "
        items = ", ".join(map(_literal, value.raw))
        return items if before.rstrip().endswith("(") else f"({items})"
    if quote == '"' and _WANTS_TEXT.search(before):
        inside = token[1:].removesuffix('"').replace('""', '"')
        return _literal(fill(inside, values, lambda value: value.text))
    if quote in "'\"`":
        return fill(token, values, lambda value: value.text.replace(quote, quote * 2))
    if quote == "[":
        return fill(token, values, _name)
    return fill(token, values, lambda _: " ")  # A comment


def _literal(value: Any) -> str:
    if isinstance(value, (int, float)):
        return str(value)
    return "'{}'".format(str(value).replace("'", "''"))


def _name(value: Value) -> str:
    if "]" in value.text:
        raise FunctionError("A name in square brackets cannot hold ]")
    return value.text
