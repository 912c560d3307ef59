"""The questions of `search_quality` on tv.md, with a real embedding model.

The benchmarks have no network, so fetch the model and its server first:

    scripts/run-in-ha --network newest python -m scripts.devtools.local_model.embedding
"""

import asyncio
from contextlib import closing
from itertools import batched
import shutil
import sqlite3
import time
from typing import Any

from scripts.devtools import household
from scripts.devtools.local_model.embedding import NAME, embedding_model
from scripts.devtools.project import DOMAIN
from scripts.devtools.realha import RealHA

from .harness import home, websocket
from .search import search, until_indexed
from .search_quality import TV, add_manuals, answered, has_manuals

TIMEOUT_SECONDS = 300


def value(ha: RealHA, database: str, query: str) -> Any:
    """Return a value from one of the integration's databases."""
    (path,) = ha.config_dir.rglob(database)
    with closing(sqlite3.connect(path)) as db:
        return db.execute(query).fetchone()[0]


def vectors_written(ha: RealHA) -> int:
    """Return how many vectors have ever been stored. One made again gets a new row."""
    return value(
        ha, f"{DOMAIN}.embeddings", "SELECT ifnull(max(rowid), 0) FROM vectors"
    )


async def measure(ha: RealHA, url: str) -> None:
    """Embed the manual, ask the questions, and lose the index."""
    add_manuals(ha, TV)
    entry_id = household.add_connection(ha, NAME, base_url=url)
    async with websocket(ha) as send:
        await until_indexed(send)
    stored = value(ha, "index.db", "SELECT digests FROM files")
    digests = len(set(batched(stored, 8, strict=True)))
    start = time.monotonic()
    ha.flow([entry_id, "library"], {"embedding_model": NAME}, kind="subentries/flow")
    await asyncio.sleep(1)
    ha.wait(lambda: vectors_written(ha) >= digests, TIMEOUT_SECONDS)
    print(f"{digests} passages embedded in {time.monotonic() - start:.0f} s")
    async with websocket(ha) as send:
        print(f"tv.md with {NAME}: {await answered(send)}", flush=True)

    ha.stop()
    shutil.rmtree(ha.config_dir / ".cache" / DOMAIN)
    (ha.config_dir / DOMAIN / TV.name).rename(ha.config_dir / DOMAIN / "moved.md")
    ha.start()
    async with websocket(ha) as send:
        await until_indexed(send)
        await asyncio.sleep(3)
        result = await search(send, "The picture is too dark")
    again = vectors_written(ha) - digests
    print(
        f"After a restart, a rename and a lost index: {again} embedded again, and "
        f"search goes by {'words alone' if 'words_only' in result else 'meaning too'}"
    )


def run() -> None:
    """Print the figures."""
    if has_manuals():
        with embedding_model() as url, home() as ha:
            asyncio.run(measure(ha, url))
