"""An agent on Gemini, whose every request is checked against the SDK's types."""

import json

from google.genai import types
from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel
import pytest

from tests.common import ECHO
from tests.support.gemini_replies import models

NEW, OLD = "gemini-3.5-flash", "gemini-2.5-flash"
GOOGLE = {"api_provider": "google"}


class Body(BaseModel):
    """The body of generateContent. The SDK's types forbid unknown keys too."""

    model_config = ConfigDict(extra="forbid", alias_generator=to_camel)

    contents: list[types.Content]
    system_instruction: types.Content | None = None
    tools: list[types.Tool] = []
    tool_config: types.ToolConfig | None = None
    safety_settings: list[types.SafetySetting] = []
    generation_config: types.GenerationConfig


def check(request):
    """Check the types, and that each round's calls are answered in the next turn."""
    waiting = []
    for content in Body.model_validate_json(request.raw).contents:
        assert content.parts
        results = [p.function_response for p in content.parts if p.function_response]
        assert [(result.id, result.name) for result in results] == waiting
        calls = [part.function_call for part in content.parts if part.function_call]
        waiting = [(call.id, call.name) for call in calls]
    assert not waiting


def result_of(part, key="output"):
    """Return what a functionResponse part tells the model."""
    return json.loads(part["functionResponse"]["response"][key])


@pytest.fixture
def gemini(make_agent, server):
    """Return a function that sets up an agent on Gemini."""
    server.models_reply = models(NEW, OLD)

    async def make(chat_model=NEW, **settings):
        return await make_agent(
            ECHO, connection=GOOGLE, chat_model=chat_model, **settings
        )

    yield make
    for request in server.requests:
        check(request)
