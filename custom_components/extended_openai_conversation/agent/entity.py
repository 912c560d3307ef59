"""The bases of the entities that belong to a subentry."""

from collections.abc import Mapping
from functools import partial
from typing import Any, override

from homeassistant.config_entries import ConfigSubentry
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers.dispatcher import async_dispatcher_send
from homeassistant.helpers.entity import Entity
from homeassistant.util.signal_type import SignalTypeFormat

from ..const import CONF_API_PROVIDER, CONF_FUNCTIONS, DOMAIN
from ..functions import async_parse_specs
from ..providers import PROVIDERS
from ..providers.base import Usage
from .agent import Agent
from .connection import ExtendedConfigEntry
from .model import Model

SIGNAL_USAGE: SignalTypeFormat[Usage] = SignalTypeFormat(f"{DOMAIN}_usage_{{}}")


def create_model(
    hass: HomeAssistant,
    entry: ExtendedConfigEntry,
    subentry: ConfigSubentry,
    settings: Mapping[str, Any],
) -> Model:
    """Return a model whose tokens the subentry's sensors count."""
    provider = entry.runtime_data.provider
    assert provider is not None  # A connection without one has no subentries.
    count = partial(
        async_dispatcher_send, hass, SIGNAL_USAGE.format(subentry.subentry_id)
    )
    return Model(provider, PROVIDERS[entry.data[CONF_API_PROVIDER]], settings, count)


class SubentryEntity(Entity):
    """An entity on the device of a subentry."""

    _attr_has_entity_name = True
    _attr_should_poll = False

    def __init__(self, entry: ExtendedConfigEntry, subentry: ConfigSubentry) -> None:
        """Initialize the entity."""
        self.entry = entry
        self.toolkit = entry.runtime_data.toolkit
        self.subentry = subentry
        self._attr_unique_id = subentry.subentry_id
        self._attr_device_info = dr.DeviceInfo(
            identifiers={(DOMAIN, subentry.subentry_id)},
            name=subentry.title,
            manufacturer=PROVIDERS[entry.data[CONF_API_PROVIDER]].title,
            entry_type=dr.DeviceEntryType.SERVICE,
        )


class ModelEntity(SubentryEntity):
    """An entity that talks to a model."""

    _attr_name = None
    _agent: Agent | None = None
    _is_added = False

    @override
    async def async_added_to_hass(self) -> None:
        self._is_added = True
        self._agent = None  # The entity id may have changed.
        await self.async_get_agent()
        self.async_on_remove(self.entry.add_update_listener(self._async_updated))

    @override
    async def async_will_remove_from_hass(self) -> None:
        self._is_added = False

    async def _async_updated(self, *_: object) -> None:
        await self.async_get_agent()
        self.async_write_ha_state()

    async def async_get_agent(self) -> Agent:
        """Return the agent, compiled anew if its settings were saved since."""
        while self._agent is None or self._agent.settings is not self.subentry.data:
            settings = self.subentry.data
            model = create_model(self.hass, self.entry, self.subentry, settings)
            specs = await async_parse_specs(
                self.toolkit,
                settings.get(CONF_FUNCTIONS) or "",
                self.subentry.subentry_id,
            )
            self._agent = Agent(self.toolkit, self.entity_id, settings, specs, model)
            if not self._is_added:  # It was unloaded in the meantime.
                break
            self._async_compiled(self._agent)
        return self._agent

    @callback
    def _async_compiled(self, agent: Agent) -> None:
        """Act on new settings."""
