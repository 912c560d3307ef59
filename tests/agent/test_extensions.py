"""Skills, the names in prompts, the event of a finished turn, and query_image."""

import threading

import pytest
from pytest_homeassistant_custom_component.common import async_capture_events

from homeassistant.config_entries import ConfigSubentry
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.json import json_dumps
from tests.common import (
    DOMAIN,
    STRING,
    function,
    reader,
    system_prompt,
    template,
    write,
)
from tests.support.model_server import call, http_error, text, tool_calls

from .test_vision import pictures, png

SKILL = "---\nname: other\ndescription: Brew tea\n---\nSteep for three minutes.\n"


@pytest.mark.parametrize(
    "saved",
    [
        SKILL,
        "\ufeff" + SKILL.replace("\n", "\r\n"),
        SKILL.encode("utf-16"),
        SKILL.replace("Brew tea", "Brew tea: always"),
    ],
)
async def test_skill_is_found_without_a_reload(make_agent, workspace, saved):
    agent = await make_agent(file_tools=["read_file"])
    assert "skills" not in system_prompt(await agent.request())
    write(workspace / "skills/tea/SKILL.md", saved)
    write(workspace / "skills/bare/SKILL.md", "No front matter")
    write(workspace / "skills/empty/notes.txt")

    prompt = system_prompt(await agent.request())

    assert "- tea (skills/tea/SKILL.md): Brew tea" in prompt
    assert "bare" not in prompt
    assert (
        "Steep"
        in (await agent.call("read_file", {"path": "skills/tea/SKILL.md"}))["content"]
    )


@pytest.mark.parametrize(
    "source", ["exposed_entities", "extended_openai.exposed_entities()"]
)
async def test_names_in_a_prompt(hass, make_agent, workspace, source):
    entry = er.async_get(hass).async_get_or_create("light", "test", "1")
    er.async_get(hass).async_update_entity(
        entry.entity_id, aliases=[er.COMPUTED_NAME, "lamp"]
    )
    hass.states.async_set(entry.entity_id, "on")
    hass.states.async_set("lock.door", "locked")
    write(workspace / "skills/tea/SKILL.md", SKILL)
    agent = await make_agent(
        reader(),
        prompt=f"{{% for e in {source} %}}{{{{ e.entity_id }}}} {{{{ e.state }}}} "
        "{{ e.aliases | join('/') }}{% endfor %};{{ current_device_id }};"
        "{{ user_input.extra_system_prompt }};{{ skills[0].description }};"
        "{{ extended_openai.working_directory() }}",
    )
    prompt = system_prompt(
        await agent.request(device_id="d1", extra_system_prompt="Extra")
    )
    assert prompt.splitlines()[:-1] == [
        f"light.test_1 on lamp;d1;Extra;Brew tea;{workspace}"
    ]


async def test_helpers_in_a_function(hass, make_agent, workspace):
    hass.states.async_set("light.hall", "on")
    write(workspace / "skills/tea/SKILL.md", SKILL)
    write(workspace / "SKILL.md", SKILL)
    source = "{{ extended_openai.skill_dir(name) }} "
    source += "{{ extended_openai.exposed_entities() | count }}"
    agent = await make_agent(
        function("f", template(source), {"name": STRING, "extended_openai": STRING})
    )
    assert await agent.run("f", {"name": "tea"}) == {
        "result": f"{workspace}/skills/tea 1"
    }
    for name in ("coffee", ".."):
        assert (
            f"Skill not found: {name}"
            in (await agent.run("f", {"name": name}))["error"]
        )


async def test_finished_event(hass, make_agent, server, workspace):
    events = async_capture_events(hass, f"{DOMAIN}.conversation.finished")
    agent = await make_agent(reader())
    write(workspace / "a.txt", "walrus")
    server.queue(
        tool_calls(call("read", {"filename": "a.txt"}), prompt_tokens=10),
        text("Read", prompt_tokens=20),
        http_error(400),
    )

    await agent.say("Read it")
    await agent.say("This fails")

    [event] = events
    assert event.data["agent_id"] == agent.subentry.subentry_id
    assert event.data["user_input"]["text"] == "Read it"
    assert event.data["messages"][-1] == {"role": "assistant", "content": "Read"}
    assert event.data["response"]["usage"]["total_tokens"] == 32
    assert "walrus" not in json_dumps(event.data)


@pytest.fixture
async def query(hass, make_agent, outside):
    hass.config.allowlist_external_dirs.add(str(outside))
    agent = await make_agent(reader())

    async def run(path, **data):
        data = {"config_entry": agent.entry.entry_id} | data
        return await agent.action(
            "query_image", prompt="Colour?", images=[{"url": str(path)}], **data
        )

    return run


async def test_query_image(query, server, outside):
    server.queue(text("Red"))
    response = await query(write(outside / "a.png", png()), model="seer", max_tokens=50)
    [request] = server.requests
    assert response["choices"][0]["message"]["content"] == "Red"
    assert (request.body["model"], request.body["max_tokens"]) == ("seer", 50)
    assert len(pictures(request)) == 1
    assert "tools" not in request.body


async def test_query_image_errors(query, server, outside, config_dir):
    for path, data, cause in (
        (write(config_dir / "a.png", png()), {}, "Access denied"),
        (outside / "none.png", {}, "File not found"),
        (write(outside / "a.txt"), {}, "Not a picture"),
        (write(outside / "cut.png", png()[:40]), {}, "could not be read"),
        (write(outside / "a.png", png()), {"config_entry": "x"}, "not a loaded"),
    ):
        with pytest.raises(HomeAssistantError, match=cause):
            await query(path, **data)
    assert not server.requests


async def test_query_image_asks_for_a_new_key(hass, query, server, outside):
    server.queue(http_error(401))
    with pytest.raises(HomeAssistantError):
        await query(write(outside / "a.png", png()))
    await hass.async_block_till_done()
    [flow] = hass.config_entries.flow.async_progress()
    assert flow["context"]["source"] == "reauth"


async def test_query_image_prefers_an_agent_to_an_older_task(
    hass, query, server, outside
):
    entries = hass.config_entries
    [entry] = entries.async_entries(DOMAIN)
    entries.async_remove_subentry(entry, *entry.subentries)
    for kind in ("ai_task_data", "conversation"):
        await hass.async_block_till_done()
        entries.async_add_subentry(
            entry,
            ConfigSubentry(
                data={"chat_model": kind},
                subentry_type=kind,
                title=kind,
                unique_id=None,
            ),
        )
    await hass.async_block_till_done()
    server.queue(text("Red"))
    await query(write(outside / "a.png", png()))
    assert server.requests[0].body["model"] == "conversation"


async def test_turn_does_not_wait_for_a_disk_that_hangs(
    make_agent, workspace, monkeypatch
):
    agent = await make_agent(file_tools=["read_file"])
    write(workspace / "skills/tea/SKILL.md", "---\ndescription: Make tea\n---\n")
    assert "Make tea" in system_prompt(await agent.request())
    answers, hung = threading.Event(), []

    def hang(*_):
        hung.append(threading.current_thread())
        answers.wait(30)
        return []

    monkeypatch.setattr(f"custom_components.{DOMAIN}.tools.skills.entries", hang)
    try:
        for _ in range(3):
            assert "Make tea" in system_prompt(await agent.request())
        [search] = hung
        assert search.is_alive()
    finally:
        answers.set()
    await agent.hass.async_add_executor_job(search.join)


async def test_prompt_that_names_a_skill_outlasts_a_hung_disk(make_agent, monkeypatch):
    agent = await make_agent(prompt="See {{ extended_openai.skill_dir('tea') }}")
    answers, hung = threading.Event(), []

    def hang(_):
        hung.append(threading.current_thread())
        return answers.wait(30)

    monkeypatch.setattr(f"custom_components.{DOMAIN}.files.disk.STALL_SECONDS", 0.2)
    with monkeypatch.context() as patched:
        patched.setattr("pathlib.Path.is_file", hang)
        try:
            assert "skills/tea" in system_prompt(await agent.request())
            assert hung[0].is_alive()
        finally:
            answers.set()
    await agent.hass.async_add_executor_job(hung[0].join)
