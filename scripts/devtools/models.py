"""Find a real model for the demo to talk to."""

from dataclasses import dataclass, field
import json
import os
from typing import Any
import urllib.parse
import urllib.request

from .client import HAError

OPENAI_URL = "https://api.openai.com/v1"
# OpenAI's reasoning models refuse tools over Chat Completions.
OPENAI_MODEL = "gpt-4o-mini"
OLLAMA_PORT = 11434
LOOKUP_TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class Model:
    """A model on a Chat Completions server."""

    base_url: str
    name: str
    api_key: str | None = field(default=None, repr=False)
    # Fields of the agent's form that this model needs.
    settings: dict[str, Any] = field(default_factory=dict)


def ollama_model(url: str, name: str, **settings: Any) -> Model:
    """Return a model that Ollama serves."""
    # Small models call tools reliably only when they do not sample.
    settings["advanced"] = {"temperature": 0}
    return Model(f"{url}/v1", name, settings=settings)


def fetch_json(url: str, body: object = None, api_key: str | None = None) -> Any:
    """GET a JSON document, or POST `body` for one."""
    headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(url, data, headers)  # noqa: S310
    with urllib.request.urlopen(request, timeout=LOOKUP_TIMEOUT_SECONDS) as reply:  # noqa: S310
        return json.load(reply)


def find_model(name: str | None) -> Model | None:
    """Return the model that the environment points to, else one of a running Ollama."""
    api_key = os.environ.get("OPENAI_API_KEY")
    if base_url := os.environ.get("OPENAI_BASE_URL", "").rstrip("/"):
        return Model(base_url, name or _first_model(base_url, api_key), api_key)
    if api_key:
        return Model(OPENAI_URL, name or OPENAI_MODEL, api_key)
    return _running_ollama(name)


def _first_model(base_url: str, api_key: str | None) -> str:
    try:
        return fetch_json(f"{base_url}/models", api_key=api_key)["data"][0]["id"]
    except (OSError, LookupError, TypeError, ValueError) as err:
        raise HAError(
            f"Could not get a model's name from {base_url}/models: {err}. "
            "Check OPENAI_BASE_URL, or name one with --model."
        ) from err


def _running_ollama(name: str | None) -> Model | None:
    host = (os.environ.get("OLLAMA_HOST") or "127.0.0.1").rstrip("/")
    if "://" not in host:
        has_port = urllib.parse.urlsplit(f"//{host}").port
        host = f"http://{host}" if has_port else f"http://{host}:{OLLAMA_PORT}"
    try:
        installed = fetch_json(f"{host}/api/tags")["models"]
    except OSError:
        return None
    if name:
        return ollama_model(host, name)
    for model in installed:
        details = fetch_json(f"{host}/api/show", {"model": model["name"]})
        if "tools" in details.get("capabilities", ()):
            return ollama_model(host, model["name"])
    print(f"Ollama is running at {host}, but none of its models can call tools.")
    return None
