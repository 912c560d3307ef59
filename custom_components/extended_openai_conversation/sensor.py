"""Sensors that count each agent's tokens."""

from typing import override

from homeassistant.components.sensor import RestoreSensor, SensorStateClass
from homeassistant.config_entries import ConfigSubentry
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .agent.connection import ExtendedConfigEntry
from .agent.entity import SIGNAL_USAGE, SubentryEntity
from .const import MODEL_SUBENTRIES
from .providers.base import Usage

PARALLEL_UPDATES = 0


async def async_setup_entry(
    hass: HomeAssistant,
    entry: ExtendedConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add the sensors of each agent and AI task."""
    for subentry in entry.subentries.values():
        if subentry.subentry_type not in MODEL_SUBENTRIES:
            continue
        async_add_entities(
            [
                TokenSensor(entry, subentry, kind)
                for kind in ("input", "cached", "output")
            ],
            config_subentry_id=subentry.subentry_id,
        )


class TokenSensor(SubentryEntity, RestoreSensor):
    """The total of one kind of token."""

    _attr_entity_category = EntityCategory.DIAGNOSTIC
    _attr_state_class = SensorStateClass.TOTAL_INCREASING
    _attr_native_value: int = 0

    def __init__(
        self, entry: ExtendedConfigEntry, subentry: ConfigSubentry, kind: str
    ) -> None:
        """Count one field of the usage."""
        super().__init__(entry, subentry)
        self._kind = kind
        self._attr_translation_key = f"{kind}_tokens"
        self._attr_unique_id = f"{subentry.subentry_id}_{kind}_tokens"

    @override
    async def async_added_to_hass(self) -> None:
        last = await self.async_get_last_sensor_data()
        if last and isinstance(last.native_value, int):
            self._attr_native_value = last.native_value
        signal = SIGNAL_USAGE.format(self.subentry.subentry_id)
        self.async_on_remove(async_dispatcher_connect(self.hass, signal, self._add))

    @callback
    def _add(self, usage: Usage) -> None:
        if tokens := getattr(usage, self._kind):
            self._attr_native_value += tokens
            self.async_write_ha_state()
