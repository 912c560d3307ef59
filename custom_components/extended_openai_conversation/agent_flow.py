"""The flow that adds or changes an agent."""

from collections.abc import Mapping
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

from .const import (
    CONF_CHAT_MODEL,
    CONF_CONTEXT_THRESHOLD,
    CONF_EXTRA_BODY,
    CONF_FILE_TOOLS,
    CONF_FUNCTIONS,
    CONF_MAX_ROUNDS,
    CONF_MAX_TOKENS,
    CONF_PAGE_SIZE,
    CONF_REASONING_EFFORT,
    CONF_SHARE_FUNCTIONS,
    CONF_TEMPERATURE,
    CONF_TOP_P,
    DEFAULT_AGENT_NAME,
    DEFAULT_MAX_ROUNDS,
    DEFAULT_PROMPT,
)
from .functions import (
    BUILTIN_TOOLS,
    READING_TOOLS,
    async_get_templates,
    async_parse_specs,
)

SECTION_ADVANCED = "advanced"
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
    probatio.Optional(CONF_CONTEXT_THRESHOLD): _number(1, 10_000_000),
    probatio.Optional(CONF_PAGE_SIZE): _number(100, 1_000_000),
}


class AgentFlow(ConfigSubentryFlow):
    """One form with all the settings of an agent."""

    async def async_step_user(
        self, user_input: dict[str, Any] | None = None
    ) -> SubentryFlowResult:
        """Add an agent."""
        return await self._async_step(
            user_input, {CONF_NAME: DEFAULT_AGENT_NAME, **NEW_AGENT}
        )

    async def async_step_reconfigure(
        self, user_input: dict[str, Any] | None = None
    ) -> SubentryFlowResult:
        """Change an agent."""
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
        schema = self._schema(entry.runtime_data.models, settings)
        return self.async_show_form(
            step_id=self.source,
            data_schema=self.add_suggested_values_to_schema(
                schema,
                {
                    CONF_FILE_TOOLS: READING_TOOLS,
                    **settings,
                    SECTION_ADVANCED: settings,
                },
            ),
            errors=errors,
            description_placeholders={"problem": problem},
        )

    def _save(self, settings: dict[str, Any]) -> SubentryFlowResult:
        if self.source == SOURCE_USER:
            title = settings.pop(CONF_NAME, DEFAULT_AGENT_NAME)
            return self.async_create_entry(title=title, data=settings)
        return self.async_update_and_abort(
            self._get_entry(), self._get_reconfigure_subentry(), data=settings
        )

    def _schema(
        self, models: list[str], settings: Mapping[str, Any]
    ) -> probatio.Schema:
        # An API whose integration is not loaded just now stays ticked.
        apis = {api_id: api_id for api_id in settings.get(CONF_LLM_HASS_API, ())}
        apis |= {api.id: api.name for api in llm.async_get_apis(self.hass)}
        name = {probatio.Required(CONF_NAME): selector.TextSelector()}
        return probatio.Schema(
            {
                **(name if self.source == SOURCE_USER else {}),
                probatio.Required(CONF_CHAT_MODEL): model_selector(models),
                probatio.Optional(CONF_PROMPT): CodeSelector(),
                probatio.Optional(CONF_LLM_HASS_API): selector.SelectSelector(
                    {
                        "options": [
                            selector.SelectOptionDict(value=value, label=label)
                            for value, label in apis.items()
                        ],
                        "multiple": True,
                    }
                ),
                probatio.Optional(CONF_FILE_TOOLS): selector.SelectSelector(
                    {
                        "options": list(BUILTIN_TOOLS),
                        "multiple": True,
                        "mode": selector.SelectSelectorMode.LIST,
                        "translation_key": CONF_FILE_TOOLS,
                    }
                ),
                probatio.Optional(CONF_FUNCTIONS): CodeSelector(),
                probatio.Optional(CONF_SHARE_FUNCTIONS): selector.BooleanSelector(),
                probatio.Optional(CONF_MAX_ROUNDS): _number(0, 100),
                probatio.Optional(SECTION_ADVANCED): section(
                    probatio.Schema(ADVANCED_FIELDS), {"collapsed": True}
                ),
            }
        )

    async def _async_mistake(
        self, settings: dict[str, Any]
    ) -> tuple[dict[str, str], str] | None:
        """Return the form's errors and the first problem, if there is one."""
        if CONF_CHAT_MODEL not in settings:
            return {CONF_CHAT_MODEL: "model_required"}, ""
        try:
            async_get_templates(self.hass).compile(settings.get(CONF_PROMPT, ""))
        except probatio.Invalid as err:
            return {CONF_PROMPT: "invalid_prompt"}, str(err)
        specs = await async_parse_specs(self.hass, settings.get(CONF_FUNCTIONS, ""))
        if specs.problems:
            return {CONF_FUNCTIONS: "invalid_functions"}, str(specs.problems[0])
        if not isinstance(settings.get(CONF_EXTRA_BODY, {}), dict):
            return {"base": "invalid_extra_body"}, ""
        return None


def _flatten(user_input: dict[str, Any]) -> dict[str, Any]:
    """Return the settings as they are stored: in one mapping, without empty ones."""
    settings = {**user_input, **user_input.get(SECTION_ADVANCED, {})}
    settings.pop(SECTION_ADVANCED, None)
    return {key: value for key, value in settings.items() if value not in (None, "")}
