"""A tool call, then 200 streamed words, with 200 entities and 40 functions.

Both agents run in one Home Assistant, against one server that answers at once. Core's
agent gets the 40 tools from an LLM API. Each turn starts a new conversation.
"""

import asyncio
from functools import partial

import yaml

from scripts.devtools import household
from scripts.devtools.realha import RealHA
from tests.support.model_server import (
    MODEL,
    ModelServer,
    Reply,
    Request,
    call,
    chunk,
    sse,
    text,
    tool_calls,
)

from .harness import Send, compare, home, medians, websocket
from .probe import TOOL_COUNT

OURS = "conversation.extended_openai_conversation"
NOTE = "The spare key is under the blue pot."
WORDS = [f"word{number} " for number in range(200)]
ENTITY_COUNT = 200
ROUNDS = 100

FUNCTIONS = [
    {
        "spec": {
            "name": f"read_{number}",
            "description": f"Read a file from shelf {number}.",
            "parameters": {
                "type": "object",
                "properties": {
                    "filename": {
                        "type": "string",
                        "description": "The name of the file",
                    },
                    "lines": {"type": "integer", "description": "How many lines"},
                },
                "required": ["filename"],
            },
        },
        "function": {"type": "read_file", "path": "{{ filename }}"},
    }
    for number in range(TOOL_COUNT)
]
ANSWER = Reply([sse(event) for event in text(*WORDS, prompt_tokens=9000).events])


def greet(request: Request) -> Reply:
    """Answer core's flow, which tries the model."""
    if request.body.get("stream"):
        return text("Hello")
    message = {"role": "assistant", "content": "Hello"}
    return Reply(body=chunk() | {"choices": [{"index": 0, "message": message}]})


def respond(request: Request) -> Reply:
    """Call a tool, and answer once its result holds the note."""
    body = request.body
    if len(body.get("tools", ())) < TOOL_COUNT:
        return greet(request)
    last = body["messages"][-1]
    if last["role"] == "tool":
        return ANSWER if NOTE in last["content"] else text("The tool failed")
    assert f"Lamp {ENTITY_COUNT - 1}" in body["messages"][0]["content"]
    names = (tool["function"]["name"] for tool in body["tools"])
    name = next(name for name in names if name.endswith("read_7"))
    return tool_calls(call(name, {"filename": "notes.txt"}))


async def turn(send: Send, agent_id: str) -> None:
    """Take one turn and check its answer."""
    result = await send("conversation/process", text="The key?", agent_id=agent_id)
    speech = result["response"]["speech"]["plain"]["speech"]
    assert speech.split() == "".join(WORDS).split(), speech


async def measure(ha: RealHA, core: str) -> dict[str, float]:
    """Time both agents."""
    async with websocket(ha) as send:
        jobs = {agent: partial(turn, send, agent) for agent in (OURS, core)}
        return await medians(jobs, ROUNDS)


def furnish(ha: RealHA) -> None:
    """Add the note and the entities."""
    ha.write("extended_openai_conversation/notes.txt", NOTE)
    for number in range(ENTITY_COUNT):
        state = {"state": "on", "attributes": {"friendly_name": f"Lamp {number}"}}
        ha.post(f"/api/states/light.lamp_{number}", state)


def run() -> None:
    """Print the time of a turn."""
    with ModelServer(respond).in_thread() as server, home() as ha:
        furnish(ha)
        entry_id = household.add_connection(ha, MODEL, base_url=server.base_url)
        household.configure_agent(ha, entry_id, functions=yaml.safe_dump(FUNCTIONS))
        core = household.add_core_agent(ha, server.base_url, ["assist", "probe"])
        times = asyncio.run(measure(ha, core))
    compare("One turn", times[OURS], "llama_cpp", times[core])
