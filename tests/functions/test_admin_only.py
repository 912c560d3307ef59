"""Functions that only administrators get."""

import pytest

from homeassistant.auth.const import GROUP_ID_USER
from tests.common import ECHO, Caller, composite, function, template, tools
from tests.support.model_server import text

BODY = template("classified", admin_only=True)
VAULT = function("vault", BODY)


async def test_offered_to_administrators_only(make_agent):
    agent = await make_agent(VAULT, ECHO)
    for by in (Caller.ADMIN, Caller.USER, Caller.NOBODY, Caller.ADMIN):
        expected = {"vault", "echo"} if by is Caller.ADMIN else {"echo"}
        assert tools(await agent.request(by=by)).keys() == expected
    assert await agent.call("vault") == {"result": "classified"}


@pytest.mark.parametrize("by", [Caller.USER, Caller.NOBODY])
@pytest.mark.parametrize(
    "specs", [[VAULT], [VAULT, ECHO]], ids=["alone", "beside another"]
)
async def test_calling_it_anyway_fails(make_agent, specs, by):
    agent = await make_agent(*specs)
    assert list(await agent.call("vault", by=by)) == ["error"]


async def test_not_named_in_errors(make_agent):
    agent = await make_agent(VAULT, ECHO)
    assert "vault" not in (await agent.call("valt", by=Caller.USER))["error"]


async def test_marked_step_is_not_run_for_others(make_agent):
    agent = await make_agent(function("vault", composite(BODY)))
    assert list(await agent.call("vault", by=Caller.USER)) == ["error"]


async def test_rights_lost_during_a_conversation(hass, make_agent, server, user_ids):
    agent = await make_agent(VAULT, ECHO)
    server.queue(text("Hi"))
    first = await agent.say()

    user = await hass.auth.async_get_user(user_ids[Caller.ADMIN])
    await hass.auth.async_update_user(user, group_ids=[GROUP_ID_USER])

    assert list(tools(await agent.request(after=first))) == ["echo"]
