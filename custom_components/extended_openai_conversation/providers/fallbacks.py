"""Adapt a request to what a server refuses, and remember it for those settings.

A model's name does not tell what it takes: a deployment can be called anything.
"""

from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from http import HTTPStatus
import re
from typing import Any

from ..const import LOGGER
from .base import Event, ModelOptions
from .errors import Failure, ProviderError

type Body = dict[str, Any]
type BodyChange = Callable[[Body], Body]

# A whole number that is no part of a name or a date, and large enough for a reply.
_TOKEN_COUNT = re.compile(r"(?<![\w.,/-])\d{2,}(?![\w/-]|[.,]\d)")


@dataclass(frozen=True, slots=True)
class Fallback:
    """A change to a request that may get it past a refusal."""

    applies_to: Callable[[ProviderError], bool]
    change: BodyChange
    """Returns a new body, equal to the old one where there is nothing to change."""
    remembered: bool = True
    """The refusal is about the model, not about this one request."""
    failure: Failure = Failure.REFUSED

    def change_for(self, err: ProviderError) -> BodyChange | None:
        """Return the change, if this is a refusal that it is meant for."""
        meant = err.failure is self.failure and self.applies_to(err)
        return self.change if meant else None


@dataclass(frozen=True, slots=True)
class FewerTokens:
    """Lowers the limit of the reply to the number that a refusal allows."""

    key: str
    remembered = False
    """The number may come from a balance, which changes."""

    def change_for(self, err: ProviderError) -> BodyChange | None:
        """Return the change, if the refusal is about that limit and has a number."""
        counts = [int(count) for count in _TOKEN_COUNT.findall(err.detail)]
        is_refusal = (
            err.failure is Failure.REFUSED or err.status == HTTPStatus.PAYMENT_REQUIRED
        )
        if not is_refusal or not counts or self.key not in err.detail:
            return None
        most = min(counts)
        return lambda body: body | {self.key: min(most, body.get(self.key, most))}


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


def with_extras(body: Body, extras: Mapping[str, Any]) -> Body:
    """Add the user's own keys, and leave out whatever is None."""
    merged = {**body, **extras}
    for key, extra in extras.items():
        if isinstance(extra, dict) and isinstance(ours := body.get(key), dict):
            merged[key] = with_extras(ours, extra)
    return {key: value for key, value in merged.items() if value is not None}


class FallbackSender:
    """Sends requests, trying each fallback at most once."""

    def __init__(self, fallbacks: Sequence[Fallback | FewerTokens]) -> None:
        """Keep the fallbacks, in the order in which to try them."""
        self._fallbacks = fallbacks
        self._learned: dict[str, list[BodyChange]] = {}

    async def stream(
        self,
        options: ModelOptions,
        body: Body,
        send: Callable[[Body], AsyncGenerator[Event]],
    ) -> AsyncGenerator[Event]:
        """Yield the first reply that is not refused, by its status or in its stream."""
        # A refusal of one value says nothing about another.
        settings = repr(options)
        learned = list(self._learned.get(settings, ()))
        for change in learned:
            body = change(body)
        untried = list(self._fallbacks)
        while True:
            async with aclosing(send(body)) as events:
                try:
                    first = await anext(events)
                except ProviderError as err:
                    if (found := _find(untried, err, body)) is None:
                        raise
                    LOGGER.debug("Adapting a request that was refused: %s", err.detail)
                    fallback, change = found
                    untried.remove(fallback)
                    body = change(body)
                    if fallback.remembered:
                        learned.append(change)
                    continue
                if learned:
                    self._learned[settings] = learned
                yield first
                async for event in events:
                    yield event
                return


def _find(
    fallbacks: Sequence[Fallback | FewerTokens], err: ProviderError, body: Body
) -> tuple[Fallback | FewerTokens, BodyChange] | None:
    """Return the first fallback that answers a refusal and changes the request."""
    for fallback in fallbacks:
        if (change := fallback.change_for(err)) and change(body) != body:
            return fallback, change
    return None
