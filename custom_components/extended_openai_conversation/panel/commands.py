"""The page's websocket commands."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import probatio

from homeassistant.components.websocket_api import async_register_command
from homeassistant.components.websocket_api.connection import ActiveConnection
from homeassistant.components.websocket_api.decorators import (
    async_response,
    require_admin,
    websocket_command,
)
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.debounce import Debouncer

from ..const import DOMAIN, LOGGER
from ..files import Access, FileError, async_on_disk
from ..files.access import as_local_path
from ..files.audit import audited
from ..files.write import changes, trash, uploads
from ..files.write.restoring import list_versions, restore
from ..runtime import Runtime, async_get_runtime, async_require_running
from .access import async_access, browsing
from .browsing import async_hits, async_listing, facts_of
from .conversations import Conversations
from .viewing import Place, async_view

type _Json = dict[str, Any]
type _Command = Callable[[Runtime, Access, _Json], Awaitable[_Json | None]]


async def _list(runtime: Runtime, access: Access, msg: _Json) -> _Json:
    path, pattern, offset = as_local_path(msg["path"]), msg["pattern"], msg["offset"]
    return await async_listing(runtime.library, access, path, pattern, offset)


async def _search(runtime: Runtime, access: Access, msg: _Json) -> _Json:
    query, offset = msg["query"], max(msg["offset"], 0)
    return await async_hits(runtime.library, browsing(access), query, offset)


async def _view(
    conversations: Conversations, runtime: Runtime, access: Access, msg: _Json
) -> _Json:
    """Show a file or, given a conversation, its attachment. Opening it is audited."""
    hass, path = runtime.hass, msg["path"]
    if conversation_id := msg.get("conversation_id"):
        access = conversations.async_with_attachments(access, conversation_id)
    else:
        path = as_local_path(path)
    place = Place(*(msg[key] for key in Place._fields))
    caller = (access if msg["opening"] else browsing(access)).caller
    with audited(hass, caller, "read", path):
        view = await async_view(runtime.files.reader, access, path, place)
    return view | facts_of(runtime.library, view["path"])


async def _end(
    conversations: Conversations, _runtime: Runtime, _access: Access, msg: _Json
) -> None:
    conversations.async_end(msg["conversation_id"])


async def _check_download(runtime: Runtime, access: Access, msg: _Json) -> None:
    await runtime.files.reader.members.async_open(access.guard, msg["path"])


async def _check_upload(runtime: Runtime, access: Access, msg: _Json) -> None:
    await async_on_disk(uploads.check_upload, access.guard, msg["path"], False)


def _change(action: str, change: Callable[..., None], *options: str) -> _Command:
    """Return a command that calls `change` with the message's paths and options."""

    async def run(runtime: Runtime, access: Access, msg: _Json) -> None:
        paths = (msg[key] for key in ("path", "new_path") if key in msg)
        chosen = partial(change, **{key: msg[key] for key in options})
        await runtime.files.writer.async_change(access, action, chosen, *paths)

    return run


async def _versions(runtime: Runtime, access: Access, msg: _Json) -> _Json:
    found = async_on_disk(list_versions, access.guard, msg.get("path"))
    return {"versions": await found}


async def _deleted(_runtime: Runtime, access: Access, _msg: _Json) -> _Json:
    return {"deleted": await async_on_disk(trash.list_deleted, access.guard)}


_PATH: dict[Any, Any] = {probatio.Required("path"): str}
_DELETED: dict[Any, Any] = {**_PATH, probatio.Required("deleted_id"): str}
_POSITION = probatio.All(int, probatio.Range(min=0))
_OFFSET: dict[Any, Any] = {probatio.Optional("offset", default=0): int}
_VIEW: dict[Any, Any] = {
    **_PATH,
    **{
        probatio.Optional(key, default=0): _POSITION
        for key in ("page", "line", "column")
    },
    **{
        probatio.Optional(key, default=False): bool
        for key in ("as_text", "seek", "opening")
    },
    probatio.Optional("words", default=""): str,
    probatio.Optional("sheets", default=list): [str],
    probatio.Optional("conversation_id"): str,
}
_END: dict[Any, Any] = {probatio.Required("conversation_id"): str}
_COMMANDS: dict[str, tuple[_Command, dict[Any, Any]]] = {
    "list": (
        _list,
        {**_PATH, **_OFFSET, probatio.Optional("pattern", default=""): str},
    ),
    "search": (_search, {probatio.Required("query"): str, **_OFFSET}),
    "check_download": (_check_download, _PATH),
    "check_upload": (_check_upload, _PATH),
    "make_folder": (_change("write", changes.make_folder), _PATH),
    "rename": (
        _change("rename", changes.rename),
        {**_PATH, probatio.Required("new_path"): str},
    ),
    "delete": (
        _change("delete", changes.delete, "for_good"),
        {**_PATH, probatio.Optional("for_good", default=False): bool},
    ),
    "deleted": (_deleted, {}),
    "undelete": (_change("write", trash.undelete, "deleted_id"), _DELETED),
    "purge": (_change("delete", trash.purge, "deleted_id"), _DELETED),
    "versions": (_versions, {probatio.Optional("path"): str}),
    "restore": (
        _change("write", restore, "version"),
        {**_PATH, probatio.Required("version"): str},
    ),
}


@callback
def async_register_commands(hass: HomeAssistant, conversations: Conversations) -> None:
    """Register every command, for administrators only."""
    for name, (command, fields) in _COMMANDS.items():
        _register(hass, name, command, fields)
    _register(hass, "view", partial(_view, conversations), _VIEW)
    _register(hass, "end", partial(_end, conversations), _END)
    async_register_command(hass, _subscribe)


@require_admin
@websocket_command({"type": f"{DOMAIN}/subscribe"})
@callback
def _subscribe(hass: HomeAssistant, connection: ActiveConnection, msg: _Json) -> None:
    """Tell the page that files came, went or were indexed, once a second at most."""
    tell = callback(lambda: connection.send_event(msg["id"]))
    telling = Debouncer(hass, LOGGER, cooldown=1, immediate=True, function=tell)
    library = async_get_runtime(hass).library
    unsubscribe = library.async_subscribe(lambda _: telling.async_schedule_call())

    def end() -> None:
        unsubscribe()
        telling.async_shutdown()

    connection.subscriptions[msg["id"]] = end
    connection.send_result(msg["id"])


def _register(
    hass: HomeAssistant, name: str, command: _Command, fields: dict[Any, Any]
) -> None:
    @require_admin
    @websocket_command({"type": f"{DOMAIN}/{name}", **fields})
    @async_response
    async def handle(
        hass: HomeAssistant, connection: ActiveConnection, msg: _Json
    ) -> None:
        runtime = async_require_running(hass)
        access = await async_access(runtime, connection.context(msg))
        try:
            connection.send_result(msg["id"], await command(runtime, access, msg))
        except FileError as err:  # Sent to the page, without a line in the log.
            key, placeholders = err.cause
            connection.send_error(
                msg["id"], err.key, str(err), key, DOMAIN, placeholders
            )

    async_register_command(hass, handle)
