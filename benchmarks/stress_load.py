"""Many conversations at once, and many in a row."""

import asyncio
from collections.abc import Iterable
import random
import re
from statistics import median
import time

from .harness import Send, loop_ms, memory_mb, watched, websocket
from .stress_home import House, house, order, turn

CONVERSATIONS = 50
TURNS = 10_000
RELOADS = 50
_TURNS_EACH = 4
_ROUNDS = 10
# What may be added between the early counts and the last. Blocks are Python's own.
_SLACK = {
    "MB": 15,
    "blocks": 20_000,
    "listeners": 0,
    "tasks": 3,
    "descriptors": 8,
    "processes": 1,
}


def _marks(result: object) -> set[str]:
    return set(re.findall(r"7070\d{5}", str(result)))


async def _converse(send: Send, name: str, word: str, times: list[float]) -> None:
    """Ask four things about one file. No other file's word may come back."""
    conversation = None
    for text in (
        order("read_file", path=name, limit=20),
        order("search_files", query=word, path=name),
        order("search_files", query=word),
        order("read_whole", path=name),
    ):
        start = time.perf_counter()
        result, conversation = await turn(send, text, conversation)
        times.append(time.perf_counter() - start)
        if result.get("indexing") and not result["results"]:
            continue
        assert _marks(result) == {word}, (text, str(result)[:500])
        assert all(hit["path"] == name for hit in result.get("results", ())), result


async def _talk(one: House, queues: Iterable[list[tuple[str, str]]]) -> list[float]:
    """Work through the queues side by side, and return the seconds of each turn."""
    times: list[float] = []

    async def work(queue: list[tuple[str, str]]) -> None:
        async with websocket(one.ha) as send:
            for name, word in queue:
                await _converse(send, name, word, times)

    await asyncio.gather(*map(work, queues))
    return times


def crowd() -> None:
    """Hold 50 conversations at once while a shelf of documents is indexed."""

    async def measure(files: list[tuple[str, str]]) -> None:
        queues = (files[at::CONVERSATIONS] for at in range(CONVERSATIONS))
        async with websocket(one.ha) as send, watched(one.ha, send) as cost:
            start = await loop_ms(send)
            times = await _talk(one, queues)
            used = (await loop_ms(send) - start) / len(times)
        print(
            f"{len(times)} turns in {CONVERSATIONS} conversations at once, all right: "
            f"median {median(times):.1f} s, slowest {max(times):.1f} s; "
            f"{used:.1f} ms of the event loop for each; {cost}"
        )

    with house() as one:
        one.shelve(range(1000, 1021), 6000)
        for number in range(40):  # These keep the index busy to the end.
            one.put(f"logs/{number}.txt", b"The pump ran for a while\n" * 200_000)
        words = one.shelve(range(140), 300)
        before = one.indexing()
        files = random.Random(1).choices(list(words.items()), k=3 * CONVERSATIONS)
        asyncio.run(measure(files))
        after = one.indexing()
        print(f"Files waiting for the index: {before} before, {after} after")
        assert before, "The index was done too soon to be in the way"
        one.check_searchable(words)


def _census(one: House) -> dict[str, float]:
    counts = one.ha.action("stress_probe.census", response=True)
    process = one.process
    return counts | {
        "MB": round(memory_mb(one.ha)),
        "descriptors": process.num_fds(),
        "processes": len(process.children(recursive=True)),
    }


def _check_flat(label: str, counts: list[dict[str, float]], objects: int) -> None:
    """Print the counts, of which that of our objects may vary by `objects`."""
    slacks = _SLACK | {"our objects": objects}
    print(label)
    for key in slacks:
        print(f"  {key}: {' '.join(str(count[key]) for count in counts)}")
    for key, slack in slacks.items():
        # The least of three, as a count may catch a job that is under way.
        values = [count[key] for count in counts]
        assert min(values[-3:]) - min(values[1:4]) <= slack, f"The {key} grow"


def turns() -> None:
    """Take 10,000 turns. Each count first ends core's conversations, as time would."""
    with house() as one:
        words = one.shelve(range(100), 30)  # More than the cache of texts holds.
        one.check_searchable(words)
        pick, counts = random.Random(2), []
        each = TURNS // _ROUNDS // _TURNS_EACH // 5
        for _ in range(_ROUNDS):
            queues = [pick.choices(list(words.items()), k=each) for _ in range(5)]
            asyncio.run(_talk(one, queues))
            for name in words:  # Every count is to find the same texts in the cache.
                one.tool("read_file", path=name)
            counts.append(_census(one))
        _check_flat(f"After each {TURNS // _ROUNDS} of {TURNS} turns", counts, 150)


def reloads() -> None:
    """Reload 50 times, with documents read and a file indexed in between."""
    with house() as one:
        words, counts = one.shelve(range(7)), []
        for number in range(1, RELOADS + 1):
            one.reload()
            one.shelve(range(1))
            asyncio.run(_talk(one, [list(words.items())[:2]]))
            if number % (RELOADS // _ROUNDS) == 0:
                one.check_searchable(words)
                counts.append(_census(one))
        _check_flat(f"After each {RELOADS // _ROUNDS} of {RELOADS} reloads", counts, 20)
