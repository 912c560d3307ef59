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
type BodyChange = Callable[[Body], Body]


@dataclass(frozen=True, slots=True)
class Fallback:
    """A change to a request that may get it past a refusal."""

    applies_to: Callable[[ProviderError], bool]
    change: BodyChange
    """Returns a new body, equal to the old one where there is nothing to change."""
    remembered: bool = True
    """The refusal is about the model, not about this one request."""
    failure: Failure = Failure.REFUSED


def names_parameter(*names: str) -> Callable[[ProviderError], bool]:
    """Return a test for a refusal that names one of these parameters."""
    return lambda err: any(name in (err.param or err.detail) for name in names)


def matches(pattern: str) -> Callable[[ProviderError], bool]:
    """Return a test for a pattern in a refusal's parameter, a space and its words."""
    search = re.compile(pattern, re.IGNORECASE).search
    return lambda err: bool(search(f"{err.param} {err.detail}"))


def without(*keys: str) -> BodyChange:
    """Return a change that leaves out some top-level keys."""
    return lambda body: {key: body[key] for key in body if key not in keys}


class FallbackSender:
    """Sends requests, trying each fallback at most once."""

    def __init__(self, fallbacks: Sequence[Fallback]) -> None:
        """Keep the fallbacks, in the order in which to try them."""
        self._fallbacks = fallbacks
        self._learned: defaultdict[str, list[Fallback]] = defaultdict(list)

    async def async_send[T](
        self, model: str, body: Body, send: Callable[[Body], Awaitable[T]]
    ) -> T:
        """Return the first response that is not a refusal."""
        learned = self._learned[model]
        for known in learned:
            body = known.change(body)
        tried: list[Fallback] = []
        while True:
            try:
                response = await send(body)
            except ProviderError as err:
                if (fallback := self._find(err, body, tried)) is None:
                    raise
                LOGGER.debug("Adapting a request that was refused: %s", err.detail)
                tried.append(fallback)
                body = fallback.change(body)
            else:
                learned += [
                    one for one in tried if one.remembered and one not in learned
                ]
                return response

    def _find(
        self, err: ProviderError, body: Body, tried: list[Fallback]
    ) -> Fallback | None:
        for fallback in self._fallbacks:
            if (
                err.failure is fallback.failure
                and fallback not in tried
                and fallback.applies_to(err)
                and fallback.change(body) != body
            ):
                return fallback
        return None
