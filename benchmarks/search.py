"""The speed of the search_files action among 10,000 pages.

The English paragraphs of XQuAD (Artetxe, Ruder and Yogatama, CC BY-SA 4.0), from
$XQUAD, are hidden among pages of 2,000 characters. Their words are drawn at random
from those paragraphs, and one in eight from 500,000 made-up words.
"""

import asyncio
from collections.abc import Iterator
from contextlib import closing
from itertools import accumulate
import json
import os
from pathlib import Path
import random
import sqlite3
from statistics import median, quantiles
import time
from typing import Any

from scripts.devtools import household
from scripts.devtools.project import DOMAIN
from scripts.devtools.realha import RealHA

from .harness import HERE, Send, action, home, memory_mb, watched, websocket

XQUAD = Path(os.environ.get("XQUAD", HERE.parent.parent / "shared/xquad"))
PAGES = 10_000
PAGE_CHARS = 2000
PAGES_IN_FILE = 100
TIMED_QUESTIONS = 100

type Questions = list[tuple[str, str]]


def paragraphs_of(source: Path) -> list[dict[str, Any]]:
    """Return the paragraphs of one language, each with its questions."""
    articles = json.loads(source.read_bytes())["data"]
    return [paragraph for article in articles for paragraph in article["paragraphs"]]


def write_paragraphs(ha: RealHA, paragraphs: list[dict[str, Any]]) -> Questions:
    """Write a file for each paragraph. Return each question with its file."""
    questions = []
    for number, paragraph in enumerate(paragraphs):
        name = f"{number}.txt"
        ha.write(f"{DOMAIN}/{name}", paragraph["context"])
        questions += [(entry["question"], name) for entry in paragraph["qas"]]
    return questions


def made_up_pages(paragraphs: list[dict[str, Any]]) -> Iterator[str]:
    """Yield pages without end, with the word frequencies of real text."""
    rng = random.Random(0)
    words = " ".join(paragraph["context"] for paragraph in paragraphs).split()
    plain = [word for word in words if word.isalpha() and len(word) > 5]
    rare = [rng.choice(plain)[:4] + rng.choice(plain)[-4:] for _ in range(500_000)]
    zipf = list(accumulate(1 / rank for rank in range(100, len(rare) + 100)))
    while True:
        page = rng.choices(words, k=400)
        page[::8] = rng.choices(rare, cum_weights=zipf, k=50)
        lines = (" ".join(page[at : at + 12]) for at in range(0, len(page), 12))
        yield "\n".join(lines)[:PAGE_CHARS]


async def search(send: Send, query: str) -> Any:
    """Return the response of the search_files action."""
    return await action(send, f"{DOMAIN}.search_files", query=query)


async def until_indexed(send: Send) -> None:
    """Wait until no file is waiting."""
    while "indexing" in await search(send, "anything"):  # noqa: ASYNC110
        await asyncio.sleep(0.5)


async def accuracy(send: Send, questions: Questions) -> str:
    """Say how often the right file is first, and among the first five results."""
    first = among = 0
    for question, name in questions:
        found = [hit["path"] for hit in (await search(send, question))["results"]]
        first += found[:1] == [name]
        among += name in found[:5]
    total = len(questions)
    return f"first {first / total:.1%}, among five {among / total:.1%} of {total}"


async def speed(ha: RealHA, pages: int) -> None:
    """Index so many pages, and search them."""
    paragraphs = paragraphs_of(XQUAD / "xquad.en.json")
    questions = write_paragraphs(ha, paragraphs)
    questions = random.Random(0).sample(questions, TIMED_QUESTIONS)
    source, incoming = made_up_pages(paragraphs), ha.config_dir / "incoming"
    for number in range(pages // PAGES_IN_FILE):
        texts = [next(source) for _ in range(PAGES_IN_FILE)]
        ha.write(f"incoming/volume {number}.txt", "\n\n".join(texts))
    household.add_files_only(ha)
    async with websocket(ha) as send:
        await until_indexed(send)
        before = memory_mb(ha)
        async with watched(ha, send) as cost:
            incoming.rename(ha.config_dir / DOMAIN / "volumes")
            await asyncio.sleep(1)
            await until_indexed(send)
        print(f"{pages:,} pages indexed in {cost.ms / 1000:.1f} s; {cost}")
        size = sum(file.stat().st_size for file in ha.config_dir.rglob("index.db*"))
        print(f"  On disk: {size / 1e6:.0f} MB")
        times = []
        for question, _ in questions:
            start = time.perf_counter()
            await search(send, question)
            times.append((time.perf_counter() - start) * 1000)
        slow = quantiles(times, n=20)[-1]
        print(f"  Search: median {median(times):.1f} ms, 95% within {slow:.1f} ms")
        print(f"  Right paragraph: {await accuracy(send, questions)}")
        print(f"  Memory after all this: +{memory_mb(ha) - before:.1f} MB")


async def after_restart(ha: RealHA) -> None:
    """Show that a restart with nothing changed leaves the index as it is."""
    (path,) = ha.config_dir.rglob("index.db")
    with closing(sqlite3.connect(path)) as db:
        before = db.execute("PRAGMA data_version").fetchall()
        ha.restart()
        async with websocket(ha) as send:
            await until_indexed(send)
        changed = db.execute("PRAGMA data_version").fetchall() != before
    print(f"  A restart {'wrote' if changed else 'wrote nothing'} to the index")


def run_speed(pages: int) -> None:
    """Print the figures for one size."""
    with home() as ha:
        asyncio.run(speed(ha, pages))
        asyncio.run(after_restart(ha))


def has_xquad() -> bool:
    """Return whether the questions are there, and say so if not."""
    if not (found := (XQUAD / "xquad.en.json").exists()):
        print("Skipped: set XQUAD to a folder with xquad.en.json.")
    return found


def run() -> None:
    """Print the figures."""
    if has_xquad():
        run_speed(PAGES)
