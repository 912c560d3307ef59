"""Fields that several forms have."""

from contextlib import suppress
from typing import Any, override

from homeassistant.config_entries import ConfigEntry, ConfigEntryState
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import config_validation as cv, selector

from ..agent.connection import model_subentries
from ..const import DOMAIN
from ..providers.errors import ProviderError


class CodeSelector(selector.TemplateSelector):
    """The code editor, without the check against core's own template filters."""

    @override
    def __call__(self, data: Any) -> Any:
        return cv.string(data)


class YamlSelector(CodeSelector):
    """The code editor, for YAML. Core's own drops in silence what is not YAML."""

    @override
    def __call__(self, data: Any) -> Any:
        return data


def model_selector(models: list[str]) -> selector.SelectSelector:
    """Return a list of models that also takes any typed name."""
    return selector.SelectSelector(
        {
            "options": models,
            "custom_value": True,
            "mode": selector.SelectSelectorMode.DROPDOWN,
        }
    )


async def async_refresh_models(entry: ConfigEntry) -> None:
    """Bring a connection's list of models up to date. A form needs no working key."""
    if entry.state is ConfigEntryState.LOADED:
        with suppress(ProviderError):
            await entry.runtime_data.async_refresh_models(entry)


@callback
def async_unused_name(hass: HomeAssistant, usual: str, connection: str) -> str:
    """Return a name by which a new agent or task can be told from the others."""
    taken = {
        subentry.title
        for entry in hass.config_entries.async_entries(DOMAIN)
        for subentry in model_subentries(entry)
    }
    numbered = (f"{usual} ({connection}) {n}" for n in range(2, len(taken) + 2))
    names = (usual, f"{usual} ({connection})", *numbered)
    return next(name for name in names if name not in taken)
