"""What an agent asks of a provider and gets back, in no wire format."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..documents.model import Picture


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelOptions:
    """The user's choices. What is None is not sent."""

    model: str
    max_tokens: int | None = None
    temperature: float | None = None
    top_p: float | None = None
    reasoning_effort: str | None = None
    extra_body: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class ToolSpec:
    """A tool as the model is told of it."""

    name: str
    description: str
    parameters: dict[str, Any]
    """The JSON Schema of an object, in a form that every provider takes."""


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A call as the model made it."""

    id: str
    name: str
    arguments: str
    """Meant to be a JSON object. In a request it always is."""


@dataclass(frozen=True, slots=True)
class UserMessage:
    """What the user said."""

    text: str
    pictures: Sequence[Picture] = ()


@dataclass(frozen=True, slots=True)
class AssistantMessage:
    """What the model said earlier."""

    text: str
    calls: Sequence[ToolCall] = ()
    native: Any = None
    """The `native` of the reply, if this same adapter and model made it."""


@dataclass(frozen=True, slots=True)
class ToolMessage:
    """The result of a call."""

    call_id: str
    name: str
    data: Mapping[str, Any]
    error: bool
    pictures: Sequence[Picture] = ()


type Message = UserMessage | AssistantMessage | ToolMessage


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelRequest:
    """One request to a model."""

    options: ModelOptions
    system: str
    messages: Sequence[Message]
    tools: Sequence[ToolSpec] = ()
    must_answer: bool = False
    """The tools stay listed, so that caches hold, but none may be called."""
    output_schema: dict[str, Any] | None = None
    """The JSON Schema of an object that the answer has to be."""
    cache_key: str = ""
    """The same for all requests that begin alike."""


@dataclass(frozen=True, slots=True)
class TextDelta:
    """A piece of the answer."""

    text: str


@dataclass(frozen=True, slots=True)
class ThinkingDelta:
    """A piece of the model's reasoning, which is shown but never spoken."""

    text: str


@dataclass(frozen=True, slots=True)
class Usage:
    """The tokens of one request. `input` includes `cached`."""

    input: int = 0
    cached: int = 0
    output: int = 0

    def __add__(self, other: Usage) -> Usage:
        """Return the tokens of both requests."""
        return Usage(
            self.input + other.input,
            self.cached + other.cached,
            self.output + other.output,
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Reply:
    """The end of a complete reply. Only now are its calls safe to run."""

    calls: Sequence[ToolCall] = ()
    usage: Usage = Usage()
    native: Any = None
    """Reasoning state that the adapter wants back with this message."""
    cut_off: bool = False
    """The token limit ended the reply."""


type Event = TextDelta | ThinkingDelta | Reply


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelFacts:
    """What a server says of a model. None is what it does not say."""

    context: int | None = None
    """The tokens of a request and its reply together."""
    tools: bool | None = None
    vision: bool | None = None
    lists_while_busy: bool = False
    """The server lists its models even while it works, unless it hangs."""


class Provider(ABC):
    """A connection to a model server. Every failure is a ProviderError."""

    @abstractmethod
    def __init__(self, connection: Mapping[str, Any], http_client: Any) -> None:
        """Build the SDK's client. This runs in the executor."""

    @abstractmethod
    async def async_list_models(self) -> list[str]:
        """Return the names of the models, which also tests the connection."""

    async def async_check_key(self, models: Sequence[str]) -> None:  # noqa: B027
        """Send a request without messages, for a server that lists models to anyone.

        A server checks the key first, and then refuses this at no cost.
        """

    @abstractmethod
    def stream(self, request: ModelRequest) -> AsyncGenerator[Event]:
        """Yield text and thinking as they arrive, then one Reply."""

    @abstractmethod
    async def async_describe(self, options: ModelOptions) -> ModelFacts:
        """Return what the server says of the model."""

    async def async_embed(self, model: str, texts: Sequence[str]) -> list[list[float]]:
        """Return a vector for each text, where `ProviderInfo.embeds` says so."""
        raise NotImplementedError
