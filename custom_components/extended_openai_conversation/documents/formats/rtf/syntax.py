"""RTF as a tree of groups, control words and bytes of text."""

from collections.abc import Iterator
import re
from typing import NamedTuple

from ...model import DocumentError

MAX_DEPTH = 200

_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}]+)",
    re.DOTALL,
)


class Control(NamedTuple):
    """A control word, or a control symbol such as `*`."""

    word: str
    value: int = 1


type Group = list[Control | bytearray | Group]


def parse(data: bytes) -> Group:
    """Return the outermost group. One that is never closed ends with the data."""
    stack: list[Group] = [[]]
    position = data.find(b"{") + 1
    while token := _TOKEN.match(data, position):
        position = token.end()
        word, value, code, symbol, brace, text = token.groups()
        group = stack[-1]
        if word == b"bin":
            position += max(int(value or 0), 0)
        elif word:
            group.append(Control(word.decode(), int(value or 1)))
        elif brace == b"{":
            stack.append([])
            group.append(stack[-1])
            if len(stack) > MAX_DEPTH:
                raise DocumentError("too_complex", "its groups nest too deeply")
        elif brace:
            # Some programs close one group too many, and go on.
            if len(stack) > 1:
                stack.pop()
        elif symbol and symbol not in b"\\{}":
            group.append(Control(symbol.decode("latin-1")))
        else:
            _add_text(group, bytes([int(code, 16)]) if code else symbol, text)
    return stack[0]


def _add_text(group: Group, escaped: bytes | None, text: bytes) -> None:
    """Join text to the text before it, since a character may have two bytes."""
    if data := escaped or text.translate(None, b"\r\n\0"):
        if group and isinstance(last := group[-1], bytearray):
            last += data
        else:
            group.append(bytearray(data))


def destination(group: Group) -> tuple[str, bool]:
    """Return a group's first word, and whether readers that do not know it skip it."""
    words = [item.word for item in group[:2] if isinstance(item, Control)]
    if not words or not isinstance(group[0], Control):
        return "", False
    return (words[-1], True) if words[0] == "*" else (words[0], False)


def find(group: Group, word: str) -> Group:
    """Return the group inside this one that starts with a word, or an empty one."""
    inner = (item for item in group if isinstance(item, list))
    return next((item for item in inner if destination(item)[0] == word), [])


def flattened(group: Group) -> Iterator[Control | bytearray]:
    """Yield all that a group holds, at any depth."""
    for item in group:
        if isinstance(item, list):
            yield from flattened(item)
        else:
            yield item
