"""Keep values apart in `'...%s' % value` and `'...{}'.format(value)`."""

from collections.abc import Callable
from itertools import count
import re
from typing import Any

from .pieces import Pieces, own

_PERCENT = re.compile(r"(%.)")
_BRACES = re.compile(r"(\{\w*\})")


def percent(form: Any, arguments: Any) -> Any:
    """Work out `form % arguments`. Any but the plain forms give a single value."""
    result = form % arguments
    if not isinstance(form, Pieces) or form.values:
        return result
    rest = iter(arguments if isinstance(arguments, tuple) else (arguments,))
    parts = [
        next(rest, "") if part in ("%s", "%d") else own(part.replace("%%", "%"))
        for part in _PERCENT.split(form)
    ]
    return _if_same(parts, result)


def braces(form: Pieces, format_: Callable[..., str]) -> Callable[..., str]:
    """Return the `format` method of the author's text."""

    def format_pieces(*args: Any, **names: Any) -> str:
        result, numbers = format_(*args, **names), count()
        given = names | {str(number): one for number, one in enumerate(args)}
        parts = [
            given.get(part[1:-1] or str(next(numbers)), "")
            if at % 2
            else own(part.replace("{{", "{").replace("}}", "}"))
            for at, part in enumerate(_BRACES.split(form))
        ]
        return result if form.values else _if_same(parts, result)

    return format_pieces


def _if_same(parts: list[Any], result: str) -> str:
    pieces = Pieces.concat(parts)
    return pieces if pieces == result else result
