"""Text that remembers which of its parts the template's author wrote."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, override

import jinja2

from ...values import FunctionError

HOLE = "\0"
"""Stands for a value in a skeleton."""


@dataclass(frozen=True, slots=True)
class TemplateValue:
    """Data from the model, a file or a state."""

    text: str
    raw: Any = None
    """What it was before it became text."""
    encoded: Literal["url", "json"] | None = None
    fixed: bool = False
    """It depends on no argument."""

    @property
    def is_chosen(self) -> bool:
        """Return whether this is text that the model may have chosen."""
        return not (self.fixed or is_number(self))


class Pieces(str):
    """A string made of the author's text and of values."""

    __slots__ = ("parts",)
    parts: tuple[str | TemplateValue, ...]

    def __new__(cls, parts: Iterable[str | TemplateValue]) -> Self:
        """Join the parts. Jinja also passes the plain text that `format` made."""
        parts = (
            (TemplateValue(parts, parts),) if isinstance(parts, str) else tuple(parts)
        )
        text = "".join(
            part.text if isinstance(part, TemplateValue) else part for part in parts
        )
        pieces = super().__new__(cls, text)
        pieces.parts = parts
        return pieces

    @classmethod
    def of(cls, value: Any) -> Pieces:
        """Return anything that a template outputs as pieces."""
        if isinstance(value, Pieces):
            return value
        if isinstance(value, jinja2.Undefined):
            return cls(())
        return cls([TemplateValue(str(value), value)])

    @classmethod
    def concat(cls, values: Iterable[Any]) -> Pieces:
        """Join what a template outputs."""
        return cls(part for value in values for part in cls.of(value).parts)

    @override
    def __str__(self) -> Self:
        """Stay pieces when Jinja makes text of an expression."""
        return self

    @override
    def __add__(self, other: str) -> Pieces:
        """Join, as a string does."""
        return self.concat((self, other)) if isinstance(other, str) else NotImplemented

    def __radd__(self, other: str) -> Pieces:
        """Join, as a string does."""
        return self.concat((other, self)) if isinstance(other, str) else NotImplemented

    @override
    def upper(self) -> Pieces:
        return self._each(str.upper)

    @override
    def lower(self) -> Pieces:
        return self._each(str.lower)

    @override
    def strip(self, chars: str | None = None, /) -> Pieces:
        start = len(self) - len(self.lstrip(chars))
        stop = len(self.rstrip(chars))
        if (start, stop) == (0, len(self)):
            return self
        parts: list[str | TemplateValue] = []
        for part in self.parts:
            text = part.text if isinstance(part, TemplateValue) else part
            kept = text[max(start, 0) : max(stop, 0)]
            parts.append(
                replace(part, text=kept) if isinstance(part, TemplateValue) else kept
            )
            start, stop = start - len(text), stop - len(text)
        return Pieces(parts)

    def swap(self, old: str, new: str) -> Pieces:
        """Replace text within each part. What comes into a value is a value."""
        inserted = Pieces.of(new)
        fixed = all(value.fixed for value in inserted.values)
        parts: list[str | TemplateValue] = []
        for part in self.parts:
            if not isinstance(part, TemplateValue):
                first, *rest = part.split(old)
                parts.append(first)
                parts += (one for after in rest for one in (*inserted.parts, after))
            elif old in part.text:
                text = part.text.replace(old, new)
                encoded = part.encoded if (old, new) == ("%20", "+") else None
                parts.append(TemplateValue(text, text, encoded, part.fixed and fixed))
            else:
                parts.append(part)
        return Pieces(parts)

    def _each(self, change: Callable[[str], str]) -> Pieces:
        return Pieces(
            replace(part, text=change(part.text), raw=None, encoded=None)
            if isinstance(part, TemplateValue)
            else change(part)
            for part in self.parts
        )

    @property
    def values(self) -> list[TemplateValue]:
        """Return the values."""
        return [part for part in self.parts if isinstance(part, TemplateValue)]

    @property
    def whole(self) -> TemplateValue | None:
        """Return the value, if the author wrote nothing around it."""
        filled = [
            part
            for part in self.parts
            if isinstance(part, TemplateValue) or part.strip()
        ]
        return (
            filled[0]
            if len(filled) == 1 and isinstance(filled[0], TemplateValue)
            else None
        )

    def skeleton(self) -> tuple[str, Iterator[TemplateValue]]:
        """Return the author's text with a HOLE for each value, and the values."""
        if HOLE in self:
            raise FunctionError("A value cannot hold a NUL character")
        text = "".join(
            HOLE if isinstance(part, TemplateValue) else part for part in self.parts
        )
        return text.strip(), iter(self.values)


def own(text: str) -> Pieces:
    """Mark text as the author's."""
    return Pieces([str.__str__(text)])


def fill(
    text: str, values: Iterator[TemplateValue], write: Callable[[TemplateValue], str]
) -> str:
    """Write the next values into the holes of a stretch of skeleton."""
    first, *rest = text.split(HOLE)
    return first + "".join(write(next(values)) + after for after in rest)


def is_number(value: TemplateValue) -> bool:
    """Return whether a value is a number, which is harmless as it is."""
    return isinstance(value.raw, (int, float)) and value.encoded is None
