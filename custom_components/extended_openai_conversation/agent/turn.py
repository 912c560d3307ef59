"""The tool loop: ask the model, run its calls, and ask again until it answers."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
import secrets
from typing import Any

from homeassistant.components.conversation import (
    AssistantContent,
    AssistantContentDeltaDict,
    ChatLog,
    Content,
)
from homeassistant.helpers import llm

from ..files import Citation
from ..providers.base import Reply, TextDelta, ThinkingDelta, Usage
from ..providers.errors import Failure, ProviderError
from .agent import Agent
from .calls.toolbox import Toolbox
from .exchange import Exchange
from .reply.output import Audience, ReplyFilter
from .request.history import ReplyState
from .waiting import TimeLimit


class Turn:
    """Runs one turn on a chat log that ends with the user's message."""

    def __init__(
        self,
        agent: Agent,
        chat_log: ChatLog,
        toolbox: Toolbox,
        prompt: str,
        audience: Audience,
    ) -> None:
        """Prepare the turn."""
        self.cut_off = False
        self.usage = Usage()
        self.error: ProviderError | None = None
        self.model = agent.model
        self._agent = agent
        self._chat_log = chat_log
        self._toolbox = toolbox
        self._exchange = Exchange(agent, chat_log, toolbox, prompt)
        self._text, self._thinking = ReplyFilter(audience), ReplyFilter(Audience.SCREEN)
        self._start = len(chat_log.content)

    @property
    def contents(self) -> list[Content]:
        """Return what the turn has added to the chat log."""
        return self._chat_log.content[self._start :]

    @property
    def answer(self) -> str:
        """Return the last words of a turn that has run."""
        last = self._chat_log.content[-1]
        return (last.content or "") if isinstance(last, AssistantContent) else ""

    @property
    def citations(self) -> list[Citation]:
        """Return the places that the turn has read or found, each once."""
        return list(dict.fromkeys(self._toolbox.citations))

    async def async_run(
        self,
        max_rounds: int,
        output_schema: dict[str, Any] | None = None,
        time_limit: TimeLimit | None = None,
    ) -> None:
        """Run until the log ends with an answer, or `error` says why there is none."""
        self._exchange.output_schema = output_schema
        self._exchange.time_limit = time_limit
        for rounds in range(max_rounds + 1):
            self._exchange.make_room()
            async with aclosing(
                self._deltas(must_answer=rounds == max_rounds)
            ) as deltas:
                async for _ in self._chat_log.async_add_delta_content_stream(
                    self._agent.agent_id, deltas
                ):
                    pass
            if not self._chat_log.unresponded_tool_results:
                break
        if self.error and self.error.failure is not Failure.RATE_LIMITED:
            # A picture may be what the server choked on.
            self._toolbox.side_results.keep_newest_pictures(0)

    async def _deltas(
        self, *, must_answer: bool
    ) -> AsyncGenerator[AssistantContentDeltaDict]:
        """Stream one reply."""
        text, thinking = self._text, self._thinking
        reply, has_text = Reply(), False
        calls: list[llm.ToolInput] = []
        yield {"role": "assistant"}
        try:
            async with aclosing(
                self._exchange.stream(must_answer=must_answer)
            ) as events:
                async for event in events:
                    if isinstance(event, TextDelta):
                        has_text = has_text or bool(event.text.strip())
                        if safe := text.feed(event.text):
                            yield {"content": safe}
                    elif isinstance(event, ThinkingDelta):
                        if safe := thinking.feed(event.text):
                            yield {"thinking_content": safe}
                    else:
                        reply = event
                        self.usage += reply.usage
            calls = self._calls(reply, has_text=has_text, must_answer=must_answer)
        except ProviderError as err:
            self.error = err
        if rest := thinking.finish(more_follows=bool(calls)):
            yield {"thinking_content": rest}
        if rest := text.finish(more_follows=bool(calls or self.error)):
            yield {"content": rest}
        # State that names calls which were not run could not be sent back.
        whole = not self.error and len(calls) == len(reply.calls)
        self.cut_off = reply.cut_off
        state = ReplyState(
            self.model.origin,
            reply.native if whole else None,
            reply.usage.input + reply.usage.output,
        )
        yield {"native": state}
        if calls:
            yield {"tool_calls": calls}

    def _tools_worked(self) -> bool:
        """Return whether the turn has called tools, and none of them failed."""
        results = [one for one in self.contents if one.role == "tool_result"]
        return bool(results) and not any(one.result.error for one in results)

    def _calls(
        self, reply: Reply, *, has_text: bool, must_answer: bool
    ) -> list[llm.ToolInput]:
        """Return the calls to run, or raise why the reply is of no use."""
        if reply.cut_off and (reply.calls or not has_text):
            raise ProviderError(Failure.CUT_OFF)
        if must_answer or not reply.calls:
            if has_text:
                return []
            if reply.calls:
                raise ProviderError(Failure.ROUND_LIMIT)
            raise ProviderError(
                Failure.NO_ANSWER_AFTER_TOOLS
                if self._tools_worked()
                else Failure.NO_ANSWER
            )
        used = {""} | {
            call.id
            for content in self._chat_log.content
            if isinstance(content, AssistantContent)
            for call in content.tool_calls or ()
        }
        calls = []
        for call in reply.calls:
            # Nine letters and digits is the one form that Mistral takes.
            call_id = secrets.token_hex(5)[:9] if call.id in used else call.id
            used.add(call_id)
            calls.append(self._toolbox.accept(call, call_id))
        return calls
