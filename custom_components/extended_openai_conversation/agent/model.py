"""A model as one agent uses it, and what the agent has learned of it."""

from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing
import re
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
from ..providers import ProviderInfo
from ..providers.base import Event, ModelOptions, ModelRequest, Provider, Reply, Usage
from ..providers.errors import Failure, ProviderError
from ..providers.http.retries import stream_with_retries

_ABOUT_PICTURES = re.compile(r"image|vision|multi-?modal|mmproj", re.IGNORECASE)
_ABOUT_ONE_PICTURE = re.compile(
    r"large|size|dimension|decod|corrupt|exceed|too many|at most", re.IGNORECASE
)


class Model:
    """Streams replies, counts their tokens, and knows whether the model can see."""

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
        choice = settings.get(CONF_VISION, "auto")
        self.vision: bool = info.vision if choice == "auto" else choice == "on"
        self._vision_on_trial = choice == "auto" and not info.hosted
        self._provider = provider
        self._on_usage = on_usage

    async def stream(self, request: ModelRequest) -> AsyncGenerator[Event]:
        """Yield the events of one reply."""
        try:
            async with aclosing(stream_with_retries(self._provider, request)) as events:
                async for event in events:
                    if isinstance(event, Reply):
                        self._on_usage(event.usage)
                    yield event
        except (AttributeError, LookupError, TypeError, ValueError) as err:
            LOGGER.exception("The model server's reply has an unexpected shape")
            raise ProviderError(Failure.STREAM_BROKEN) from err

    def learn_vision(self, refusal: ProviderError | None) -> None:
        """Note that a request worked with its pictures, or only without them."""
        if self._vision_on_trial and not (
            refusal and _ABOUT_ONE_PICTURE.search(refusal.detail)
        ):
            self.vision, self._vision_on_trial = refusal is None, False


def may_refuse_pictures(err: ProviderError) -> bool:
    """Return whether the same request could work without its pictures."""
    # llama.cpp answers 500 when it has no vision.
    return err.failure is Failure.REFUSED or (
        err.failure is Failure.OUTAGE and _ABOUT_PICTURES.search(err.detail) is not None
    )
