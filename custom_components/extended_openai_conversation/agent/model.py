"""A model as one agent uses it, and what the agent has learned of it."""

from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing
from dataclasses import replace
from time import monotonic
from typing import Any

from ..const import (
    CONF_CHAT_MODEL,
    CONF_EXTRA_BODY,
    CONF_MAX_TOKENS,
    CONF_REASONING_EFFORT,
    CONF_TEMPERATURE,
    CONF_TOP_P,
    CONF_VISION,
    LOGGER,
)
from ..providers import ProviderInfo, refusals
from ..providers.base import (
    Event,
    ModelFacts,
    ModelOptions,
    ModelRequest,
    Provider,
    Reply,
    Usage,
)
from ..providers.errors import Failure, ProviderError
from ..providers.http.retries import stream_with_retries
from .request.side_results import MAX_PICTURES
from .waiting import TimeLimit, stream_within

# A server can be started anew with another context, or be given another model.
_FACTS_SECONDS = 300
# Shares of the context kept for the reply: if it has no token limit, and at most.
_USUAL_REPLY_SHARE = 1 / 8
_LARGEST_REPLY_SHARE = 1 / 3


class Model:
    """Streams replies, counts their tokens, and knows what the model can take."""

    def __init__(
        self,
        provider: Provider,
        info: ProviderInfo,
        settings: Mapping[str, Any],
        on_usage: Callable[[Usage], None],
    ) -> None:
        """Take the model's options from an agent's settings."""
        self.info = info
        self.options = ModelOptions(
            model=settings[CONF_CHAT_MODEL],
            max_tokens=settings.get(CONF_MAX_TOKENS),
            temperature=settings.get(CONF_TEMPERATURE),
            top_p=settings.get(CONF_TOP_P),
            reasoning_effort=settings.get(CONF_REASONING_EFFORT),
            extra_body=settings.get(CONF_EXTRA_BODY) or {},
        )
        self.origin = (type(provider), self.options.model)
        self.max_pictures = MAX_PICTURES
        self._vision_setting = settings.get(CONF_VISION, "auto")
        self._provider = provider
        self._on_usage = on_usage
        self._stated = ModelFacts()
        self._stated_until = 0.0
        self._refused = ModelFacts()
        """What refusals have said. It holds while the server states the same."""

    @property
    def context(self) -> int | None:
        """Return the tokens of a request and its reply, if the server has said."""
        sizes = filter(None, (self._stated.context, self._refused.context))
        return min(sizes, default=None)

    @property
    def request_tokens(self) -> int | None:
        """Return what the context leaves for a request, beside the reply."""
        if (context := self.context) is None:
            return None
        reply = self.options.max_tokens or context * _USUAL_REPLY_SHARE
        return int(context - min(reply, context * _LARGEST_REPLY_SHARE))

    @property
    def vision(self) -> bool:
        """Return whether the model is to be shown pictures."""
        if self._vision_setting != "auto":
            return bool(self._vision_setting == "on")
        return self.info.vision and False not in (
            self._stated.vision,
            self._refused.vision,
        )

    @property
    def calls_tools(self) -> bool:
        """Return whether the model can call tools, as far as is known."""
        return False not in (self._stated.tools, self._refused.tools)

    async def async_prepare(self) -> None:
        """Ask the server about the model, unless that was done lately."""
        if monotonic() < self._stated_until:
            return
        try:
            stated = await self._provider.async_describe(self.options)
        except ProviderError as err:
            # If the server is down, the chat request that follows reports it.
            LOGGER.debug("The server did not describe %s: %s", self.options.model, err)
            return
        self._stated_until = monotonic() + _FACTS_SECONDS
        if stated != self._stated:
            self._stated, self._refused = stated, ModelFacts()

    async def stream(
        self, request: ModelRequest, limit: TimeLimit | None
    ) -> AsyncGenerator[Event]:
        """Yield the events of one reply."""
        probe = (
            self._provider.async_list_models if self._stated.lists_while_busy else None
        )
        reply = stream_within(
            stream_with_retries(self._provider, request), limit, probe
        )
        try:
            async with aclosing(reply) as events:
                async for event in events:
                    if isinstance(event, Reply):
                        self._on_usage(event.usage)
                    yield event
        except ProviderError as err:
            self._learn(err)
            raise
        except (AttributeError, LookupError, TypeError, ValueError) as err:
            LOGGER.exception("The model server's reply has an unexpected shape")
            raise ProviderError(Failure.STREAM_BROKEN) from err

    def _learn(self, err: ProviderError) -> None:
        if err.failure is Failure.CANNOT_CONNECT:
            self._stated_until = 0
        elif context := refusals.stated_context(err):
            self._refused = replace(self._refused, context=context)
        elif refusals.lacks_tools(err):
            self._refused = replace(self._refused, tools=False)

    def learn_from_refused_pictures(self, err: ProviderError) -> None:
        """Stop showing pictures, but only if a refusal says that none will do."""
        if not self.info.hosted and refusals.lacks_vision(err):
            self._refused = replace(self._refused, vision=False)
