"""Functions of type rest."""

import asyncio
import gzip
import json

from aiohttp import encode_basic_auth, web
import pytest

from custom_components.extended_openai_conversation.functions import (
    Toolkit,
    async_parse_specs,
)
from tests.common import STRING, composite, function, stored, template, tool_results
from tests.files.web import run_site
from tests.support.model_server import call, tool_calls

from .asking import URL, asking

KEY = "k3y-0123456789"


@pytest.fixture
async def site(hass, monkeypatch, socket_enabled):
    async with run_site(hass, monkeypatch) as running:
        yield running


@pytest.fixture
def ask(site, make_agent):
    async def run(q="x", **keys):
        agent = await make_agent(asking("rest", **keys))
        return await agent.run("ask", {"q": q})

    return run


async def test_every_key(site, ask):
    site.serve("/", '{"a": "Köln"}'.encode("cp850"))
    assert await ask(
        method="POST",
        payload="{{ literal }}",
        headers={"X-Q": "{{ q }}", "X-Absent": "{{ other }}", "X-N": 2},
        params={"q": "{{ q }}", "absent": "{{ other }}", "on": True, "empty": ""},
        username="me",
        password="pw",
        authentication="basic",
        verify_ssl=False,
        ssl_cipher_list="modern",
        timeout="5",
        encoding="cp850",
        value_template="{{ q }} {{ value_json.a }} {{ value | length }}",
    ) == {"result": "x Köln 13"}
    [seen] = site.requests
    assert (seen.method, seen["body"]) == ("POST", b"{{ literal }}")
    assert dict(seen.query) == {"q": "x", "on": "true", "empty": ""}
    assert (seen.headers["X-Q"], seen.headers["X-N"]) == ("x", "2")
    assert "X-Absent" not in seen.headers
    assert seen.headers["Authorization"] == encode_basic_auth("me", "pw")


async def test_digest(site, ask):
    async def handler(request):
        if 'username="me"' in request.headers.get("Authorization", ""):
            return web.Response(text="in")
        challenge = 'Digest realm="r", nonce="n", qop="auth"'
        return web.Response(status=401, headers={"WWW-Authenticate": challenge})

    site.handlers["/"] = handler
    result = await ask(authentication="digest", username="me", password="pw")
    assert result == {"result": "in"}


@pytest.mark.parametrize("verify", [True, False])
async def test_verify_ssl(hass, ask, verify):
    hass.loop.set_debug(False)  # It would report the server's end of the handshake.
    result = await ask(resource="https://127.0.0.1/", verify_ssl=verify)
    if verify:
        assert "certificate verify failed" in result["error"]
    else:
        assert result == {"result": "Hello"}


async def test_xml_becomes_json(site, ask):
    feed = '\ufeff\n<?xml version="1.0"?><rss v="2"><item>ä</item><item>b</item></rss>'
    site.serve("/", feed.encode(), content_type="application/rss+xml")
    result = await ask()
    assert json.loads(result["result"]) == {"rss": {"@v": "2", "item": ["ä", "b"]}}


@pytest.mark.parametrize(
    "body",
    ["<a>", '<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>', "<a>" * 999 + "</a>" * 999],
)
async def test_unreadable_xml(site, ask, body):
    site.serve("/", body.encode(), content_type="text/xml")
    assert "not readable XML" in (await ask())["error"]


async def test_http_error_names_its_cause_and_no_secret(site, ask):
    said = f"No such city. /bot{KEY}?appid=letters Bearer hushhush"
    site.serve(f"/bot{KEY}", said.encode(), status=404)
    assert await ask(
        resource=f"{URL}/bot{KEY}?appid=letters",
        headers={"Authorization": "Bearer hushhush"},
        value_template="fine",
    ) == {
        "error": "Request to 127.0.0.1 failed: HTTP 404 Not Found: "
        "No such city. /***?appid=*** *** ***"
    }


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"resource": f"{URL}:1/?key={KEY}"}, "Connection refused"),
        ({"resource": f"{URL}/loop?key={KEY}"}, "Too many redirects"),
        ({"resource_template": f"127.0.0.1/?key={KEY}"}, "Invalid URL"),
        ({"resource_template": "http://{{ q }}/?key=" + KEY}, "only https"),
        ({"value_template": "{{ value_json.a.b }}"}, "'value_json' is undefined"),
    ],
)
async def test_failures(site, ask, keys, cause):
    site.redirect("/loop", f"/loop?key={KEY}")
    error = (await ask(**keys))["error"]
    assert cause in error
    assert KEY not in error


@pytest.mark.parametrize(
    ("chunk", "status", "cause"),
    [
        (b"x" * 65536, 200, "too large"),
        (b"x" * 999, 500, "HTTP 500"),
        (b"x", 200, "timed out"),
    ],
    ids=["flood", "error", "trickle"],
)
async def test_endless_response(site, ask, chunk, status, cause):
    async def handler(request):
        response = web.StreamResponse(status=status)
        await response.prepare(request)
        while True:
            await response.write(chunk)
            await asyncio.sleep(0.001)

    site.handlers["/"] = handler
    error = (await ask(timeout=1 if cause == "timed out" else 60))["error"]
    assert cause in error
    assert len(error) < 600


async def test_compression_hides_no_size(site, ask):
    site.serve(
        "/", gzip.compress(bytes(20_000_000)), headers={"Content-Encoding": "gzip"}
    )
    assert "too large" in (await ask())["error"]


async def test_long_body_is_cut_for_the_model_but_whole_for_a_step(site, make_agent):
    site.serve("/", b"x" * 100_000)
    step = {"type": "rest", "resource": URL, "response_variable": "body"}
    agent = await make_agent(
        asking("rest"),
        function("size", composite(step, template("{{ body | length }}"))),
    )
    assert await agent.run("ask") == {
        "result": "x" * 32_000 + "\n... (truncated, 100000 characters in all)"
    }
    assert await agent.run("size") == {"result": "100000"}


async def test_redirect_on_the_same_server_keeps_headers(site, ask):
    site.redirect("/", "/next")
    await ask(headers={"X-Key": KEY}, params={"q": "{{ q }}"})
    assert site.requests[1].headers["X-Key"] == KEY


async def test_redirect_elsewhere_takes_no_credentials(site, ask):
    site.redirect("/", f"{URL}:{site.network.ports[80]}/next")
    result = await ask(
        headers={"X-Key": KEY, "Accept": "a/b"}, username="u", password="p"
    )
    assert result == {"result": "Hello"}
    headers = site.requests[1].headers
    assert headers["Accept"] == "a/b"
    assert "X-Key" not in headers
    assert "Authorization" not in headers


@pytest.mark.parametrize("key", ["resource", "resource_template"])
async def test_body_follows_a_redirect_only_to_a_listed_site(
    hass, site, make_agent, key
):
    other = f"{URL}:{site.network.ports[80]}/next"
    site.redirect("/", other, 307)
    hass.config.allowlist_external_urls = {URL}
    address = {key: URL if key == "resource" else "{{ q }}"}
    agent = await make_agent(asking("rest", **address, method="POST", payload=KEY))
    assert "another site" in (await agent.run("ask", {"q": URL}))["error"]
    assert len(site.requests) == 1
    hass.config.allowlist_external_urls = {URL, other}
    assert await agent.run("ask", {"q": URL}) == {"result": "Hello"}
    assert site.requests[-1].method == "POST"


async def test_value_cannot_steer_a_redirect(hass, site, make_agent):
    other = f"{URL}:{site.network.ports[80]}/next"
    site.redirect("/", other)
    agent = await make_agent(asking("rest", params={"to": "{{ q }}"}))
    assert "another site" in (await agent.run("ask", {"q": other}))["error"]
    assert len(site.requests) == 1
    hass.config.allowlist_external_urls = {other}
    assert await agent.run("ask", {"q": other}) == {"result": "Hello"}


async def test_whole_url_goes_through_the_guard(hass, site, make_agent):
    url = "https://example.com/a"
    agent = await make_agent(
        asking(
            "rest",
            resource_template="{{ q }}",
            headers={"X-Key": KEY, "User-Agent": "mine"},
            username="u",
            password="p",
        )
    )
    assert "Access denied" in (await agent.call("ask", {"q": url}))["error"]
    assert not site.requests

    agent.server.queue(tool_calls(call("ask", {"q": url})))
    assert tool_results(await agent.request(f"Read {url}")) == [{"result": "Hello"}]
    headers = site.requests[0].headers
    assert headers["User-Agent"] == "mine"
    assert "X-Key" not in headers
    assert "Authorization" not in headers

    hass.config.allowlist_external_urls = {URL}
    assert await agent.run("ask", {"q": f"{URL}/a"}) == {"result": "Hello"}
    assert site.requests[1].headers["X-Key"] == KEY


async def test_no_body_goes_to_an_unlisted_host(site, make_agent):
    agent = await make_agent(
        asking("rest", resource_template="{{ q }}", method="POST", payload=KEY)
    )
    agent.server.queue(tool_calls(call("ask", {"q": "https://example.com/"})))
    [result] = tool_results(await agent.request("See https://example.com/"))
    assert "nothing is sent" in result["error"]
    assert not site.requests


@pytest.mark.parametrize(
    ("source", "schema", "value"),
    [
        ("http://{{ q }}/", STRING, "127.0.0.1"),
        ("http://{{ q }}/", {"type": "integer"}, 2130706433),
        ("http://127.0.0.1{{ q }}/", STRING, "@other.example"),
        ("http://127.0.0.1{{ q }}/", STRING, ".other.example"),
        ("http://127.0.0.1{{ q }}.example.com/", STRING, "/"),
        ("http://{{ q }}.example.com/", STRING, "/127.0.0.1/"),
        ("http://{{ q }}.example.com/", STRING, "127.0.0.1#"),
        ("http://127.0.0.1/a/{{ q }}/b", STRING, ".."),
    ],
)
async def test_value_cannot_leave_the_address(site, ask, source, schema, value):
    assert "error" in await ask(
        value, resource_template=source, properties={"q": schema}
    )
    assert not site.requests


@pytest.mark.parametrize(
    ("source", "schema", "value", "asked"),
    [
        ("http://127.0.0.{{ q }}/", {"type": "integer"}, 1, "/"),
        ("http://127.0.0.1{{ q }}", STRING, "/a/b?c", "/a/b%3Fc"),
        ("http://{{ q }}:p@127.0.0.1/", STRING, "a@b/", "/"),
        ("{{ states('sensor.base') }}/{{ q }}", STRING, "a/b", "/a%2Fb"),
        (URL + "/{{ q }}", {"enum": ["a/b"]}, "a/b", "/a/b"),
    ],
)
async def test_own_address(hass, site, ask, source, schema, value, asked):
    hass.states.async_set("sensor.base", URL)
    await ask(value, resource_template=source, properties={"q": schema})
    assert site.asked == [f"127.0.0.1{asked}"]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({}, "needs resource"),
        ({"resource": URL, "resource_template": URL}, "resource"),
        ({"resource": URL, "encoding": "nope"}, "unknown encoding"),
    ],
)
async def test_mistakes(hass, keys, cause):
    text = stored({"functions": [function("ask", {"type": "rest", **keys})]})
    [problem] = (await async_parse_specs(Toolkit(hass), text["functions"])).problems
    assert cause in problem.cause
