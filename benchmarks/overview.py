"""What the overview costs a turn, and what one search finds in the sample household.

$OVERVIEW_FILES is the number of further files beside which the turn is timed.
"""

import asyncio
from fnmatch import fnmatch
from functools import partial
import json
import os
from statistics import median

from scripts.devtools import household
from scripts.devtools.project import DOMAIN
from scripts.devtools.realha import RealHA
from scripts.devtools.sample_household import Household, generate, papers
from tests.support.model_server import MODEL, ModelServer, text

from .harness import Send, action, home, loop_ms, medians, watched, websocket

FILES = int(os.environ.get("OVERVIEW_FILES", "20000"))
FILES_IN_FOLDER = 50


async def _until_indexed(send: Send) -> None:
    while "indexing" in await action(send, f"{DOMAIN}.search_files", query="x"):  # noqa: ASYNC110
        await asyncio.sleep(1)


async def _search_as_asked(send: Send, sample: Household) -> None:
    """Search for each question in its own words, as the weakest model would."""
    found, sizes = 0, []
    for question in sample.questions:
        if question.needs == "search_files" and question.path not in (
            "",
            papers.RENT_INCREASE,  # It would take the model for scans.
        ):
            result = await action(send, f"{DOMAIN}.search_files", query=question.text)
            found += any(
                fnmatch(hit["path"], question.path) for hit in result["results"]
            )
            sizes.append(len(json.dumps(result, ensure_ascii=False)))
    print(
        f"Untranslated questions that find their file: {found} of {len(sizes)}; "
        f"median result {median(sizes):.0f} characters"
    )


async def _time_turns(ha: RealHA, send: Send, entry_id: str, label: str) -> None:
    turn = partial(send, "conversation/process", text="Hi", agent_id=household.AGENT_ID)
    for is_on in (False, True):
        household.configure_agent(ha, entry_id, overview=is_on)
        async with watched(ha, send) as first:
            await turn()
        wall = await medians({"": turn}, 20)
        loop = await medians({"": turn}, 20, 0, partial(loop_ms, send))
        print(
            f"{label}, overview {'on' if is_on else 'off'}: a turn {wall['']:.1f} ms, "
            f"{loop['']:.1f} ms on the event loop; the first {first.ms:.0f} ms, {first}"
        )


async def _measure(ha: RealHA, server: ModelServer, sample: Household) -> None:
    entry_id = household.add_connection(ha, MODEL, base_url=server.base_url)
    async with websocket(ha) as send:
        await _until_indexed(send)
        await _search_as_asked(send, sample)
        await _time_turns(ha, send, entry_id, f"{len(sample.files)} files")
        for number in range(FILES):
            name = f"{DOMAIN}/archive {number // FILES_IN_FOLDER}/{number}.md"
            ha.write(name, f"# Note {number}\n\nThis is what we have to do today.\n")
        await _until_indexed(send)
        await _time_turns(ha, send, entry_id, f"{FILES} more files")
    prompt = server.requests[-1].body["messages"][0]["content"]
    print(f"The overview has {len(prompt) - prompt.index('Today is')} characters")


def run() -> None:
    """Print the figures."""
    sample, ha = generate(2026), home()
    sample.write(ha.config_dir / DOMAIN)
    with ModelServer(lambda _: text("Hello")).in_thread() as server, ha:
        asyncio.run(_measure(ha, server, sample))
