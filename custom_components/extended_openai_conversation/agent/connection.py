"""What a loaded config entry holds."""

import asyncio
from dataclasses import dataclass
from typing import Self

from homeassistant.config_entries import ConfigEntry, ConfigSubentry
from homeassistant.core import HomeAssistant, callback
from homeassistant.exceptions import ConfigEntryAuthFailed, ConfigEntryNotReady

from ..const import (
    CONF_API_PROVIDER,
    CONF_SKIP_AUTHENTICATION,
    DOMAIN,
    LOGGER,
    MODEL_SUBENTRIES,
    PROVIDER_NONE,
)
from ..functions import Toolkit
from ..providers import async_create_provider
from ..providers.base import Provider
from ..providers.errors import Failure, ProviderError

type ExtendedConfigEntry = ConfigEntry[Connection]

# Neither the start of Home Assistant nor a form waits longer for the models.
_LIST_SECONDS = 4


def model_subentries(entry: ConfigEntry) -> list[ConfigSubentry]:
    """Return the subentries that talk to a model: the agents, then the AI tasks."""
    return [
        subentry
        for kind in MODEL_SUBENTRIES
        for subentry in entry.get_subentries_of_type(kind)
    ]


@callback
def async_failed(hass: HomeAssistant, entry: ConfigEntry, error: ProviderError) -> None:
    """Ask for a new key if that is why a request failed."""
    if error.failure is Failure.INVALID_AUTH:
        entry.async_start_reauth(hass)


@dataclass(slots=True)
class Connection:
    """A provider, and what the entry looked like when it was set up."""

    toolkit: Toolkit
    provider: Provider | None
    models: list[str]
    _shape: object

    @classmethod
    async def async_open(cls, toolkit: Toolkit, entry: ConfigEntry) -> Self:
        """Set the provider up. Its server may be away, as a sleeping computer is."""
        connection = cls(toolkit, None, [], _shape(entry))
        if entry.data[CONF_API_PROVIDER] == PROVIDER_NONE:
            return connection
        try:
            connection.provider = await async_create_provider(toolkit.hass, entry.data)
            await connection.async_refresh_models(entry)
        except ProviderError as err:
            wrong_key = err.failure is Failure.INVALID_AUTH
            raise (ConfigEntryAuthFailed if wrong_key else ConfigEntryNotReady)(
                translation_domain=DOMAIN,
                translation_key=err.translation_key,
                translation_placeholders=err.translation_placeholders,
            ) from err
        return connection

    async def async_refresh_models(self, entry: ConfigEntry) -> None:
        """List the models anew, if the server answers soon. Raises for a wrong key."""
        if self.provider is None or entry.data.get(CONF_SKIP_AUTHENTICATION):
            return
        try:
            async with asyncio.timeout(_LIST_SECONDS):
                self.models = await self.provider.async_list_models()
        except TimeoutError:
            LOGGER.info("%s did not list its models in time", entry.title)
        except ProviderError as err:
            if err.failure is Failure.INVALID_AUTH:
                raise
            LOGGER.info("%s did not list its models: %s", entry.title, err)

    def matches(self, entry: ConfigEntry) -> bool:
        """Return whether the entry still has the same connection and agents."""
        return self._shape == _shape(entry)


def _shape(entry: ConfigEntry) -> object:
    return entry.data, {sub.subentry_id: sub.title for sub in model_subentries(entry)}
