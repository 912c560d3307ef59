"""The page's endpoints that carry whole files."""

from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import ExitStack, suppress
from functools import partial
from http import HTTPStatus
from itertools import count
from pathlib import Path
import shutil
import tempfile
from typing import Any
from urllib.parse import quote

import aiofiles
from aiohttp import BodyPartReader, hdrs, web
import probatio

from homeassistant.components import conversation
from homeassistant.components.http.decorators import require_admin
from homeassistant.core import Event, HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError, Unauthorized
from homeassistant.helpers.http import KEY_HASS, HomeAssistantView

from ..const import DOMAIN, EVENT_FILE_ACCESS
from ..conversation import Answer
from ..files import Access, FileError, async_on_disk
from ..files.audit import audited
from ..files.errors import os_errors
from ..files.write.places import check_name
from ..files.write.uploads import Upload, check_size
from ..runtime import async_get_runtime, async_require_running
from ..services.ask import async_ask, async_get_agent_entity, open_session
from .access import async_access
from .conversations import Conversations
from .sources import last_calls, sheets_of, sought_words, sources_of

_CHUNK_BYTES = 1 << 20
_STATUSES = {
    "access_denied": HTTPStatus.FORBIDDEN,
    "already_exists": HTTPStatus.CONFLICT,
    "conversation_ended": HTTPStatus.GONE,
    "file_not_found": HTTPStatus.NOT_FOUND,
    "not_loaded": HTTPStatus.SERVICE_UNAVAILABLE,
    "upload_too_large": HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
}
_QUESTION = probatio.Schema(
    {
        probatio.Required("agent_id"): str,
        probatio.Required("text"): str,
        "conversation_id": probatio.Maybe(str),
        "language": probatio.Maybe(str),
        "path": probatio.Maybe(str),
        "filename": probatio.Maybe(str),
    }
)

type _Reply = Coroutine[Any, Any, web.StreamResponse]


def _endpoint[V: HomeAssistantView](
    handler: Callable[[V, web.Request, Access], _Reply],
) -> Callable[[V, web.Request], _Reply]:
    """Admit administrators only, and answer a refusal with what words it."""

    @require_admin
    async def handle(view: V, request: web.Request) -> web.StreamResponse:
        try:
            runtime = async_require_running(request.app[KEY_HASS])
            access = await async_access(runtime, view.context(request))
            return await handler(view, request, access)
        except Unauthorized:
            raise
        except HomeAssistantError as err:
            key = err.translation_key or "failed"
            status = _STATUSES.get(key, HTTPStatus.BAD_REQUEST)
            placeholders = err.translation_placeholders
            if isinstance(err, FileError):
                key, placeholders = err.cause
            # The same keys as in an error of the websocket.
            error = {"translation_key": key, "translation_placeholders": placeholders}
            return view.json({"code": key, "message": str(err), **error}, status)

    return handle


def _path(request: web.Request) -> str:
    """Decode `path` from hex: core's URL filter and signing trip over real names."""
    try:
        return bytes.fromhex(request.query.get("path", "")).decode()
    except ValueError as err:
        raise web.HTTPBadRequest from err


class FileView(HomeAssistantView):
    """Uploads and downloads the workspace file that `path` names."""

    url = f"/api/{DOMAIN}/file"
    name = f"api:{DOMAIN}:file"

    @_endpoint
    async def put(self, request: web.Request, access: Access) -> web.StreamResponse:
        """Store the body. An existing file is kept unless `replace` is true."""
        hass, path = request.app[KEY_HASS], _path(request)
        replace = request.query.get("replace") == "true"
        read = partial(request.content.read, _CHUNK_BYTES)
        chunks = _chunks(read, path, request.content_length or 0)
        writer = async_get_runtime(hass).files.writer
        upload = Upload(access.guard, path, replace=replace)
        await writer.async_upload(access, upload, chunks)
        return self.json({"path": path})

    @_endpoint
    async def get(self, request: web.Request, access: Access) -> web.StreamResponse:
        """Send a file in a way that no browser shows or runs."""
        hass, path = request.app[KEY_HASS], _path(request)
        with audited(hass, access.caller, "read", path):
            members = async_get_runtime(hass).files.reader.members
            file = await members.async_open(access.guard, path)
        name = quote(Path(path).name, safe="")
        response = web.StreamResponse(
            headers={
                hdrs.CONTENT_TYPE: "application/octet-stream",
                hdrs.CONTENT_DISPOSITION: f"attachment; filename*=UTF-8''{name}",
                hdrs.CACHE_CONTROL: "no-store",
                "Content-Security-Policy": "sandbox; default-src 'none'",
                "X-Content-Type-Options": "nosniff",
            }
        )
        response.content_length = file.size
        response.force_close()  # A file that shrinks must not leave the client waiting.
        with suppress(ConnectionError, FileError):
            await response.prepare(request)
            for start in range(0, file.size, _CHUNK_BYTES):
                await response.write(
                    await async_on_disk(file.read, start, _CHUNK_BYTES)
                )
        return response


class AskView(HomeAssistantView):
    """Takes a form: a question in JSON, then the file that its `filename` names."""

    url = f"/api/{DOMAIN}/ask"
    name = f"api:{DOMAIN}:ask"

    def __init__(self, conversations: Conversations) -> None:
        """Take the conversations that a question may continue."""
        self._conversations = conversations

    @_endpoint
    async def post(self, request: web.Request, access: Access) -> web.StreamResponse:
        """Take a turn, and tell which files it used."""
        hass, context = request.app[KEY_HASS], access.caller.context
        if request.content_type != "multipart/form-data":
            raise web.HTTPBadRequest
        try:
            form = await request.multipart()
            question = _QUESTION(await _part(await form.next()).json())
        except ValueError as err:
            raise web.HTTPBadRequest from err
        agent = async_get_agent_entity(hass, question["agent_id"])
        conversations = self._conversations
        if earlier := question.get("conversation_id"):
            conversations.async_require(earlier, context)
        files, uses = [], []

        @callback
        def record(event: Event) -> None:
            use = {key: event.data[key] for key in ("action", "path", "refused")}
            if event.context.id == context.id and use not in uses:
                uses.append(use)

        with ExitStack() as copies:
            if path := question.get("path"):
                files.append(await _async_attach(hass, copies, access, path))
            if name := question.get("filename"):
                read = partial(_part(await form.next()).read_chunk, _CHUNK_BYTES)
                files.append(await _async_copy(hass, copies, read, name))
            unsubscribe = hass.bus.async_listen(EVENT_FILE_ACCESS, record)
            try:
                result = await async_ask(
                    hass,
                    context,
                    agent.entity_id,
                    question["text"],
                    earlier,
                    files,
                    copies,
                    question.get("language"),
                )
            finally:
                unsubscribe()
        conversation_id = result.conversation_id
        assert conversation_id is not None
        conversations.async_keep(conversation_id, context)
        answer = result.response.speech.get("plain", {}).get("speech", "")
        citations = result.citations if isinstance(result, Answer) else ()
        with (
            open_session(hass, conversation_id, context) as session,
            conversation.async_get_chat_log(hass, session) as chat_log,
        ):
            calls = last_calls(chat_log.content)
        words = sought_words(calls, question["text"], answer)
        sources = await hass.async_add_executor_job(
            sources_of, citations, words, answer
        )
        return self.json(
            result.as_dict()
            | {
                "files": uses,
                "sources": sources,
                "words": words,
                "sheets": sheets_of(calls),
            }
        )


def _part(part: object) -> BodyPartReader:
    if not isinstance(part, BodyPartReader):
        raise web.HTTPBadRequest
    return part


async def _async_attach(
    hass: HomeAssistant, copies: ExitStack, access: Access, path: str
) -> Path:
    """Return where a file is on disk. One inside a mail or an archive is copied."""
    members = async_get_runtime(hass).files.reader.members
    file = await members.async_open(access.guard, path)
    if file.real:
        return Path(access.guard.absolute(file.name))
    starts = count(0, _CHUNK_BYTES)
    return await _async_copy(
        hass,
        copies,
        lambda: async_on_disk(file.read, next(starts), _CHUNK_BYTES),
        Path(file.name).name,
    )


async def _async_copy(
    hass: HomeAssistant,
    copies: ExitStack,
    read: Callable[[], Awaitable[bytes]],
    name: str,
) -> Path:
    """Keep a file for one conversation, outside the workspace."""
    check_name(name)
    folder = await hass.async_add_executor_job(tempfile.mkdtemp)
    copies.callback(lambda: hass.async_add_executor_job(shutil.rmtree, folder, True))
    path = Path(folder, name)
    with os_errors(name):
        async with aiofiles.open(path, "xb") as file:
            async for chunk in _chunks(read, name):
                await file.write(chunk)
    return path


async def _chunks(
    read: Callable[[], Awaitable[bytes]], name: str, announced: int = 0
) -> AsyncIterator[bytes]:
    check_size(announced, name)
    size = 0
    while chunk := await read():
        check_size(size := size + len(chunk), name)
        yield chunk
