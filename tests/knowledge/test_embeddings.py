"""Search by meaning: what is sent to the server, how often, and life without it."""

import asyncio
from datetime import timedelta
import shutil

import pytest
from pytest_homeassistant_custom_component.common import async_fire_time_changed

from homeassistant.config_entries import ConfigSubentry
from homeassistant.helpers import issue_registry as ir
from homeassistant.util import dt as dt_util
from tests.common import DOMAIN, Caller, write
from tests.support.model_server import Reply

from .test_results import log_of, paths
from .test_search import filler

TOPICS = (("automobile", "sedan"), ("physician", "doctor"), ("walrus",))


def embed(request):
    """Answer as a model to which the words of a topic mean the same."""
    data = [
        {
            "index": index,
            "embedding": [
                0.3,
                *(any(map(text.__contains__, one)) * 1.0 for one in TOPICS),
            ],
        }
        for index, text in enumerate(request.body["input"])
    ]
    return Reply(body={"data": data})


class Home:
    def __init__(self, agent):
        self.agent, self.hass, self.server = agent, agent.hass, agent.server

    async def use(self, model):
        entries, entry = self.hass.config_entries, self.agent.entry
        for old in entry.get_subentries_of_type("library"):
            entries.async_remove_subentry(entry, old.subentry_id)
        library = ConfigSubentry(
            data={"embedding_model": model},
            subentry_type="library",
            title="Library",
            unique_id=None,
        )
        entries.async_add_subentry(entry, library)

    async def search(self, query):
        return await self.agent.action("search_files", query=query)

    async def settle(self):
        """Wait until all is indexed and embedded. An empty query is not sent."""
        for _ in range(200):
            is_done = "indexing" not in await self.search("")
            while tasks := [
                task
                for task in asyncio.all_tasks()
                if task.get_name() == "embed passages"
            ]:
                await asyncio.wait(tasks)
            if is_done:
                return
            await asyncio.sleep(0.05)
        raise AssertionError("The index never caught up")

    async def a_minute_later(self):
        async_fire_time_changed(self.hass, dt_util.utcnow() + timedelta(seconds=61))
        await self.hass.async_block_till_done()
        await self.settle()

    @property
    def sent(self):
        return [
            text for one in self.server.requests for text in one.body.get("input", ())
        ]


@pytest.fixture
async def home(make_agent, server, workspace):
    server.responder = embed
    home = Home(await make_agent(file_tools=["search_files"]))
    write(workspace / "a.md", "# Garage\nThe sedan is red.")
    write(workspace / "b.md", "The doctor is in.")
    write(workspace / "c.md", "Nothing much.")
    await home.use("intfloat/e5-small-v2")
    await home.settle()
    return home


async def test_meaning_counts_until_the_model_is_taken_away(home):
    assert paths(await home.search("automobile")) == ["a.md"]
    assert home.server.requests[-1].body["model"] == "intfloat/e5-small-v2"
    await home.use("")
    before = len(home.sent)
    assert await home.search("physician") == {"results": []}
    assert len(home.sent) == before


@pytest.mark.parametrize(
    ("model", "query", "passage"),
    [
        ("multilingual-e5-large", "query: ", "passage: "),
        ("nomic-embed-text:latest", "search_query: ", "search_document: "),
        (
            "embeddinggemma:300m",
            "task: search result | query: ",
            "title: none | text: ",
        ),
        ("text-embedding-3-small", "", ""),
    ],
)
async def test_prefixes(home, model, query, passage):
    home.server.requests.clear()
    await home.use(model)
    await home.settle()
    await home.search("physician")
    assert f"{passage}The doctor is in." in home.sent
    assert home.sent[-1] == f"{query}physician"


async def test_passages_go_in_batches(home, workspace):
    home.server.requests.clear()
    write(
        workspace / "long.md", "".join(f"# Part {n}\n{filler(9)}\n" for n in range(64))
    )
    await home.settle()
    assert (len(home.server.requests), len(home.sent)) == (4, 64)


async def test_a_passage_is_paid_for_once(hass, home, workspace, config_dir):
    home.server.requests.clear()
    (workspace / "a.md").rename(workspace / "moved.md")
    write(workspace / "copy.md", "The doctor is in.")
    await home.settle()
    await hass.config_entries.async_unload(home.agent.entry.entry_id)
    await hass.async_block_till_done()
    shutil.rmtree(config_dir / ".cache")
    write(workspace / "moved.md", "# Garage\nThe sedan is red.\n# Zoo\nA walrus.")
    await hass.config_entries.async_setup(home.agent.entry.entry_id)
    await home.settle()
    assert home.sent == ["passage: # Zoo\nA walrus."]
    assert paths(await home.search("automobile")) == ["moved.md"]


async def test_what_is_never_sent(home, workspace):
    table = "".join(f"{n};walrus;{n}.50\n" for n in range(9))
    files = {
        "private/will.txt": "The walrus gets all.",
        "home.log": "walrus",
        "home.log.1": "walrus again",
        "output.txt": log_of("walrus", lines=9),
        "bank.csv": "walrus,1",
        "export.txt": table,
    }
    for name, text in files.items():
        write(workspace / name, text)
    await home.settle()
    assert not [text for text in home.sent if "walrus" in text]
    assert set(paths(await home.search("walrus"))) >= files.keys()


async def test_a_file_that_became_private_is_not_found_by_meaning(home, workspace):
    (workspace / "private").mkdir()
    (workspace / "a.md").rename(workspace / "private/a.md")
    await home.settle()
    assert paths(await home.search("automobile")) == ["private/a.md"]
    result = await home.agent.call(
        "search_files", {"query": "automobile"}, by=Caller.USER
    )
    assert "a.md" not in str(result)


async def test_a_code_is_not_outvoted(home, workspace):
    write(workspace / "codes.md", f"E24 is a blocked drain. {filler(40)}")
    write(workspace / "d.md", "An automobile.")
    await home.settle()
    assert paths(await home.search("automobile E24"))[0] == "codes.md"


async def test_a_hanging_server_is_asked_once(home):
    release = asyncio.Event()

    async def hang(request):
        await release.wait()
        return embed(request)

    home.server.responder = hang
    home.server.requests.clear()
    for query in ("sedan", "red sedan", "garage"):
        result = await home.search(query)
        assert (paths(result), result["words_only"]) == (["a.md"], True)
    assert home.sent == ["query: sedan"]
    release.set()
    for _ in range(100):
        if "words_only" not in (result := await home.search("automobile")):
            break
        await asyncio.sleep(0.01)
    assert paths(result) == ["a.md"]


async def test_a_server_that_was_away_is_caught_up_with(hass, home, workspace):
    await home.server.stop()
    write(workspace / "zoo.md", "A walrus.")
    await home.settle()
    assert paths(await home.search("walrus")) == ["zoo.md"]
    assert not ir.async_get(hass).async_get_issue(DOMAIN, "embedding_refused")
    await home.server.start()
    await home.a_minute_later()
    assert "passage: A walrus." in home.sent


@pytest.mark.parametrize(
    "reply",
    [
        Reply(status=404, body={"error": {"message": "No such model"}}),
        Reply(body={"data": [{"index": 0, "embedding": [0, 0, 0, 0]}]}),
        Reply(body={"data": []}),
    ],
)
async def test_a_refusal_is_a_repair_issue(hass, home, workspace, reply):
    home.server.responder = lambda _: reply
    home.server.requests.clear()
    write(workspace / "zoo.md", "A walrus.")
    await home.settle()
    assert len(home.server.requests) == 2
    assert ir.async_get(hass).async_get_issue(DOMAIN, "embedding_refused")
    home.server.responder = embed
    await home.a_minute_later()
    assert not ir.async_get(hass).async_get_issue(DOMAIN, "embedding_refused")


async def test_a_passage_that_is_refused_does_not_stop_the_rest(home, workspace):
    def picky(request):
        if any(len(text) > 500 or "poison" in text for text in request.body["input"]):
            return Reply(status=500, body={"error": {"message": "input is too large"}})
        return embed(request)

    home.server.responder = picky
    (workspace / "b.md").unlink()
    write(workspace / "d.md", f"# A\npoison\n# B\nThe doctor {filler(100)}\n# C\nOther")
    await home.settle()
    [hit] = (await home.search("physician"))["results"]
    assert hit["section"] == "B"


async def test_another_model_under_the_same_name(home):
    def wider(request):
        reply = embed(request)
        for one in reply.body["data"]:
            one["embedding"].append(0.1)
        return reply

    home.server.responder = wider
    assert paths(await home.search("sedan")) == ["a.md"]
    await home.settle()
    assert paths(await home.search("automobile")) == ["a.md"]


async def test_damaged_vectors_are_made_again(home, config_dir):
    await home.use("")
    (config_dir / ".storage" / f"{DOMAIN}.embeddings").write_bytes(b"rubbish!" * 999)
    await home.use("e5")
    await home.settle()
    assert paths(await home.search("automobile")) == ["a.md"]
