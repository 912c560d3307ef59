"""Slips that a form must not call successful."""

from aiohttp import web
import pytest

from homeassistant.config_entries import SOURCE_USER
from homeassistant.helpers import issue_registry as ir
from tests.support.model_server import MODEL, ModelServer, Reply, http_error

from . import test_config_flow as connection
from .common import AGENT_TITLE, DOMAIN, form_fields, tools
from .test_subentry_flow import SECOND, open_form, problem_with, shown, submit

pytestmark = pytest.mark.usefixtures("server", "core")

SLIPS = [
    (f"{SECOND}  allow_dir:\n    - /config/recipes\n", "line 11: allow_dir has no"),
    (
        f"{SECOND}    allow_dir:\n      -/config/recipes\n",
        "line 12: a space is missing",
    ),
    (SECOND.replace("{{ filename", "{{ file_name"), "line 10: file_name is not a"),
    (f'{SECOND}    allow_dir:\n      -"/config/a"\n', "line 12: a space is missing"),
    (
        f"{SECOND}    allow_dir:\n      - /a\n       -/b\n",
        "line 13: a space is missing",
    ),
    (
        (
            "- spec: {name: second}\n"
            "  function: {type: composite, sequence: [{type: read_file, path: a}]}\n"
            "  allow_dir: [/config/a]\n"
        ),
        "line 3: allow_dir has no",
    ),
    (
        (
            "- spec: {name: second}\n  function:\n    type: script\n"
            "    sequence: [{action: mqtt.publish, data: {payload: '{{ x }}'}}]\n"
        ),
        "line 4: x is not a",
    ),
]


@pytest.mark.parametrize(("functions", "problem"), SLIPS, ids=range(len(SLIPS)))
async def test_slip_is_refused_but_a_stored_one_loads(
    hass, make_agent, functions, problem
):
    agent = await make_agent(functions=functions)
    assert "second" in tools(await agent.request())
    [issue] = ir.async_get(hass).issues.values()
    assert problem in issue.translation_placeholders["problems"]
    assert problem in await problem_with(agent, functions)

    await submit(agent, functions=SECOND)
    assert not ir.async_get(hass).issues


async def test_variables_that_are_no_slip(make_agent):
    functions = """
- spec: {name: a, parameters: {properties: {n: {type: integer}}}}
  function:
    type: composite
    sequence:
      - type: template
        value_template: "{% if n %}{% set m = 1 %}{% endif %}{{ m }}{{ x | default(1) }}"
        response_variable: first
      - type: script
        for_each: "{{ [first, now(), config_dir] }}"
        sequence:
          - variables: {empty: [], both: "{{ item }}"}
          - repeat: {count: 1, sequence: [{stop: "{{ repeat.index, empty, both }}"}]}
"""
    assert "errors" not in await submit(await make_agent(), functions=functions)


@pytest.mark.parametrize("quote", "\"'")
@pytest.mark.parametrize("rest", ["", SECOND.replace("second", "third")], ids=range(2))
async def test_missing_quote_is_on_its_own_line(make_agent, quote, rest):
    functions = SECOND.replace("Has the", f"{quote}Has the") + rest
    assert "line 3: invalid YAML: a quote" in await problem_with(
        await make_agent(), functions
    )


@pytest.mark.parametrize("typed", ['seed: "1', "seed 1", "a: 1\n b: 2"])
async def test_broken_extra_fields(make_agent, typed):
    agent = await make_agent()
    form = await submit(agent, advanced={"extra_body": typed})
    assert form["errors"] == {"base": "invalid_extra_body"}
    assert form_fields(form)["advanced"]["expanded"]
    await submit(agent, form, advanced={"extra_body": "seed: 1"})
    assert (await agent.request()).body["seed"] == 1


async def test_files_have_one_control(make_agent):
    agent = await make_agent(llm_hass_api=["assist", DOMAIN], file_tools=["remember"])
    fields = form_fields(await open_form(agent))
    assert DOMAIN not in str(fields["llm_hass_api"])
    assert {"read_file", "remember"} <= set(shown(fields["file_tools"]))
    await submit(agent, llm_hass_api=shown(fields["llm_hass_api"]), file_tools=[])
    assert "read_file" not in tools(await agent.request())


async def test_names_of_agents(hass, make_agent, server):
    agent = await make_agent()
    form = await connection.connect(hass, base_url=f"{server.base_url}/other")
    entry = (await connection.submit(hass, form, chat_model=MODEL))["result"]
    [second] = entry.subentries.values()
    assert second.title == f"{AGENT_TITLE} ({entry.title})"

    form = await hass.config_entries.subentries.async_init(
        (entry.entry_id, "conversation"), context={"source": SOURCE_USER}
    )
    assert shown(form_fields(form)["name"]) == f"{second.title} 2"
    assert (await submit(agent, form, name=" "))["errors"] == {"name": "name_required"}


@pytest.mark.parametrize("name", [None, "Attic"])
async def test_title_follows_the_address(hass, server, name):
    form = await connection.connect(hass, base_url=server.base_url)
    entry = (await connection.submit(hass, form, chat_model=MODEL))["result"]
    hass.config_entries.async_update_entry(entry, title=name or entry.title)
    async with ModelServer() as other:
        context = {"source": "reconfigure", "entry_id": entry.entry_id}
        form = await hass.config_entries.flow.async_init(DOMAIN, context=context)
        await connection.submit(hass, form, base_url=other.base_url)
        assert entry.title == (name or f"127.0.0.1:{other.port}")


@pytest.mark.parametrize("provider", ["compatible", "openai", "anthropic", "ollama"])
async def test_wrong_key_for_a_server_that_lists_to_anyone(
    hass, aiohttp_server, provider
):
    async def models(_):
        return web.json_response({"data": [{"id": MODEL}], "models": []})

    async def chat(request):
        is_right = any(value.endswith("right") for value in request.headers.values())
        return web.json_response({"error": "No"}, status=400 if is_right else 401)

    app = web.Application()
    app.add_routes([web.get("/{path:.*}", models), web.post("/{path:.*}", chat)])
    address = f"http://127.0.0.1:{(await aiohttp_server(app)).port}"
    fields = {"api_provider": provider, "base_url": address}
    form = await connection.connect(hass, **fields, api_key="wrong")
    assert form["errors"] == {"base": "invalid_auth"}
    form = await connection.connect(hass, **fields, api_key="right")
    assert form["step_id"] == "model"


async def test_failed_test_names_its_cause(hass, server):
    async def cause(address):
        form = await connection.connect(hass, base_url=address)
        return form["description_placeholders"]["detail"]

    server.models_reply = Reply(body={"status": "ok"})
    assert "lists no models" in await cause(server.base_url)
    server.models_reply = http_error(500, "Out of memory")
    assert "Out of memory. Try again" in await cause(server.base_url)
    assert "secure" in await cause(server.base_url.replace("http:", "https:"))
    await server.stop()
    assert "No server answers" in await cause(server.base_url)
