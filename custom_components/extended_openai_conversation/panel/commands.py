"""The page's websocket commands."""

from collections.abc import Awaitable, Callable
from dataclasses import asdict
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

from ..const import DOMAIN
from ..files import Abilities, Access, FileError, Mode, Paging, Source, async_on_disk
from ..files.write import changes, trash, uploads
from ..files.write.restoring import list_versions, restore
from ..knowledge import async_list, async_search
from ..runtime import Runtime, async_require_running
from .access import async_access

type _Json = dict[str, Any]
type _Command = Callable[[Runtime, Access, _Json], Awaitable[_Json | None]]


def _local(path: str) -> str:
    """Keep a file that is named like kb:1 a file."""
    return f"./{path}" if Source.of(path) else path


async def _list(runtime: Runtime, access: Access, msg: _Json) -> _Json:
    library = runtime.library
    listing = await async_list(
        library, access, _local(msg["path"]), msg["pattern"], msg["offset"]
    )
    added = {
        root.name: {
            "admin_only": root.admin_only,
            "away": library.is_away(root.name),
        }
        for root in access.guard.named_roots
    }
    paths = [entry["path"] for entry in listing["entries"]]
    return listing | {"added": added} | await _status(runtime, access, {"paths": paths})


async def _status(runtime: Runtime, _: Access, msg: _Json) -> _Json:
    library = runtime.library
    return {
        "waiting": library.waiting,
        "scans": {"waiting": len(library.scans.queued), "note": library.scans.note},
        "statuses": {
            path: asdict(status)
            for path in msg["paths"]
            if (status := library.status(path))
        },
    }


async def _search(runtime: Runtime, access: Access, msg: _Json) -> _Json:
    return (await async_search(runtime.library, access, msg["query"])).data


async def _read(runtime: Runtime, access: Access, msg: _Json) -> _Json:
    paging = Paging(**{key: msg[key] for key in ("offset", "limit", "column", "mode")})
    path = _local(msg["path"])
    reading = await runtime.files.reader.async_read(
        access, path, paging, Abilities(vision=True)
    )
    return {
        "result": reading.data,
        "pictures": [picture.data_url for picture in reading.pictures],
    }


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
    deleted = await async_on_disk(trash.list_deleted, access.guard)
    return {"deleted": deleted, "days": trash.KEPT_DAYS}


_PATH: dict[Any, Any] = {probatio.Required("path"): str}
_DELETED: dict[Any, Any] = {**_PATH, probatio.Required("deleted_id"): str}
_OFFSET: dict[Any, Any] = {probatio.Optional("offset", default=0): int}
_COMMANDS: dict[str, tuple[_Command, dict[Any, Any]]] = {
    "list": (
        _list,
        {**_PATH, **_OFFSET, probatio.Optional("pattern", default=""): str},
    ),
    "status": (_status, {probatio.Required("paths"): [str]}),
    "search": (_search, {probatio.Required("query"): str}),
    "read": (
        _read,
        {
            **_PATH,
            **_OFFSET,
            probatio.Optional("limit", default=0): int,
            probatio.Optional("column", default=0): int,
            probatio.Optional("mode", default="text"): probatio.Coerce(Mode),
        },
    ),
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
def async_register_commands(hass: HomeAssistant) -> None:
    """Register every command, for administrators only."""
    for name, (command, fields) in _COMMANDS.items():
        _register(hass, name, command, fields)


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
        except FileError as err:  # The user is told, so the log need not be.
            connection.send_error(msg["id"], err.key, str(err))

    async_register_command(hass, handle)
