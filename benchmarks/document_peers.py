"""Time one peer, in the peers' environment: `document_peers.py PEER FILE...`.

Prints the milliseconds for each file as JSON. The import is not counted, and a refusal
counts with the time that it took.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
import json
import sys
import time


def xberg() -> Callable[[str], object]:
    """Return xberg's reader, without its cache and without OCR, which we lack."""
    library = import_module("xberg")
    config = library.ExtractionConfig(use_cache=False, disable_ocr=True)
    run = asyncio.new_event_loop().run_until_complete
    return lambda path: run(library.extract(library.ExtractInput(uri=path), config))


def markitdown() -> Callable[[str], object]:
    """Return markitdown's reader."""
    return import_module("markitdown").MarkItDown().convert


def main() -> None:
    """Read each file once."""
    _, peer, *paths = sys.argv
    read = {"xberg": xberg, "markitdown": markitdown}[peer]()
    times = []
    done = 0
    for path in paths:
        start = time.perf_counter()
        with suppress(Exception):
            read(path)
            done += 1
        times.append((time.perf_counter() - start) * 1000)
    assert done > 0.9 * len(paths), f"{peer} read only {done} files"
    print(json.dumps(times))


if __name__ == "__main__":
    main()
