"""One adapter for each wire format, behind the Provider interface."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import anyio

from homeassistant.const import CONF_API_VERSION
from homeassistant.core import HomeAssistant
from homeassistant.helpers.httpx_client import get_async_client
from homeassistant.helpers.importlib import async_import_module
from homeassistant.requirements import RequirementsNotFound

from ..const import CONF_API_PROVIDER, CONF_BASE_URL
from ..helpers.requirements import async_install_pins
from .anthropic import ANTHROPIC_URL
from .base import Provider
from .compatible import CompatibleProvider
from .errors import Failure, ProviderError


@dataclass(frozen=True, slots=True)
class ProviderInfo:
    """What is known of a provider before its adapter is imported."""

    title: str
    adapter: str
    """The module and the class."""
    base_url: str | None = None
    """None where the user has to give one."""
    default_model: str | None = None
    vision: bool = True
    """What the setting `auto` begins with."""
    hosted: bool = True
    """It needs a key, and what its servers can do is known."""
    sdk_from: str | None = None
    """The core integration whose pin of the SDK is installed."""
    embeds: bool = True
    """It can give the vectors of texts."""


_CHAT = "openai.provider.ChatProvider"
_RESPONSES = "openai.provider.ResponsesProvider"

PROVIDERS = {
    "openai": ProviderInfo(
        "OpenAI", _RESPONSES, "https://api.openai.com/v1", "gpt-6-luna"
    ),
    "azure": ProviderInfo("Azure OpenAI", _RESPONSES),
    "anthropic": ProviderInfo(
        "Anthropic",
        "anthropic.provider.AnthropicProvider",
        ANTHROPIC_URL,
        "claude-haiku-5-5",
        sdk_from="anthropic",
        embeds=False,
    ),
    "google": ProviderInfo(
        "Google",
        "gemini.provider.GeminiProvider",
        "https://generativelanguage.googleapis.com",
        "gemini-flash-lite-latest",
    ),
    "xai": ProviderInfo(
        "xAI", _CHAT, "https://api.x.ai/v1", "grok-4.3", vision=False, embeds=False
    ),
    "ollama": ProviderInfo(
        "Ollama", "ollama.provider.OllamaProvider", hosted=False, sdk_from="ollama"
    ),
    "compatible": ProviderInfo("Compatible server", _CHAT, hosted=False),
}


async def async_create_provider(
    hass: HomeAssistant, connection: Mapping[str, Any]
) -> Provider:
    """Return the provider of a connection, without calling its server."""
    name = connection[CONF_API_PROVIDER]
    provider = await _async_load(hass, name, connection)
    if name != "compatible":
        return provider
    load_ollama = partial(_async_load, hass, "ollama", connection)
    # From Home Assistant 2026.12 it is httpx2's, which `httpx` names only at run time.
    client: Any = get_async_client(hass)
    return CompatibleProvider(connection, client, provider, load_ollama)


async def _async_load(
    hass: HomeAssistant, name: str, connection: Mapping[str, Any]
) -> Provider:
    """Import an adapter and build its client, off the event loop."""
    info = PROVIDERS[name]
    try:
        if info.sdk_from:
            await async_install_pins(hass, info.sdk_from)
    except RequirementsNotFound as err:
        raise ProviderError(Failure.NO_SDK, ", ".join(err.requirements)) from err
    # Azure's older API has a version, and no Responses for deployments.
    dated = name == "azure" and connection.get(CONF_API_VERSION)
    module, _, class_name = (_CHAT if dated else info.adapter).rpartition(".")
    adapter: type[Provider] = getattr(
        await async_import_module(hass, f"{__name__}.{module}"), class_name
    )
    # Imports what the first request would import on the event loop.
    await hass.async_add_executor_job(anyio.get_available_backends)
    return await hass.async_add_executor_job(
        adapter, {CONF_BASE_URL: info.base_url, **connection}, get_async_client(hass)
    )
