"""Ollama's own API, which unlike its /v1 can be asked for a context."""

from yarl import URL


def server_root(address: str) -> URL:
    """Return the server's own address, whichever of its APIs was given."""
    url = URL(address)
    return url.with_path(url.path.rstrip("/").removesuffix("/v1").removesuffix("/api"))
