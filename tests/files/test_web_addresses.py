"""Which addresses a URL may lead to. No connection here leaves the test."""

import pytest

from .web import mock_network, refusal

NOT_PUBLIC = [
    "0.0.0.0",
    "10.1.2.3",
    "100.64.0.1",
    "127.0.0.1",
    "169.254.1.1",
    "172.30.32.2",
    "192.168.1.1",
    "198.18.0.1",
    "224.0.0.251",
    "255.255.255.255",
    "::",
    "::1",
    "fd00::1",
    "fe80::1",
    "fec0::1",
    "ff0e::1",
    "::ffff:192.168.1.1",
    "::ffff:0:192.168.1.1",
    "::192.168.1.1",
    "64:ff9b::192.168.1.1",
    "64:ff9b:1::1",
    "2002:c0a8:101::1",
    "2001:0:4136:e378:8000:63bf:3f57:fefe",
    "2a00:1450::5efe:192.168.1.1",
    "2a00:1450::200:5efe:10.0.0.1",
]
PUBLIC = "93.184.215.14"


@pytest.fixture
def network(hass, agent, monkeypatch):
    """Return the mocked network."""
    return mock_network(hass, monkeypatch)


async def test_private_addresses(hass, network):
    """Neither a name nor a literal reaches an address that is not public."""
    for address in NOT_PUBLIC:
        network.names["example.com"] = [address]
        for host in ("example.com", f"[{address}]" if ":" in address else address):
            error = await refusal(hass, f"https://{host}/a")
            assert error.translation_key == "url_not_public", (host, address)
    assert not network.tried


async def test_public_address(hass, network):
    """Of a name's addresses, only the public one is tried."""
    network.names["example.com"] = ["192.168.1.1", "::1", PUBLIC]
    error = await refusal(hass, "https://example.com/a")
    assert error.translation_key == "download_failed"
    assert set(network.tried) == {PUBLIC}


async def test_rebinding(hass, network):
    """The answer that was judged is the one that is used."""
    answers = iter([[PUBLIC], ["192.168.1.1"]])
    network.names["example.com"] = lambda: next(answers)
    await refusal(hass, "https://example.com/a")
    assert network.tried == [PUBLIC]


async def test_other_spellings_of_loopback(hass, network):
    """Numbers that the system would take for an address get nowhere."""
    for host in (
        "2130706433",
        "127.1",
        "0177.0.0.1",
        "0x7f.1",
        "①②⑦.0.0.1",
        "[::1%25lo]",
    ):
        error = await refusal(hass, f"https://{host}/a")
        assert error.translation_key in {"url_invalid", "url_not_public"}, host
    assert not network.tried


async def test_invalid(hass, network):
    """A broken URL is named so, without its password."""
    for url in (
        "https://",
        "https://me:hunter2@/a",
        "https://me:hunter2@example.com:99999/",
        "https://me:hunter2@[::1/",
        "https://me:hunter2/x@example.com/",
    ):
        error = await refusal(hass, url)
        assert error.translation_key == "url_invalid", url
        assert "hunter2" not in str(error)
    assert not network.tried


async def test_unknown_name(hass, network):
    """A name that does not exist is a failure, not a refusal."""
    network.names["example.com"] = []
    assert "not known" in str(await refusal(hass, "https://example.com/a"))


async def test_allowlist(hass, network):
    """A listed URL is compared by its parts."""
    hass.config.allowlist_external_urls = {"http://nas.example:8080/docs/"}
    network.names = dict.fromkeys(("nas.example", "nas.example.com"), ("10.0.0.5",))
    for url in (
        "http://nas.example/docs/a",
        "https://nas.example:8080/docs/a",
        "http://nas.example.com:8080/docs/a",
        "http://nas.example:8080@nas.example.com/docs/a",
        "http://nas.example:8080/docs-old/a",
        "http://nas.example:8080/docs/../admin",
        "http://nas.example:8080/docs/%2e%2e/admin",
        "http://nas.example:8080/docs/..%2Fadmin",
        "http://nas.example:8080/docs/..%5Cadmin",
        "http://nas.example:8080/docs/..;/admin",
    ):
        error = await refusal(hass, url)
        assert error.translation_key in {"url_not_https", "url_not_public"}, url
    assert not network.tried

    for url in ("http://NAS.example:8080/docs", "http://nas.example:8080/docs/a?b=1"):
        await refusal(hass, url)
    assert network.tried == ["10.0.0.5"] * 2
