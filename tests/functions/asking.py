"""Specs that ask a server on loopback."""

from tests.common import STRING, function

URL = "http://127.0.0.1"
"""The `site` fixture answers here."""
TEXT = {"q": STRING}


def asking(kind, properties=None, **keys):
    """Return the spec `ask(q)`."""
    if "resource_template" not in keys:
        keys.setdefault("resource", f"{URL}/")
    return function("ask", {"type": kind, **keys}, properties or TEXT)
