"""The flow that sets up a connection."""

from collections.abc import Mapping
from typing import Any, override

import probatio

from homeassistant.config_entries import (
    SOURCE_REAUTH,
    SOURCE_USER,
    ConfigEntry,
    ConfigFlow,
    ConfigFlowResult,
    ConfigSubentryFlow,
)
from homeassistant.const import CONF_API_KEY
from homeassistant.core import callback

from .const import (
    CONF_API_PROVIDER,
    CONF_BASE_URL,
    CONF_CHAT_MODEL,
    DEFAULT_AGENT_NAME,
    DOMAIN,
    LOGGER,
    PROVIDER_NONE,
    SUBENTRY_AI_TASK,
    SUBENTRY_CONVERSATION,
    SUBENTRY_FOLDER,
    SUBENTRY_LIBRARY,
)
from .flows.agent import NEW_AGENT, AgentFlow, TaskFlow
from .flows.connection import (
    KEY_SCHEMA,
    async_cause,
    async_test,
    async_title_of,
    connection_schema,
    field_errors,
    tidy_input,
)
from .flows.fields import async_unused_name, model_selector
from .flows.folder import FolderFlow
from .flows.library import LibraryFlow
from .providers import PROVIDERS
from .providers.errors import Failure, ProviderError


class ExtendedConfigFlow(ConfigFlow, domain=DOMAIN):
    """Sets up, reauthenticates and reconfigures a connection."""

    VERSION = 2
    MINOR_VERSION = 3

    def __init__(self) -> None:
        """Initialize the flow."""
        self._data: dict[str, Any] = {}
        self._models: list[str] = []

    @classmethod
    @callback
    @override
    def async_get_supported_subentry_types(
        cls, config_entry: ConfigEntry
    ) -> dict[str, type[ConfigSubentryFlow]]:
        flows: dict[str, type[ConfigSubentryFlow]] = {}
        if config_entry.data.get(CONF_API_PROVIDER) != PROVIDER_NONE:
            flows = {SUBENTRY_CONVERSATION: AgentFlow, SUBENTRY_AI_TASK: TaskFlow}
        return flows | {SUBENTRY_FOLDER: FolderFlow, SUBENTRY_LIBRARY: LibraryFlow}

    @override
    async def async_step_user(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        schema = connection_schema([*PROVIDERS, PROVIDER_NONE])
        return await self._async_connection("user", schema, user_input, {})

    async def async_step_reconfigure(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Change a connection."""
        stored = self._get_reconfigure_entry().data
        # Core asks only once whether an entry can have agents, so that cannot change.
        files_only = stored.get(CONF_API_PROVIDER) == PROVIDER_NONE
        schema = connection_schema([PROVIDER_NONE] if files_only else [*PROVIDERS])
        return await self._async_connection("reconfigure", schema, user_input, stored)

    async def async_step_reauth(self, _: Mapping[str, Any]) -> ConfigFlowResult:
        """Start asking for a new key."""
        return await self.async_step_reauth_confirm()

    async def async_step_reauth_confirm(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Ask for a new key."""
        if user_input is not None:
            stored = self._get_reauth_entry().data
            user_input = {**stored, CONF_API_KEY: user_input.get(CONF_API_KEY, "")}
        return await self._async_connection(
            "reauth_confirm", KEY_SCHEMA, user_input, {}
        )

    async def async_step_model(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Choose the model of the first agent."""
        info = PROVIDERS[self._data[CONF_API_PROVIDER]]
        if not (model := (user_input or {}).get(CONF_CHAT_MODEL, "").strip()):
            schema = {probatio.Required(CONF_CHAT_MODEL): model_selector(self._models)}
            usual = {CONF_CHAT_MODEL: info.default_model} if info.default_model else {}
            return self.async_show_form(
                step_id="model",
                data_schema=self.add_suggested_values_to_schema(
                    probatio.Schema(schema), usual
                ),
                errors={CONF_CHAT_MODEL: "model_required"} if user_input else {},
            )
        title = await async_title_of(self.hass, self._data)
        return self.async_create_entry(
            title=title,
            data=self._data,
            subentries=[
                {
                    "subentry_type": SUBENTRY_CONVERSATION,
                    "title": async_unused_name(self.hass, DEFAULT_AGENT_NAME, title),
                    "data": NEW_AGENT | {CONF_CHAT_MODEL: model},
                    "unique_id": None,
                }
            ],
        )

    async def _async_connection(
        self,
        step_id: str,
        schema: probatio.Schema,
        user_input: dict[str, Any] | None,
        stored: Mapping[str, Any],
    ) -> ConfigFlowResult:
        """Show a form for a connection, and go on once the connection works."""
        errors: dict[str, str] = {}
        detail = ""
        if user_input is not None:
            self._data = tidy_input(user_input)
            errors = field_errors(self._data)
        if user_input is not None and not errors:
            try:
                self._models = await async_test(self.hass, self._data)
            except ProviderError as err:
                wrong_key = err.failure is Failure.INVALID_AUTH
                errors["base"] = "invalid_auth" if wrong_key else "cannot_connect"
                detail = await async_cause(self.hass, err)
            except Exception:  # noqa: BLE001
                LOGGER.exception("Unexpected error while testing the connection")
                errors["base"] = "unknown"
            else:
                return await self._async_connected()
        return self.async_show_form(
            step_id=step_id,
            data_schema=self.add_suggested_values_to_schema(
                schema, user_input or stored
            ),
            errors=errors,
            description_placeholders={
                "detail": detail,
                "example_url": "http://192.168.1.20:11434",
            },
        )

    def _is_duplicate(self) -> bool:
        return any(
            entry.entry_id != self.context.get("entry_id")
            and all(
                entry.data.get(key) == self._data.get(key)
                for key in (CONF_API_PROVIDER, CONF_BASE_URL, CONF_API_KEY)
            )
            for entry in self._async_current_entries()
        )

    async def _async_connected(self) -> ConfigFlowResult:
        # Only now is the address final: testing the connection may have added /v1.
        if self._is_duplicate():
            return self.async_abort(reason="already_configured")
        title = await async_title_of(self.hass, self._data)
        if self.source == SOURCE_USER:
            if self._data[CONF_API_PROVIDER] == PROVIDER_NONE:
                return self.async_create_entry(title=title, data=self._data)
            return await self.async_step_model()
        reauth = self.source == SOURCE_REAUTH
        entry = self._get_reauth_entry() if reauth else self._get_reconfigure_entry()
        if entry.title != await async_title_of(self.hass, entry.data):
            title = entry.title  # The user has named it.
        # A loaded entry reloads itself when it changes.
        if not entry.update_listeners:
            return self.async_update_reload_and_abort(
                entry, title=title, data=self._data
            )
        return self.async_update_and_abort(entry, title=title, data=self._data)
