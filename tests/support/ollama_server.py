"""A scripted server that passes for an Ollama, and replies in its own format."""

import json
from typing import Any, override

from aiohttp import web

from .model_server import MODEL, Json, ModelServer, Reply


class OllamaServer(ModelServer):
    """Describes one model. Only chats and embeddings come from the queue."""

    def __init__(self) -> None:
        """Start with a model that calls tools, and is not in memory."""
        super().__init__()
        self.capabilities = ["completion", "tools"]
        self.trained_context = 131_072
        self.parameters = ""
        self.loaded_context: int | None = None

    @override
    def add_routes(self, router: web.UrlDispatcher) -> None:
        router.add_get("/", self._greet)
        router.add_get("/api/{list:tags|ps}", self._list)
        router.add_post("/api/show", self._show)
        super().add_routes(router)

    async def _greet(self, _: web.Request) -> web.Response:
        return web.Response(text="Ollama is running")

    async def _list(self, http: web.Request) -> web.Response:
        model = {"model": f"{MODEL}:latest", "context_length": self.loaded_context}
        listed = self.loaded_context or http.match_info["list"] == "tags"
        return web.json_response({"models": [model] if listed else []})

    async def _show(self, _: web.Request) -> web.Response:
        info = {"general.architecture": "x", "x.context_length": self.trained_context}
        return web.json_response(
            {
                "model_info": info,
                "capabilities": self.capabilities,
                "parameters": self.parameters,
            }
        )


def lines(*chunks: Json) -> Reply:
    """Stream these chunks and no more."""
    return Reply([f"{json.dumps(chunk)}\n".encode() for chunk in chunks])


def delta(**message: Any) -> Json:
    """Return one chunk, such as `delta(content="Hi")`."""
    return {"message": {"role": "assistant", **message}, "done": False}


def reply(*deltas: Json, reason: str = "stop") -> Reply:
    """Stream these chunks, and the last one with its counts."""
    counts = {"prompt_eval_count": 70, "eval_count": 7}
    return lines(*deltas, delta() | {"done": True, "done_reason": reason, **counts})


def text(*pieces: str) -> Reply:
    """Stream an answer, one chunk for each piece."""
    return reply(*(delta(content=piece) for piece in pieces))


def call(name: str, arguments: Json) -> Json:
    """Return the chunk that calls a tool."""
    return delta(tool_calls=[{"function": {"name": name, "arguments": arguments}}])


def http_error(status: int, message: str) -> Reply:
    """Fail with Ollama's error body."""
    return Reply(body={"error": message}, status=status)
