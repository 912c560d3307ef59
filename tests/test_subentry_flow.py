"""The form of an agent."""

import re

import pytest

from homeassistant.config_entries import SOURCE_USER
from homeassistant.data_entry_flow import FlowResultType
from tests.support.model_server import MODEL

from .common import form_fields, tools

GOOD = """\
# The first function
- spec:
    name: good
    description: Works  # and says so
    parameters: {type: object, properties: {}}
  function:
    type: template
    value_template: "{{ ('a: 1' | from_yaml).a }}"
"""
SECOND = """\
- spec:
    name: second
    description: Has the mistake
    parameters:
      type: object
      properties:
        filename: {type: string}
  function:
    type: read_file
    path: "{{ filename }}"
"""


async def submit(agent, form=None, **values):
    hass = agent.hass
    form = form or await open_form(agent)
    values = {"chat_model": MODEL, "advanced": {}} | values
    result = await hass.config_entries.subentries.async_configure(
        form["flow_id"], values
    )
    await hass.async_block_till_done()
    return result


async def open_form(agent):
    return await agent.entry.start_subentry_reconfigure_flow(
        agent.hass, agent.subentry.subentry_id
    )


def shown(field):
    return field.get("description", {}).get("suggested_value", field.get("default"))


async def problem_with(agent, functions):
    before = dict(agent.subentry.data)
    form = await submit(agent, functions=functions)
    assert form.get("errors") == dict.fromkeys(
        ("base", "functions"), "invalid_functions"
    )
    assert shown(form_fields(form)["functions"]) == functions
    assert agent.subentry.data == before
    return form["description_placeholders"]["problem"]


async def test_add_an_agent(hass, make_agent):
    agent = await make_agent()
    form = await hass.config_entries.subentries.async_init(
        (agent.entry.entry_id, "conversation"), context={"source": SOURCE_USER}
    )
    fields = form_fields(form)
    assert shown(fields["llm_hass_api"]) == ["assist"]
    assert shown(fields["max_function_calls_per_conversation"]) == 10
    assert not shown(fields["functions"])
    assert fields["advanced"]["expanded"] is False

    result = await submit(agent, form, name="Kitchen", functions=GOOD)

    assert result["type"] is FlowResultType.CREATE_ENTRY
    assert hass.states.get("conversation.kitchen")


async def test_settings_are_stored_flat_shown_again_and_can_be_cleared(make_agent):
    agent = await make_agent()
    advanced = {
        "max_tokens": 500,
        "temperature": 0,
        "top_p": 0.9,
        "extra_body": {"seed": 1},
    }

    result = await submit(agent, prompt="Be brief", functions=GOOD, advanced=advanced)

    assert result["reason"] == "reconfigure_successful"
    assert agent.subentry.data.items() >= advanced.items()
    assert isinstance(agent.subentry.data["max_tokens"], int)
    assert agent.subentry.data["functions"] == GOOD
    assert await agent.run("good") == {"result": "1"}
    fields = form_fields(await open_form(agent))
    assert "name" not in fields
    assert shown(fields["functions"]) == GOOD
    section = {field["name"]: shown(field) for field in fields["advanced"]["schema"]}
    assert section.items() >= (advanced | {"extra_body": "seed: 1\n"}).items()

    await submit(agent)

    request = await agent.request()
    assert not request.body.keys() & {"max_tokens", "temperature", "top_p", "seed"}
    assert "good" not in tools(request)


async def test_assist_can_be_unticked(make_agent):
    agent = await make_agent(llm_hass_api=["assist"])
    await submit(agent, llm_hass_api=[])
    assert not agent.subentry.data.get("llm_hass_api")
    assert not shown(form_fields(await open_form(agent))["llm_hass_api"])


async def test_form_can_be_saved_as_shown_when_an_api_is_gone(make_agent):
    agent = await make_agent(llm_hass_api=["assist", "gone"])
    ticked = shown(form_fields(await open_form(agent))["llm_hass_api"])
    await submit(agent, llm_hass_api=ticked)
    assert "assist" in agent.subentry.data["llm_hass_api"]


async def test_form_opens_while_the_server_is_down(make_agent, server):
    agent = await make_agent()
    await server.stop()
    assert (await submit(agent, prompt="Offline"))["reason"] == "reconfigure_successful"


@pytest.mark.parametrize("extra_body", ["words", [1, 2]])
async def test_extra_body_must_be_a_mapping(make_agent, extra_body):
    form = await submit(await make_agent(), advanced={"extra_body": extra_body})
    assert form.get("errors")


@pytest.mark.parametrize(
    ("old", "new", "cause", "lines"),
    [
        ("type: read_file", "type: read_fiel", "read_fiel", [17]),
        ("    type: read_file\n", "", "type", [16, 17]),
        ("path:", "pth:", "pth|path", [16, 17, 18]),
        ('    path: "{{ filename }}"\n', "", "path", [16, 17]),
        ("{{ filename }}", "{{ filename }", "unexpected", [18]),
        ("{{ filename }}", "{{ filename | shout }}", "shout", [18]),
        ('"{{ filename }}"', "[a, b]", "path", [18]),
        ('}}"\n', '}}"\n    allow_dirs: [/media]\n', "allow_dirs", [19]),
        ('}}"\n', '}}"\n    allow_dir: ["{% if %}"]\n', "xpect", [19]),
        ('}}"\n', '}}"\n    admin_only: perhaps\n', "admin_only", [19]),
        ("{type: string}", "{type: strng}", "strng", [12, 13, 14, 15]),
        ("type: object", "type: array", "object", [12, 13]),
        ("  function:", "  funktion:", "funktion|function", [9, 16, 17]),
        ("name: second", "name: second one", "name", [10]),
        ("parameters:", "paramters:", "paramters", [12]),
        ("description: Has the mistake", "admin_only: true", "admin_only", [11]),
    ],
    ids=[
        "unknown type",
        "no type",
        "misspelt key",
        "no path",
        "template syntax",
        "unknown filter",
        "list for a template",
        "unknown key",
        "bad allow_dir",
        "bad boolean",
        "unknown parameter type",
        "parameters not an object",
        "no function",
        "space in the name",
        "misspelt parameters",
        "admin_only under spec",
    ],
)
async def test_mistake_names_function_line_and_cause(
    make_agent, old, new, cause, lines
):
    problem = await problem_with(await make_agent(), GOOD + SECOND.replace(old, new))
    assert "second" in problem
    assert re.search(cause, problem)
    assert int(re.search(r"[Ll]ine (\d+)", problem)[1]) in lines


async def test_mistake_in_a_step(make_agent):
    steps = """\
    type: composite
    sequence:
      - type: template
        value_template: fine
      - type: template
        value_template: |
          fine
          {% endfor %}
"""
    problem = await problem_with(
        await make_agent(), SECOND.split("    type: read_file", maxsplit=1)[0] + steps
    )
    assert "second" in problem
    assert "endfor" in problem
    assert re.search(r"[Ll]ine 1[456]\b", problem)


@pytest.mark.parametrize(
    ("functions", "cause"),
    [
        (GOOD + GOOD, "good"),
        (GOOD + "\tkey: value\n", r"[Ll]ine 9\b"),
        (
            SECOND.replace('"{{ filename }}"', "{{ filename }}"),
            r"(?s)[Ll]ine 10\b.*[Qq]uot",
        ),
        (SECOND.replace('"{{ filename }}"', "!secret path"), "!secret"),
        (SECOND.replace("name: second", "name: " + "n" * 65), "64"),
        ("just words", "- spec:"),
        ("- just words", r"[Ll]ine 1\b"),
        ("- spec:\n  function:\n", r"[Ll]ine [12]\b"),
        (
            SECOND.replace("read_file", "composite").replace("path", "sequence"),
            "sequence",
        ),
        ("[" * 2000, "."),
        ("- spec: {name: a}\n  function: &f {type: composite, sequence: [*f]}", "."),
    ],
    ids=[
        "name used twice",
        "tab",
        "template without quotes",
        "tag",
        "long name",
        "not a list",
        "not a mapping",
        "empty parts",
        "sequence not a list",
        "nested without end",
        "contains itself",
    ],
)
async def test_refused_text(make_agent, functions, cause):
    assert re.search(cause, await problem_with(await make_agent(), functions))


@pytest.mark.parametrize(
    "functions",
    [
        GOOD.replace("\n", "\r\n"),
        "\ufeff" + GOOD,
        "---\n" + GOOD + "\n\n",
        GOOD.replace("\n", "  \n"),
        "".join("    " + line for line in GOOD.splitlines(keepends=True)),
    ],
    ids=["CRLF", "BOM", "document mark", "trailing spaces", "indented"],
)
async def test_functions_as_people_paste_them(make_agent, functions):
    agent = await make_agent()
    await submit(agent, functions=functions)
    assert await agent.run("good") == {"result": "1"}


@pytest.mark.parametrize("keyword", [f"maximum: {10**20}", "default: !!binary /w=="])
async def test_spec_that_json_cannot_hold_never_breaks_a_turn(make_agent, keyword):
    agent = await make_agent()
    await submit(
        agent, functions=SECOND.replace("type: string", f"type: integer, {keyword}")
    )
    await agent.request()


@pytest.mark.parametrize("functions", ["", "\n", "[]", "# none yet\n"])
async def test_no_functions(make_agent, functions):
    agent = await make_agent(functions=GOOD)
    await submit(agent, functions=functions)
    assert "good" not in tools(await agent.request())
