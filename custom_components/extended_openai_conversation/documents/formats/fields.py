"""The instructions of Word's fields, which DOCX and RTF spell alike."""

import re

from .blocks import SCHEMES, linked
from .fonts import Font

_LINK = re.compile(r'\s*HYPERLINK\s+"?([^"\s]+)')
_SYMBOL = re.compile(r'\s*SYMBOL\s+(\d{1,5})\s.*?\\f\s*"([^"]+)"')


def field_symbol(instruction: str) -> str:
    """Return the symbol that a field asks for, if it does."""
    symbol = _SYMBOL.match(instruction)
    return Font(symbol[2]).piece(chr(int(symbol[1]))) if symbol else ""


def with_field_link(text: str, instruction: str) -> str:
    """Return a field's text, with its address if it is a link."""
    link = _LINK.match(instruction)
    return linked(text, link[1]) if link and link[1].startswith(SCHEMES) else text
