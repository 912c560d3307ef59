"""The event loop's processor time for the turn of `turn`, beside core's integrations.

Six agents run in one Home Assistant, against one scripted server in another process.
The server sends the 200 words at once, and then with a pause after each event, so
that no two are read together. A figure includes one websocket call to read the clock.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
import os
import re
from typing import override
from unittest.mock import patch

from aiohttp import web
import yaml

from scripts.devtools import household
from scripts.devtools.realha import RealHA
from tests.support import gemini_replies, messages_replies, responses_replies
from tests.support.model_server import MODEL, ModelServer, Reply, Request

from .harness import compare, home, loop_ms, medians, websocket
from .turn import ENTITY_COUNT, FUNCTIONS, NOTE, WORDS, furnish, turn

PAUSE_SECONDS = 0.002
ROUNDS = {"at once": 40, "word by word": 21}
ARGUMENTS = {"filename": "notes.txt"}


@dataclass
class Wire:
    """A provider, core's integration for it, and the replies in its format."""

    provider: str
    core: str
    path: str
    call: Callable[[str], Reply]
    answer: Reply


def responses_call(name: str) -> Reply:
    """Stream a call, with the event that core's integration waits for."""
    item = responses_replies.call(name, ARGUMENTS)
    *start, done, end = responses_replies.events(item)
    whole = {
        "type": "response.function_call_arguments.done",
        "item_id": item["id"],
        "arguments": item["arguments"],
    }
    return responses_replies.stream(*start, whole, done, end)


WIRES = (
    Wire(
        "openai",
        "openai_conversation",
        "/responses",
        responses_call,
        responses_replies.text(*WORDS),
    ),
    Wire(
        "anthropic",
        "anthropic",
        "/messages",
        lambda name: messages_replies.message(
            messages_replies.tool_use(name, ARGUMENTS)
        ),
        messages_replies.message(messages_replies.text(*WORDS)),
    ),
    Wire(
        "google",
        "google_generative_ai_conversation",
        ":streamGenerateContent",
        lambda name: gemini_replies.parts(gemini_replies.call(name, ARGUMENTS)),
        gemini_replies.text(*WORDS),
    ),
)


class Server(ModelServer):
    """Speaks the three formats."""

    paced = False

    def respond(self, request: Request) -> Reply:
        """Call a tool, and answer once its result holds the note."""
        if request.body.get("messages") == []:  # The set-up checks the key.
            return Reply(body={}, status=400)
        wire = next(wire for wire in WIRES if wire.path in request.path)
        sent = request.raw.decode()
        assert f"Lamp {ENTITY_COUNT - 1}" in sent
        if NOTE not in sent:
            return wire.call(re.findall(r'"(\w*read_7)"', sent)[0])
        if not self.paced:
            return wire.answer
        pause = partial(asyncio.sleep, PAUSE_SECONDS)
        return Reply([step for event in wire.answer.events for step in (event, pause)])

    @override
    async def start(self) -> None:
        """Listen. Core's Google integration also asks for one model by name."""
        listing = {
            "data": [{"id": MODEL, "display_name": MODEL, "lifecycle": "active"}],
            "models": [gemini_replies.model(MODEL)],
        }

        async def describe(_: web.Request) -> web.Response:
            return web.json_response(listing)

        self.responder = self.respond
        app = web.Application()
        app.router.add_get("/{path:.*}", describe)
        app.router.add_post("/{path:.*}", self._post)
        self._runner = web.AppRunner(app, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.port = self._runner.addresses[0][1]


def add_agents(ha: RealHA, wire: Wire, base_url: str) -> tuple[str, str]:
    """Set up our agent and core's, and return their entity ids."""
    ours = household.add_connection(
        ha, MODEL, api_provider=wire.provider, base_url=base_url, api_key="key"
    )
    household.configure_agent(ha, ours, functions=yaml.safe_dump(FUNCTIONS))
    made = ha.flow(wire.core, {"api_key": "key"})
    assert made["type"] == "create_entry", made
    household.wait_until_loaded(ha, core := made["result"]["entry_id"])
    household.configure_agent(ha, core, llm_hass_api=["assist", "probe"])
    agents = {
        entity["config_entry_id"]: entity["entity_id"]
        for entity in ha.ws("config/entity_registry/list")
        if entity["entity_id"].startswith("conversation.")
    }
    return agents[ours], agents[core]


async def measure(ha: RealHA, agents: tuple[str, str], rounds: int) -> list[float]:
    """Return the loop's time for a turn of each agent."""
    async with websocket(ha) as send:
        jobs = {agent: partial(turn, send, agent) for agent in agents}
        return list((await medians(jobs, rounds, 2, partial(loop_ms, send))).values())


def run() -> None:
    """Print the loop's time for a turn with each provider."""
    with Server().in_thread() as server:
        root = server.base_url.removesuffix("/v1")
        addresses = {
            "OPENAI_BASE_URL": server.base_url,
            "ANTHROPIC_BASE_URL": root,
            "GOOGLE_GEMINI_BASE_URL": root,
        }
        with patch.dict(os.environ, addresses), home() as ha:
            furnish(ha)
            for wire, address in zip(WIRES, addresses.values(), strict=True):
                agents = add_agents(ha, wire, address)
                for pace, rounds in ROUNDS.items():
                    server.paced = pace != "at once"
                    ours, theirs = asyncio.run(measure(ha, agents, rounds))
                    compare(f"{wire.provider}, {pace}", ours, wire.core, theirs)
