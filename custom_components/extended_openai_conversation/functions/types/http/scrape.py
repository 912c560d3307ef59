"""The `scrape` type: pick values out of a web page."""

from types import ModuleType
from typing import Any, override

import probatio

from homeassistant.core import HomeAssistant
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.importlib import async_import_module
from homeassistant.requirements import RequirementsNotFound

from ....helpers.requirements import async_install_pins
from ...templating.templates import Templates
from ...values import FunctionError, Variables
from . import Fetched, Resource, async_render_value

# Core's sensors take these, but they only describe an entity.
_ENTITY_KEYS = (
    "availability",
    "device_class",
    "icon",
    "picture",
    "state_class",
    "unique_id",
    "unit_of_measurement",
)


class Scrape(Resource):
    """Gives the last sensor's value. Each is also bound to its sensor's name."""

    _soup: ModuleType

    @classmethod
    @override
    def schema(cls, templates: Templates) -> dict[Any, Any]:
        sensor: dict[Any, Any] = {
            probatio.Required("select"): cv.string,
            probatio.Optional("index", default=0): cv.positive_int,
            probatio.Optional("attribute"): cv.string,
            probatio.Optional("name"): templates.compile,
            probatio.Optional("value_template"): templates.compile,
            **dict.fromkeys(_ENTITY_KEYS, object),
        }
        return {
            **super().schema(templates),
            probatio.Optional("scan_interval"): cv.time_period,
            probatio.Required("sensor"): probatio.All(
                probatio.EnsureList(), probatio.Length(min=1), [sensor]
            ),
        }

    @override
    async def async_prepare(self, hass: HomeAssistant) -> None:
        try:
            await async_install_pins(hass, "scrape")
            self._soup = await async_import_module(hass, f"{__package__}.soup")
        except (RequirementsNotFound, ImportError) as err:
            raise probatio.Invalid(str(err), path=["type"]) from err
        await hass.async_add_executor_job(self._soup.check, self.config["sensor"])

    @override
    async def async_extract(
        self, hass: HomeAssistant, page: Fetched, variables: Variables
    ) -> Variables:
        sensors = self.config["sensor"]
        values = await hass.async_add_executor_job(self._soup.pick, page, sensors)
        known, result = dict(variables), None
        for sensor, value in zip(sensors, values, strict=True):
            try:
                result = await async_render_value(
                    hass, sensor.get("value_template"), known | {"value": value}
                )
            except FunctionError:
                if value is not None:
                    raise
                result = None  # The template was written for an element that is there.
            if "name" in sensor:
                known[await sensor["name"].async_text(variables)] = result
        return known | {"value": result}
