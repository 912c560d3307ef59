"""Every example in the page on function specs, and the links between the pages."""

from contextlib import closing
import re
import sqlite3

from aiohttp import web
import pytest

from homeassistant.components import persistent_notification
from homeassistant.setup import async_setup_component

from .common import SOURCE, Caller, write

ROOT = SOURCE.parent.parent
LINK = re.compile(r'(?:\]\(|<img src=")(?!http)([^)"#]*)#?([^)"]*)')
EXAMPLES = {
    re.search(r"name: (\w+)", example)[1]: example
    for example in re.findall(
        r"```yaml\n(.*?)```", (ROOT / "docs/functions.md").read_text(), re.DOTALL
    )
}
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
