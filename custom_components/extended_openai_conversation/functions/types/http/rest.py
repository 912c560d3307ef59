"""The `rest` type: ask a web service."""

from typing import override
from xml.parsers.expat import ExpatError

from homeassistant.core import HomeAssistant
from homeassistant.helpers.json import json_dumps

from ....helpers.requirements import async_install_pins
from ...values import FunctionError, Variables
from . import XML_TYPES, Fetched, Resource


class Rest(Resource):
    """Gives the body of the response, with XML turned into JSON."""

    @override
    async def async_extract(
        self, hass: HomeAssistant, page: Fetched, variables: Variables
    ) -> Variables:
        value = page.text
        if page.content_type in XML_TYPES and value.strip():
            await async_install_pins(hass, "rest")
            value = await hass.async_add_executor_job(_xml_to_json, value)
        return {**variables, "value": value}


def _xml_to_json(text: str) -> str:
    # It is installed on demand.
    import xmltodict  # type: ignore[import-untyped]  # noqa: PLC0415

    try:
        return json_dumps(xmltodict.parse(text.lstrip()))
    except (ExpatError, TypeError, ValueError) as err:
        raise FunctionError(f"The response is not readable XML: {err}") from err
