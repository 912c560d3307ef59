"""Repair issues."""

from collections.abc import Sequence

from homeassistant.config_entries import ConfigSubentry
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import issue_registry as ir

from .const import DOMAIN


@callback
def async_report_problems(
    hass: HomeAssistant, subentry: ConfigSubentry, problems: Sequence[object]
) -> None:
    """Tell of an agent's invalid functions, or withdraw the issue."""
    issue_id = f"invalid_functions_{subentry.subentry_id}"
    if not problems:
        ir.async_delete_issue(hass, DOMAIN, issue_id)
        return
    ir.async_create_issue(
        hass,
        DOMAIN,
        issue_id,
        is_fixable=False,
        severity=ir.IssueSeverity.ERROR,
        translation_key="invalid_functions",
        translation_placeholders={
            "agent": subentry.title,
            # Indented lines are shown as they are, not as Markdown.
            "problems": "\n".join(
                f"    {line}" for one in problems for line in str(one).splitlines()
            ),
        },
    )
