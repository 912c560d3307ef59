"""Repair issues about an agent's functions and model."""

from collections.abc import Iterator, Sequence

from homeassistant.config_entries import ConfigSubentry
from homeassistant.const import CONF_LLM_HASS_API
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import issue_registry as ir

from ..const import CONF_TO_REVIEW, DOMAIN
from ..functions import Specs
from ..helpers.wording import async_word
from .agent import Agent

_AS_TEXT = {ord(mark): f"&#{ord(mark)};" for mark in "\\`*~[]<>&"}


@callback
def async_report(hass: HomeAssistant, subentry: ConfigSubentry, specs: Specs) -> None:
    """Raise the issues that an agent has now, and withdraw the others."""
    for key, severity, found in (
        ("invalid_functions", ir.IssueSeverity.ERROR, specs.problems),
        ("doubtful_functions", ir.IssueSeverity.WARNING, specs.doubts),
    ):
        _set(hass, subentry, key, severity, [one.async_describe(hass) for one in found])
    # The migration leaves this key, and saving the agent's form takes it away.
    migrated = CONF_TO_REVIEW in subentry.data
    changes = [
        f"{name}: {async_word(hass, key)}."
        for name, key in (_changes(subentry, specs) if migrated else ())
    ]
    _set(hass, subentry, "changed_functions", ir.IssueSeverity.WARNING, changes)


@callback
def async_report_model(
    hass: HomeAssistant, subentry: ConfigSubentry, agent: Agent
) -> None:
    """Say so while an agent has tools that its model cannot call."""
    has_tools = agent.tools or agent.settings.get(CONF_LLM_HASS_API)
    unable = has_tools and not agent.model.calls_tools
    models = [agent.model.options.model] if unable else []
    _set(hass, subentry, "model_without_tools", ir.IssueSeverity.WARNING, models)


def _changes(subentry: ConfigSubentry, specs: Specs) -> Iterator[tuple[str, str]]:
    """Yield the name of a function, and the translation key of what changed."""
    for name in subentry.data[CONF_TO_REVIEW]:
        yield name, "function_no_default"
    for name, tool in specs.tools.items():
        if tool.admin_only:
            yield name, "function_admin_only"
        for caveat in dict.fromkeys(tool.function.caveats()):
            yield name, caveat


def _set(
    hass: HomeAssistant,
    subentry: ConfigSubentry,
    key: str,
    severity: ir.IssueSeverity,
    problems: Sequence[str],
) -> None:
    issue_id = f"{key}_{subentry.subentry_id}"
    if not problems:
        ir.async_delete_issue(hass, DOMAIN, issue_id)
        return
    # A block of code would keep the text as it is too, but would not wrap.
    lines = (" ".join(one.split()).translate(_AS_TEXT) for one in problems)
    ir.async_create_issue(
        hass,
        DOMAIN,
        issue_id,
        is_fixable=False,
        severity=severity,
        translation_key=key,
        translation_placeholders={
            "agent": subentry.title,
            "problems": "<br>\n".join(lines),
        },
    )


@callback
def async_withdraw(hass: HomeAssistant, subentry: ConfigSubentry) -> None:
    """Withdraw the issues of an agent that is gone."""
    for key in (
        "invalid_functions",
        "doubtful_functions",
        "changed_functions",
        "model_without_tools",
    ):
        ir.async_delete_issue(hass, DOMAIN, f"{key}_{subentry.subentry_id}")
