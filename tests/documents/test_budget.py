"""The memory that workers share, and what they cannot reach."""

import asyncio
import socket

import pytest

from custom_components.extended_openai_conversation.documents.model import DocumentError
from custom_components.extended_openai_conversation.documents.worker import (
    landlock,
    pool as pools,
)
from custom_components.extended_openai_conversation.documents.worker.budget import (
    Budget,
)

from .jobs import run
from .office import zipped
from .reading import extract
from .test_worker import docx, paragraph, until, workers

GB = 10**9
# In place of PDFium. It does what the "document" says, as a subverted parser might.
PARSER = """
class PdfiumError(Exception): pass
class Anything:
    def __getattr__(self, name): return 0
raw = Anything()
def PdfDocument(file):
    import os, signal, socket, time
    exec(file.read())
    raise ValueError("done")
"""
WAIT = "os.kill(os.getpid(), signal.SIGSTOP)"


@pytest.fixture
def budget(monkeypatch):
    """Stand on a machine with 2 GB and two cores."""
    monkeypatch.setattr(pools, "BUDGET", small := Budget(2 * GB, 2))
    return small


@pytest.fixture
def job(pool, budget, tmp_path, monkeypatch):
    """Return what runs some code in a worker, and gives how that ended."""
    (folder := tmp_path / "libraries").mkdir()
    (folder / "pypdfium2.py").write_text(PARSER)
    monkeypatch.syspath_prepend(folder)

    async def outcome(code, size=0, pool=pool):
        with pytest.raises(DocumentError) as raised:
            await run(pool.render, code.encode().ljust(size), 1, 1)
        return raised.value.reason or raised.value.numbers

    return lambda *args, **kwargs: asyncio.create_task(outcome(*args, **kwargs))


@pytest.mark.parametrize(
    ("machine", "total", "largest"),
    [(1, 700, 500), (2, 800, 600), (4, 1600, 1000), (64, 2400, 1000)],
)
def test_budget_follows_the_machine(machine, total, largest):
    budget = Budget(machine * GB, 4)
    assert (budget.total, budget.largest) == (total * 10**6, largest * 10**6)


async def test_job_that_outgrows_the_machine_is_told_the_limit(job):
    assert await job("x = b'x' * 650_000_000; time.sleep(60)") == {"limit": 600}


async def test_large_jobs_of_two_pools_take_turns(job):
    other = pools.WorkerPool(background=True)
    hold = (
        "x = b'x' * 420_000_000; start = time.monotonic(); time.sleep(0.5);"
        "raise ValueError(f'{start} {time.monotonic()}')"
    )
    spans = await asyncio.gather(job(hold), job(hold, pool=other))
    await other.close()
    first, second = sorted(list(map(float, span.split())) for span in spans)
    assert first[1] < second[0]


async def test_small_job_passes_any_number_of_large_ones(job, pool):
    large = [job(WAIT, 3_000_000) for _ in range(6)]
    await until(lambda: len(workers()) == 2)
    assert await job("pass") == "done"
    assert not any(one.done() for one in large)
    await pool.close()
    await asyncio.gather(*large)


async def test_idle_worker_leaves_when_its_memory_is_needed(job, budget):
    other = pools.WorkerPool()
    await job("os.kept = b'x' * 150_000_000", pool=other)
    [idle] = workers()
    budget.total = 300 * 10**6
    assert await job("pass") == "done"
    await until(lambda: idle not in workers())
    await other.close()


@pytest.mark.skipif(not landlock.available(), reason="No Landlock")
async def test_worker_reaches_no_file_and_no_server(job, tmp_path, socket_enabled):
    (secret := tmp_path / "secrets.yaml").write_text("hunter2")
    with socket.create_server(("127.0.0.1", 0)) as server:
        for code in (
            f"open({str(secret)!r})",
            f"open({__file__!r})",
            f"os.listdir({str(tmp_path)!r})",
            f"open({str(tmp_path / 'libraries/new.py')!r}, 'w')",
            f"socket.socket().connect({server.getsockname()})",
        ):
            assert "Permission denied" in await job(code)


async def test_long_word_file_needs_little_memory(budget):
    """As one tree, these 14 MB would take 200."""
    budget.largest = 100 * 10**6
    looks = '<w:pPr><w:spacing w:after="0"/><w:jc w:val="left"/></w:pPr>'
    line = f"<w:p>{looks}<w:r><w:t>Line</w:t></w:r></w:p>"
    row = f"<w:tr><w:tc>{line}</w:tc><w:tc>{line}</w:tc></w:tr>"
    frame = f"<w:tbl><w:tr><w:tc>{line * 70_000}</w:tc></w:tr></w:tbl>"
    body = [frame, "<w:sdt><w:sdtContent><w:tbl>", row * 30_000]
    body += ["</w:tbl></w:sdtContent></w:sdt>", paragraph("End")]
    lines, _ = await extract(docx(*body), "a.docx")
    assert lines == ["Line"] * 70_000 + ["| Line | Line |"] * 30_000 + ["End"]


async def test_long_opendocument_text_needs_little_memory(budget):
    budget.largest = 100 * 10**6
    spaces = " ".join(
        f'xmlns:{name[0]}{name[1]}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "text", "table")
    )
    line = '<te:p te:style-name="P">Li<te:span te:style-name="T">ne</te:span></te:p>'
    cell = f"<ta:table-cell>{line}</ta:table-cell>"
    rows = f"<ta:table-row>{cell * 2}</ta:table-row>" * 30_000
    frame = f"<ta:table-row><ta:table-cell>{line * 70_000}</ta:table-cell>"
    frame = f"<ta:table>{frame}</ta:table-row></ta:table>"
    section = f"<te:section>{frame}<ta:table>{rows}</ta:table></te:section>"
    body = f"<of:body><of:text>{section}<te:p>End</te:p></of:text></of:body>"
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.text",
        "content.xml": f"<of:document-content {spaces}>{body}</of:document-content>",
    }
    lines, _ = await extract(zipped(parts), "a.odt")
    assert lines == ["Line"] * 70_000 + ["| Line | Line |"] * 30_000 + ["End"]


async def test_what_a_worker_imports_is_compiled_for_the_next(job, pool, tmp_path):
    await job("pass")
    await pool.close()
    assert list(tmp_path.glob("libraries/__pycache__/pypdfium2.*.pyc"))
