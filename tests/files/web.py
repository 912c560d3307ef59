"""A TLS server on loopback, and a network in which nothing else can be reached."""

from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from ipaddress import ip_address
import socket
import ssl

from aiohttp import web
from aiohttp.test_utils import RawTestServer
import trustme

from custom_components.extended_openai_conversation.files.web import request
from homeassistant.exceptions import HomeAssistantError
from homeassistant.util import ssl as ssl_util
from tests.common import DOMAIN

LOOPBACK = "127.0.0.1"
HOSTS = ("example.com", "*.example.com", "other.example", "xn--bcher-kva.example")


@dataclass
class Network:
    """What names resolve to, and the connections that were tried."""

    names: dict = field(default_factory=dict)
    """Addresses by name, or a function that gives them. The default is loopback."""
    tried: list = field(default_factory=list)
    ports: dict = field(default_factory=dict)


def mock_network(hass, monkeypatch):
    """Replace the resolver, and fail each connection that is not to loopback."""
    network = Network()
    real_connect = hass.loop.sock_connect

    def getaddrinfo(host, port, *args, **kwargs):
        found = network.names.get(host, [LOOPBACK])
        if not (found := found() if callable(found) else found):
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [
            (socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, port))
            if ip_address(address).version == 4
            else (socket.AF_INET6, socket.SOCK_STREAM, 6, "", (address, port, 0, 0))
            for address in found
        ]

    async def connect(sock, address):
        host, port = address[:2]
        network.tried.append(host)
        if host != LOOPBACK or (port < 1024 and port not in network.ports):
            raise ConnectionRefusedError(111, "Connection refused")
        await real_connect(sock, (host, network.ports.get(port, port)))

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    monkeypatch.setattr(hass.loop, "sock_connect", connect)
    return network


@dataclass
class Site:
    """Answers for every host. A path without a handler gives `Hello`."""

    network: Network
    handlers: dict = field(default_factory=dict)
    requests: list = field(default_factory=list)

    def serve(self, path, body=b"", **options):
        """Give a fixed response."""

        async def handler(_request):
            return web.Response(body=body, **options)

        self.handlers[path] = handler

    def redirect(self, path, location, status=302, **headers):
        """Give a redirect."""
        self.serve(path, status=status, headers={"Location": location, **headers})

    async def handle(self, incoming):
        """Answer a request."""
        incoming["body"] = await incoming.read()
        self.requests.append(incoming)
        if handler := self.handlers.get(incoming.path):
            return await handler(incoming)
        return web.Response(text="Hello")

    @property
    def asked(self):
        """Return the host and target of each request, as they were sent."""
        return [f"{seen.host}{seen.raw_path}" for seen in self.requests]


@asynccontextmanager
async def run_site(hass, monkeypatch):
    """Serve https and http, with loopback standing in for a public address."""
    site = Site(mock_network(hass, monkeypatch))
    authority = trustme.CA()
    server_context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(*HOSTS).configure_cert(server_context)
    client_context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    authority.configure_trust(client_context)
    monkeypatch.setattr(ssl_util, "get_default_context", lambda: client_context)
    is_public = request.is_public
    monkeypatch.setattr(
        request, "is_public", lambda host: host == LOOPBACK or is_public(host)
    )
    secure = RawTestServer(site.handle)
    await secure.start_server(ssl=server_context)
    async with secure, RawTestServer(site.handle) as plain:
        site.network.ports = {443: secure.port, 80: plain.port}
        yield site


async def read(hass, url, **fields):
    """Return the response of the read_file action."""
    return await hass.services.async_call(
        DOMAIN, "read_file", {"path": url, **fields}, True, return_response=True
    )


async def refusal(hass, url):
    """Return the error of the read_file action, or None."""
    try:
        await read(hass, url)
    except HomeAssistantError as err:
        return err
    return None
