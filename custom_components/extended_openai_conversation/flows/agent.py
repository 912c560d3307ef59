"""The flows that add or change an agent or an AI task entity."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, override

import probatio

from homeassistant.config_entries import (
    SOURCE_USER,
    ConfigEntryState,
    ConfigSubentryFlow,
    SubentryFlowResult,
)
from homeassistant.const import CONF_LLM_HASS_API, CONF_NAME, CONF_PROMPT
from homeassistant.data_entry_flow import section
from homeassistant.helpers import config_validation as cv, llm, selector

from ..agent.connection import model_subentries
from ..const import (
    CONF_CHAT_MODEL,
    CONF_CONTEXT_THRESHOLD,
    CONF_EXTRA_BODY,
    CONF_FILE_TOOLS,
    CONF_FUNCTIONS,
    CONF_MAX_ROUNDS,
    CONF_MAX_TOKENS,
    CONF_OVERVIEW,
    CONF_PAGE_SIZE,
    CONF_REASONING_EFFORT,
    CONF_SHARE_FUNCTIONS,
    CONF_TEMPERATURE,
    CONF_TOP_P,
    CONF_VISION,
    DEFAULT_AGENT_NAME,
    DEFAULT_MAX_ROUNDS,
    DEFAULT_PROMPT,
    DEFAULT_TASK_NAME,
    MOST_ROUNDS,
)
from ..functions import async_parse_specs
from ..providers.errors import ProviderError
from ..runtime import async_get_runtime
from ..tools import BUILTIN_TOOLS, READING_TOOLS

SECTION_ADVANCED = "advanced"
_UNLESS_SET = {
    CONF_FILE_TOOLS: READING_TOOLS,
    CONF_OVERVIEW: True,
    CONF_VISION: "auto",
    CONF_MAX_ROUNDS: DEFAULT_MAX_ROUNDS,
}
NEW_AGENT: dict[str, Any] = {
    CONF_PROMPT: DEFAULT_PROMPT,
    CONF_LLM_HASS_API: [llm.LLM_API_ASSIST],
    CONF_FILE_TOOLS: READING_TOOLS,
    CONF_MAX_ROUNDS: DEFAULT_MAX_ROUNDS,
}


class CodeSelector(selector.TemplateSelector):
    """The code editor, without the check against core's own template filters."""

    @override
    def __call__(self, data: Any) -> str:
        return cv.string(data)


def model_selector(models: list[str]) -> selector.SelectSelector:
    """Return a list of models that also takes any typed name."""
    return selector.SelectSelector(
        {
            "options": models,
            "custom_value": True,
            "mode": selector.SelectSelectorMode.DROPDOWN,
        }
    )


def _number(least: float, most: float, step: float = 1) -> Any:
    box = selector.NumberSelector(
        {
            "min": least,
            "max": most,
            "step": step,
            "mode": selector.NumberSelectorMode.BOX,
        }
    )
    return probatio.All(box, probatio.Coerce(int)) if step == 1 else box


def _choice(key: str, options: list[str], *, multiple: bool = False) -> Any:
    return selector.SelectSelector(
        {
            "options": options,
            "multiple": multiple,
            "mode": selector.SelectSelectorMode.LIST,
            "translation_key": key,
        }
    )


def _file_tools(names: list[str]) -> dict[Any, Any]:
    return {
        probatio.Optional(CONF_FILE_TOOLS): _choice(
            CONF_FILE_TOOLS, names, multiple=True
        ),
        probatio.Optional(CONF_OVERVIEW): selector.BooleanSelector(),
    }


ADVANCED_FIELDS = {
    probatio.Optional(CONF_MAX_TOKENS): _number(1, 1_000_000),
    probatio.Optional(CONF_TEMPERATURE): _number(0, 2, 0.01),
    probatio.Optional(CONF_TOP_P): _number(0, 1, 0.01),
    probatio.Optional(CONF_REASONING_EFFORT): selector.SelectSelector(
        {
            "options": ["none", "minimal", "low", "medium", "high"],
            "custom_value": True,
            "mode": selector.SelectSelectorMode.DROPDOWN,
        }
    ),
    probatio.Optional(CONF_EXTRA_BODY): selector.ObjectSelector(),
    probatio.Optional(CONF_PAGE_SIZE): _number(100, 1_000_000),
}


class _ModelFlow(ConfigSubentryFlow):
    """One form with all the settings of a subentry."""

    _defaults: dict[str, Any]
    _advanced = ADVANCED_FIELDS

    async def async_step_user(
        self, user_input: dict[str, Any] | None = None
    ) -> SubentryFlowResult:
        """Add a subentry, offering the model that the connection already uses."""
        models = (
            one.data.get(CONF_CHAT_MODEL) for one in model_subentries(self._get_entry())
        )
        usual = {CONF_CHAT_MODEL: model} if (model := next(models, None)) else {}
        return await self._async_step(user_input, self._defaults | usual)

    async def async_step_reconfigure(
        self, user_input: dict[str, Any] | None = None
    ) -> SubentryFlowResult:
        """Change a subentry."""
        return await self._async_step(user_input, self._get_reconfigure_subentry().data)

    async def _async_step(
        self, user_input: dict[str, Any] | None, settings: Mapping[str, Any]
    ) -> SubentryFlowResult:
        entry = self._get_entry()
        if entry.state is not ConfigEntryState.LOADED:
            return self.async_abort(reason="entry_not_loaded")
        errors: dict[str, str] = {}
        problem = ""
        if user_input is not None:
            settings = _flatten(user_input)
            if (mistake := await self._async_mistake(settings)) is None:
                return self._save(settings)
            errors, problem = mistake
        else:
            with suppress(ProviderError):  # The form needs no working key.
                await entry.runtime_data.async_refresh_models(entry)
        schema = self._schema(entry.runtime_data.models, settings)
        return self.async_show_form(
            step_id=self.source,
            data_schema=self.add_suggested_values_to_schema(
                schema,
                {
                    **_UNLESS_SET,
                    **settings,
                    SECTION_ADVANCED: settings,
                },
            ),
            errors=errors,
            description_placeholders={"problem": problem},
        )

    def _save(self, settings: dict[str, Any]) -> SubentryFlowResult:
        if self.source == SOURCE_USER:
            title = settings.pop(CONF_NAME, self._defaults[CONF_NAME])
            return self.async_create_entry(title=title, data=settings)
        return self.async_update_and_abort(
            self._get_entry(), self._get_reconfigure_subentry(), data=settings
        )

    def _schema(
        self, models: list[str], settings: Mapping[str, Any]
    ) -> probatio.Schema:
        name = {probatio.Required(CONF_NAME): selector.TextSelector()}
        return probatio.Schema(
            {
                **(name if self.source == SOURCE_USER else {}),
                probatio.Required(CONF_CHAT_MODEL): model_selector(models),
                **self._fields(settings),
                probatio.Optional(CONF_VISION): _choice(
                    CONF_VISION, ["auto", "on", "off"]
                ),
                probatio.Optional(CONF_MAX_ROUNDS): _number(0, MOST_ROUNDS),
                probatio.Optional(SECTION_ADVANCED): section(
                    probatio.Schema(self._advanced), {"collapsed": True}
                ),
            }
        )

    def _fields(self, settings: Mapping[str, Any]) -> dict[Any, Any]:
        """Return the fields that say what the model is told and may use."""
        return _file_tools(READING_TOOLS)

    async def _async_mistake(
        self, settings: dict[str, Any]
    ) -> tuple[dict[str, str], str] | None:
        """Return the form's errors and the first problem, if there is one."""
        if CONF_CHAT_MODEL not in settings:
            return {CONF_CHAT_MODEL: "model_required"}, ""
        if not isinstance(settings.get(CONF_EXTRA_BODY, {}), dict):
            return {"base": "invalid_extra_body"}, ""
        return None


class TaskFlow(_ModelFlow):
    """Adds or changes an AI task entity."""

    _defaults = {CONF_NAME: DEFAULT_TASK_NAME}


class AgentFlow(_ModelFlow):
    """Adds or changes a conversation agent."""

    _defaults = {CONF_NAME: DEFAULT_AGENT_NAME, **NEW_AGENT}
    _advanced = ADVANCED_FIELDS | {
        probatio.Optional(CONF_CONTEXT_THRESHOLD): _number(1, 10_000_000)
    }

    @override
    def _fields(self, settings: Mapping[str, Any]) -> dict[Any, Any]:
        # An API whose integration is not loaded just now stays ticked.
        apis = {api_id: api_id for api_id in settings.get(CONF_LLM_HASS_API, ())}
        apis |= {api.id: api.name for api in llm.async_get_apis(self.hass)}
        options = [
            selector.SelectOptionDict(value=value, label=label)
            for value, label in apis.items()
        ]
        return {
            probatio.Optional(CONF_PROMPT): CodeSelector(),
            probatio.Optional(CONF_LLM_HASS_API): selector.SelectSelector(
                {"options": options, "multiple": True}
            ),
            **_file_tools(list(BUILTIN_TOOLS)),
            probatio.Optional(CONF_FUNCTIONS): CodeSelector(),
            probatio.Optional(CONF_SHARE_FUNCTIONS): selector.BooleanSelector(),
        }

    @override
    async def _async_mistake(
        self, settings: dict[str, Any]
    ) -> tuple[dict[str, str], str] | None:
        runtime = async_get_runtime(self.hass)
        try:
            runtime.templates.compile(settings.get(CONF_PROMPT, ""))
        except probatio.Invalid as err:
            return {CONF_PROMPT: "invalid_prompt"}, str(err)
        specs = await async_parse_specs(runtime, settings.get(CONF_FUNCTIONS, ""))
        if specs.problems:
            return {CONF_FUNCTIONS: "invalid_functions"}, str(specs.problems[0])
        return await super()._async_mistake(settings)


def _flatten(user_input: dict[str, Any]) -> dict[str, Any]:
    """Return the settings as they are stored: in one mapping, without empty ones."""
    settings = {**user_input, **user_input.get(SECTION_ADVANCED, {})}
    settings.pop(SECTION_ADVANCED, None)
    settings[CONF_CHAT_MODEL] = settings[CONF_CHAT_MODEL].strip()
    return {key: value for key, value in settings.items() if value not in (None, "")}
