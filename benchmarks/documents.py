"""First reads of a corpus of documents, beside xberg and markitdown.

Ours go through the action of a Home Assistant that has just started, so they include
the start of the worker and its imports. The peers are called in their own process,
and their imports are not counted. Each figure is the median of three rounds, except
markitdown's, which is slow enough for one. CORPUS names a folder with one folder of
documents for each format. They are copied to a hidden folder, which the background
indexer leaves alone, so it neither competes with a read nor extracts a file first.
"""

import asyncio
import json
import os
from pathlib import Path
import shutil
from statistics import median
import subprocess
import time

from scripts.devtools import household
from scripts.devtools.environments import group_environment
from scripts.devtools.project import DOMAIN, ROOT
from scripts.devtools.realha import HAError, RealHA
from tests.support.model_server import MODEL, ModelServer

from .harness import HERE, compare, home, websocket

CORPUS = Path(os.environ.get("CORPUS", ROOT.parent / "shared/corpus"))
FORMATS = ("csv", "docx", "eml", "msg", "pdf", "pptx", "xlsx")
ROUNDS = 3


async def read_all(ha: RealHA, paths: list[str]) -> list[float]:
    """Return the milliseconds of each first read."""
    times = []
    async with websocket(ha) as send:
        for path in paths:
            start = time.perf_counter()
            try:
                await send(
                    "call_service",
                    domain=DOMAIN,
                    service="read_file",
                    service_data={"path": path},
                    return_response=True,
                )
            except HAError as err:
                if "Password-protected" not in str(err):
                    raise
            times.append((time.perf_counter() - start) * 1000)
    return times


def peer_times(peer: str, files: list[Path]) -> list[float]:
    """Return a peer's milliseconds for each file."""
    python = group_environment("peers") / "bin/python"
    command = [python, "-I", HERE / "document_peers.py", peer, *files]
    return json.loads(subprocess.check_output(command).splitlines()[-1])


def run() -> None:
    """Print the time for the corpus, and for each format."""
    files = [file for name in FORMATS for file in sorted(CORPUS.glob(f"{name}/*"))]
    if not files:
        print("Skipped: set CORPUS to a folder of documents")
        return
    ours, xberg = [], []
    with ModelServer().in_thread() as server, home() as ha:
        entry_id = household.add_connection(ha, MODEL, base_url=server.base_url)
        # The peers recognise no text either.
        saved = ha.flow(
            [entry_id, "library"], {"read_scans": False}, kind="subentries/flow"
        )
        assert saved["type"] == "create_entry", saved
        for number in range(ROUNDS):
            shutil.copytree(CORPUS, ha.config_dir / DOMAIN / f".{number}")
            ha.restart()
            household.wait_until_loaded(ha, entry_id)
            xberg.append(peer_times("xberg", files))
            paths = [f".{number}/{file.relative_to(CORPUS)}" for file in files]
            ours.append(asyncio.run(read_all(ha, paths)))
    markitdown = [peer_times("markitdown", files)]

    def total(rounds: list[list[float]], *formats: str) -> float:
        chosen = [i for i, file in enumerate(files) if file.parent.name in formats]
        return median(sum(times[index] for index in chosen) for times in rounds)

    for name in FORMATS:
        if peer := total(xberg, name):
            compare(name.upper(), total(ours, name), "xberg", peer)
    for name, rounds in (("xberg", xberg), ("markitdown", markitdown)):
        label = f"All {len(files)} files"
        compare(label, total(ours, *FORMATS), name, total(rounds, *FORMATS))
