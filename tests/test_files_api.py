"""The file tools beyond our own agent: LLM APIs, events and the logbook."""

import tempfile
from types import SimpleNamespace
from unittest.mock import AsyncMock, patch

import pytest
from pytest_homeassistant_custom_component.common import async_capture_events

from custom_components.extended_openai_conversation import logbook
from custom_components.extended_openai_conversation.const import EVENT_FILE_ACCESS
from homeassistant.config_entries import ConfigEntryState
from homeassistant.core import Context
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import llm
from homeassistant.setup import async_setup_component
from tests.support.model_server import text

from .common import (
    AGENT_ID,
    AGENT_TITLE,
    DOMAIN,
    ECHO,
    Caller,
    function,
    messages,
    reader,
    template,
    tools,
    write,
)

NOTE = "The spare key is under the blue pot."


def our_apis(hass):
    """Return the ids of our LLM APIs by name."""
    apis = llm.async_get_apis(hass)
    return {api.name: api.id for api in apis if api.id.startswith(DOMAIN)}


async def get_api(hass, api_id=DOMAIN, user_id=None):
    """Get an API as another integration does."""
    context = llm.LLMContext(
        platform="other",
        context=Context(user_id=user_id),
        language="en",
        assistant="conversation",
        device_id=None,
    )
    return await llm.async_get_api(hass, api_id, context)


async def use(api, name, **arguments):
    """Call a tool of an API."""
    return await api.async_call_tool(llm.ToolInput(name, arguments))


def logbook_line(hass, event):
    """Return the logbook's name and message for an event."""
    describers = {}
    logbook.async_describe_events(
        hass, lambda _, event_type, describe: describers.update({event_type: describe})
    )
    described = describers[event.event_type](event)
    return f"{described['name']} {described['message']}"


@pytest.fixture
async def files_only(hass, core):
    """Return a connection with no model, made through the flow."""
    flow = hass.config_entries.flow
    form = await flow.async_init(DOMAIN, context={"source": "user"})
    result = await flow.async_configure(form["flow_id"], {"api_provider": "none"})
    await hass.async_block_till_done()
    return result["result"]


@pytest.fixture
def events(hass):
    """Return the file events that are fired."""
    return async_capture_events(hass, EVENT_FILE_ACCESS)


async def test_no_model(hass, files_only, workspace):
    """The provider `none` gives the tools and no agent."""
    assert files_only.state is ConfigEntryState.LOADED
    assert not files_only.subentries
    assert "conversation" not in files_only.supported_subentry_types
    assert hass.states.get(AGENT_ID) is None

    write(workspace / "notes.txt", NOTE)
    api = await get_api(hass)
    assert all(tool.annotations.read_only for tool in api.tools)
    assert (await use(api, "read_file", path="notes.txt")).data["content"] == NOTE
    assert "notes.txt" in str((await use(api, "list_files")).data)
    assert (await use(api, "read_file", path="missing.txt")).error
    assert (await use(api, "read_file")).error


async def test_registered_while_any_connection_is(hass, files_only, make_agent):
    """There is one Files API, from the first connection to the last."""
    agent = await make_agent()
    assert our_apis(hass) == {"Files": DOMAIN}
    await hass.config_entries.async_unload(files_only.entry_id)
    await hass.config_entries.async_reload(agent.entry.entry_id)
    assert our_apis(hass) == {"Files": DOMAIN}
    await hass.config_entries.async_unload(agent.entry.entry_id)
    assert not our_apis(hass)


async def test_guarded(hass, files_only, user_ids, workspace, outside):
    """Other agents get the workspace, with `private/` for administrators."""
    write(workspace / "private/pay.txt", NOTE)
    hass.config.allowlist_external_dirs = {str(outside)}
    elsewhere = str(write(outside / "plans.txt"))
    for caller, user_id in user_ids.items():
        api = await get_api(hass, user_id=user_id)
        private = await use(api, "read_file", path="private/pay.txt")
        listing = await use(api, "list_files", pattern="*.txt")
        assert private.error is (caller is not Caller.ADMIN)
        assert ("pay.txt" in str(listing.data)) is (caller is Caller.ADMIN)
        assert (await use(api, "read_file", path=elsewhere)).error


async def test_url_without_a_conversation(hass, files_only):
    """With no conversation to check, only listed URLs are read."""
    result = await use(await get_api(hass), "read_file", path="https://example.com/")
    assert "outside a conversation" in result.data["error"]


async def test_ticked_on_our_own_agent(make_agent):
    """A tool that is offered twice is sent once."""
    agent = await make_agent(file_tools=["read_file"], llm_hass_api=[DOMAIN])
    names = list(tools(await agent.request()))
    assert [name for name in names if name.endswith("read_file")] == ["read_file"]
    assert "list_files" in names


async def test_share_functions(hass, make_agent):
    """Functions are an API only while the setting is on, and follow edits."""
    agent = await make_agent(ECHO)
    assert AGENT_TITLE not in our_apis(hass)

    await agent.update(share_functions=True)
    api_id = our_apis(hass)[AGENT_TITLE]
    result = await use(await get_api(hass, api_id), "echo", word="Hi")
    assert result.data == {"result": "Hi"}

    await agent.update(functions=[function("other", template("1"))])
    assert [tool.name for tool in (await get_api(hass, api_id)).tools] == ["other"]

    await agent.update(share_functions=False)
    assert AGENT_TITLE not in our_apis(hass)

    await agent.update(share_functions=True)
    await hass.config_entries.async_unload(agent.entry.entry_id)
    assert not our_apis(hass)


async def test_shared_admin_only(hass, make_agent, user_ids):
    """Sharing does not open an administrator's function to others."""
    spec = function("code", template("4711", admin_only=True))
    await make_agent(spec, share_functions=True)
    for caller, user_id in user_ids.items():
        api = await get_api(hass, our_apis(hass)[AGENT_TITLE], user_id)
        assert bool(api.tools) is (caller is Caller.ADMIN)


async def test_events(hass, make_agent, workspace, events):
    """A read, a listing and a refusal each say who, which agent and which path."""
    agent = await make_agent(reader(), file_tools=["read_file", "list_files"])
    write(workspace / "notes.txt", NOTE)
    await agent.call("read_file", {"path": "NOTES.txt"}, by=Caller.USER)
    await agent.call("list_files", by=Caller.NOBODY)
    await agent.call("read", {"filename": "../diary.txt"})
    await hass.services.async_call(
        DOMAIN, "read_file", {"path": "notes.txt"}, True, return_response=True
    )
    await use(await get_api(hass), "read_file", path="notes.txt")
    await hass.async_block_till_done()

    lines = [logbook_line(hass, event) for event in events]
    assert lines.pop(2).startswith(f"{AGENT_TITLE} could not read ../diary.txt (")
    assert lines == [
        f"{AGENT_TITLE} read notes.txt for Test user",
        f"{AGENT_TITLE} listed .",
        "An action read notes.txt",
        "other read notes.txt",
    ]
    assert events[0].context.user_id == agent.user_ids[Caller.USER]
    assert NOTE not in str([event.data for event in events])


@pytest.mark.parametrize(
    "url",
    [
        "https://me:hunter2@example.com/a",
        "https://example.com/a?token=hunter2",
        "https://me:hunter2/x@example.com/a",
    ],
)
async def test_event_hides_secrets_in_urls(hass, files_only, events, url):
    """The logbook, which every user sees, gets no password or token."""
    await use(await get_api(hass), "read_file", path=url)
    await hass.async_block_till_done()
    [event] = events
    assert event.data["path"] in ("https://example.com/a", "(an invalid URL)")
    assert "hunter2" not in str(event.data)


@pytest.fixture
async def ask(hass):
    """Return a function that calls `ask`, in a home with a camera."""
    assert await async_setup_component(hass, "media_source", {})
    hass.config.components.add("camera")
    still = SimpleNamespace(content=b"still", content_type="image/jpeg")
    camera = SimpleNamespace(async_get_image=AsyncMock(return_value=still))

    async def send(*attachments):
        data = {"agent_id": AGENT_ID, "text": "Who?", "attachments": list(attachments)}
        await hass.services.async_call(DOMAIN, "ask", data, True)

    with patch(
        f"custom_components.{DOMAIN}.services.ask.async_import_module"
    ) as imported:
        imported.return_value = camera
        yield send


async def test_failed_ask_keeps_no_still(hass, make_agent, ask, outside, monkeypatch):
    """A camera still does not outlive a conversation that never began."""
    await make_agent(file_tools=["read_file"])
    monkeypatch.setattr(tempfile, "tempdir", str(outside))
    with pytest.raises(HomeAssistantError):
        await ask("media-source://camera/camera.door", "media-source://missing/a")
    await hass.async_block_till_done(wait_background_tasks=True)
    assert not list(outside.iterdir())


async def test_attachment_names_a_tool_that_can_read_it(
    make_agent, ask, outside, monkeypatch
):
    """When a spec has the name read_file, the model is not sent to that spec."""
    spec = reader()
    spec["spec"]["name"] = "read_file"
    agent = await make_agent(spec, file_tools=["read_file"])
    monkeypatch.setattr(tempfile, "tempdir", str(outside))
    agent.server.queue(text("Done"))
    await ask("media-source://camera/camera.door")
    [message] = messages(agent.server.requests[-1], "user")
    assert "attachment:camera.door" in message["content"]
    assert " read_file" not in message["content"]


async def test_logbook_keeps_private_names(hass, make_agent, events):
    agent = await make_agent(reader())
    await agent.read("Private/divorce.txt")
    await hass.async_block_till_done()
    assert events[0].data["path"] == "Private/divorce.txt"
    assert "read Private/… (" in logbook_line(hass, events[0])
