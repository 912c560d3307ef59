"""Get one reply, asking again in a form that the model takes if need be."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from hashlib import sha256
from typing import Any

from homeassistant.components.conversation import ChatLog

from ..const import LOGGER
from ..providers import refusals
from ..providers.base import (
    AssistantMessage,
    Event,
    ModelRequest,
    Reply,
    TextDelta,
    ToolMessage,
    UserMessage,
)
from ..providers.errors import Failure, ProviderError
from .agent import Agent
from .calls.toolbox import Toolbox
from .request.history import to_messages
from .request.trimming import Trimmer
from .waiting import TimeLimit

_NO_TOOLS = (
    "You have no tools, whatever is said above. You cannot control or look up devices "
    "or read files. If you are asked to, say that this model cannot."
)
_SAY_SOMETHING = "Now answer my message in words, in its language."


class Exchange:
    """Sends the requests of one turn."""

    def __init__(
        self, agent: Agent, chat_log: ChatLog, toolbox: Toolbox, prompt: str
    ) -> None:
        """Start at the user's message, which the chat log ends with."""
        self.time_limit: TimeLimit | None = None
        self.output_schema: dict[str, Any] | None = None
        self._agent = agent
        self._model = agent.model
        self._toolbox = toolbox
        self._prompt = prompt
        self._trimmer = Trimmer(chat_log, toolbox, prompt)

    def make_room(self) -> None:
        """Fit the conversation to the model, before a round."""
        self._toolbox.side_results.keep_newest_pictures(self._model.max_pictures)
        self._trimmer.fit(self._agent.threshold)

    async def stream(self, *, must_answer: bool) -> AsyncGenerator[Event]:
        """Yield the events of a reply. The last Reply among them is the one to use."""
        while True:
            request = self._request(must_answer=must_answer)
            begun, is_empty = False, True
            try:
                async with aclosing(
                    self._model.stream(request, self.time_limit)
                ) as events:
                    async for event in events:
                        begun = True
                        is_empty = is_empty and not _has_substance(event)
                        yield event
            except ProviderError as err:
                # A reply that has begun is not asked again. Adapt for the next turn.
                if not await self._async_adapt(request, err) or begun:
                    raise
                LOGGER.info("Asking again after a refusal: %s", err.detail)
            else:
                break
        if is_empty and isinstance(request.messages[-1], ToolMessage):
            async with aclosing(self._ask_for_words(request)) as events:
                async for event in events:
                    yield event

    def _request(self, *, must_answer: bool) -> ModelRequest:
        toolbox, model = self._toolbox, self._model
        lacks_tools = toolbox.specs and not model.calls_tools
        return ModelRequest(
            options=model.options,
            system=f"{self._prompt}\n{_NO_TOOLS}" if lacks_tools else self._prompt,
            messages=to_messages(self._trimmer.kept, toolbox, model.origin),
            tools=() if lacks_tools else toolbox.specs,
            must_answer=must_answer,
            output_schema=self.output_schema,
            cache_key=sha256(f"{toolbox.caller.agent_id}".encode()).hexdigest()[:32],
        )

    async def _async_adapt(self, request: ModelRequest, err: ProviderError) -> bool:
        """Take out what a server refused. Return whether there was any."""
        toolbox, model = self._toolbox, self._model
        if err.failure is Failure.CONTEXT_FULL:
            toolbox.abilities = self._agent.fitted(toolbox, self._prompt)
            return self._trimmer.shrink(self._agent.threshold)
        if request.tools and not model.calls_tools:
            return True
        pictures = sum(
            len(message.pictures)
            for message in request.messages
            if not isinstance(message, AssistantMessage)
        )
        if not pictures or not refusals.may_be_about_pictures(err):
            return False
        if limit := refusals.picture_limit(err, pictures):
            model.max_pictures = limit
            toolbox.side_results.keep_newest_pictures(limit)
        else:
            model.learn_from_refused_pictures(err)
            await toolbox.side_results.async_replace_pictures_with_text()
            toolbox.abilities = replace(toolbox.abilities, vision=False)
        return True

    async def _ask_for_words(self, request: ModelRequest) -> AsyncGenerator[Event]:
        """Follow up an empty reply to results, which the same request would repeat."""
        messages = [*request.messages, UserMessage(_SAY_SOMETHING)]
        again = replace(request, messages=messages, must_answer=True)
        try:
            async with aclosing(self._model.stream(again, self.time_limit)) as events:
                async for event in events:
                    yield event
        except ProviderError as err:
            if err.failure is not Failure.REFUSED:
                raise
            LOGGER.debug("The request for words was refused: %s", err.detail)


def _has_substance(event: Event) -> bool:
    if isinstance(event, Reply):
        return bool(event.calls) or event.cut_off
    return isinstance(event, TextDelta) and bool(event.text.strip())
