"""A server of unknown make, which is spoken to in its own API if it is an Ollama."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping, Sequence
from contextlib import aclosing
from typing import Any, override

import httpx

from homeassistant.const import CONF_API_KEY

from ..const import CONF_BASE_URL, CONF_SKIP_AUTHENTICATION, LOGGER
from .base import Event, ModelFacts, ModelOptions, ModelRequest, Provider
from .errors import Failure, ProviderError, error_from_transport
from .ollama import server_root

# Other servers imitate Ollama's API, but not its front page.
_OLLAMA_GREETING = b"Ollama is running"
_TIMEOUT = httpx.Timeout(5)
_GATEWAY_ERRORS = (502, 503, 504)


class CompatibleProvider(Provider):
    """Finds out what the server is when it first answers, and after each absence."""

    def __init__(
        self,
        connection: Mapping[str, Any],
        http_client: httpx.AsyncClient,
        chat: Provider,
        load_ollama: Callable[[], Awaitable[Provider]],
    ) -> None:
        """Keep the adapter for /v1, and the way to get the one for Ollama."""
        self._connection = connection
        self._http = http_client
        self._chat = chat
        self._load_ollama = load_ollama
        self._ollama: Provider | None = None
        self._adapter: Provider | None = None
        self._has_listed = False

    @override
    async def async_list_models(self) -> list[str]:
        names = await self._chat.async_list_models()
        self._has_listed = True
        return names

    @override
    async def async_check_key(self, models: Sequence[str]) -> None:
        await self._chat.async_check_key(models)

    @override
    async def async_describe(self, options: ModelOptions) -> ModelFacts:
        adapter = await self._async_adapter()
        # A server in the home may have been started anew, with another context.
        stale = not self._has_listed or self._connection[CONF_BASE_URL].startswith(
            "http:"
        )
        if (
            adapter is self._chat
            and stale
            and not self._connection.get(CONF_SKIP_AUTHENTICATION)
        ):
            await self.async_list_models()
        return await adapter.async_describe(options)

    @override
    async def async_embed(self, model: str, texts: Sequence[str]) -> list[list[float]]:
        return await (await self._async_adapter()).async_embed(model, texts)

    @override
    async def stream(self, request: ModelRequest) -> AsyncGenerator[Event]:
        adapter = await self._async_adapter()
        try:
            async with aclosing(adapter.stream(request)) as events:
                async for event in events:
                    yield event
        except ProviderError as err:
            if (
                err.failure is Failure.CANNOT_CONNECT
                or err.status == httpx.codes.NOT_FOUND
            ):
                self._adapter = None
            raise

    async def _async_adapter(self) -> Provider:
        if self._adapter:
            return self._adapter
        is_ollama = await self._async_is_ollama()
        if is_ollama is None:
            return self._ollama or self._chat
        if is_ollama and self._ollama is None:
            LOGGER.debug("The server is an Ollama, so its own API is used")
            self._ollama = await self._load_ollama()
        self._adapter = self._ollama if is_ollama and self._ollama else self._chat
        return self._adapter

    async def _async_is_ollama(self) -> bool | None:
        """Return None if it cannot be told now, as behind a proxy that waits for it."""
        key = self._connection.get(CONF_API_KEY)
        try:
            async with self._http.stream(
                "GET",
                f"{str(server_root(self._connection[CONF_BASE_URL])).rstrip('/')}/",
                headers={"Authorization": f"Bearer {key}"} if key else {},
                timeout=_TIMEOUT,
            ) as response:
                if response.status_code in _GATEWAY_ERRORS:
                    return None
                async for start in response.aiter_bytes(len(_OLLAMA_GREETING)):
                    return start == _OLLAMA_GREETING
        except (httpx.ConnectError, httpx.ConnectTimeout) as err:
            raise error_from_transport(err) from err
        except httpx.HTTPError, UnicodeEncodeError:
            return None
        return False
