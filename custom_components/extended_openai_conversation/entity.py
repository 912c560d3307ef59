"""The base of the entities that belong to an agent."""

from homeassistant.config_entries import ConfigSubentry
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers.entity import Entity

from .connection import ExtendedConfigEntry
from .const import DEFAULT_AGENT_NAME, DOMAIN
from .providers.base import Provider


class SubentryEntity(Entity):
    """An entity on the device of a subentry."""

    _attr_has_entity_name = True

    def __init__(self, entry: ExtendedConfigEntry, subentry: ConfigSubentry) -> None:
        """Initialize the entity."""
        self.entry = entry
        self.subentry = subentry
        self._attr_unique_id = subentry.subentry_id
        self._attr_device_info = dr.DeviceInfo(
            identifiers={(DOMAIN, subentry.subentry_id)},
            name=subentry.title,
            manufacturer=DEFAULT_AGENT_NAME,
            entry_type=dr.DeviceEntryType.SERVICE,
        )

    @property
    def provider(self) -> Provider:
        """Return the provider. A connection without one has no subentries."""
        provider = self.entry.runtime_data.provider
        assert provider is not None
        return provider
