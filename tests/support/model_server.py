"""A scripted model server on loopback, for tests and benchmarks.

The server knows no wire format: it records each request and plays the next `Reply`.
The functions at the end of this module build Chat Completions replies.

    async with ModelServer() as server:  # or: with ModelServer().in_thread()
        server.queue(tool_calls(call("read_file", {"filename": "a.txt"})), text("Hi"))
        ...  # point a client at server.base_url
        server.requests[-1].body["messages"]
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from inspect import isawaitable
from itertools import count
import json
from threading import Thread
from typing import Any, Self

from aiohttp import web

MODEL = "scripted-model"
DONE = "[DONE]"

type Json = dict[str, Any]
# A mapping or a string is one `data:` line, bytes go out as they are, and a coroutine
# function is awaited, which holds the stream at that point.
type Event = Json | str | bytes | Callable[[], Awaitable[object]]
type Responder = Callable[[Request], Reply | Awaitable[Reply]]


@dataclass
class Request:
    """One request as the server received it."""

    path: str  # with its query string
    headers: Mapping[str, str]  # case-insensitive
    raw: bytes

    @cached_property
    def body(self) -> Any:
        """Return the parsed JSON body."""
        return json.loads(self.raw)


@dataclass
class Reply:
    """A stream of server-sent `events`, or else a JSON `body`."""

    events: Sequence[Event] | None = None
    body: Any = None
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    broken: bool = False  # drop the connection after the events


def sse(data: Json | str, name: str | None = None) -> bytes:
    """Encode one server-sent event."""
    head = f"event: {name}\n" if name else ""
    payload = data if isinstance(data, str) else json.dumps(data)
    return f"{head}data: {payload}\n\n".encode()


class ModelServer:
    """Answer every POST from the queue, then from `responder`."""

    def __init__(
        self,
        responder: Responder | None = None,
        *,
        models: Sequence[str] = (MODEL,),
        port: int = 0,
    ) -> None:
        """Prepare a server; port 0 takes a free one."""
        self.responder = responder
        self.models = list(models)
        self.models_reply: Reply | None = None  # replaces the list of models
        self.api_key: str | None = None  # when set, any other bearer token gets a 401
        self.port = port
        self.requests: list[Request] = []
        self.model_list_requests: list[Request] = []
        self.pending: deque[Reply | Responder] = deque()
        self._runner: web.AppRunner | None = None

    @property
    def base_url(self) -> str:
        """Return the address to give to a client."""
        return f"http://127.0.0.1:{self.port}/v1"

    def queue(self, *replies: Reply | Responder) -> None:
        """Add replies, or functions that make one, each for one POST."""
        self.pending.extend(replies)

    def add_routes(self, router: web.UrlDispatcher) -> None:
        """Say which requests are answered."""
        router.add_get("/{prefix:.*}models", self._list_models)
        router.add_post("/{path:.*}", self._post)

    async def start(self) -> None:
        """Listen, in the running loop."""
        app = web.Application(client_max_size=256 * 2**20)
        self.add_routes(app.router)
        self._runner = web.AppRunner(
            app, access_log=None, handler_cancellation=True, shutdown_timeout=1
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port).start()
        self.port = self._runner.addresses[0][1]

    async def stop(self) -> None:
        """Stop listening; `start` then listens on the same port again."""
        runner, self._runner = self._runner, None
        if runner:
            await runner.cleanup()

    async def __aenter__(self) -> Self:
        """Start the server."""
        await self.start()
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        """Stop the server."""
        await self.stop()

    @contextmanager
    def in_thread(self) -> Iterator[Self]:
        """Serve from a background thread with a loop of its own."""
        loop = asyncio.new_event_loop()
        thread = Thread(target=loop.run_forever, name="model-server", daemon=True)
        thread.start()
        try:
            asyncio.run_coroutine_threadsafe(self.start(), loop).result()
            yield self
        finally:
            asyncio.run_coroutine_threadsafe(self.stop(), loop).result()
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.close()

    def _refusal(self, request: Request) -> Reply | None:
        if (
            self.api_key
            and request.headers.get("Authorization") != f"Bearer {self.api_key}"
        ):
            return http_error(401, "Incorrect API key provided", code="invalid_api_key")
        return None

    async def _list_models(self, http: web.Request) -> web.StreamResponse:
        request = Request(http.path_qs, http.headers, b"")
        self.model_list_requests.append(request)
        data = [{"id": name, "object": "model"} for name in self.models]
        listing = Reply(body={"object": "list", "data": data})
        return await _send(http, self._refusal(request) or self.models_reply or listing)

    async def _post(self, http: web.Request) -> web.StreamResponse:
        request = Request(http.path_qs, http.headers, await http.read())
        self.requests.append(request)
        return await _send(
            http, self._refusal(request) or await self._next_reply(request)
        )

    async def _next_reply(self, request: Request) -> Reply:
        source = self.pending.popleft() if self.pending else self.responder
        if source is None:
            return http_error(400, "The script has no reply for this request")
        reply = source if isinstance(source, Reply) else source(request)
        return await reply if isawaitable(reply) else reply


async def _send(http: web.Request, reply: Reply) -> web.StreamResponse:
    if reply.events is None:
        return web.json_response(reply.body, status=reply.status, headers=reply.headers)
    response = web.StreamResponse(
        status=reply.status,
        headers={"Content-Type": "text/event-stream", **reply.headers},
    )
    with suppress(ConnectionError):  # a client may hang up at any point
        await response.prepare(http)
        for event in reply.events:
            if callable(event):
                await event()
            else:
                await response.write(event if isinstance(event, bytes) else sse(event))
        if not reply.broken:
            await response.write_eof()
        elif http.transport:
            http.transport.close()
    return response


# Chat Completions

_call_ids = count(1)


def _envelope(**fields: Any) -> Json:
    return {
        "id": "chat-1",
        "object": "chat.completion.chunk",
        "created": 0,
        "model": MODEL,
    } | fields


def chunk(finish_reason: str | None = None, **delta: Any) -> Json:
    """Return one chunk, such as `chunk(content="Hi")` or `chunk("stop")`."""
    return _envelope(
        choices=[{"index": 0, "delta": delta, "finish_reason": finish_reason}]
    )


def usage(prompt_tokens: int, completion_tokens: int = 1) -> Json:
    """Return the chunk without choices that follows the last one."""
    return _envelope(
        choices=[],
        usage={
            "prompt_tokens": prompt_tokens,
            "completion_tokens": completion_tokens,
            "total_tokens": prompt_tokens + completion_tokens,
        },
    )


def chunks(*events: Event, prompt_tokens: int | None = None) -> Reply:
    """Stream these events, the usage if `prompt_tokens` is given, and the end mark."""
    tail = [] if prompt_tokens is None else [usage(prompt_tokens)]
    return Reply([*events, *tail, DONE])


def text(
    *pieces: str, finish_reason: str = "stop", prompt_tokens: int | None = None
) -> Reply:
    """Stream an answer, one chunk for each piece."""
    return chunks(
        chunk(role="assistant", content=""),
        *(chunk(content=piece) for piece in pieces),
        chunk(finish_reason),
        prompt_tokens=prompt_tokens,
    )


def call(name: str, arguments: object = "{}", call_id: str | None = None) -> Json:
    """Return one tool call. Arguments that are a string go out as they are."""
    encoded = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {
        "id": call_id or f"call_{next(_call_ids)}",
        "type": "function",
        "function": {"name": name, "arguments": encoded},
    }


def tool_calls(
    *calls: Json,
    content: str | None = None,
    finish_reason: str = "tool_calls",
    prompt_tokens: int | None = None,
) -> Reply:
    """Stream calls as OpenAI does: id and name first, then pieces of arguments."""
    events = [chunk(role="assistant", content=content)]
    for index, whole in enumerate(calls):
        arguments = whole["function"]["arguments"]
        head = whole | {
            "index": index,
            "function": whole["function"] | {"arguments": ""},
        }
        events.append(chunk(tool_calls=[head]))
        half = len(arguments) // 2
        events.extend(
            chunk(tool_calls=[{"index": index, "function": {"arguments": piece}}])
            for piece in (arguments[:half], arguments[half:])
        )
    return chunks(*events, chunk(finish_reason), prompt_tokens=prompt_tokens)


def broken_stream(*events: Event) -> Reply:
    """Stream these events, then drop the connection."""
    return Reply([chunk(role="assistant", content=""), *events], broken=True)


def http_error(status: int, message: str = "Scripted failure", **fields: Any) -> Reply:
    """Fail with OpenAI's error body. A client that retries is told not to wait."""
    error = {"message": message, "type": "error", "param": None, "code": None} | fields
    return Reply(body={"error": error}, status=status, headers={"retry-after-ms": "1"})
