"""The flow that sets up a connection."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any, override

import probatio
from yarl import URL

from homeassistant.config_entries import (
    SOURCE_REAUTH,
    SOURCE_USER,
    ConfigEntry,
    ConfigFlow,
    ConfigFlowResult,
    ConfigSubentryFlow,
)
from homeassistant.const import CONF_API_KEY, CONF_API_VERSION
from homeassistant.core import callback
from homeassistant.helpers import selector

from .agent.connection import async_connect
from .const import (
    CONF_API_PROVIDER,
    CONF_BASE_URL,
    CONF_CHAT_MODEL,
    CONF_ORGANIZATION,
    CONF_SKIP_AUTHENTICATION,
    CONF_WORKSPACE_ID,
    DEFAULT_AGENT_NAME,
    DOMAIN,
    LOGGER,
    PROVIDER_NONE,
    SUBENTRY_AI_TASK,
    SUBENTRY_CONVERSATION,
    SUBENTRY_FOLDER,
    SUBENTRY_LIBRARY,
)
from .flows.agent import NEW_AGENT, AgentFlow, TaskFlow, model_selector
from .flows.folder import FolderFlow
from .flows.library import LibraryFlow
from .providers import PROVIDERS
from .providers.errors import Failure, ProviderError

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


def _connection_schema(providers: list[str]) -> probatio.Schema:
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
        schema = _connection_schema([*PROVIDERS, PROVIDER_NONE])
        return await self._async_connection("user", schema, user_input, {})

    async def async_step_reconfigure(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Change a connection."""
        stored = self._get_reconfigure_entry().data
        # Core asks only once whether an entry can have agents, so that cannot change.
        files_only = stored.get(CONF_API_PROVIDER) == PROVIDER_NONE
        schema = _connection_schema([PROVIDER_NONE] if files_only else [*PROVIDERS])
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
        server = URL(self._data.get(CONF_BASE_URL, "")).host_port_subcomponent
        return self.async_create_entry(
            title=info.title if info.hosted or not server else server,
            data=self._data,
            subentries=[
                {
                    "subentry_type": SUBENTRY_CONVERSATION,
                    "title": DEFAULT_AGENT_NAME,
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
            self._data = _tidy(user_input)
            errors = _field_errors(self._data)
        if user_input is not None and not errors:
            try:
                await self._async_test()
            except ProviderError as err:
                wrong_key = err.failure is Failure.INVALID_AUTH
                errors["base"] = "invalid_auth" if wrong_key else "cannot_connect"
                detail = str(err)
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

    async def _async_test(self) -> None:
        """List the models. People often leave the /v1 off their server's address."""
        try:
            _, self._models = await async_connect(self.hass, self._data)
        except ProviderError as err:
            address = self._data.get(CONF_BASE_URL, "")
            if (
                err.status != HTTPStatus.NOT_FOUND
                or self._data[CONF_API_PROVIDER] != "compatible"
                or address.endswith("/v1")
            ):
                raise
            self._data[CONF_BASE_URL] = f"{address}/v1"
            await self._async_test()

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
        # Only now is the address final: the test may have added /v1.
        if self._is_duplicate():
            return self.async_abort(reason="already_configured")
        if self.source == SOURCE_USER:
            if self._data[CONF_API_PROVIDER] == PROVIDER_NONE:
                return self.async_create_entry(title="Files", data=self._data)
            return await self.async_step_model()
        reauth = self.source == SOURCE_REAUTH
        entry = self._get_reauth_entry() if reauth else self._get_reconfigure_entry()
        # A loaded entry reloads itself when it changes.
        if not entry.update_listeners:
            return self.async_update_reload_and_abort(entry, data=self._data)
        return self.async_update_and_abort(entry, data=self._data)


def _tidy(user_input: dict[str, Any]) -> dict[str, Any]:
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


def _field_errors(data: dict[str, Any]) -> dict[str, str]:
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
