"""The texts that the frontend shows."""

import ast
import json
import re

import pytest
import yaml

from custom_components.extended_openai_conversation.files import FileError
from custom_components.extended_openai_conversation.providers.errors import Failure
from homeassistant.config_entries import SOURCE_USER

from .common import DOMAIN, SOURCE, form_fields

LANGUAGES = sorted(path.stem for path in (SOURCE / "translations").glob("*.json"))


def texts_of(language):
    return json.loads((SOURCE / "translations" / f"{language}.json").read_text())


@pytest.fixture(scope="module")
def english():
    return texts_of("en")


def leaves(tree, prefix=""):
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def placeholders(text):
    return set(re.findall(r"{(\w+)}", text))


@pytest.mark.parametrize("language", LANGUAGES)
def test_texts_can_be_shown_as_they_are(language):
    for key, text in leaves(texts_of(language)):
        assert text, key
        assert text == text.strip(), key
        assert "[%key:" not in text, key
        assert not re.search(r"https?://", text), f"hassfest refuses a URL in {key}"
        assert not re.search("[{}]", re.sub(r"{\w+}", "", text)), (
            f"stray brace in {key}"
        )
        assert "'{" not in text, f"the frontend takes this for a quoted brace in {key}"


@pytest.mark.parametrize("language", ["de", "es", "fr", "nl"])
def test_every_text_is_translated(english, language):
    originals, texts = dict(leaves(english)), dict(leaves(texts_of(language)))
    assert texts.keys() == originals.keys()
    sentences = [key for key, text in originals.items() if text.count(" ") > 5]
    assert not [key for key in sentences if texts[key] == originals[key]]


@pytest.mark.parametrize("language", sorted(set(LANGUAGES) - {"en"}))
def test_spoken_errors_and_placeholders_match_english(english, language):
    originals, texts = dict(leaves(english)), texts_of(language)
    assert texts["exceptions"].keys() >= set(Failure)
    for key, text in leaves(texts):
        assert placeholders(text) == placeholders(originals[key]), key


def test_errors_are_given_their_placeholders(english):
    """Core shows a message with an unfilled placeholder as it stands, braces and all."""
    checked = 0
    for path in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            given = {one.arg: one.value for one in getattr(node, "keywords", ())}
            nothing = ast.Dict(keys=[], values=[])
            match (
                given.get("translation_key"),
                given.get("translation_placeholders", nothing),
            ):
                case ast.Constant(key), ast.Dict(names) if (
                    all(names) and key in english["exceptions"]
                ):
                    wanted = placeholders(english["exceptions"][key]["message"])
                    assert wanted <= {name.value for name in names}, (
                        f"{path.name}: {key}"
                    )
                    checked += 1
    assert checked


def test_what_is_wrong_with_a_document_is_said_without_english(english):
    """The index and the page get a key and numbers, which fill all of its message."""
    checked = 0
    for path in (SOURCE / "documents").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            match node:
                case ast.Call(ast.Name("DocumentError"), [ast.Constant(key), *_]):
                    numbers = {one.arg: 1 for one in node.keywords}
                    cause = FileError(key, "a.pdf", reason="words", **numbers).cause
                    wanted = placeholders(english["exceptions"][cause.key]["message"])
                    assert "words" not in cause.placeholders.values(), key
                    # The worker leaves it to the pool to say how much memory there is.
                    if (path.name, key) != ("server.py", "extraction_memory"):
                        assert wanted <= cause.placeholders.keys(), key
                    checked += 1
    assert checked


def test_actions_and_their_fields(english):
    actions = yaml.safe_load((SOURCE / "services.yaml").read_text())
    assert actions.keys() == english["services"].keys()
    for name, action in actions.items():
        texts = english["services"][name]
        assert (action or {}).get("fields", {}).keys() == texts.get("fields", {}).keys()
        for item in (texts, *texts.get("fields", {}).values()):
            assert item.keys() >= {"name", "description"}


def test_keys_named_in_the_source_exist(english):
    known = {
        key
        for part in ("exceptions", "issues", "selector")
        for key in english.get(part, {})
    }
    known |= {
        key for platform in english.get("entity", {}).values() for key in platform
    }
    used = {
        node.value.value
        for path in SOURCE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.keyword)
        and node.arg == "translation_key"
        and isinstance(node.value, ast.Constant)
    }
    assert used
    assert used <= known


def assert_labelled(fields, texts):
    for field in fields:
        if field.get("type") == "expandable":
            assert_labelled(field["schema"], texts["sections"][field["name"]])
        else:
            assert field["name"] in texts["data"]


async def test_every_form_is_labelled(hass, make_agent, server, english):
    agent = await make_agent()
    entry, flows = agent.entry, hass.config_entries.flow
    first = await flows.async_init(DOMAIN, context={"source": SOURCE_USER})
    connection_forms = [
        first,
        await flows.async_configure(
            first["flow_id"], {"base_url": f"{server.base_url}/second"}
        ),
        await entry.start_reconfigure_flow(hass),
        await entry.start_reauth_flow(hass),
    ]
    agent_forms = [
        await hass.config_entries.subentries.async_init(
            (entry.entry_id, "conversation"), context={"source": SOURCE_USER}
        ),
        await entry.start_subentry_reconfigure_flow(hass, agent.subentry.subentry_id),
    ]

    for forms, texts in (
        (connection_forms, english["config"]),
        (agent_forms, english["config_subentries"]["conversation"]),
    ):
        for form in forms:
            step = texts["step"][form["step_id"]]
            assert_labelled(form_fields(form).values(), step)
            given = form["description_placeholders"] or {}
            for key, text in leaves(step):
                assert placeholders(text) <= given.keys(), key


def test_flow_outcomes(english):
    assert english["config"]["error"].keys() >= {
        "cannot_connect",
        "invalid_auth",
        "unknown",
    }
    assert english["config"]["abort"].keys() >= {
        "reauth_successful",
        "reconfigure_successful",
    }
    agent = english["config_subentries"]["conversation"]
    assert "{problem}" in agent["error"]["invalid_functions"]
    assert "reconfigure_successful" in agent["abort"]


def test_setup_form_says_who_can_read_the_workspace(english):
    assert "private" in json.dumps(english["config"]["step"])
