"""Processes killed mid-job, a damaged index and a full disk."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
import http.client
from itertools import count
import os
from pathlib import Path
import random
import subprocess
import tempfile
import time
from typing import Any
from unittest.mock import patch

import psutil

from scripts.devtools import household

from .stress_files import document, mark
from .stress_home import House, house, order, speech

_PATIENCE_SECONDS = 10
_NOTE = "The spare key is under the blue pot."
_HOME_KILLS = 5


def _kill_worker(one: House) -> None:
    name, word = ".slow/manual.pdf", mark(500)  # Hidden, so not indexed.
    one.put(name, document("pdf", word, 100_000))
    with ThreadPoolExecutor() as pool:
        read = pool.submit(one.tool, "read_file", path=name)
        one.ha.wait(lambda: one.workers_of(name))[0].kill()
        assert "reader of documents stopped" in read.result(_PATIENCE_SECONDS)["error"]
    assert word in one.tool("read_file", path=name)["content"]
    one.put("manual.pdf", document("pdf", word, 100_000))
    one.ha.wait(lambda: one.workers_of("manual.pdf"))[0].kill()
    one.check_searchable({"manual.pdf": word})
    print("Worker killed: one read failed, and the file being indexed was done again")


def _kill_model(one: House) -> None:
    def say(text: str, conversation: str | None = None) -> Any:
        agent = household.AGENT_ID
        return one.ha.converse(text, agent_id=agent, conversation_id=conversation)

    hung = one.ha.config_dir / "hung"
    text = order("write_file", str(hung), path="key.md", content=_NOTE, append=True)
    with ThreadPoolExecutor() as pool:
        pending = pool.submit(say, text)
        one.ha.wait(hung.exists)
        one.kill_model()
        broken = pending.result(_PATIENCE_SECONDS)
    assert "broke off" in speech(broken), broken
    again = order("read_file", path="key.md"), broken["conversation_id"]
    assert "cannot be reached" in speech(say(*again))
    one.start_model()
    assert speech(say(*again)).count(_NOTE) == 1
    print("Model server killed: two clear errors, then the conversation went on")


def _draft(number: int) -> str:
    return f"Draft {number:06}\n" * 20_000


def _kill_home(one: House, attempt: int) -> None:
    """Kill it during writes, an upload and indexing. What it confirmed must last."""
    saved = []

    def write() -> None:
        for number in count(attempt * 1000):
            result = one.tool("write_file", path="draft.md", content=_draft(number))
            assert "error" not in result, result
            saved.append(number)

    one.upload("kept.txt", _NOTE.encode())
    ids = one.ids()
    upload = http.client.HTTPConnection("127.0.0.1", one.ha.port)
    headers = {"Authorization": f"Bearer {one.ha.token}", "Content-Length": "9000000"}
    upload.request("PUT", one.upload_path("kept.txt"), b"half" * 10**6, headers)
    words = one.shelve(range(100 + attempt * 14, 114 + attempt * 14), 2000)
    with ThreadPoolExecutor() as pool:
        pool.submit(write)
        try:
            one.ha.wait(lambda: len(saved) > attempt + 1 and one.process.children())
            workers = one.process.children()
        finally:
            one.process.kill()
    upload.close()
    assert one.ha.process
    one.ha.process.wait()
    assert list(one.workspace.glob(".draft-*")), "The upload had not begun"
    one.ha.start()
    household.wait_until_loaded(one.ha, one.entry_id)
    for worker in workers:
        with suppress(psutil.NoSuchProcess):
            assert worker.status() == psutil.STATUS_ZOMBIE, "A worker lives on"
    draft = (one.workspace / "draft.md").read_text()
    assert draft in (_draft(saved[-1]), _draft(saved[-1] + 1)), draft[:50]
    assert (one.workspace / "kept.txt").read_text() == _NOTE
    version = one.page("versions", path="draft.md")["versions"][0]
    assert version["size"] == len(draft), version
    one.ha.wait(lambda: not list(one.ha.config_dir.rglob(".draft-*")))
    one.check_searchable(words)
    assert ids.items() <= one.ids().items(), "A file has lost its id"


def kills() -> None:
    """Kill the worker, the model server and Home Assistant, each mid-job."""
    with house() as one:
        _kill_worker(one)
        _kill_model(one)
        for attempt in range(_HOME_KILLS):
            _kill_home(one, attempt)
        print(f"Home Assistant killed {_HOME_KILLS} times: no file or id was lost")


def _overwrite(path: Path, places: Callable[[int], range], size: int) -> None:
    noise = random.Random(3)
    with path.open("r+b") as file:
        for place in places(path.stat().st_size):
            file.seek(place)
            file.write(noise.randbytes(size))


_DAMAGE: dict[str, Callable[[Path], object]] = {
    "deleted": Path.unlink,
    "emptied": lambda path: os.truncate(path, 0),
    "cut in half": lambda path: os.truncate(path, path.stat().st_size // 2),
    "header overwritten": lambda path: _overwrite(path, lambda _: range(1), 100),
    "pages overwritten": lambda path: _overwrite(
        path, lambda size: range(8192, size, 12288), 4096
    ),
    "single bytes changed": lambda path: _overwrite(
        path, lambda size: range(5000, size, 997), 1
    ),
}


def damage() -> None:
    """Damage the index in several ways, while it is closed and while it is open."""

    def switch(disabled_by: str | None) -> None:
        entry = {"entry_id": one.entry_id, "disabled_by": disabled_by}
        one.ha.ws("config_entries/disable", **entry)

    def is_closed() -> bool:
        return all(file.path != str(one.index) for file in one.process.open_files())

    with house() as one:
        words = one.shelve(range(21))
        one.check_searchable(words)
        ids = one.ids()
        for name, harm in _DAMAGE.items():
            for is_open in (False, True):
                switch("user")
                one.ha.wait(is_closed)
                if not is_open:
                    harm(one.index)
                switch(None)
                household.wait_until_loaded(one.ha, one.entry_id)
                if is_open:
                    one.check_searchable(words)
                    harm(one.index)
                start = time.monotonic()
                one.check_searchable(words | one.shelve(range(21, 22)))
                assert ids.items() <= one.ids().items(), "A file has lost its id"
                state, took = "open" if is_open else "closed", time.monotonic() - start
                print(f"Index {name} while {state}: all found after {took:.1f} s")


@contextmanager
def _small_disk() -> Iterator[Path]:
    """Put temporary folders on a file system that no other process sees."""
    with tempfile.TemporaryDirectory() as folder:
        os.unshare(os.CLONE_NEWNS)
        subprocess.run(["mount", "--make-rprivate", "/"], check=True)
        mount = ["mount", "-t", "tmpfs", "-o", "size=64m", "stress", folder]
        subprocess.run(mount, check=True)
        try:
            with patch("tempfile.tempdir", folder):
                yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


def _fill(path: Path) -> None:
    with suppress(OSError), path.open("ab", buffering=0) as file:
        while True:
            file.write(bytes(2**20))


def full_disk() -> None:
    """Fill the disk that holds the config folder, restart on it, then free it."""

    def refused(result: dict[str, Any]) -> None:
        assert "The disk is full" in result.get("error", ""), result
        assert (one.workspace / "key.md").read_text() == _NOTE

    with (
        tempfile.NamedTemporaryFile() as log,
        _small_disk() as disk,
        house(log_file=log.name) as one,
    ):
        words = one.shelve(range(14))
        one.tool("write_file", path="key.md", content=_NOTE)
        one.check_searchable(words)
        ids = one.ids()
        one.put(".new/manual.pdf", document("pdf", mark(500)))
        waiting = one.ha.write("waiting.txt", document("txt", mark(501), 5000))
        _fill(disk / "ballast")
        waiting.rename(one.workspace / "new.txt")
        for step in (one.reload, one.ha.restart, None):
            _fill(disk / "ballast")
            refused(one.tool("write_file", path="key.md", content="Lost"))
            refused(one.tool("write_file", path="other.md", content="Lost"))
            refused(one.tool("edit_file", path="key.md", old_text="blue", new_text="a"))
            refused(one.upload("key.md", b"Lost" * 5000))
            refused(one.tool("read_file", path=".new/manual.pdf"))
            assert one.tool("read_file", path="key.md")["content"] == _NOTE
            result = one.tool("search_files", query="spare key")
            assert _NOTE in str(result), result
            if step:
                step()
                household.wait_until_loaded(one.ha, one.entry_id)
        (disk / "ballast").unlink()
        start = time.monotonic()
        one.ha.wait(lambda: one.ids()["new.txt"], 60)
        one.check_searchable(words | {"new.txt": mark(501)})
        assert mark(500) in one.tool("read_file", path=".new/manual.pdf")["content"]
        assert ids.items() <= one.ids().items(), "A file has lost its id"
        assert one.ids().keys() == {*ids, "new.txt"}
        assert not list(one.ha.config_dir.rglob(".draft-*"))
        print(f"Nothing lost; all found {time.monotonic() - start:.0f} s after freeing")
