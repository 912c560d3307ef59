"""Write values into SQLite's SQL."""

from collections.abc import Iterator
import re
from typing import Any

from ...templating.quoting.pieces import HOLE, Pieces, TemplateValue, fill, is_number
from ...values import FunctionError

_TOKEN = re.compile(
    r"""'(?:[^']|'')*'?|"(?:[^"]|"")*"?|`(?:[^`]|``)*`?|\[[^]]*]?"""
    r"|--[^\n]*|/\*.*?(?:\*/|\Z)|\w+|.",
    re.DOTALL,
)
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]+)?")
_BEFORE_TEXT = re.compile(r"[=<>|]|LIKE|GLOB|IS|NOT|BETWEEN|THEN|ELSE|WHEN")
_ENDS_OPERAND = re.compile(r"""[\w)\]`"\0]\Z""")


def is_statement(pieces: Pieces) -> bool:
    """Return whether a value begins the statement, and so has to be SQL itself."""
    return pieces.skeleton()[0].startswith(HOLE)


def to_sql(pieces: Pieces) -> str:
    """Return the statement."""
    skeleton, values = pieces.skeleton()
    written = []
    if skeleton.startswith(HOLE):
        skeleton, written = skeleton[1:], [next(values).text]
    before, in_list = "", False
    for text in _TOKEN.findall(skeleton):
        wants_text = in_list or _BEFORE_TEXT.fullmatch(before) is not None
        if text == HOLE:
            written.append(_bare(next(values), before, wants_text))
        else:
            written.append(_quoted(text, values, wants_text))
        if not (text.isspace() or text.startswith(("--", "/*"))):
            in_list = (in_list and text != ")") or (before, text) == ("IN", "(")
            before = text.upper()
    return "".join(written)


def _bare(value: TemplateValue, before: str, wants_text: bool) -> str:
    """Write a value that the author put no quotes around."""
    if is_number(value) or _NUMBER.fullmatch(value.text):
        # Two minus signs would begin a comment.
        return f" {value.text}" if before == "-" else value.text
    if isinstance(value.raw, (list, tuple)) and not value.encoded:
        items = ", ".join(map(_literal, value.raw))
        return items if before == "(" else f"({items})"
    if before == "BY":  # Text would be accepted here, and sort nothing.
        return " " + ".".join(
            "`{}`".format(name.replace("`", "``")) for name in value.text.split(".")
        )
    is_direction = value.text.upper() in ("ASC", "DESC") and not wants_text
    if is_direction and before != "SELECT" and _ENDS_OPERAND.search(before):
        return f" {value.text.upper()} "
    return f" {_literal(value.text)} "


def _quoted(text: str, values: Iterator[TemplateValue], wants_text: bool) -> str:
    if HOLE not in text:
        return text
    quote = text[0]
    # SQLite takes "x" for a column if there is one, and for text otherwise.
    if quote == '"' and wants_text:
        inside = text[1:].removesuffix('"').replace('""', '"')
        return _literal(fill(inside, values, lambda value: value.text))
    if quote in "'\"`":
        return fill(text, values, lambda value: value.text.replace(quote, quote * 2))
    if quote == "[":
        return fill(text, values, _name)
    return fill(text, values, lambda _: " ")  # A comment


def _literal(value: Any) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, (int, float)):
        return str(value)
    return "'{}'".format(str(value).replace("'", "''"))


def _name(value: TemplateValue) -> str:
    if "]" in value.text:
        raise FunctionError("A name in square brackets cannot hold ]")
    return value.text
