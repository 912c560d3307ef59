"""Answer one message of a conversation."""

from homeassistant.components import conversation
from homeassistant.const import CONF_LLM_HASS_API
from homeassistant.exceptions import HomeAssistantError, Unauthorized
from homeassistant.helpers import config_validation as cv, llm

from ..const import DOMAIN, LOGGER
from .agent import Agent
from .reply.output import Audience
from .request.prompt import async_prompt_end, async_system_prompt
from .request.uploads import async_show_uploads
from .turn import Turn
from .waiting import TimeLimit


async def async_answer(
    agent: Agent,
    user_input: conversation.ConversationInput,
    chat_log: conversation.ChatLog,
) -> Turn:
    """Run one turn, which leaves the answer at the end of the chat log."""
    # Assist listens to the turn, and has a limit for all of it.
    time_limit = TimeLimit(whole_turn=chat_log.delta_listener is not None)
    llm_context = user_input.as_llm_context(DOMAIN)
    apis = await _async_other_apis(agent, llm_context)
    toolbox = await agent.async_toolbox(llm_context, apis)
    prompt = await async_system_prompt(agent, user_input, toolbox, apis)
    end = await async_prompt_end(agent, toolbox)
    shown = f"{prompt}\n{end}"
    await toolbox.async_attach(chat_log, shown, user_input.extra_system_prompt)
    if (extra := chat_log.extra_system_prompt) and extra not in prompt:
        prompt += f"\n{extra}"
    if end:
        prompt += f"\n{end}"
    toolbox.abilities = agent.fitted(toolbox, prompt)

    if not toolbox.abilities.vision:  # It may have been turned off since the last turn.
        toolbox.side_results.keep_newest_pictures(0)
    await async_show_uploads(
        toolbox, chat_log, every="read_file" not in agent.file_tools
    )
    turn = Turn(agent, chat_log, toolbox, prompt, Audience.of(user_input, chat_log))
    await turn.async_run(agent.max_rounds, time_limit=time_limit)
    return turn


async def _async_other_apis(
    agent: Agent, llm_context: llm.LLMContext
) -> list[llm.APIInstance]:
    """Return the ticked APIs. One that cannot be had leaves the rest working."""
    apis = []
    for api_id in cv.ensure_list(agent.settings.get(CONF_LLM_HASS_API)):
        try:
            apis.append(await llm.async_get_api(agent.hass, api_id, llm_context))
        except Unauthorized:
            LOGGER.debug("The LLM API %s is only for administrators", api_id)
        except HomeAssistantError as err:
            LOGGER.warning("Answering without the LLM API %s: %s", api_id, err)
    return apis
