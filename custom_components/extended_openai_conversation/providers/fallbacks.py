"""Adapt a request to what a server refuses, and remember it for that model.

A model's name does not tell what it takes: a deployment can be called anything.
"""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
import re
from typing import Any

from ..const import LOGGER
from .errors import Failure, ProviderError

type Body = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Remedy:
    """A change to a request that may cure a refusal."""

    cures: Callable[[ProviderError], bool]
    change: Callable[[Body], Body]
    """Returns a new body, equal to the old one where there is nothing to change."""
    lasting: bool = True
    """The refusal is about the model, not about this one request."""
    failure: Failure = Failure.REFUSED


def objects_to(*names: str) -> Callable[[ProviderError], bool]:
    """Return a test for a refusal that names one of these parameters."""
    return lambda err: any(name in (err.param or err.detail) for name in names)


def says(pattern: str) -> Callable[[ProviderError], bool]:
    """Return a test for a pattern in a refusal's parameter, a space and its words."""
    search = re.compile(pattern, re.IGNORECASE).search
    return lambda err: bool(search(f"{err.param} {err.detail}"))


def without(*keys: str) -> Callable[[Body], Body]:
    """Return a change that leaves out some top-level keys."""
    return lambda body: {key: body[key] for key in body if key not in keys}


class Remedies:
    """Sends requests, trying each remedy at most once."""

    def __init__(self, remedies: Sequence[Remedy]) -> None:
        """Keep the remedies, in the order in which to try them."""
        self._remedies = remedies
        self._learned: defaultdict[str, list[Remedy]] = defaultdict(list)

    async def async_send[T](
        self, model: str, body: Body, send: Callable[[Body], Awaitable[T]]
    ) -> T:
        """Return the first response that is not a refusal."""
        learned = self._learned[model]
        for remedy in learned:
            body = remedy.change(body)
        tried: list[Remedy] = []
        while True:
            try:
                response = await send(body)
            except ProviderError as err:
                if (cure := self._cure(err, body, tried)) is None:
                    raise
                LOGGER.debug("Adapting a request that was refused: %s", err.detail)
                tried.append(cure)
                body = cure.change(body)
            else:
                learned += [one for one in tried if one.lasting and one not in learned]
                return response

    def _cure(
        self, err: ProviderError, body: Body, tried: list[Remedy]
    ) -> Remedy | None:
        for remedy in self._remedies:
            if (
                err.failure is remedy.failure
                and remedy not in tried
                and remedy.cures(err)
                and remedy.change(body) != body
            ):
                return remedy
        return None
