"""Recognising files, and the life and limits of the worker."""

import asyncio
from datetime import timedelta
from io import BytesIO
import json
import os
from pathlib import Path
import re
import resource
import signal
import socket
import subprocess
import sys
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from pytest_homeassistant_custom_component.common import async_fire_time_changed

from custom_components.extended_openai_conversation.documents.model import DocumentError
from custom_components.extended_openai_conversation.documents.worker import (
    main as worker,
)
from custom_components.extended_openai_conversation.documents.worker.budget import (
    BUDGET,
)
from custom_components.extended_openai_conversation.documents.worker.pool import (
    WorkerPool,
)
from custom_components.extended_openai_conversation.documents.worker.protocol import (
    Setup,
)
from custom_components.extended_openai_conversation.runtime import async_get_runtime
from homeassistant.util import dt as dt_util

from .jobs import read, refusal, run
from .pdfs import text_pdf

PDF = text_pdf("Descale monthly")
NOISE = bytes(range(256)) * 8
MAIL = (
    "From: Ann <ann@example.com>\nMessage-ID: <1@example.com>\nSubject: Bill\n"
    "Content-Transfer-Encoding: base64\n\nRGVzY2FsZSBtb250aGx5\n"
)
OPENXML = "http://schemas.openxmlformats.org"
RELATIONSHIP = f"{OPENXML}/officeDocument/2006/relationships"
TYPES = (
    f'<Types xmlns="{OPENXML}/package/2006/content-types">'
    '<Default Extension="xml" ContentType="application/xml"/></Types>'
)


@pytest.fixture(autouse=True)
async def agent(hass, make_agent):
    await make_agent()
    # The indexer would start a worker of its own beside those that are counted here.
    await async_get_runtime(hass).library.async_stop()


def zipped(parts):
    """Return an archive. A part is a text, or several that are joined."""
    with ZipFile(file := BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, pieces in parts.items():
            with archive.open(name, "w") as part:
                for piece in [pieces] if isinstance(pieces, str) else pieces:
                    part.write(piece.encode())
    return file.getvalue()


def relationships(kind, target):
    return (
        f'<Relationships xmlns="{OPENXML}/package/2006/relationships">'
        f'<Relationship Id="r1" Type="{RELATIONSHIP}/{kind}" Target="{target}"/>'
        "</Relationships>"
    )


def docx(*body):
    start = f'<w:document xmlns:w="{OPENXML}/wordprocessingml/2006/main"><w:body>'
    return zipped(
        {
            "[Content_Types].xml": TYPES,
            "_rels/.rels": relationships("officeDocument", "word/document.xml"),
            "word/document.xml": [start, *body, "</w:body></w:document>"],
        }
    )


def paragraph(text):
    return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"


# The second takes the place of the first while coverage is measured.
WORKER_SCRIPT = re.compile(rb"worker/main\.py|measured_worker\.py")


def workers(parent=None):
    """Return the ids of a process's workers."""
    found = []
    for children in Path(f"/proc/{parent or os.getpid()}/task").glob("*/children"):
        found += [
            int(pid)
            for pid in children.read_text().split()
            if WORKER_SCRIPT.search(Path(f"/proc/{pid}/cmdline").read_bytes())
        ]
    return found


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


async def stuck_job(pool):
    """Return a job that does not end by itself, and the id of its worker."""
    await run(pool.render, PDF, 1, 0)
    [pid] = workers()
    os.kill(pid, signal.SIGSTOP)
    job = asyncio.create_task(run(pool.render, PDF, 1, 0))
    await until(lambda: not BUDGET.idle)
    return job, pid


def skip_ahead(hass, seconds):
    async_fire_time_changed(hass, dt_util.utcnow() + timedelta(seconds=seconds))


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("manual", PDF),
        ("manual.txt", PDF),
        ("manual.docx", PDF),
        ("manual.PDF", b"Warning: headers already sent\n" + PDF),
        ("letter.xlsx", docx(paragraph("Descale monthly"))),
        ("letter.doc", rb"{\rtf1\ansi {\b Descale} monthly\par}"),
        ("bill", MAIL.encode()),
        ("bill.eml", MAIL.encode("utf-16")),
        ("bill.eml", b"From ann@example.com Mon Jan  1\n" + MAIL.encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_content_decides(hass, name, data):
    assert "Descale monthly" in (await read(hass, name, data))["content"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("note.pdf", "Only a note\n"),
        ("note.png", "GIF89a is older than PNG\n"),
        ("note", "%PDF-1.7 is how they start\n"),
        ("note.txt", "From: ann@example.com\nTo: me\nSubject: keys\n\nUnder the pot\n"),
        ("page.html", "<html><body><p>Hello</p></body></html>\n"),
        ("empty.txt", ""),
    ],
)
async def test_text_stays_as_it_is(hass, name, text):
    assert (await read(hass, name, text.encode()))["content"] == text


@pytest.mark.parametrize(
    ("name", "data", "key", "reason"),
    [
        ("a.pdf", b"", "empty_document", ""),
        ("a.xlsx", b"", "empty_document", ""),
        ("a.bin", NOISE, "binary_file", ""),
        ("a.docx", NOISE, "damaged_file", "not DOCX"),
        ("a.docx", docx(paragraph("x"))[:200], "damaged_file", "cut short"),
        ("a.msg", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + NOISE, "damaged_file", ""),
        (
            "a.odt",
            zipped({"mimetype": "application/vnd.oasis.opendocument.text"}),
            "damaged_file",
            "main part is missing",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_cause_is_named(hass, name, data, key, reason):
    given_key, given_reason = await refusal(hass, name, data)
    assert given_key == key
    assert reason in given_reason


async def test_zip_bomb_is_refused_unread(hass):
    bomb = docx(*[" " * 10**7] * 101)
    assert await refusal(hass, "a.docx", bomb) == (
        "too_complex",
        "it unpacks to over 1 GB",
    )


async def test_millions_of_paragraphs_cost_one_error(hass):
    bomb = docx(*[paragraph("x" * 60) * 100_000] * 50)
    key, _ = await refusal(hass, "a.docx", bomb)
    assert key in ("extraction_memory", "too_complex", "too_much_text")
    assert "Descale" in (await read(hass, "a.pdf", PDF))["content"]


async def test_sparse_giant_sheet_is_read(hass):
    sheet = f'xmlns="{OPENXML}/spreadsheetml/2006/main"'
    rows = (
        '<row r="1"><c r="A1"><v>17</v></c></row>'
        '<row r="1048576"><c r="XFD1048576"><v>42</v></c></row>'
    )
    workbook = zipped(
        {
            "[Content_Types].xml": TYPES,
            "_rels/.rels": relationships("officeDocument", "xl/workbook.xml"),
            "xl/workbook.xml": f'<workbook {sheet} xmlns:r="{RELATIONSHIP}"><sheets>'
            '<sheet name="S" sheetId="1" r:id="r1"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": relationships("worksheet", "s.xml"),
            "xl/s.xml": f"<worksheet {sheet}><sheetData>{rows}</sheetData></worksheet>",
        }
    )
    assert "42" in (await read(hass, "a.xlsx", workbook, offset=-1))["content"]
    assert "Descale" in (await read(hass, "a.pdf", PDF))["content"]


async def test_one_worker_stays_while_there_is_work(hass):
    await read(hass, "a.pdf", PDF)
    [pid] = workers()
    await refusal(hass, "b.pdf", NOISE)
    await read(hass, "c.pdf", PDF)
    skip_ahead(hass, 20)
    await asyncio.sleep(0.05)
    assert workers() == [pid]
    skip_ahead(hass, 31)
    await until(lambda: not Path(f"/proc/{pid}").exists())


async def test_worker_is_limited_and_has_no_secrets(hass, monkeypatch):
    monkeypatch.setenv("SUPERVISOR_TOKEN", "hunter2")
    await read(hass, "a.pdf", PDF)
    [pid] = workers()
    assert b"hunter2" not in Path(f"/proc/{pid}/environ").read_bytes()
    assert 0 < resource.prlimit(pid, resource.RLIMIT_AS)[0] < 2**31
    # Importing Home Assistant would map this library.
    assert "orjson" not in Path(f"/proc/{pid}/maps").read_text()


async def test_background_worker_is_nice():
    pool = WorkerPool(background=True)
    await run(pool.render, PDF, 1, 0)
    niceness = [os.getpriority(os.PRIO_PROCESS, pid) for pid in workers()]
    await pool.close()
    assert niceness == [19]


async def test_second_worker_helps_a_busy_one_and_death_costs_one_call(pool):
    job, pid = await stuck_job(pool)
    assert await run(pool.render, PDF, 1, 0) == (1, [])
    assert len(workers()) == 2
    os.kill(pid, signal.SIGKILL)
    with pytest.raises(DocumentError, match="worker_died"):
        await job
    assert await run(pool.render, PDF, 1, 0) == (1, [])


async def test_death_of_an_idle_worker_costs_nothing(hass):
    await read(hass, "a.pdf", PDF)
    [pid] = workers()
    os.kill(pid, signal.SIGKILL)
    await until(lambda: os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT))
    assert (await read(hass, "b.pdf", PDF))["total_pages"] == 1


async def test_time_limit(hass, pool):
    job, pid = await stuck_job(pool)
    skip_ahead(hass, 121)
    with pytest.raises(DocumentError, match="extraction_timeout"):
        await job
    await until(lambda: not Path(f"/proc/{pid}").exists())


async def test_cancelling_ends_the_worker(pool):
    job, pid = await stuck_job(pool)
    job.cancel()
    await until(lambda: not Path(f"/proc/{pid}").exists())
    assert await run(pool.render, PDF, 1, 0) == (1, [])


async def test_closing_ends_running_and_waiting_jobs(pool):
    job, _ = await stuck_job(pool)
    others = [asyncio.create_task(run(pool.render, PDF, 1, 0)) for _ in range(3)]
    await asyncio.sleep(0)
    await pool.close()
    results = await asyncio.gather(job, *others, return_exceptions=True)
    assert [result.key for result in results] == ["worker_died"] * 4
    assert not workers()
    assert await run(pool.render, PDF, 1, 0) == (1, [])


async def test_jobs_share_a_descriptor(pool, tmp_path):
    (path := tmp_path / "a.pdf").write_bytes(text_pdf(*["Page"] * 30))
    with path.open("rb", buffering=0) as file:
        file.seek(7)
        jobs = [pool.render(file.fileno(), 1, 1) for _ in range(6)]
        first, *others = await asyncio.gather(*jobs)
        assert file.tell() == 7
    assert others == [first] * 5


async def test_worker_ends_with_its_parent_whatever_it_is_doing():
    """Its socket stays open here, so only the pipe can tell it."""
    ours, theirs = socket.socketpair()
    setup = json.dumps(Setup(0, 2**30, (), ()))
    command = [sys.executable, "-I", worker.__file__, str(theirs.fileno()), setup]
    with ours, theirs:
        process = await asyncio.create_subprocess_exec(
            *command, *sys.path, stdin=subprocess.PIPE, pass_fds=[theirs.fileno()]
        )
        ours.setblocking(False)
        # Any answer shows that it has started.
        ours.sendall(b"\0\0\0\2{}")
        await asyncio.get_running_loop().sock_recv(ours, 1)
        process.stdin.close()
        assert await asyncio.wait_for(process.wait(), 20) == -signal.SIGIO
