"""Take over the entries of the earlier project that had this domain.

The result is version 2.2. The earlier project knows version 2 and loads any minor
version of it, so a user can still go back.
"""

from collections.abc import Mapping
import re
from types import MappingProxyType
from typing import Any

from homeassistant.config_entries import ConfigEntry, ConfigSubentry
from homeassistant.const import CONF_API_KEY, CONF_API_VERSION, CONF_PROMPT
from homeassistant.core import HomeAssistant, callback

from ..const import (
    CONF_API_PROVIDER,
    CONF_BASE_URL,
    CONF_CHAT_MODEL,
    CONF_CONTEXT_THRESHOLD,
    CONF_ENTRY_AGENT,
    CONF_EXTRA_BODY,
    CONF_FILE_TOOLS,
    CONF_FUNCTIONS,
    CONF_MAX_ROUNDS,
    CONF_MAX_TOKENS,
    CONF_ORGANIZATION,
    CONF_REASONING_EFFORT,
    CONF_SKIP_AUTHENTICATION,
    CONF_TEMPERATURE,
    CONF_TO_REVIEW,
    CONF_TOP_P,
    DEFAULT_MAX_ROUNDS,
    MOST_ROUNDS,
    SUBENTRY_AI_TASK,
    SUBENTRY_CONVERSATION,
)
from ..providers import PROVIDERS
from . import defaults

_AZURE_HOSTS = (".openai.azure.com", ".azure-api.net", ".services.ai.azure.com")
_RELEASE_3_KEYS = {"advanced_options", "skills", "service_tier", "shorten_tool_call_id"}
_REASONING_MODEL = re.compile(r"o\d|gpt-[5-9]")
# The earlier project's forms saved these defaults as if the user had chosen them.
_UNCHOSEN = {CONF_MAX_TOKENS: 150, CONF_MAX_ROUNDS: 1, CONF_TOP_P: 1}


@callback
def async_migrate(hass: HomeAssistant, entry: ConfigEntry) -> None:
    """Convert one entry of version 1 or 2.1."""
    entries = hass.config_entries
    if entry.version == 1 and not entry.subentries:
        options = MappingProxyType(dict(entry.options))
        entries.async_add_subentry(
            entry,
            ConfigSubentry(
                data=options,
                subentry_type=SUBENTRY_CONVERSATION,
                title=entry.title,
                unique_id=None,
            ),
        )
    data = _connection(entry.data)
    release_3 = any(
        one.subentry_type == SUBENTRY_AI_TASK or _RELEASE_3_KEYS & one.data.keys()
        for one in entry.subentries.values()
    )
    agents = {}
    for subentry in list(entry.subentries.values()):
        settings = _model_settings(
            subentry.data, data[CONF_API_PROVIDER], release_3=release_3
        )
        if subentry.subentry_type == SUBENTRY_CONVERSATION:
            settings |= _agent_settings(subentry.data, release_3=release_3)
            # In the earlier project, the last agent answered under the entry's id.
            agents[CONF_ENTRY_AGENT] = subentry.subentry_id
        entries.async_update_subentry(entry, subentry, data=settings)
    entries.async_update_entry(
        entry, data=data, options=agents, version=2, minor_version=2
    )


def _connection(old: Mapping[str, Any]) -> dict[str, Any]:
    keys = (CONF_API_KEY, CONF_BASE_URL, CONF_ORGANIZATION, CONF_SKIP_AUTHENTICATION)
    data = {key: old[key] for key in keys if old.get(key) not in (None, "")}
    address = data.get(CONF_BASE_URL, "").rstrip("/")
    if address in ("", PROVIDERS["openai"].base_url):
        data.pop(CONF_BASE_URL, None)
        return {CONF_API_PROVIDER: "openai", **data}
    if old.get(CONF_API_PROVIDER) == "azure" or any(
        host in address for host in _AZURE_HOSTS
    ):
        version = (
            {CONF_API_VERSION: old[CONF_API_VERSION]}
            if old.get(CONF_API_VERSION)
            else {}
        )
        return {CONF_API_PROVIDER: "azure", **data, **version}
    return {CONF_API_PROVIDER: "compatible", **data}


def _chosen(old: Mapping[str, Any], **kinds: type) -> dict[str, Any]:
    """Return the numbers that the user set. The old forms stored all as floats."""
    return {
        key: kind(old[key])
        for key, kind in kinds.items()
        if old.get(key) not in (None, "", _UNCHOSEN.get(key))
    }


def _model_settings(
    old: Mapping[str, Any], provider: str, *, release_3: bool
) -> dict[str, Any]:
    model = old.get(CONF_CHAT_MODEL) or ("gpt-5-mini" if release_3 else "gpt-4o-mini")
    settings = {
        CONF_CHAT_MODEL: model,
        CONF_FILE_TOOLS: [],
        **_chosen(
            old, **{CONF_MAX_TOKENS: int, CONF_TEMPERATURE: float, CONF_TOP_P: float}
        ),
    }
    reasons = _REASONING_MODEL.match(model)
    if (effort := old.get(CONF_REASONING_EFFORT)) and (reasons or effort != "low"):
        settings[CONF_REASONING_EFFORT] = effort
    # Only OpenAI's reasoning models have the tier flex, which was the default.
    if (
        (tier := old.get("service_tier"))
        and provider == "openai"
        and (reasons or tier != "flex")
    ):
        settings[CONF_EXTRA_BODY] = {"service_tier": tier}
    return settings


def _agent_settings(old: Mapping[str, Any], *, release_3: bool) -> dict[str, Any]:
    settings = {
        CONF_MAX_ROUNDS: DEFAULT_MAX_ROUNDS,
        **_chosen(old, **{CONF_MAX_ROUNDS: int, CONF_CONTEXT_THRESHOLD: int}),
        CONF_PROMPT: old.get(CONF_PROMPT) or defaults.PROMPT,
    }
    if not 0 <= settings[CONF_MAX_ROUNDS] <= MOST_ROUNDS:
        settings[CONF_MAX_ROUNDS] = MOST_ROUNDS
    if old.get("attach_username"):
        settings[CONF_PROMPT] += defaults.USER_NAME
    functions = old.get(CONF_FUNCTIONS) or old.get("custom_functions")
    # Release 3 gave an agent without functions a shell, which is never a default here.
    settings[CONF_TO_REVIEW] = ["bash"] if release_3 and not functions else []
    usual = defaults.CONTROL + (defaults.RELEASE_3 if release_3 else "")
    settings[CONF_FUNCTIONS] = functions or usual
    return settings
