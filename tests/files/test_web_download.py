"""Downloads from a TLS server on loopback."""

import asyncio
import gzip
import tracemalloc

from aiohttp import web
import pytest

from custom_components.extended_openai_conversation.files.web import (
    download,
    guarded_request,
    parse_url,
)
from homeassistant.core import Context
from tests.common import DOMAIN, tool_results
from tests.documents.pdfs import text_pdf
from tests.support.model_server import call, tool_calls

from .web import read, refusal, run_site

URL = "https://example.com/a"


@pytest.fixture
async def agent(make_agent):
    """Return an agent with the built-in tool."""
    return await make_agent(file_tools=["read_file"])


@pytest.fixture
async def site(hass, agent, monkeypatch):
    """Return the running server."""
    async with run_site(hass, monkeypatch) as running:
        yield running


async def test_text(hass, site, monkeypatch):
    """Text arrives, without the fragment being sent or a proxy being used."""
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:9")
    assert (await read(hass, f"{URL}?b=1#top"))["content"] == "Hello"
    assert site.asked == ["example.com/a?b=1"]


async def test_charset(hass, site):
    """The server's word on the encoding is taken."""
    site.serve("/a", "Да".encode("koi8-r"), content_type="text/plain", charset="koi8-r")
    assert (await read(hass, URL))["content"] == "Да"


async def test_html(hass, site):
    """A page becomes text, with links that can be followed."""
    page = "<script>track()</script><h1>Größe</h1><p><a href='b.pdf'>Manual</a></p>"
    site.redirect("/a", "/docs/")
    site.serve("/docs/", page.encode(), content_type="text/html")
    content = (await read(hass, URL))["content"]
    assert "Größe" in content
    assert "https://example.com/docs/b.pdf" in content
    assert "track()" not in content


@pytest.mark.parametrize("content_type", ["application/octet-stream", "text/html"])
async def test_pdf(hass, site, content_type):
    """A PDF is recognised by its content, whatever the server calls it."""
    site.serve("/a", text_pdf("One", "E24: drain"), content_type=content_type)
    page = await read(hass, URL)
    assert "E24: drain" in page["content"]
    assert page["total_pages"] == 2


async def test_polling_script(hass, site):
    """Each action call of a script fetches anew, though they share one context."""
    context = Context()
    for state in ("washing", "done"):
        site.serve("/a", state.encode())
        page = await hass.services.async_call(
            DOMAIN, "read_file", {"path": URL}, True, context, return_response=True
        )
        assert page["content"] == state


async def test_reuse(hass, agent, site):
    """Later pages come from the first download, and a new read fetches anew."""
    site.serve("/a", b"one\ntwo\n")
    agent.server.queue(
        tool_calls(call("read_file", {"path": URL, "limit": 1})),
        tool_calls(call("read_file", {"path": URL, "offset": 2})),
    )
    results = tool_results(await agent.request(f"Read {URL}"))
    assert [result["content"] for result in results] == ["one\n", "two\n"]
    assert len(site.requests) == 1

    site.serve("/a", b"new\n")
    assert (await read(hass, URL))["content"] == "new\n"


async def test_http(hass, site):
    """Plain http is read only when it is listed."""
    error = await refusal(hass, "http://example.com/a")
    assert error.translation_key == "url_not_https"
    assert not site.requests
    hass.config.allowlist_external_urls = {"http://example.com/"}
    assert (await read(hass, "http://example.com/a"))["content"] == "Hello"


async def test_certificate(hass, site):
    """A certificate for another name is refused, also for a listed URL."""
    # In debug mode the server's side of a broken handshake fails the test.
    hass.loop.set_debug(False)
    hass.config.allowlist_external_urls = {"https://wrong.example/"}
    assert "certificate" in str(await refusal(hass, "https://wrong.example/a"))
    assert not site.requests


async def test_status(hass, site):
    """An HTTP error names its status and hides the password."""
    site.serve("/a", b"Gone fishing", status=404)
    error = await refusal(hass, "https://me:hunter2@example.com/a")
    assert str(error) == f"Download failed: {URL}: HTTP 404 Not Found"


async def test_redirect_limit(hass, site):
    """Five redirects are followed, and six are not."""
    for step in range(6):
        site.redirect(f"/{step}", f"/{step + 1}")
    assert (await read(hass, "https://example.com/1"))["content"] == "Hello"
    error = await refusal(hass, "https://example.com/0")
    assert error.translation_key == "too_many_redirects"


async def test_redirects_are_judged(hass, site):
    """Being listed does not pass on to where a redirect leads."""
    hass.config.allowlist_external_urls = {URL}
    site.network.names["other.example"] = ["192.168.1.1"]
    for location, key in {
        "https://other.example/b": "url_not_public",
        "//10.0.0.1/b": "url_not_public",
        "http://example.com/b": "url_not_https",
        "file:///a.txt": "url_invalid",
        "https://[/": "url_invalid",
    }.items():
        site.redirect("/a", location)
        assert (await refusal(hass, URL)).translation_key == key, location
    assert set(site.network.tried) == {"127.0.0.1"}
    assert set(site.asked) == {"example.com/a"}


async def test_credentials_stay_with_their_origin(hass, site):
    """A password and headers follow a redirect only within the origin."""
    site.redirect("/a", "https://example.com/b", **{"Set-Cookie": "id=1"})
    site.redirect("/b", "https://other.example/c")
    url = parse_url("https://me:hunter2@example.com/a")
    async with guarded_request(hass, "GET", url, headers={"X-Key": "k"}) as response:
        assert await response.text() == "Hello"
    assert [
        {"Authorization", "X-Key", "Cookie"}.intersection(seen.headers)
        for seen in site.requests
    ] == [{"Authorization", "X-Key"}, {"Authorization", "X-Key"}, set()]


@pytest.mark.parametrize(
    ("status", "expected"), [(302, ("GET", b"")), (307, ("POST", b"on"))]
)
async def test_redirected_post(hass, site, status, expected):
    """A body is sent again only when the server asks for that."""
    site.redirect("/a", "/b", status)
    async with guarded_request(hass, "POST", parse_url(URL), data="on"):
        assert (site.requests[-1].method, site.requests[-1]["body"]) == expected


async def test_compression_bomb(hass, site):
    """The limit counts decoded bytes, which are never all in memory."""
    bomb = gzip.compress(bytes(10_000_000)) * 30
    site.serve("/a", bomb, headers={"Content-Encoding": "gzip"})
    tracemalloc.start()
    try:
        error = await refusal(hass, URL)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert "(limit: 100 MB)" in str(error)
    assert peak < 20_000_000


@pytest.mark.parametrize(
    ("length", "hang_up", "key"),
    [
        (200_000_000, False, "download_too_large"),
        (1000, False, "download_timeout"),
        (1000, True, "download_failed"),
    ],
)
async def test_unfinished_body(hass, site, monkeypatch, length, hang_up, key):
    """A part of a file is never taken for the whole."""
    if key == "download_timeout":
        monkeypatch.setattr(download, "MAX_SECONDS", 0.2)
    over = asyncio.Event()

    async def handler(request):
        response = web.StreamResponse(headers={"Content-Length": str(length)})
        await response.prepare(request)
        await response.write(b"The start")
        if hang_up:
            request.transport.close()
        await over.wait()
        return response

    site.handlers["/a"] = handler
    error = await refusal(hass, URL)
    over.set()
    assert error.translation_key == key
