"""What a turn keeps in order, small and private, in a real Home Assistant."""

import json

import yaml

from scripts.devtools.household import AGENT_ID, ask_assist, configure_agent
from scripts.devtools.project import DOMAIN
from tests.support.model_server import call, http_error, text, tool_calls


def bash(name, command):
    parameters = {"properties": {"word": {"type": "string"}}}
    return {
        "spec": {"name": name, "description": name, "parameters": parameters},
        "function": {"type": "bash", "command": command},
    }


def results(request):
    messages = request.body["messages"]
    return [json.loads(one["content"]) for one in messages if one["role"] == "tool"]


def test_calls_run_in_order_and_a_guest_gets_nothing_private(ha, entry_id, server):
    specs = [
        bash("note", "sleep 0.3; echo {{ word }} >> tasks.txt"),
        bash("find", "grep -r {{ word }} ."),
    ]
    configure_agent(ha, entry_id, functions=yaml.safe_dump(specs))
    ha.write(f"{DOMAIN}/private/Diary.txt", "ladder hush")
    guest = ha.add_user("visitor")
    calls = [call(name, {"word": "ladder"}) for name in ("note", "find")]

    server.queue(tool_calls(*calls), text("Done"))
    body = {"text": "Where is it?", "agent_id": AGENT_ID}
    body["conversation_id"] = ha.converse(**body)["conversation_id"]
    found = results(server.requests[-1])[1]["stdout"]
    assert "tasks.txt:ladder" in found
    assert "hush" in found

    server.requests.clear()
    refused = ha.post("/api/conversation/process", body, token=guest)
    assert refused["response"]["response_type"] == "error"
    assert not server.requests

    server.queue(tool_calls(calls[1]), text("Done"))
    del body["conversation_id"]
    ha.post("/api/conversation/process", body, token=guest)
    assert b"hush" not in server.requests[-1].raw
    assert b"Diary" not in server.requests[-1].raw


def test_ten_rounds_of_ten_pages(ha, entry_id, server):
    settings = {"file_tools": ["read_file"], "max_function_calls_per_conversation": 10}
    configure_agent(ha, entry_id, functions="", **settings)
    ha.write(f"{DOMAIN}/long.txt", "A line of an endless manual.\n" * 60_000)
    for first in range(0, 100, 10):
        pages = (
            call("read_file", {"path": "long.txt", "offset": 1 + page * 500})
            for page in range(first, first + 10)
        )
        server.queue(tool_calls(*pages))
    server.queue(http_error(400, "Maximum context length exceeded"), text("Read"))

    assert ask_assist(ha, "Read it all")[0] == "Read"

    *_, refused, retried = sizes = [len(request.raw) for request in server.requests]
    assert 80_000 < max(sizes) < 200_000
    assert retried < refused * 0.7
