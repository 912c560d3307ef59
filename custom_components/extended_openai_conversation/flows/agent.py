"""The flows that add or change an agent or an AI task entity."""

from collections.abc import Mapping
from typing import Any, override

import probatio
import yaml

from homeassistant.config_entries import (
    SOURCE_USER,
    ConfigEntryState,
    ConfigSubentryFlow,
    SubentryFlowResult,
)
from homeassistant.const import CONF_LLM_HASS_API, CONF_NAME, CONF_PROMPT
from homeassistant.data_entry_flow import section
from homeassistant.helpers import config_validation as cv, llm, selector
from homeassistant.helpers.json import json_bytes
from homeassistant.util.yaml import dump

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
    DOMAIN,
    MOST_ROUNDS,
)
from ..functions import async_parse_specs
from ..functions.spec.problems import syntax_problem
from ..functions.spec.yaml_text import from_yaml
from ..runtime import async_get_runtime
from ..tools import BUILTIN_TOOLS, READING_TOOLS
from .fields import (
    CodeSelector,
    YamlSelector,
    async_refresh_models,
    async_unused_name,
    model_selector,
)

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
    probatio.Optional(CONF_EXTRA_BODY): YamlSelector(),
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
        usual[CONF_NAME] = async_unused_name(
            self.hass, self._defaults[CONF_NAME], self._get_entry().title
        )
        return await self._async_step(user_input, self._defaults | usual)

    async def async_step_reconfigure(
        self, user_input: dict[str, Any] | None = None
    ) -> SubentryFlowResult:
        """Change a subentry."""
        stored = self._get_reconfigure_subentry().data
        return await self._async_step(user_input, _as_shown(stored))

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
            await async_refresh_models(entry)
        schema = self._schema(entry.runtime_data.models, settings, errors)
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
        if extra := _extra_fields(settings.pop(CONF_EXTRA_BODY, None)):
            settings[CONF_EXTRA_BODY] = extra
        if self.source == SOURCE_USER:
            title = settings.pop(CONF_NAME)
            return self.async_create_entry(title=title, data=settings)
        return self.async_update_and_abort(
            self._get_entry(), self._get_reconfigure_subentry(), data=settings
        )

    def _schema(
        self, models: list[str], settings: Mapping[str, Any], errors: Mapping[str, str]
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
                    probatio.Schema(self._advanced),
                    {"collapsed": errors.get("base") != "invalid_extra_body"},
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
        if self.source == SOURCE_USER and CONF_NAME not in settings:
            return {CONF_NAME: "name_required"}, ""
        if CONF_CHAT_MODEL not in settings:
            return {CONF_CHAT_MODEL: "model_required"}, ""
        try:
            _extra_fields(typed := settings.get(CONF_EXTRA_BODY))
        except yaml.YAMLError as err:
            problem = syntax_problem(str(typed), err).async_describe(self.hass)
            return {"base": "invalid_extra_body"}, problem
        except TypeError, ValueError:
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
        apis.pop(DOMAIN, None)  # The file tools have a field of their own.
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
            return _twice(CONF_PROMPT, "invalid_prompt"), str(err)
        specs = await async_parse_specs(runtime, settings.get(CONF_FUNCTIONS, ""))
        if found := specs.problems or specs.doubts:
            problem = found[0].async_describe(self.hass)
            return _twice(CONF_FUNCTIONS, "invalid_functions"), problem
        return await super()._async_mistake(settings)


def _twice(field: str, error: str) -> dict[str, str]:
    """Show an error at its field, and at the top, to which a refused form jumps."""
    return {"base": error, field: error}


def _extra_fields(typed: Any) -> dict[str, Any]:
    """Return the extra request fields, which the form has as YAML."""
    fields = from_yaml(typed) if isinstance(typed, str) else typed
    if fields is None:
        return {}
    if not isinstance(fields, dict):
        raise TypeError("not a mapping")
    json_bytes(fields)
    return fields


def _as_shown(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Return stored settings as the form has them."""
    shown = dict(stored)
    if extra := stored.get(CONF_EXTRA_BODY):
        shown[CONF_EXTRA_BODY] = dump(extra)
    else:
        shown.pop(CONF_EXTRA_BODY, None)
    # The "Files" API is the reading tools under another name.
    if DOMAIN in (apis := cv.ensure_list(stored.get(CONF_LLM_HASS_API))):
        shown[CONF_LLM_HASS_API] = [api for api in apis if api != DOMAIN]
        tools = [*READING_TOOLS, *stored.get(CONF_FILE_TOOLS, ())]
        shown[CONF_FILE_TOOLS] = list(dict.fromkeys(tools))
    return shown


def _flatten(user_input: dict[str, Any]) -> dict[str, Any]:
    """Return the settings as they are stored: in one mapping, without empty ones."""
    settings = {**user_input, **user_input.get(SECTION_ADVANCED, {})}
    settings.pop(SECTION_ADVANCED, None)
    for key in settings.keys() & {CONF_NAME, CONF_CHAT_MODEL}:
        settings[key] = settings[key].strip()
    return {key: value for key, value in settings.items() if value not in (None, "")}
