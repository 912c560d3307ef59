"""Each provider takes a turn in a real Home Assistant, and loads only its own SDK."""

import os
import re
from unittest.mock import patch

import pytest

from scripts.devtools.household import add_connection, new_home
from scripts.devtools.project import DOMAIN
from tests.e2e.conftest import UNTESTED_NOTICE, complaints
from tests.support import (
    gemini_replies,
    messages_replies,
    model_server,
    ollama_server,
    responses_replies,
)
from tests.support.model_server import MODEL, ModelServer

SDKS = ("openai", "anthropic", "ollama", "google.genai")
IMPORTED = re.compile(r"^import time:.*\| +(\S+)\n", re.MULTILINE)
NOTE = "The key is under the pot."
READ = "read_file", {"path": "key.txt"}
ANSWER = "Under the pot."

CHAT = model_server.tool_calls(model_server.call(*READ)), model_server.text(ANSWER)
RESPONSES = (
    responses_replies.response(responses_replies.call(*READ)),
    responses_replies.text(ANSWER),
)
MESSAGES = (
    messages_replies.message(messages_replies.tool_use(*READ)),
    messages_replies.message(messages_replies.text(ANSWER)),
)
GEMINI = gemini_replies.parts(gemini_replies.call(*READ)), gemini_replies.text(ANSWER)
OLLAMA = ollama_server.reply(ollama_server.call(*READ)), ollama_server.text(ANSWER)
# Each provider's replies, and how many of the SDKs are loaded once it is set up.
STEPS = (
    ("compatible", CHAT, 1),
    ("xai", CHAT, 1),
    ("openai", RESPONSES, 1),
    ("azure", RESPONSES, 1),
    ("anthropic", MESSAGES, 2),
    ("google", GEMINI, 2),
    ("ollama", OLLAMA, 3),
)


@pytest.fixture
def sample_agent():
    """Do without the shared Home Assistant, in which anything may be loaded."""


@pytest.fixture
def fresh():
    """Return a new Home Assistant, whose log names each module that it imports."""
    with patch.dict(os.environ, PYTHONPROFILEIMPORTTIME="1"), new_home() as ha:
        ha.write(f"{DOMAIN}/key.txt", NOTE)
        yield ha


def sdk_modules(ha):
    return [name for name in IMPORTED.findall(ha.log) if name.startswith(SDKS)]


def add_agent(ha, provider, server):
    entry_id = add_connection(
        ha, MODEL, api_provider=provider, base_url=server.base_url, api_key="key"
    )
    return next(
        entity["entity_id"]
        for entity in ha.ws("config/entity_registry/list")
        if entity["config_entry_id"] == entry_id
        and entity["entity_id"].startswith("conversation.")
    )


def test_each_provider_takes_a_turn(fresh):
    for provider, replies, sdk_count in STEPS:
        make = ollama_server.OllamaServer if provider == "ollama" else ModelServer
        with make().in_thread() as server:
            if provider == "google":
                server.models_reply = gemini_replies.models(MODEL)
            agent_id = add_agent(fresh, provider, server)
            loaded = sdk_modules(fresh)
            assert tuple(sdk for sdk in SDKS if sdk in loaded) == SDKS[:sdk_count]

            server.queue(*replies)
            result = fresh.converse("The key?", agent_id=agent_id)
            assert result["response"]["speech"]["plain"]["speech"] == ANSWER, provider
            assert NOTE.encode() in server.requests[-1].raw, provider
            assert sdk_modules(fresh) == loaded, f"{provider} imports during a turn"

    found = complaints(IMPORTED.sub("", fresh.log))
    assert {UNTESTED_NOTICE in record for record in found} == {True}, found
