"""Where the model and the runtime come from, and what happens while they do not."""

import asyncio
from types import SimpleNamespace
from unittest.mock import patch

from aiohttp import web
from aiohttp.test_utils import RawTestServer
import pytest

from custom_components.extended_openai_conversation.documents.ocr.model import (
    DETECTOR,
    RECOGNISER,
    RUNTIME,
)
from custom_components.extended_openai_conversation.files.scans import supplies
from tests.common import DOMAIN, write
from tests.documents.pdfs import text_pdf

from .paper import MODELS, scan


@pytest.fixture
async def hub(socket_enabled, monkeypatch):
    """Return a model hub on loopback. `spoil` can change what it sends."""
    hub = SimpleNamespace(asked=[], spoil=None)

    async def serve(request):
        hub.asked.append(request.path)
        body = (MODELS / request.path.rpartition("/")[2]).read_bytes()
        return hub.spoil(body) if hub.spoil else web.Response(body=body)

    async with RawTestServer(serve) as server:
        monkeypatch.setenv(supplies.HUB_VARIABLE, str(server.make_url("/")))
        yield hub


@pytest.fixture
def short_pause(monkeypatch):
    monkeypatch.setattr(supplies, "FIRST_PAUSE_SECONDS", 0.05)


async def read(agent, workspace, name="a.pdf", words="Rent is 1240 euros"):
    if not (workspace / name).exists():
        write(workspace / name, scan(words))
    return await agent.action("read_file", path=name)


async def until_read(agent, workspace):
    for _ in range(200):
        if "1240" in (await read(agent, workspace))["content"]:
            return
        await asyncio.sleep(0.1)
    raise AssertionError("The scan was never read")


async def test_the_first_scan_fetches_the_model_once(hub, bare_agent, workspace, hass):
    write(workspace / "manual.pdf", text_pdf("A manual with an empty page", ""))
    await bare_agent.action("read_file", path="manual.pdf")
    assert not hub.asked
    assert "1240" in (await read(bare_agent, workspace))["content"]
    await hass.config_entries.async_reload(bare_agent.entry.entry_id)
    result = await read(bare_agent, workspace, "b.pdf", "Deposit is 3000 euros")
    assert "3000" in result["content"]
    assert hub.asked == [f"/det/{DETECTOR.name}", f"/rec/{RECOGNISER.name}"]


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda _: web.Response(status=503), "status 503"),
        (lambda body: web.Response(body=body[:1000]), "another file arrived"),
        (lambda body: web.Response(body=body[::-1]), "another file arrived"),
    ],
)
async def test_a_failed_download_is_named(
    hub, bare_agent, workspace, config_dir, spoil, reason
):
    hub.spoil = spoil
    for _ in range(2):
        note = (await read(bare_agent, workspace))["note"]
        assert "could not be downloaded" in note
        assert reason in note
    assert len(hub.asked) == 1
    assert not list((config_dir / ".cache" / DOMAIN).glob("models/*"))


async def test_an_own_folder_is_checked(
    hub, short_pause, bare_agent, configure, workspace, outside
):
    configure(ocr_models=str(outside))
    write(outside / DETECTOR.name, (MODELS / DETECTOR.name).read_bytes())
    write(outside / RECOGNISER.name, "<html>Not found</html>")
    note = (await read(bare_agent, workspace))["note"]
    assert f"waiting for the file {RECOGNISER.name} in {outside}" in note
    write(outside / RECOGNISER.name, (MODELS / RECOGNISER.name).read_bytes())
    await until_read(bare_agent, workspace)
    assert not hub.asked


async def test_the_runtime_is_installed_on_demand(short_pause, agent, workspace, hass):
    hass.config.skip_pip = False
    with (
        patch("homeassistant.util.package.is_installed", return_value=False),
        patch("homeassistant.util.package.install_package") as install,
    ):
        install.return_value = False
        note = (await read(agent, workspace))["note"]
        assert f"waiting for the software {RUNTIME}" in note
        install.return_value = True
        await until_read(agent, workspace)
    assert {call.args[0] for call in install.call_args_list} == {RUNTIME}
