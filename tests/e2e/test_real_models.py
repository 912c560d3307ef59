"""Real models on real servers, talked to by a real Home Assistant.

These download 4 GB and take minutes, so they run only with REAL_MODELS=1. They fetch
what they lack, but scripts/test gives them no network, so do that first:

    scripts/run-in-ha --network newest python -m scripts.devtools.local_model
    REAL_MODELS=1 scripts/test --e2e -s tests/e2e/test_real_models.py
"""

# ruff: noqa: T201

import asyncio
from contextlib import contextmanager
from functools import partial
import os
import re
import sys
import urllib.request

import pytest

from scripts.devtools.household import (
    AGENT_ID,
    add_connection,
    ask_assist,
    configure_agent,
)
from scripts.devtools.local_model import llama_cpp_model, local_model, vision_model
from scripts.devtools.project import CUSTOM_COMPONENTS, DOMAIN
from scripts.devtools.realha import RealHA
from tests.documents.pdfs import drawn_pdf, placed
from tests.support.model_server import Reply, call, tool_calls

pytestmark = pytest.mark.skipif(
    not os.environ.get("REAL_MODELS"), reason="Set REAL_MODELS=1 to run real models"
)


@pytest.fixture(autouse=True)
def sample_agent():
    """Do without the agent that has a scripted model."""


@pytest.fixture(scope="module")
def ollama():
    with local_model() as model:
        yield model


@pytest.fixture(scope="module")
def llama_cpp():
    with vision_model() as model:
        yield model


@contextmanager
def agent(ha, model, connection, **settings):
    """Give Assist an agent with a prompt short enough for a small computer."""
    entry_id = add_connection(ha, model.name, **connection)
    before = ha.ws("assist_pipeline/pipeline/get")
    try:
        configure_agent(ha, entry_id, llm_hass_api=[], **model.settings, **settings)
        [agent_id] = [
            entity["entity_id"]
            for entity in ha.ws("config/entity_registry/list")
            if entity["config_entry_id"] == entry_id
            and entity["entity_id"].startswith("conversation.")
        ]
        pipeline_id = before.pop("id")
        update = partial(
            ha.ws, "assist_pipeline/pipeline/update", pipeline_id=pipeline_id
        )
        update(**before | {"conversation_engine": agent_id})
        yield
        update(**before)
    finally:
        ha.request("DELETE", f"/api/config/config_entries/entry/{entry_id}")


def ask(ha, question):
    """Return the answer and the tools' results, and print the whole exchange."""
    answer, deltas = ask_assist(ha, question)
    calls = [made for delta in deltas for made in delta.get("tool_calls", ())]
    results = [delta for delta in deltas if delta.get("role") == "tool_result"]
    print(f"\nUser: {question}")
    for made, result in zip(calls, results, strict=True):
        print(f"Call: {made['tool_name']} {made['tool_args']}\nResult: {result}")
    print(f"Answer: {answer}")
    return answer, str(results)


@pytest.mark.parametrize(
    ("provider", "code"),
    [("compatible", "4817"), ("openai", "2953"), ("anthropic", "7364")],
    ids=["Ollama", "Responses", "Messages"],
)
def test_a_model_answers_from_a_file(ha, ollama, provider, code):
    ha.write(f"{DOMAIN}/notes.txt", f"The code of the garden gate is {code}.")
    connection = {"api_provider": provider, "base_url": ollama.base_url, "api_key": "x"}

    with agent(ha, ollama, connection, file_tools=["read_file"]):
        answer, results = ask(ha, "Read the file notes.txt and tell me the gate code.")

    assert code in results
    assert code in answer


@pytest.mark.parametrize("word", ["BOILER", "GARDEN"])
def test_a_model_reads_a_word_from_a_rendered_page(ha, server, llama_cpp, word):
    pages = (placed(90, 450, shown, size=96) for shown in ("COVER", word))
    ha.write(f"{DOMAIN}/sign.pdf", drawn_pdf(*pages))

    def forward(request):
        url = f"{llama_cpp.base_url}/chat/completions"
        with urllib.request.urlopen(url, request.raw, timeout=300) as response:
            return Reply([response.read()])

    look = call("read_file", {"path": "sign.pdf", "mode": "image", "offset": 2})
    connection = {"base_url": server.base_url, "api_key": server.api_key}

    with agent(ha, llama_cpp, connection, file_tools=["read_file"]):
        # This model calls no tools, so the call is scripted and the rest is its own.
        server.queue(
            tool_calls(look), lambda request: asyncio.to_thread(forward, request)
        )
        answer, _ = ask(ha, "What word is written in the picture?")

    assert word in answer.upper()
    # Only the picture could have told it.
    assert word not in re.sub(r"base64,[^\"]+", "", server.requests[-1].raw.decode())


BLIND = """
template:
  - cover:
      - name: Bedroom blind
        device_class: blind
        optimistic: true
        set_cover_position:
          - event: blind_moved
"""


def test_llama_cpp_sets_a_blind():
    home = RealHA(sys.prefix, CUSTOM_COMPONENTS, config=BLIND)
    with llama_cpp_model() as model, home as ha:
        entry_id = add_connection(ha, model.name, base_url=model.base_url)
        configure_agent(ha, entry_id, file_tools=[], **model.settings)

        # Asked in plain words, a model this small leaves out the name.
        question = (
            'Call intent__HassSetPosition with position 40 and name "Bedroom blind".'
        )
        print(ha.converse(question, agent_id=AGENT_ID)["response"]["speech"])

        blind = ha.get("/api/states/cover.bedroom_blind")
        assert blind["attributes"].get("current_position") == 40


def test_a_default_ollama_reads_all_of_a_large_home():
    with local_model(tiny=True) as model, RealHA(sys.prefix, CUSTOM_COMPONENTS) as ha:
        domains = ("light", "cover", "fan", "climate", "todo", "media_player")
        for number in range(50):
            entity_id = f"{domains[number % len(domains)]}.thing_{number}"
            ha.post(f"/api/states/{entity_id}", {"state": "on"})
        entry_id = add_connection(ha, model.name, base_url=model.base_url)
        configure_agent(ha, entry_id, advanced={"max_tokens": 8})

        ha.converse("Hello, and what can you do? " * 60, agent_id=AGENT_ID)

        # Left to itself, Ollama reads 4,096 and drops the rest.
        assert int(ha.get(f"/api/states/sensor.{DOMAIN}_input_tokens")["state"]) > 4096
