"""How often the search_files action finds the answer, by words alone.

$MANUALS holds tv.md, other manuals, and questions.json with people's questions on
tv.md (Nandy et al., 2021, Apache-2.0). A search is right if its results hold half of
the answer's word triples that are in the manual. $XQUAD holds xquad.<language>.json,
of which each paragraph becomes a file.
"""

import asyncio
import json
import os
from pathlib import Path
import re

from scripts.devtools import household
from scripts.devtools.project import DOMAIN
from scripts.devtools.realha import RealHA

from .harness import HERE, Send, home, websocket
from .search import (
    XQUAD,
    accuracy,
    has_xquad,
    paragraphs_of,
    search,
    until_indexed,
    write_paragraphs,
)

MANUALS = Path(os.environ.get("MANUALS", HERE.parent.parent / "shared/manuals"))
TV = MANUALS / "tv.md"


def triples(text: str) -> set[tuple[str, ...]]:
    """Return every three words that follow each other."""
    words = re.findall(r"\w+", text.lower())
    return set(zip(words, words[1:], words[2:], strict=False))


def has_manuals() -> bool:
    """Return whether the manuals are there, and say so if not."""
    if not (found := TV.exists()):
        print("Skipped: set MANUALS to a folder with tv.md and questions.json.")
    return found


def add_manuals(ha: RealHA, *manuals: Path) -> None:
    """Copy manuals into the workspace."""
    for manual in manuals:
        ha.write(f"{DOMAIN}/{manual.name}", manual.read_bytes())


def questions_on_tv() -> list[tuple[str, set[tuple[str, ...]]]]:
    """Return each question with the triples of its answer."""
    in_manual = triples(TV.read_text())
    return [
        (one["question"], triples(one["answer"]) & in_manual)
        for one in json.loads((MANUALS / "questions.json").read_bytes())
    ]


async def answered(send: Send) -> str:
    """Say how many of the questions on the television find their answer."""
    await until_indexed(send)
    questions, right, characters = questions_on_tv(), 0, 0
    for question, answer in questions:
        texts = [hit["text"] for hit in (await search(send, question))["results"]]
        found = answer.intersection(set().union(*map(triples, texts)))
        right += 2 * len(found) >= len(answer) > 0
        characters += sum(map(len, texts))
    total = len(questions)
    return f"{right / total:.1%} of {total}, in {characters // total:,} characters"


def empty_workspace(ha: RealHA) -> None:
    """Delete the files of the last set."""
    for file in (ha.config_dir / DOMAIN).iterdir():
        file.unlink()


async def measure(ha: RealHA) -> None:
    """Ask every question of each set."""
    household.add_files_only(ha)
    async with websocket(ha) as send:
        if has_manuals():
            add_manuals(ha, TV)
            print(f"tv.md alone: {await answered(send)}", flush=True)
            add_manuals(ha, *set(MANUALS.glob("*.md")) - {TV})
            print(f"Among all manuals: {await answered(send)}", flush=True)
        for source in sorted(XQUAD.glob("xquad.*.json")) if has_xquad() else ():
            empty_workspace(ha)
            await until_indexed(send)
            questions = write_paragraphs(ha, paragraphs_of(source))
            await until_indexed(send)
            print(f"{source.stem}: {await accuracy(send, questions)}", flush=True)


def run() -> None:
    """Print the figures."""
    with home() as ha:
        asyncio.run(measure(ha))
