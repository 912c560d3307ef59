"""Extracted text is kept on disk, for as long as its file is there."""

import os
import stat

import pytest

from custom_components.extended_openai_conversation.documents.worker.pool import (
    WorkerPool,
)
from tests.common import DOMAIN, Caller, denied, reader, write
from tests.documents.pdfs import text_pdf


@pytest.fixture
def extracted(monkeypatch):
    """Return the names of the files that a worker has been asked to extract."""
    names, extract = [], WorkerPool.extract

    async def counted(*args, **options):
        names.append(options["name"])
        return await extract(*args, **options)

    monkeypatch.setattr(WorkerPool, "extract", counted)
    return names


@pytest.fixture
def store(config_dir):
    return config_dir / ".cache" / DOMAIN / "texts"


def kept(store):
    return b"".join(path.read_bytes() for path in store.glob("*"))


async def content(agent, path):
    return (await agent.action("read_file", path=path))["content"]


async def restart(agent):
    assert await agent.hass.config_entries.async_unload(agent.entry.entry_id)
    await agent.hass.async_block_till_done()
    assert await agent.hass.config_entries.async_setup(agent.entry.entry_id)


async def test_nothing_is_extracted_twice(agent, workspace, extracted):
    bill = write(workspace / "bill.pdf", text_pdf("Water", "Pay 42 euros"))
    first = await agent.action("read_file", path="bill.pdf")
    await restart(agent)
    extracted.clear()
    assert await agent.action("read_file", path="bill.pdf") == first
    bill.rename(workspace / "water.pdf")
    assert "Pay 42 euros" in await content(agent, "water.pdf")
    await restart(agent)
    assert "Pay 42 euros" in await content(agent, "water.pdf")
    assert not extracted


@pytest.mark.parametrize("restarted", [False, True])
async def test_same_inode_size_and_time_is_another_file(agent, workspace, restarted):
    secret = write(workspace / "private/a.pdf", text_pdf(*["Filler"] * 60, "Biopsy"))
    assert "Biopsy" in await content(agent, "private/a.pdf")
    before, public = secret.stat(), secret.rename(workspace / "a.pdf")
    public.write_bytes(text_pdf(*["Filler"] * 60, "Recipe"))
    os.utime(public, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (public.stat().st_ino, public.stat().st_size) == (
        before.st_ino,
        before.st_size,
    )
    if restarted:
        await restart(agent)
    assert (await content(agent, "a.pdf")).endswith("Recipe\n")


@pytest.mark.parametrize("part", ["text", "json"])
async def test_what_a_power_cut_tore_is_extracted_again(agent, workspace, store, part):
    write(workspace / "bill.pdf", text_pdf("Pay 42 euros"))
    whole = await content(agent, "bill.pdf")
    [torn] = store.glob(f"*.{part}")
    os.truncate(torn, 9)
    await restart(agent)
    assert await content(agent, "bill.pdf") == whole


async def test_a_store_that_cannot_be_written_costs_no_result(agent, workspace, store):
    write(store, "not a folder")
    write(workspace / "bill.pdf", text_pdf("Pay 42 euros"))
    assert "Pay 42 euros" in await content(agent, "bill.pdf")


async def test_nobody_else_can_read_it(make_agent, workspace, config_dir, store):
    agent = await make_agent(reader(allow_dir=[str(config_dir)]))
    write(workspace / "private/a.pdf", text_pdf("Biopsy"))
    await content(agent, "private/a.pdf")
    assert not any(
        stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (store, *store.iterdir())
    )
    [text] = store.glob("*.text")
    assert b"Biopsy" in text.read_bytes()
    result = await agent.call("read", {"filename": str(text)}, by=Caller.ADMIN)
    assert result["error"] == denied(text)


async def test_files_from_elsewhere_are_not_kept(make_agent, workspace, outside, store):
    agent = await make_agent(reader(allow_dir=[str(outside)]))
    for folder in (outside, workspace / ".hidden"):
        path = write(folder / "a.pdf", text_pdf("Passing through"))
        result = await agent.call("read", {"filename": str(path)})
        assert "Passing through" in result["content"]
    assert not kept(store)
