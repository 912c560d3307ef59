"""A conversation stays with its user, whichever agent is asked."""

import asyncio

import pytest

from homeassistant.components import conversation
from homeassistant.exceptions import Unauthorized
from homeassistant.helpers import intent
from tests.common import AGENT_ID, DOMAIN, Caller, failed, reader, write

from .test_history import answer, read, said


class OtherAgent(conversation.ConversationEntity):
    """Another integration's agent, which notes all that its model would get."""

    entity_id = "conversation.other"
    supported_languages = "*"

    def __init__(self, api):
        self.api, self.sent = api, []

    async def _async_handle_message(self, user_input, chat_log):
        context = user_input.as_llm_context("other")
        await chat_log.async_provide_llm_data(context, self.api)
        self.sent += chat_log.content
        chat_log.async_add_assistant_content_without_tools(
            conversation.AssistantContent(self.entity_id, "Noted")
        )
        response = intent.IntentResponse(user_input.language)
        return conversation.ConversationResult(response, chat_log.conversation_id)


@pytest.fixture
def other(hass):
    """Return a function that takes a turn with such an agent."""

    async def say(context, conversation_id, api=None):
        entity = OtherAgent(api)
        await hass.data[conversation.DATA_COMPONENT].async_add_entities([entity])
        result = await asyncio.create_task(
            conversation.async_converse(
                hass, "Other", conversation_id, context, agent_id=entity.entity_id
            )
        )
        await entity.async_remove()
        return result, str(entity.sent)

    return say


@pytest.mark.parametrize("by", [Caller.USER, Caller.NOBODY])
@pytest.mark.parametrize("way", ["assist", "action"])
async def test_nobody_else_continues_a_conversation(
    make_agent, server, workspace, by, way
):
    write(workspace / "private/a.txt", "Biopsy")
    agent = await make_agent(reader())
    server.queue(read("private/a.txt"), answer("It says Biopsy"))
    first = await agent.say("First")

    # In tasks of their own, as requests are
    if way == "assist":
        assert failed(await asyncio.create_task(agent.say("Mine", by=by, after=first)))
    else:
        data = {"agent_id": AGENT_ID, "conversation_id": first.conversation_id}
        with pytest.raises(Unauthorized):
            await asyncio.create_task(agent.action("ask", by=by, text="Mine", **data))

    assert len(server.requests) == 2
    assert said(await agent.request("Second", after=first)) == ["First", "Second"]


async def test_another_agent_hands_a_guest_nothing(
    make_agent, server, workspace, other
):
    write(workspace / "private/a.txt", "Biopsy")
    agent = await make_agent(reader())
    await agent.action("list_files")
    server.queue(read("private/a.txt"), answer("It says Biopsy"))
    first = await agent.say("First")
    await other(agent.context(Caller.ADMIN), first.conversation_id)

    request = await agent.request("Second", after=first)
    _, sent = await other(agent.context(Caller.USER), first.conversation_id)

    assert said(request) == ["First", "Other", "Second"]
    assert request.raw.count(b"Biopsy") == 2
    assert "Biopsy" not in sent


async def test_another_agent_goes_on_where_nothing_is_private(
    make_agent, server, workspace, other
):
    write(workspace / "a.txt", "Tuesday")
    agent = await make_agent(reader())
    server.queue(read("a.txt"), answer("Done"))
    first = await agent.say()
    _, sent = await other(agent.context(Caller.ADMIN), first.conversation_id)
    assert "Tuesday" in sent


async def test_conversation_that_had_the_files_api(make_agent, server, other):
    agent = await make_agent()
    first, _ = await other(agent.context(Caller.ADMIN), None, DOMAIN)

    _, sent = await other(agent.context(Caller.USER), first.conversation_id, DOMAIN)
    ours = await asyncio.create_task(agent.say(by=Caller.USER, after=first))

    assert sent == "[]"
    assert failed(ours)
    assert not server.requests
