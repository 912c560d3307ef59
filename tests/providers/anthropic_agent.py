"""An agent on Anthropic, whose every request is checked against the SDK's types."""

from anthropic.types.message_create_params import MessageCreateParamsStreaming
import pytest

from tests.common import speech
from tests.support.messages_replies import message, text

from .sdk_types import check_type

ANTHROPIC = {"api_provider": "anthropic"}


@pytest.fixture
def claude(make_agent, server):
    """Return a maker of agents, and check all their requests against the SDK."""

    async def make(*specs, connection=None, **settings):
        connection = ANTHROPIC | (connection or {})
        return await make_agent(*specs, connection=connection, **settings)

    yield make
    for request in server.requests:
        # The newer SDK has no sampling values, which are sent only if a user set them.
        body = {
            k: v for k, v in request.body.items() if k not in ("temperature", "top_p")
        }
        check_type(body, MessageCreateParamsStreaming)


async def answered(agent, *replies, words="Hello", **options):
    """Take a turn that ends in a plain answer. Return its last request."""
    agent.server.queue(*replies, message(text("Do", "ne")))
    assert speech(await agent.say(words, **options)) == "Done"
    return agent.server.requests[-1]
