"""The integration's actions."""

from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

import probatio

from homeassistant.core import (
    HomeAssistant,
    ServiceCall,
    ServiceResponse,
    SupportsResponse,
    callback,
)
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.service import async_register_admin_service
from homeassistant.util import dt as dt_util

from ..agent.event import sources
from ..agent.request.side_results import MAX_PICTURES
from ..const import CONF_CHAT_MODEL, CONF_MAX_TOKENS, DOMAIN
from ..conversation import Answer
from ..files import Abilities, Access, Caller, FileError, Mode
from ..functions import Call, unknown_tool
from ..functions.types.files import to_paging
from ..knowledge import async_grep, async_list, async_query, async_search
from ..knowledge.listing import SORT_ORDERS
from ..runtime import async_get_runtime, async_require_running
from .ask import async_ask, async_get_agent_entity
from .query_image import async_query_image
from .save_file import CONTENT_FIELDS, async_save_file

_INTEGER = probatio.All(probatio.DefaultTo(0), probatio.Coerce(int))
_TEXT = probatio.All(probatio.DefaultTo(""), cv.string)
_AGENT: dict[Any, Any] = {probatio.Required("agent_id"): cv.string}


def _media_id(value: Any) -> str:
    """Take what the media selector gives, or just its id."""
    return cv.string(
        value.get("media_content_id") if isinstance(value, dict) else value
    )


READ_FILE_FIELDS: dict[Any, Any] = {
    probatio.Required("path"): cv.string,
    **dict.fromkeys(("offset", "limit", "column"), _INTEGER),
    "mode": probatio.Maybe(probatio.In([mode.value for mode in Mode])),
}
LIST_FILES_FIELDS = {
    "path": _TEXT,
    "pattern": _TEXT,
    "offset": _INTEGER,
    "sort": probatio.All(probatio.DefaultTo("name"), probatio.In(SORT_ORDERS)),
    "since": _TEXT,
}
SEARCH_FIELDS = {
    probatio.Required("query"): cv.string,
    "path": _TEXT,
    "offset": _INTEGER,
}
GREP_FIELDS = {
    probatio.Required("pattern"): cv.string,
    "path": _TEXT,
    "offset": _INTEGER,
}
QUERY_TABLE_FIELDS = {"path": _TEXT, "sql": _TEXT}
RUN_FUNCTION_FIELDS = {
    **_AGENT,
    probatio.Required("name"): cv.string,
    probatio.Optional("arguments", default=dict): probatio.All(
        probatio.DefaultTo(dict), dict
    ),
}
QUERY_IMAGE_FIELDS = {
    probatio.Required("config_entry"): cv.string,
    probatio.Required("prompt"): cv.string,
    probatio.Required("images"): probatio.All(
        probatio.EnsureList(),
        probatio.Length(1, MAX_PICTURES),
        [{probatio.Required("url"): cv.string}],
    ),
    "model": cv.string,
    "max_tokens": cv.positive_int,
}
SAVE_FILE_FIELDS = probatio.All(
    {
        probatio.Required("path"): cv.string,
        probatio.Exclusive("content", "content"): cv.string,
        probatio.Exclusive("content_base64", "content"): cv.string,
        probatio.Exclusive("media", "content"): _media_id,
        probatio.Exclusive("mail_part", "content"): {
            probatio.Required(key): cv.string for key in ("entry", "uid", "part")
        },
        probatio.Optional("replace", default=False): cv.boolean,
    },
    cv.has_at_least_one_key(*CONTENT_FIELDS),
)
CANCEL_FIELDS = {probatio.Required("id"): cv.string}
ASK_FIELDS = {
    **_AGENT,
    probatio.Required("text"): cv.string,
    "conversation_id": probatio.Maybe(cv.string),
    "attachments": probatio.All(probatio.EnsureList(), [_media_id]),
}


@callback
def async_setup_services(hass: HomeAssistant) -> None:
    """Register the actions."""
    for name, handler, fields, response in (
        ("read_file", _async_read_file, READ_FILE_FIELDS, SupportsResponse.ONLY),
        ("list_files", _async_list_files, LIST_FILES_FIELDS, SupportsResponse.ONLY),
        ("search_files", _async_search, SEARCH_FIELDS, SupportsResponse.ONLY),
        ("grep_files", _async_grep, GREP_FIELDS, SupportsResponse.ONLY),
        ("query_table", _async_table, QUERY_TABLE_FIELDS, SupportsResponse.ONLY),
        ("save_file", async_save_file, SAVE_FILE_FIELDS, SupportsResponse.OPTIONAL),
        ("query_image", _async_query, QUERY_IMAGE_FIELDS, SupportsResponse.ONLY),
        ("list_delayed", _async_list_delayed, {}, SupportsResponse.ONLY),
        ("cancel_delayed", _async_cancel, CANCEL_FIELDS, SupportsResponse.NONE),
        ("run_function", _async_run, RUN_FUNCTION_FIELDS, SupportsResponse.OPTIONAL),
    ):
        async_register_admin_service(
            hass,
            DOMAIN,
            name,
            partial(_async_handle, handler),
            probatio.Schema(fields),
            response,
        )
    hass.services.async_register(
        DOMAIN,
        "ask",
        partial(_async_handle, _async_ask),
        probatio.Schema(ASK_FIELDS),
        SupportsResponse.OPTIONAL,
    )


async def _async_handle(
    handler: Callable[[ServiceCall], Coroutine[Any, Any, ServiceResponse]],
    call: ServiceCall,
) -> ServiceResponse:
    """Report a refused file as the caller's mistake, which is not logged."""
    try:
        return await handler(call)
    except FileError as err:
        if not err.is_refusal:
            raise
        raise ServiceValidationError(
            translation_domain=DOMAIN,
            translation_key=err.key,
            translation_placeholders=err.translation_placeholders,
        ) from err


async def _async_access(call: ServiceCall) -> Access:
    files = async_require_running(hass := call.hass).files
    caller = await Caller.async_create(hass, call.context)
    return files.access(caller, hass.config.allowlist_external_dirs, trusts_urls=True)


async def _async_read_file(call: ServiceCall) -> ServiceResponse:
    path, paging = call.data["path"], to_paging(call.data)
    reader = async_get_runtime(call.hass).files.reader
    return (
        await reader.async_read(await _async_access(call), path, paging, Abilities())
    ).data


async def _async_list_files(call: ServiceCall) -> ServiceResponse:
    access = await _async_access(call)
    return await async_list(async_get_runtime(call.hass).library, access, **call.data)


async def _async_search(call: ServiceCall) -> ServiceResponse:
    library = async_get_runtime(call.hass).library
    return (await async_search(library, await _async_access(call), **call.data)).data


async def _async_grep(call: ServiceCall) -> ServiceResponse:
    library = async_get_runtime(call.hass).library
    return (await async_grep(library, await _async_access(call), **call.data)).data


async def _async_table(call: ServiceCall) -> ServiceResponse:
    library = async_get_runtime(call.hass).library
    return (await async_query(library, await _async_access(call), **call.data)).data


async def _async_run(call: ServiceCall) -> ServiceResponse:
    entity = async_get_agent_entity(call.hass, call.data["agent_id"])
    agent = await entity.async_get_agent()
    if (tool := agent.tools.get(call.data["name"])) is None:
        return unknown_tool(call.data["name"], agent.tools).data
    caller = await Caller.async_create(call.hass, call.context, agent.agent_id)
    run = Call(agent.toolkit, caller, agent.abilities, trusts_urls=True)
    return (await tool.async_run(run, call.data["arguments"])).data


async def _async_query(call: ServiceCall) -> ServiceResponse:
    options = {
        CONF_CHAT_MODEL: call.data.get("model"),
        CONF_MAX_TOKENS: call.data.get("max_tokens"),
    }
    return await async_query_image(
        call.hass,
        await _async_access(call),
        call.data["config_entry"],
        call.data["prompt"],
        [image["url"] for image in call.data["images"]],
        {key: value for key, value in options.items() if value},
    )


async def _async_list_delayed(call: ServiceCall) -> ServiceResponse:
    jobs: list[Any] = [
        {**job, "due": dt_util.utc_from_timestamp(job["due"]).isoformat()}
        for job in async_require_running(call.hass).delayed.jobs
    ]
    return {"jobs": jobs}


async def _async_cancel(call: ServiceCall) -> None:
    if not await async_require_running(call.hass).delayed.async_cancel(call.data["id"]):
        raise ServiceValidationError(
            translation_domain=DOMAIN,
            translation_key="unknown_job",
            translation_placeholders={"id": call.data["id"]},
        )


async def _async_ask(call: ServiceCall) -> ServiceResponse:
    result = await async_ask(
        call.hass,
        call.context,
        async_get_agent_entity(call.hass, call.data["agent_id"]).entity_id,
        call.data["text"],
        call.data.get("conversation_id") or None,
        call.data.get("attachments", ()),
    )
    citations = result.citations if isinstance(result, Answer) else ()
    response: dict[str, Any] = result.as_dict() | {"sources": sources(citations)}
    return response
