"""Assist answers from a file, in a real Home Assistant with a scripted model.

The `ha` fixture fails the run if the log has a warning about the integration.
"""

import json

import pytest

from scripts.devtools.household import (
    AGENT_ID,
    OUTSIDE_FILE,
    OUTSIDE_TEXT,
    ask_assist,
    configure_agent,
    run_function,
    wait_until_loaded,
)
from scripts.devtools.project import CUSTOM_COMPONENTS, DOMAIN
from tests.support.model_server import call, text, tool_calls

LIST_ROOMS = """
- spec:
    name: list_rooms
    description: List the rooms.
    parameters: {type: object, properties: {}}
  function:
    type: composite
    sequence:
      - type: read_file
        path: "{{ config_dir }}/rooms.yaml"
        response_variable: file
      - type: template
        value_template: "{{ file.content | from_yaml | join(' and ') }}"
"""


def last_result(request):
    message = request.body["messages"][-1]
    assert message["role"] == "tool"
    return json.loads(message["content"])


def repeat_result(request):
    """Answer with what the function returned, in two pieces."""
    result = last_result(request)
    return text("It says: ", result.get("content") or result["error"])


def ask_about(ha, server, filename):
    server.queue(tool_calls(call("read_file", {"filename": filename})), repeat_result)
    return ask_assist(ha, f"What does {filename} say?")


def test_assist_answers_from_a_file(ha, server):
    ha.write(f"{DOMAIN}/café.txt", "Descale every 6 weeks.")

    answer, deltas = ask_about(ha, server, "café.txt")

    assert answer == "It says: Descale every 6 weeks."
    assert len([delta for delta in deltas if delta.get("content")]) > 1
    first, second = server.requests
    assert "read_file" in [tool["function"]["name"] for tool in first.body["tools"]]
    assert last_result(second) == {"content": "Descale every 6 weeks.", "size": 22}


@pytest.mark.parametrize("filename", [f"../{OUTSIDE_FILE}", "link.txt"])
def test_a_file_outside_the_workspace_never_reaches_the_model(ha, server, filename):
    link = ha.config_dir / DOMAIN / "link.txt"
    link.unlink(missing_ok=True)
    link.symlink_to(ha.config_dir / OUTSIDE_FILE)

    answer, _ = ask_about(ha, server, filename)

    assert answer.startswith("It says: Access denied: path not in allowed directories")
    assert not any(OUTSIDE_TEXT.encode() in request.raw for request in server.requests)


def test_a_saved_function_is_used_at_once(ha, entry_id):
    ha.write("rooms.yaml", "- Hall\n- Attic\n")

    configure_agent(ha, entry_id, functions=LIST_ROOMS)

    assert run_function(ha, "list_rooms", {}) == {"result": "Hall and Attic"}


def test_diagnostics_leave_out_the_key(ha, server, entry_id):
    report = json.dumps(ha.get(f"/api/diagnostics/config_entry/{entry_id}"))

    assert "**REDACTED**" in report
    assert server.api_key not in report


@pytest.mark.parametrize("name", ["icon.png", "icon@2x.png"])
def test_the_icon_is_served(ha, name):
    served = ha.get(f"/api/brands/integration/{DOMAIN}/{name}")

    assert served == (CUSTOM_COMPONENTS / DOMAIN / "brand" / name).read_bytes()


def test_the_agent_survives_a_restart(ha, server, entry_id):
    ha.write(f"{DOMAIN}/kept.txt", "Still here.")

    ha.restart()
    wait_until_loaded(ha, entry_id)

    assert ha.get(f"/api/states/{AGENT_ID}")["state"] != "unavailable"
    assert ask_about(ha, server, "kept.txt")[0] == "It says: Still here."
