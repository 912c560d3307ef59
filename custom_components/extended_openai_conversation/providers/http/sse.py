"""Read a streamed response as batches of JSON events.

The SDKs' own readers cost several times as much for each event, drop the
connection at the last one, and find nothing in a reply that was not streamed.
"""

from collections.abc import AsyncGenerator, Iterable, Iterator
from contextlib import aclosing
from http import HTTPStatus
from typing import Any, Protocol

import httpx

from homeassistant.util.json import json_loads

from ..base import Event
from ..errors import Failure, ProviderError, error_from_body

DONE: dict[str, Any] = {"type": "done"}
"""Stands for the `[DONE]` that ends a Chat Completions stream."""

# Far more than any model writes: a server that goes on is broken.
_MAX_RESPONSE_BYTES = 64_000_000


class ReplyReader(Protocol):
    """Assembles one reply from the events of its wire format."""

    def feed(self, events: Iterable[dict[str, Any]], /) -> Iterator[Event]:
        """Take the events that arrived together."""

    def finish(self) -> Iterator[Event]:
        """Yield what was held back, then the reply."""


async def read_reply(response: Any, reader: ReplyReader) -> AsyncGenerator[Event]:
    """Yield the reply that a response holds."""
    async with aclosing(_read_events(response)) as batches:
        async for batch in batches:
            for event in reader.feed(batch):
                yield event
    for event in reader.finish():
        yield event


async def _read_events(response: Any) -> AsyncGenerator[list[dict[str, Any]]]:
    """Yield the events that arrived together, then close the response."""
    streamed = "application/json" not in response.headers.get("content-type", "")
    pending, size, parser = bytearray(), 0, _LineParser()
    try:
        async for chunk in response.aiter_bytes():
            if (size := size + len(chunk)) > _MAX_RESPONSE_BYTES:
                raise ProviderError(Failure.STREAM_BROKEN)
            pending += chunk
            streamed = streamed or pending.startswith((b"data:", b"event:"))
            if streamed and b"\n" in chunk:
                *lines, pending = pending.split(b"\n")
                yield parser.parse(lines)
    except httpx.TimeoutException as err:
        raise ProviderError(Failure.TIMEOUT) from err
    except httpx.HTTPError as err:
        raise ProviderError(Failure.STREAM_BROKEN) from err
    finally:
        await response.aclose()
    if not streamed:
        yield [_event(pending), DONE]
    elif pending:
        yield parser.parse([pending])


class _LineParser:
    """Turns the lines of a stream into events, and raises those that are errors."""

    _is_error = False

    def parse(self, lines: Iterable[bytearray]) -> list[dict[str, Any]]:
        events = []
        for line in lines:
            field, _, value = line.partition(b":")
            if field == b"event":
                self._is_error = value.strip() == b"error"
            elif field == b"data" and value.strip():
                if self._is_error:
                    raise error_from_body(HTTPStatus.OK, _json_or_text(value))
                events.append(_event(value))
        return events


def _json_or_text(data: bytearray) -> Any:
    try:
        return json_loads(data)
    except ValueError:
        return data.decode(errors="replace").strip()


def _event(data: bytearray) -> dict[str, Any]:
    try:
        event = json_loads(data)
    except ValueError as err:
        if data.strip() == b"[DONE]":
            return DONE
        raise ProviderError(Failure.STREAM_BROKEN) from err
    if not isinstance(event, dict) or event.get("error"):
        raise error_from_body(HTTPStatus.OK, event)
    return event
