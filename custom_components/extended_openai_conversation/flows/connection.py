"""The form of a connection, and its test."""

from collections.abc import Mapping
from http import HTTPStatus
import socket
import ssl
from typing import Any

import probatio
from yarl import URL

from homeassistant.const import CONF_API_KEY, CONF_API_VERSION
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import selector

from ..const import (
    CONF_API_PROVIDER,
    CONF_BASE_URL,
    CONF_ORGANIZATION,
    CONF_SKIP_AUTHENTICATION,
    CONF_WORKSPACE_ID,
    DOMAIN,
    PROVIDER_NONE,
)
from ..helpers.wording import async_name, async_word_error
from ..providers import PROVIDERS, async_create_provider
from ..providers.errors import Failure, ProviderError

KEY_SCHEMA = probatio.Schema(
    {
        probatio.Optional(CONF_API_KEY): selector.TextSelector(
            {"type": selector.TextSelectorType.PASSWORD}
        )
    }
)
SERVER_FIELDS = {
    probatio.Optional(CONF_BASE_URL): selector.TextSelector(
        {"type": selector.TextSelectorType.URL}
    ),
    **KEY_SCHEMA.schema,
    probatio.Optional(CONF_API_VERSION): selector.TextSelector(),
    probatio.Optional(CONF_ORGANIZATION): selector.TextSelector(),
    probatio.Optional(CONF_WORKSPACE_ID): selector.TextSelector(),
    probatio.Optional(
        CONF_SKIP_AUTHENTICATION, default=False
    ): selector.BooleanSelector(),
}


def connection_schema(providers: list[str]) -> probatio.Schema:
    """Return the form of a connection to one of these providers."""
    choice = selector.SelectSelector(
        {
            "options": providers,
            "mode": selector.SelectSelectorMode.DROPDOWN,
            "translation_key": CONF_API_PROVIDER,
        }
    )
    return probatio.Schema(
        {
            probatio.Required(CONF_API_PROVIDER, default=providers[0]): choice,
            **({} if providers == [PROVIDER_NONE] else SERVER_FIELDS),
        }
    )


def tidy_input(user_input: dict[str, Any]) -> dict[str, Any]:
    """Drop empty fields and what gets pasted along with a key or an address."""
    if user_input[CONF_API_PROVIDER] == PROVIDER_NONE:
        return {CONF_API_PROVIDER: PROVIDER_NONE}
    data = {
        key: value.strip() if isinstance(value, str) else value
        for key, value in user_input.items()
    }
    if url := data.get(CONF_BASE_URL):
        data[CONF_BASE_URL] = url.rstrip("/").removesuffix("/chat/completions")
    return {key: value for key, value in data.items() if value != ""}


def field_errors(data: dict[str, Any]) -> dict[str, str]:
    """Return what is wrong with a connection, without asking its server."""
    if data[CONF_API_PROVIDER] == PROVIDER_NONE:
        return {}
    info = PROVIDERS[data[CONF_API_PROVIDER]]
    if (address := data.get(CONF_BASE_URL, info.base_url)) is None:
        return {CONF_BASE_URL: "base_url_required"}
    if info.hosted and CONF_API_KEY not in data:
        return {CONF_API_KEY: "api_key_required"}
    try:
        url = URL(address)
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host:
        return {CONF_BASE_URL: "invalid_url"}
    if not (key := data.get(CONF_API_KEY, "")).isascii() or not key.isprintable():
        return {"base": "invalid_auth"}
    return {}


async def async_title_of(hass: HomeAssistant, data: Mapping[str, Any]) -> str:
    """Return the title that a connection has unless the user names it."""
    if data[CONF_API_PROVIDER] == PROVIDER_NONE:
        return await async_name(hass, "common.files")
    info = PROVIDERS[data[CONF_API_PROVIDER]]
    server = URL(data.get(CONF_BASE_URL, "")).host_port_subcomponent
    return info.title if info.hosted or not server else server


async def async_test(hass: HomeAssistant, data: dict[str, Any]) -> list[str]:
    """Return the server's models. This adds a /v1 that was left off its address."""
    if data[CONF_API_PROVIDER] == PROVIDER_NONE:
        return []
    provider = await async_create_provider(hass, data)
    if data.get(CONF_SKIP_AUTHENTICATION):
        return []
    try:
        models = await provider.async_list_models()
    except ProviderError as err:
        address = data.get(CONF_BASE_URL, "")
        if (
            err.status != HTTPStatus.NOT_FOUND
            or data[CONF_API_PROVIDER] != "compatible"
            or address.endswith("/v1")
        ):
            raise
        data[CONF_BASE_URL] = f"{address}/v1"
        return await async_test(hass, data)
    # The providers' own servers list their models only for a right key.
    if CONF_BASE_URL in data and data[CONF_API_PROVIDER] != "azure":
        try:
            await provider.async_check_key(models)
        except ProviderError as err:
            if err.failure is Failure.INVALID_AUTH:
                raise
    return models


async def async_cause(hass: HomeAssistant, error: ProviderError) -> str:
    """Say why a test failed. Before the first set-up, no text is loaded yet."""
    cause: HomeAssistantError = error
    if error.status == HTTPStatus.NOT_FOUND:
        cause = _error("connection_no_models")
    elif error.failure is Failure.CANNOT_CONNECT:
        cause = _error(_network_cause(error))
    return await async_word_error(hass, cause, hass.config.language)


def _network_cause(error: BaseException | None) -> str:
    while error:
        if isinstance(error, socket.gaierror):
            return "connection_unknown_host"
        if isinstance(error, ssl.SSLError):
            return "connection_insecure"
        error = error.__cause__ or error.__context__
    return "connection_refused"


def _error(key: str) -> HomeAssistantError:
    return HomeAssistantError(translation_domain=DOMAIN, translation_key=key)
