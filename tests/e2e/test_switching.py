"""A home that the earlier project left behind starts with this one in its place."""

import json
import sys

import pytest
import yaml

from scripts.devtools.household import ask_assist
from scripts.devtools.project import CUSTOM_COMPONENTS, DOMAIN
from scripts.devtools.realha import RealHA
from tests.e2e.conftest import API_KEY, UNTESTED_NOTICE, complaints
from tests.support.model_server import MODEL, Reply, call, text, tool_calls

OLD, NEW, JARVIS = "1" * 32, "01JAAAAAAAAAAAAAAAAAAAAAAA", "01JBBBBBBBBBBBBBBBBBBBBBBB"
LAMP = "input_boolean.lamp"
CONFIG = """
recorder: {commit_interval: 0}
history:
energy:
automation: !include automations.yaml
input_boolean: {lamp: }
"""
SWITCH = {"domain": "input_boolean", "service_data": {"entity_id": LAMP}}
AUTOMATION = f"""
alias: Dusk
trigger: {{platform: event, event_type: dusk}}
action: {{service: input_boolean.turn_on, entity_id: {LAMP}}}
"""
PERIOD = {"start_time": "2026-03-01", "end_time": "2026-03-02"}
# Each function, the arguments that the model gives it, and a part of its result
CALLS = f"""
template: [{{type: template, value_template: "{{{{ a }}}}!"}}, {{a: Hi}}, Hi!]
write: [{{type: write_file, path: n.txt, content: "{{{{ a }}}}"}}, {{a: red}}, success]
edit: [{{type: edit_file, path: n.txt, old_text: red, new_text: blue}}, {{}}, success]
read: [{{type: read_file, path: n.txt}}, {{}}, blue]
shell: [{{type: bash, command: "{{{{ a }}}}"}}, {{a: cat n.txt}}, blue]
script:
  - type: script
    sequence:
      - service: input_boolean.turn_off
        data_template: {{entity_id: "{{{{ a }}}}"}}
  - {{a: {LAMP}}}
  - Success
composite:
  - type: composite
    sequence:
      - {{type: read_file, path: n.txt, response_variable: note}}
      - {{type: template, value_template: "{{{{ note.content | upper }}}}"}}
  - {{}}
  - BLUE
rest:
  - &site
    type: rest
    resource: SITE
    method: POST
    headers: {{Authorization: Bearer {API_KEY}}}
  - {{}}
  - Sunny
scrape:
  - {{<<: *site, type: scrape, sensor: [{{select: b}}]}}
  - {{}}
  - Sunny
sqlite:
  - type: sqlite
    query: SELECT entity_id FROM states_meta WHERE entity_id = '{{{{ a }}}}'
  - {{a: {LAMP}}}
  - {LAMP}
"""
NATIVE = {
    "execute_service": ({"list": [SWITCH | {"service": "turn_off"}]}, "success"),
    "execute_service_single": (SWITCH | {"service": "turn_off"}, "success"),
    "add_automation": ({"automation_config": AUTOMATION}, "Success"),
    "get_history": ({"entity_ids": [LAMP]}, LAMP),
    "get_statistics": ({"statistic_ids": [LAMP], **PERIOD}, "{}"),
    "get_energy": ({}, "{}"),
    "get_user_from_user_id": ({}, "Owner"),
}
FUNCTIONS = yaml.safe_load(CALLS) | {
    name: [{"type": "native", "name": name}, *rest] for name, rest in NATIVE.items()
}


def stores(url):
    """Return the entries, the agent, its entity and the pipelines."""
    specs = [
        {
            "spec": {"name": name, "parameters": {"properties": dict.fromkeys(given)}},
            "function": body,
        }
        for name, (body, given, _) in FUNCTIONS.items()
    ]
    settings = {
        "prompt": "{% for one in exposed_entities %}{{ one.entity_id }}{% endfor %}",
        "chat_model": MODEL,
        "max_tokens": 150,
        "max_function_calls_per_conversation": 1,
        "functions": yaml.safe_dump(specs).replace("SITE", f"{url}/site"),
    }
    agent = {"subentry_id": JARVIS, "subentry_type": "conversation", "title": "Jarvis"}
    entry = {
        "domain": DOMAIN,
        "title": "ChatGPT",
        "data": {"name": "ChatGPT", "api_key": API_KEY, "base_url": url},
        "source": "user",
    }
    pipeline = dict.fromkeys(
        ("stt_engine", "stt_language", "tts_engine", "tts_language", "tts_voice")
    ) | {"language": "en", "conversation_language": "en"}
    entries = [
        entry | {"entry_id": OLD, "version": 1},
        entry | {"entry_id": NEW, "version": 2},
    ]
    entity = {
        "entity_id": "conversation.butler",
        "platform": DOMAIN,
        "unique_id": JARVIS,
        "config_entry_id": NEW,
    }
    pipelines = [
        pipeline | {"id": "old", "name": "Old", "conversation_engine": OLD},
        pipeline
        | {"id": "new", "name": "New", "conversation_engine": entity["entity_id"]},
    ]
    return entries, agent | {"unique_id": None, "data": settings}, entity, pipelines


@pytest.fixture
def sample_agent():
    """Do without the shared Home Assistant."""


@pytest.fixture(scope="module")
def home(running_server):
    entries, subentry, entity, pipelines = stores(running_server.base_url)
    ha = RealHA(
        sys.prefix, CUSTOM_COMPONENTS, config=CONFIG, files={"automations.yaml": "[]"}
    )

    def store(key, minor, **data):
        body = {"version": 1, "minor_version": minor, "key": key, "data": data}
        ha.write(f".storage/{key}", json.dumps(body))

    seeded = json.loads((ha.config_dir / ".storage/core.config_entries").read_text())
    rest = {
        **dict.fromkeys(("unique_id", "disabled_by")),
        **dict.fromkeys(("pref_disable_new_entities", "pref_disable_polling"), False),
        **dict.fromkeys(("created_at", "modified_at"), "2025-01-01T00:00:00+00:00"),
        "minor_version": 1,
        "options": {},
        "discovery_keys": {},
        "subentries": [],
    }
    entries[1]["subentries"] = [subentry]
    entries += seeded["data"]["entries"]
    store("core.config_entries", 5, entries=[rest | entry for entry in entries])
    store("core.entity_registry", 1, entities=[entity])
    store("assist_pipeline.pipelines", 1, items=pipelines, preferred_item="old")
    with ha:
        ha.ws(
            "homeassistant/expose_entity",
            assistants=["conversation"],
            entity_ids=[LAMP],
            should_expose=True,
        )
        ha.wait(lambda: ha.get(f"/api/history/period?filter_entity_id={LAMP}"))
        yield ha
        ha.stop()
        found = complaints(ha.log)
        assert found
        assert [one for one in found if UNTESTED_NOTICE not in one] == []


def ask(home, server, pipeline, tool_call, *between):
    """Have the model make a call in a pipeline, and return what it got."""
    home.ws("assist_pipeline/pipeline/set_preferred", pipeline_id=pipeline)
    server.queue(tool_calls(tool_call), *between, text("Done"))
    assert ask_assist(home, "Do it")[0] == "Done"
    prompt, *_, result = server.requests[-1].body["messages"]
    assert LAMP in prompt["content"]
    return result["content"]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_function_of_version_2(home, server, name):
    body, arguments, expected = FUNCTIONS[name]
    page = [Reply(body="<b>Sunny</b>")] if "resource" in body else []
    result = ask(home, server, "new", call(name, arguments), *page)
    assert "error" not in json.loads(result), result
    assert expected in result


def test_repair_issue(home):
    issues = home.ws("repairs/list_issues")["issues"]
    [issue] = [one for one in issues if one["domain"] == DOMAIN]
    lines = issue["translation_placeholders"]["problems"].splitlines()
    named = {line.split(":")[0].strip() for line in lines}
    assert named == {"shell", "script", "add_automation"}


def test_delayed_call_of_version_1_survives_a_restart(home, server):
    later = {"list": [SWITCH | {"service": "turn_on"}], "delay": {"hours": 1}}
    assert "Scheduled" in ask(home, server, "old", call("execute_services", later))

    home.stop()
    path = home.config_dir / f".storage/{DOMAIN}.delayed"
    stored = json.loads(path.read_text())
    stored["data"][0]["due"] -= 3600  # The hour passes.
    path.write_text(json.dumps(stored))
    home.start()

    home.wait(lambda: home.get(f"/api/states/{LAMP}")["state"] == "on")
    assert "Hi!" in ask(home, server, "new", call("template", {"a": "Hi"}))
    now = {"list": [SWITCH | {"service": "turn_off"}]}
    assert "success" in ask(home, server, "old", call("execute_services", now))
