"""Run an AI task, whose answer may have to be data of a given structure."""

import re
from typing import Any

import probatio

from homeassistant.components.conversation import ChatLog, UserContent
from homeassistant.core import Context
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import llm
from homeassistant.helpers.json import json_dumps
from homeassistant.util.json import json_loads_object

from ..const import DATA_NOT_INSTRUCTIONS, DOMAIN
from ..knowledge.overview import INSTRUCTION
from ..providers.errors import Failure, ProviderError
from ..providers.schemas import without_all_of
from .agent import Agent
from .calls.toolbox import Toolbox
from .event import completion
from .reply.output import Audience
from .request.uploads import async_show_uploads
from .turn import Turn

_NAMES_A_FILE = re.compile(r"\w\.[a-z][a-z0-9]{1,3}\b|\bkb:\d|_files?\b", re.IGNORECASE)


async def async_run_task(
    agent: Agent,
    chat_log: ChatLog,
    context: Context | None,
    structure: probatio.Schema | None,
) -> Any:
    """Return the answer: text, or data that fits the structure."""
    given = chat_log.llm_api
    toolbox = await _async_toolbox(agent, chat_log, context)
    parts = [one.content for one in chat_log.content if one.role == "system"]
    parts.append(DATA_NOT_INSTRUCTIONS)
    schema = None
    if structure is not None:
        schema = probatio.to_openapi(
            structure,
            custom_serializer=llm.selector_serializer,
            openapi_version="3.1.0",
        )
        schema = without_all_of(schema)
        parts.append(
            f"Answer with only a JSON object of this schema: {json_dumps(schema)}"
        )
    # A task that was given the "Files" API has the overview already.
    if not any(INSTRUCTION in part for part in parts):
        parts.append(await agent.async_overview(toolbox))
    prompt = "\n".join(filter(None, parts))
    await toolbox.async_attach(chat_log, prompt)
    turn = Turn(agent, chat_log, toolbox, prompt, Audience.PROGRAM)

    # Local servers enforce a schema on every token, which rules out calling a tool.
    free = not agent.model.info.hosted and (given or _has_to_read(chat_log, toolbox))
    answer = await _async_answer(turn, agent.max_rounds, None if free else schema)
    if structure is None:
        return answer
    try:
        return _parse(answer, structure)
    except (ValueError, probatio.Invalid) as err:
        chat_log.async_add_user_content(
            UserContent(
                f"That does not fit the schema ({err}). Give only the JSON object."
            )
        )
    answer = await _async_answer(turn, agent.max_rounds, schema)
    try:
        return _parse(answer, structure)
    except (ValueError, probatio.Invalid) as err:
        raise HomeAssistantError(
            translation_domain=DOMAIN,
            translation_key="invalid_structure",
            translation_placeholders={"reason": str(err)},
        ) from err


async def async_look(
    agent: Agent, chat_log: ChatLog, context: Context
) -> dict[str, Any]:
    """Answer a message about its pictures, all of which have to be readable."""
    toolbox = await _async_toolbox(agent, chat_log, context)
    for side in toolbox.side_results.values():
        if "error" in side.data:
            raise HomeAssistantError(
                translation_domain=DOMAIN,
                translation_key="picture_failed",
                translation_placeholders={"reason": side.data["error"]},
            )
    turn = Turn(agent, chat_log, toolbox, DATA_NOT_INSTRUCTIONS, Audience.SCREEN)
    await turn.async_run(0)
    if turn.error:
        raise turn.error
    return completion(turn)


async def _async_toolbox(
    agent: Agent, chat_log: ChatLog, context: Context | None
) -> Toolbox:
    """Return our tools beside the task's own, having read the attachments."""
    llm_context = llm.LLMContext(DOMAIN, context, None, "ai_task", None)
    given = [chat_log.llm_api] if chat_log.llm_api else []
    toolbox = await agent.async_toolbox(llm_context, given)
    await async_show_uploads(toolbox, chat_log, every=True)
    return toolbox


def _has_to_read(chat_log: ChatLog, toolbox: Toolbox) -> bool:
    """Return whether the task names a file, or an attachment is not wholly shown."""
    message = chat_log.content[-1]
    assert isinstance(message, UserContent)
    words = message.content
    for attachment in message.attachments or ():
        words = words.replace(attachment.path.name, "")
    return bool(_NAMES_A_FILE.search(words)) or any(
        side.data.keys() & {"next_offset", "note"}
        for side in toolbox.side_results.values()
    )


async def _async_answer(
    turn: Turn, max_rounds: int, schema: dict[str, Any] | None
) -> str:
    await turn.async_run(max_rounds, schema)
    if turn.error:
        raise turn.error
    if turn.cut_off:  # An automation cannot tell half an answer from a whole one.
        raise ProviderError(Failure.CUT_OFF)
    return turn.answer


def _parse(answer: str, structure: probatio.Schema) -> dict[str, Any]:
    """Check the object in an answer, whatever words or fences surround it."""
    data = _without_nulls(
        json_loads_object(answer[answer.find("{") : answer.rfind("}") + 1])
    )
    checked = structure(data)
    # A selector turns "3" into a number, but also 3 into 3.0 or a text into an object.
    return {
        key: checked[key]
        if isinstance(value, str) and isinstance(checked.get(key), (int, float))
        else value
        for key, value in data.items()
    }


def _without_nulls(value: Any) -> Any:
    """Leave out optional fields, which a strict schema has the model give as null."""
    if isinstance(value, dict):
        return {k: _without_nulls(v) for k, v in value.items() if v is not None}
    return [*map(_without_nulls, value)] if isinstance(value, list) else value
