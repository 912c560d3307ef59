"""The keys and the result of a function that asks a server."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, override

import probatio

from homeassistant.core import HomeAssistant
from homeassistant.helpers import config_validation as cv
from homeassistant.util.json import JSON_DECODE_EXCEPTIONS, json_loads
from homeassistant.util.ssl import SSLCipherList

from ...base import Call, Function
from ...templating.quoting import compile_quoting
from ...templating.templates import Template, Templates
from ...values import Variables
from .fetch import Fetched, async_fetch
from .request import async_build_request

XML_TYPES = (
    "application/rss+xml",
    "application/xhtml+xml",
    "application/xml",
    "text/xml",
)
_MAX_RESULT_CHARS = 32_000


def _encoding(value: Any) -> str:
    name = cv.string(value)
    try:
        "a".encode(name)
    except LookupError as err:
        raise probatio.Invalid(f"unknown encoding {name}") from err
    return name


class Resource(Function):
    """Takes the keys of core's REST resource."""

    def __init__(self, config: dict[str, Any]) -> None:
        """Insist on an address."""
        if not config.keys() & {"resource", "resource_template"}:
            raise probatio.Invalid("needs resource or resource_template")
        super().__init__(config)

    @classmethod
    @override
    def schema(cls, templates: Templates) -> dict[Any, Any]:
        # Core's schema cannot be imported before its requirements are installed.
        quoting = compile_quoting(templates)
        return {
            probatio.Exclusive("resource", "resource"): cv.url,
            probatio.Exclusive("resource_template", "resource"): quoting,
            probatio.Optional("method", default="GET"): probatio.All(
                probatio.Upper, probatio.In(["GET", "POST"])
            ),
            probatio.Optional("headers", default=dict): {cv.string: quoting},
            probatio.Optional("params", default=dict): {cv.string: quoting},
            probatio.Exclusive("payload", "payload"): cv.string,
            probatio.Exclusive("payload_template", "payload"): quoting,
            probatio.Optional("authentication", default="basic"): probatio.In(
                ["basic", "digest"]
            ),
            probatio.Optional("username"): cv.string,
            probatio.Optional("password"): cv.string,
            probatio.Optional("verify_ssl", default=True): cv.boolean,
            probatio.Optional(
                "ssl_cipher_list", default=SSLCipherList.PYTHON_DEFAULT
            ): probatio.Coerce(SSLCipherList),
            probatio.Optional("timeout", default=10): cv.positive_int,
            probatio.Optional("encoding"): _encoding,
            probatio.Optional("value_template"): templates.compile,
        }

    @override
    def caveats(self) -> Iterator[str]:
        address = self.config.get("resource_template")
        if address and address.variables and address.may_be_whole({}):
            yield "function_chosen_url"

    @abstractmethod
    async def async_extract(
        self, hass: HomeAssistant, page: Fetched, variables: Variables
    ) -> Variables:
        """Return the variables, with `value` and whatever else the page gives."""

    @override
    async def async_check(self, call: Call, variables: Variables) -> None:
        await async_build_request(self.config, call, variables)

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        request = await async_build_request(self.config, call, variables)
        page = await async_fetch(call.hass, self.config, request)
        found = await self.async_extract(call.hass, page, variables)
        result = await async_render_value(
            call.hass, self.config.get("value_template"), found
        )
        # A later step needs all of it, but a model has little room.
        if (
            "response_variable" not in self.config
            and isinstance(result, str)
            and len(result) > _MAX_RESULT_CHARS
        ):
            note = f"truncated, {len(result)} characters in all"
            return f"{result[:_MAX_RESULT_CHARS]}\n... ({note})"
        return result


async def async_render_value(
    hass: HomeAssistant, template: Template | None, variables: Variables
) -> Any:
    """Return `value`, or what a template makes of it and of `value_json`."""
    if template is None:
        return variables["value"]
    known = {name: item for name, item in variables.items() if name != "value_json"}
    if isinstance(value := known["value"], str) and "value_json" in template.source:
        with suppress(*JSON_DECODE_EXCEPTIONS):
            known["value_json"] = await hass.async_add_executor_job(json_loads, value)
    return await template.async_text(known)
