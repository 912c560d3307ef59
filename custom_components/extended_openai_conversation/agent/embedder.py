"""Hand search the embedding model that the library's settings name."""

from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback

from ..const import CONF_API_PROVIDER
from ..files.settings import (
    LibrarySettings,
    async_library_settings,
    async_track_library_settings,
)
from ..helpers.wording import async_word, async_word_error
from ..knowledge import Embedder, EmbeddingError, Library
from ..providers import PROVIDERS, async_create_provider
from ..providers.base import Provider
from ..providers.errors import Failure, ProviderError

_PASSING = (Failure.CANNOT_CONNECT, Failure.TIMEOUT, Failure.RATE_LIMITED)


def can_embed(entry: ConfigEntry) -> bool:
    """Return whether a connection's provider has embedding models."""
    info = PROVIDERS.get(entry.data[CONF_API_PROVIDER])
    return info is not None and info.embeds


class _Sender:
    """Has a provider of its own, as the entry has none while its server is down."""

    def __init__(self, hass: HomeAssistant, entry: ConfigEntry, model: str) -> None:
        self._hass, self._entry, self._model = hass, entry, model
        self._connected: tuple[Mapping[str, Any], Provider] | None = None

    async def __call__(self, texts: Sequence[str]) -> list[list[float]]:
        hass, data = self._hass, self._entry.data
        if not can_embed(self._entry):  # It has been changed to another provider.
            raise EmbeddingError(async_word(hass, "no_embeddings"), is_refusal=True)
        try:
            if self._connected is None or self._connected[0] != data:
                self._connected = data, await async_create_provider(hass, data)
            return await self._connected[1].async_embed(self._model, texts)
        except ProviderError as err:
            # llama.cpp refuses a long text with status 500; 502 and up is an outage.
            is_passing = err.failure in _PASSING or err.status >= HTTPStatus.BAD_GATEWAY
            reason = await async_word_error(hass, err, hass.config.language)
            raise EmbeddingError(reason, is_refusal=not is_passing) from err


@callback
def async_provide_embedder(library: Library) -> CALLBACK_TYPE:
    """Follow the settings, until the function that is returned is called."""
    hass = library.hass

    @callback
    def apply(settings: LibrarySettings) -> None:
        model = settings.embedding_model
        entry = hass.config_entries.async_get_entry(settings.entry_id or "")
        library.embeddings.async_use(
            Embedder(model, _Sender(hass, entry, model)) if model and entry else None
        )

    @callback
    def stop() -> None:
        unsubscribe()
        library.embeddings.async_use(None)

    unsubscribe = async_track_library_settings(hass, apply)
    apply(async_library_settings(hass))
    return stop
