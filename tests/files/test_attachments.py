"""Attachments: from the ask action and from mails."""

from datetime import timedelta
from email.message import EmailMessage

import pytest
from pytest_homeassistant_custom_component.common import (
    MockUser,
    async_fire_time_changed,
)

from homeassistant.exceptions import HomeAssistantError, Unauthorized
from homeassistant.util import dt as dt_util
from tests.common import AGENT_ID, Caller, messages, tool_results, write
from tests.support.model_server import call, text, tool_calls

MEDIA = "media-source://media_source/local/"


@pytest.fixture
async def agent(hass, make_agent, outside):
    hass.config.media_dirs = {"local": str(outside)}
    return await make_agent(file_tools=["read_file", "list_files"])


def reads(server, *paths):
    server.queue(
        *(tool_calls(call("read_file", {"path": p})) for p in paths), text("Ok")
    )


async def ask(agent, *names, **data):
    attachments = [
        {"media_content_id": MEDIA + name, "media_content_type": "x"} for name in names
    ]
    return await agent.action(
        "ask", agent_id=AGENT_ID, text="Sum?", attachments=attachments, **data
    )


def mail(**attachments):
    message = EmailMessage()
    message["From"], message["To"] = "billing@example.com", "home@example.com"
    message["Subject"] = "Your bill"
    message.set_content("See the attachment.")
    for name, content in attachments.items():
        message.add_attachment(content, filename=f"{name}.txt")
    return bytes(message)


async def test_model_is_told_the_names_and_reads_them(agent, server, outside):
    write(outside / "a/Bill.txt", "42 euros")
    write(outside / "b/Bill.txt", "7 euros")
    reads(server, "attachment:bill.txt", "attachment:Bill (2).txt")

    response = await ask(agent, "a/Bill.txt", "b/Bill.txt", by=Caller.USER)

    assert response["response"]["speech"]["plain"]["speech"] == "Ok"
    [said] = messages(server.requests[0], "user")
    assert said["content"].startswith("Sum?")
    assert "attachment:Bill.txt, attachment:Bill (2).txt" in said["content"]
    assert [one["content"] for one in tool_results(server.requests[-1])] == [
        "42 euros",
        "7 euros",
    ]


async def test_attachment_lasts_for_its_conversation_only(
    hass, agent, server, outside, freezer
):
    write(outside / "bill.txt", "42 euros")
    server.queue(text("Ok"))
    await ask(agent, "bill.txt", conversation_id="mine")

    async def read_in(conversation_id):
        reads(server, "attachment:bill.txt")
        await ask(agent, conversation_id=conversation_id)
        return tool_results(server.requests[-1])[-1]

    missing = {"error": "File not found: attachment:bill.txt"}
    assert (await read_in("mine"))["content"] == "42 euros"
    assert await read_in("other") == missing
    freezer.tick(timedelta(minutes=11))
    async_fire_time_changed(hass, dt_util.utcnow())
    assert await read_in("mine") == missing


async def test_mail_offers_its_attachments(agent, server, workspace):
    write(workspace / "may.eml", mail(bill="May: 42", terms="Pay soon"))
    write(workspace / "june.eml", mail(bill="June: 7"))
    reads(
        server,
        "may.eml",
        "june.eml",
        "attachment:terms.txt",
        "attachment:bill (2).txt",
        "attachment:x",
    )

    await agent.say()

    may, june, terms, bill, wrong = tool_results(server.requests[-1])
    assert may["note"].endswith("may.eml/bill.txt, may.eml/terms.txt")
    assert june["note"].endswith("june.eml/bill.txt")
    assert (terms["content"], bill["content"]) == ("Pay soon\n", "June: 7\n")
    assert "attachment:terms.txt" in wrong["suggestions"]


async def test_media_folder_is_no_way_around_the_guard(hass, agent, server, workspace):
    hass.config.media_dirs["local"] = str(workspace)
    write(workspace / "private/will.txt", "All to the cat")
    reads(server, "attachment:will.txt")
    await ask(agent, "private/will.txt", by=Caller.USER)
    assert tool_results(server.requests[-1])[0]["error"].startswith("Access denied")


async def test_unknown_media_is_refused_before_the_model_is_asked(agent, server):
    with pytest.raises(HomeAssistantError):
        await agent.action(
            "ask", agent_id=AGENT_ID, text="Hi", attachments="media-source://nothing/a"
        )
    assert not server.requests


@pytest.mark.parametrize("allowed", [{}, {AGENT_ID: True}])
async def test_user_needs_the_agent_and_the_camera(hass, agent, server, allowed):
    user = MockUser().add_to_hass(hass)
    user.mock_policy({"entities": {"entity_ids": allowed}})
    agent.user_ids[Caller.USER] = user.id
    with pytest.raises(Unauthorized) as raised:
        await agent.action(
            "ask",
            by=Caller.USER,
            agent_id=AGENT_ID,
            text="Hi",
            attachments="media-source://camera/camera.door",
        )
    assert raised.value.entity_id == ("camera.door" if allowed else AGENT_ID)
    assert not server.requests
