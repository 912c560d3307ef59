"""The manual's examples, its labels, and the links between its pages."""

from contextlib import closing
from datetime import timedelta
import json
import re
import sqlite3

from aiohttp import web
import pytest
from pytest_homeassistant_custom_component.common import async_mock_service

from homeassistant.components import persistent_notification
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util
from homeassistant.util.yaml import parse_yaml

from .common import SOURCE, Caller, write

ROOT = SOURCE.parent.parent
LINK = re.compile(r'(?:\]\(|<img src=")(?!http)([^)"#]*)#?([^)"]*)')


def examples(page, key):
    """Return a page's YAML blocks, by the first value of a key in each."""
    blocks = re.findall(r"```yaml\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    return {re.search(rf"{key}: (.+)", block)[1]: block for block in blocks}


EXAMPLES = examples("docs/functions.md", "name")
RUNS = {
    "read_note": ({"filename": "a.txt"}, {"content": "one\ntwo\n", "size": 8}),
    "add_to_diary": (
        {"line": "Hi"},
        {"success": True, "path": "diary.txt", "bytes_written": 3},
    ),
    "count_lines": ({"files": ["notes/a.txt", "x"]}, {"result": "2 File not found: x"}),
    "last_lines": (
        {"file": "notes/a.txt", "lines": 1},
        {"exit_code": 0, "stdout": "two\n"},
    ),
    "announce": ({"text": "Tea"}, {"result": "Success"}),
    "find_recipe": ({"dish": "fish & chips"}, {"result": "fish & chips"}),
    "find_item": ({"name": "dad's saw"}, {"shelf": 4}),
}


@pytest.mark.parametrize("name", EXAMPLES)
async def test_example(hass, make_agent, workspace, config_dir, aiohttp_server, name):
    async def search(request):
        return web.json_response({"title": request.query["q"]})

    app = web.Application()
    app.router.add_get("/api/search", search)
    recipes = await aiohttp_server(app)
    assert await async_setup_component(hass, persistent_notification.DOMAIN, {})
    write(workspace / "notes/a.txt", "one\ntwo\n")
    with closing(sqlite3.connect(config_dir / "inventory.db")) as database:
        database.execute("CREATE TABLE items AS SELECT 'dad''s saw' name, 4 shelf")
    agent = await make_agent(
        functions=EXAMPLES[name].replace("recipes.local", f"127.0.0.1:{recipes.port}")
    )
    arguments, result = RUNS[name]
    assert await agent.call(name, arguments, by=Caller.NOBODY) == result


async def test_recipes_that_need_no_model(hass, make_agent, workspace):
    today = dt_util.now().date()
    last_month = today.replace(day=1) - timedelta(1)
    rows = [(last_month, "-10,50"), (last_month, "-4,25"), (last_month, "900,00")]
    lines = [f"{day};{amount}\n" for day, amount in [*rows, (today, "-7,00")]]
    write(workspace / "bank/a.csv", f"Buchungstag;Betrag (EUR)\n{''.join(lines)}")
    lost = "{} 03:00:00 Internet connection lost\n".format
    write(workspace / "logs/home.log", lost(last_month) + 2 * lost(today))
    await make_agent()
    recipes = [*map(parse_yaml, examples("docs/recipes.md", "alias").values())]
    assert await async_setup_component(hass, "automation", {"automation": recipes})
    assert [one.state for one in hass.states.async_all("automation")] == ["on"] * 3
    notes = async_mock_service(hass, persistent_notification.DOMAIN, "create")
    for name in ("last_month_s_spending", "internet_outages_today"):
        target = {"entity_id": f"automation.{name}"}
        await hass.services.async_call("automation", "trigger", target, blocking=True)
    await hass.services.async_call(
        "automation", "turn_off", {"entity_id": "all"}, blocking=True
    )
    assert [note.data["message"] for note in notes] == [
        "Last month we spent 14.75.",
        "Internet outages today: 2",
    ]


def test_each_setting_goes_by_its_label():
    texts = json.loads((SOURCE / "translations/en.json").read_bytes())
    labels = {
        label
        for flow in (texts["config"], *texts["config_subentries"].values())
        for step in flow["step"].values()
        for part in (step, *step.get("sections", {}).values())
        for label in part["data"].values()
    }
    pages = ("setup", "files", "scans", "answers")
    manual = " ".join((ROOT / f"docs/{page}.md").read_text() for page in pages)
    assert "Tool rounds" in labels
    assert [label for label in labels if f"**{label}**" not in manual] == []


@pytest.mark.parametrize(
    "page",
    [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))],
    ids=lambda page: page.name,
)
def test_links_lead_somewhere(page):
    for file, anchor in LINK.findall(page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            slugs = [
                re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-")
                for one in headings
            ]
            assert anchor in slugs, anchor
