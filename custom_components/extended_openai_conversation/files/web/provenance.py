"""Whether a conversation gave the model a URL, or the model made it up.

What the user writes is always given. Tool results, and a prompt that shows live
states, can hand the model its own words back, so a URL in them counts only if the
model had not written it, in any spelling, and had not steered a tool towards it.
Nor does one count that may come from a file that the conversation wrote.
"""

from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import suppress

from yarl import URL

from homeassistant.components.conversation import (
    AssistantContent,
    Content,
    SystemContent,
    ToolResultContent,
    UserContent,
)

from ..errors import FileError
from .authorship import Authorship, fold_text, words_of
from .mentions import find_urls
from .urls import parse_url

# Shorter words turn up in URLs by chance.
_MIN_WORD_CHARS = 4


def was_given(
    url: URL, log: Sequence[Content], passed: Set[URL], authorship: Authorship
) -> bool:
    """Return whether the log gave the URL. `passed` are known to have been given."""
    trail = _Trail(url, passed)
    own = set(_from_own_files(log, trail.hosts, authorship))
    # The prompt stands first, but was rendered when the user last spoke.
    turn = max((i for i, item in enumerate(log) if item.role == "user"), default=0)
    prompts = [item for item in log if item.role == "system"]
    earlier = [item for item in log[:turn] if item.role != "system"]
    for content in (*earlier, *prompts, *log[turn:]):
        match content:
            case SystemContent():
                if url in trail.read(content.content) and not trail.passed_to_tool():
                    return True
            case UserContent():
                if url in trail.read(content.content):
                    return True
            case AssistantContent():
                trail.add_reply(content)
            case ToolResultContent() if _failed(content):
                trail.add_failure(content.tool_call_id)
            case ToolResultContent() if id(content) not in own:
                text = "\n".join(_texts(content.result.data))
                if url in trail.read(text) and not (
                    trail.said or trail.passed_to_tool()
                ):
                    return True
    return False


def _from_own_files(
    log: Sequence[Content], hosts: set[str], authorship: Authorship
) -> Iterator[int]:
    """Yield the identity of each result that may hold what the model wrote."""
    named = authorship.first_named(hosts)
    # A tool can start before the reply that calls it is logged.
    round_start = latest = log[0].created
    for content in log:
        if isinstance(content, AssistantContent):
            round_start = latest
            continue
        latest = content.created
        if isinstance(content, ToolResultContent) and (
            (named and named <= latest) or authorship.was_read(round_start, latest)
        ):
            yield id(content)


class _Trail:
    """What the model has written so far, leaving out the URLs that it only copied."""

    def __init__(self, url: URL, passed: Set[URL]) -> None:
        self._url = url
        self._seen = set(passed)
        # An international host has two spellings.
        self.hosts = {fold_text(url.host or ""), fold_text(url.raw_host or "")}
        self._addresses = {host + fold_text(url.raw_path_qs) for host in self.hosts}
        self._whole = fold_text(f"{url} {url.host}")
        self.said = False
        self._arguments: list[str] = []
        self._steering_calls: set[str] = set()

    def read(self, text: str) -> set[URL]:
        """Return the URLs in a text that the model was shown."""
        found = find_urls(text, self._url)
        self._seen |= found
        return found

    def add_reply(self, reply: AssistantContent) -> None:
        """Note the model's text and calls."""
        self.said |= self._url in find_urls(reply.content or "", self._url)
        for call in reply.tool_calls or ():
            values = list(_texts(call.tool_args))
            own = " ".join(value for value in values if not self._is_copy(value))
            self._arguments.append(fold_text(own))
            if self._names_host(" ".join(values)) and self._has_part(own):
                self._steering_calls.add(call.id)

    def add_failure(self, call_id: str) -> None:
        """Note a failed call, so that one wrong guess does not bar a whole site."""
        self._steering_calls.discard(call_id)

    def passed_to_tool(self) -> bool:
        """Return whether tools got the URL, or one got its host and a part of it."""
        arguments = "".join(self._arguments)
        return bool(self._steering_calls) or any(
            address in arguments for address in self._addresses
        )

    def _names_host(self, text: str) -> bool:
        folded = fold_text(text)
        return any(host in folded for host in self.hosts)

    def _is_copy(self, value: str) -> bool:
        with suppress(FileError):
            return parse_url(value) in self._seen
        return False

    def _has_part(self, own: str) -> bool:
        return self._names_host(own) or any(
            len(word) >= _MIN_WORD_CHARS and word in self._whole
            for word in words_of(own)
        )


def _failed(content: ToolResultContent) -> bool:
    """Return whether a result is an error, which tends to quote the arguments."""
    data = content.result.data
    return content.result.error or (
        isinstance(data, Mapping) and bool(data.get("error"))
    )


def _texts(data: object) -> Iterator[str]:
    """Yield the values in JSON data, and those keys that can be addresses."""
    pending = [data]
    while pending:
        match item := pending.pop():
            case Mapping():
                for key, value in reversed(list(item.items())):
                    pending += (value, key) if "." in str(key) else (value,)
            case list() | tuple():
                pending += reversed(item)
            case None | bool():
                pass
            case _:
                yield str(item)
