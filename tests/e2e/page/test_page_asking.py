"""Asking an agent on the page, and checking its answer."""

import json

from playwright.sync_api import expect
import pytest

from scripts.devtools.household import configure_agent
from scripts.devtools.project import DOMAIN
from tests.support.model_server import call, http_error, text, tool_calls

from .steps import (
    MANUAL,
    PHONE,
    answer,
    ask,
    choose,
    give,
    look,
    press,
    question,
    saved,
    visit,
)

STEPS = """**E24** means that the drain hose is blocked (Dishwasher.pdf, page 37).

1. Straighten the hose
2. Clean the filter

| Code | Cause |
|---|---|
| E24 | Drain |
"""
OWN = f"key => key.startsWith({DOMAIN!r})"
# The agent lets an image of Home Assistant's own through. The page shows none at all.
HOSTILE = """<b>Yes</b> <img src="/static/icons/favicon.ico"> `a<b`
![logo](/static/icons/favicon.ico) [here](javascript:alert(1))"""


@pytest.fixture(autouse=True)
def reading_agent(ha, entry_id, sample_agent):
    tools = ["read_file", "search_files"]
    configure_agent(ha, entry_id, functions="", file_tools=tools)


def test_an_answer_is_checked_with_one_tap(ha, server, workspace, page, tmp_path):
    ha.write(f"{DOMAIN}/Dishwasher.pdf", MANUAL)
    page.set_viewport_size(PHONE)
    visit(ha, page)
    press(page, "Ask")
    expect(question(page)).to_be_in_viewport()
    look(page, "welcome")
    arguments = {"path": "Dishwasher.pdf", "offset": -400}  # The last ten pages.
    server.queue(tool_calls(call("read_file", arguments)), text(STEPS))
    ask(page, "What does E24 mean?")
    log = page.get_by_role("log")
    expect(log.locator("strong")).to_have_text("E24")
    expect(log.locator("ol li")).to_have_count(2)
    expect(log.locator("td")).to_have_text(["E24", "Drain"])
    look(page, "answer")
    press(log, "Dishwasher.pdf · page 37")
    expect(page.get_by_role("img", name="Page 37")).to_be_visible()
    expect(page.locator(".sheet polygon").first).to_be_in_viewport()
    answer(page, "Close")

    arguments = {"path": "attachment:receipt.txt"}
    server.queue(tool_calls(call("read_file", arguments)), text(HOSTILE))
    give(page, "attachment", saved(tmp_path, {"receipt.txt": b"Warranty: two years"}))
    ask(page, "Is it under warranty?")
    last = log.locator("ha-markdown").nth(1)
    expect(last).to_contain_text("Yes")
    expect(last.locator("b, img, [href^=javascript]")).to_have_count(0)
    assert last.locator("code").text_content().replace("\u2060", "") == "a<b"
    assert "What does E24 mean?" in json.dumps(server.requests[-1].body)
    press(log, "receipt.txt")
    expect(page.locator(".lines mark")).to_have_text("Warranty")
    answer(page, "Close")
    assert not list(workspace.rglob("receipt.txt"))
    press(page, "Back")
    choose(page, "Dishwasher.pdf", "Ask about it")
    expect(page.locator(".attached")).to_contain_text("Dishwasher.pdf")
    expect(question(page)).to_be_in_viewport()


def test_the_conversation_stays_until_it_is_said_to_have_ended(ha, server, page):
    visit(ha, page)
    log = page.get_by_role("log")
    server.queue(text("On Tuesday."), http_error(400))
    ask(page, "When are the bins collected?")
    expect(log).to_contain_text("On Tuesday.")
    ask(page, "And the paper?")
    expect(log.locator("ha-alert")).to_contain_text("Scripted failure")
    expect(question(page)).to_have_value("And the paper?")
    look(page, "model-error")

    page.locator("ha-sidebar [href='/profile']").first.click()
    expect(log).to_have_count(0)
    page.evaluate("history.back()")
    expect(log).to_contain_text("On Tuesday.")
    page.reload()
    expect(question(page)).to_have_value("And the paper?")
    server.queue(text("On Friday."))
    question(page).press("Enter")
    expect(log).to_contain_text("On Friday.")
    assert "On Tuesday." in json.dumps(server.requests[-1].body)

    stored = page.evaluate(f"sessionStorage[Object.keys(sessionStorage).find({OWN})]")
    ha.ws(f"{DOMAIN}/end", conversation_id=json.loads(stored)["id"])
    server.requests.clear()
    ask(page, "And the glass?")
    expect(log).to_contain_text("This conversation has ended")
    expect(question(page)).to_have_value("And the glass?")
    assert not server.requests
    look(page, "ended")
    press(page, "New conversation")
    expect(log).to_contain_text("Tap a source")
