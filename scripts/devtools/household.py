"""Do in a real Home Assistant what a user does: add the integration and talk to it."""

import sys
from typing import Any

from tests.support.model_server import MODEL

from .project import CUSTOM_COMPONENTS, DOMAIN
from .realha import HAError, RealHA

AGENT_ID = f"conversation.{DOMAIN}"
# A file in the config folder, one step outside the workspace.
OUTSIDE_FILE = "diary.txt"
OUTSIDE_TEXT = "This line lies outside the workspace."


def new_home(config: str = "") -> RealHA:
    """Return a Home Assistant, not yet started, that has the integration's files."""
    files: dict[str, str | bytes] = {OUTSIDE_FILE: OUTSIDE_TEXT}
    return RealHA(sys.prefix, CUSTOM_COMPONENTS, config=config, files=files)


def add_connection(ha: RealHA, chat_model: str, **connection: Any) -> str:
    """Add the integration, and return the id of its entry."""
    result = ha.flow(DOMAIN, {"api_provider": "compatible", **connection})
    if result.get("step_id") == "model":
        result = _submit(ha, "flow", result, {"chat_model": chat_model})
    _expect(result, result["type"] == "create_entry")
    entry_id = result["result"]["entry_id"]
    wait_until_loaded(ha, entry_id)
    return entry_id


def add_files_only(ha: RealHA) -> str:
    """Add the integration without a model, and return the id of its entry."""
    entry_id = ha.flow(DOMAIN, {"api_provider": "none"})["result"]["entry_id"]
    wait_until_loaded(ha, entry_id)
    return entry_id


def add_core_agent(ha: RealHA, base_url: str, apis: list[str]) -> str:
    """Set up core's llama_cpp agent and return its entity id."""
    made = ha.flow("llama_cpp", {"base_url": base_url}, {"chat_model": MODEL})
    entry_id = made["result"]["entry_id"]
    wait_until_loaded(ha, entry_id)
    [subentry] = ha.ws("config_entries/subentries/list", entry_id=entry_id)
    saved = ha.flow(
        [entry_id, "conversation"],
        {"llm_hass_api": apis, "chat_model": MODEL, "recommended": True},
        kind="subentries/flow",
        subentry_id=subentry["subentry_id"],
    )
    assert saved["type"] == "abort", saved
    wait_until_loaded(ha, entry_id)
    return next(
        entity["entity_id"]
        for entity in ha.ws("config/entity_registry/list")
        if entity["platform"] == "llama_cpp"
    )


def configure_agent(ha: RealHA, entry_id: str, **settings: Any) -> None:
    """Change these fields of the agent's form, and leave the others as shown."""
    [agent] = [
        subentry
        for subentry in ha.ws("config_entries/subentries/list", entry_id=entry_id)
        if subentry["subentry_type"] == "conversation"
    ]
    kind = "subentries/flow"
    form = ha.flow(
        [entry_id, "conversation"], kind=kind, subentry_id=agent["subentry_id"]
    )
    result = _submit(ha, kind, form, _shown_values(form["data_schema"]) | settings)
    _expect(result, result.get("reason") == "reconfigure_successful")
    wait_until_loaded(ha, entry_id)


def wait_until_loaded(ha: RealHA, entry_id: str) -> None:
    """Wait for an entry's set-up to finish."""

    def loaded() -> bool:
        entry = ha.ws("config_entries/get_single", entry_id=entry_id)["config_entry"]
        return entry["state"] == "loaded"

    ha.wait(loaded)


def _shown_values(fields: list[dict[str, Any]]) -> dict[str, Any]:
    values = {}
    for field in fields:
        shown = field.get("description", {}).get(
            "suggested_value", field.get("default")
        )
        if field.get("type") == "expandable":
            shown = _shown_values(field["schema"])
        if shown is not None:
            values[field["name"]] = shown
    return values


def _submit(ha: RealHA, kind: str, form: dict[str, Any], values: dict[str, Any]) -> Any:
    return ha.post(f"/api/config/config_entries/{kind}/{form['flow_id']}", values)


def _expect(result: dict[str, Any], accepted: bool) -> None:
    if not accepted:
        cause = result.get("errors") or result.get("reason")
        details = result.get("description_placeholders") or ""
        raise HAError(f"The form was refused: {cause} {details}")


def use_in_assist(ha: RealHA) -> None:
    """Make the agent the one that Assist talks to."""
    pipeline = ha.ws("assist_pipeline/pipeline/get")
    pipeline_id = pipeline.pop("id")
    ha.ws(
        "assist_pipeline/pipeline/update",
        pipeline_id=pipeline_id,
        **pipeline | {"conversation_engine": AGENT_ID},
    )


def ask_assist(ha: RealHA, text: str) -> tuple[str, list[dict[str, Any]]]:
    """Type into Assist. Return the answer, and the deltas that were streamed."""
    events = ha.ws(
        "assist_pipeline/run",
        start_stage="intent",
        end_stage="intent",
        input={"text": text},
        until=lambda event: event["type"] in {"intent-end", "error"},
    )
    last = events[-1]
    if last["type"] == "error":
        raise HAError(f"Assist failed: {last['data']['message']}")
    response = last["data"]["intent_output"]["response"]
    answer = response["speech"]["plain"]["speech"]
    if response["response_type"] == "error":
        raise HAError(f"The agent failed: {answer}")
    deltas = [
        event["data"]["chat_log_delta"]
        for event in events
        if event["type"] == "intent-progress" and "chat_log_delta" in event["data"]
    ]
    return answer, deltas


def run_function(
    ha: RealHA, name: str, arguments: dict[str, Any], **options: Any
) -> Any:
    """Return what the model would get from one of the agent's functions."""
    data = {"agent_id": AGENT_ID, "name": name, "arguments": arguments}
    return ha.action(f"{DOMAIN}.run_function", data, response=True, **options)
