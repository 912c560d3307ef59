"""Choose the context that Ollama is asked for.

Ollama drops what does not fit without an error, the user's question included. But
a context costs memory, and each change of it loads the model anew. So it starts
small, doubles when a request needs more, and does not shrink again.
"""

import re

from ollama import ShowResponse

from homeassistant.helpers.json import json_bytes

from ..errors import Failure, ProviderError
from ..fallbacks import Body, without
from ..tokens import TOKENS_PER_PICTURE, estimate_tokens

_SMALLEST = 8192
# Pages and history are cut to fit this context. It grows only for what cannot be cut.
_USUAL_MOST = 32_768
_REPLY_TOKENS = 1024
# The estimate is too low for some languages.
_MARGIN = 1.4
_NUM_CTX = re.compile(r"^num_ctx\s+(\d+)", re.MULTILINE)


class ContextSize:
    """The context of one model."""

    def __init__(self) -> None:
        """Start with a model of which nothing is known."""
        self._trained: int | None = None
        self._in_modelfile = 0
        self._asked = _SMALLEST

    def update(self, shown: ShowResponse) -> None:
        """Take what the server says of the model."""
        info = shown.modelinfo or {}
        self._trained = info.get(f"{info.get('general.architecture')}.context_length")
        match = _NUM_CTX.search(shown.parameters or "")
        self._in_modelfile = int(match[1]) if match else 0

    def to_plan_for(self, chosen: int | None) -> int:
        """Return the context that requests should fit, given the user's `num_ctx`."""
        return self._capped(chosen or max(_USUAL_MOST, self._in_modelfile))

    def to_ask_for(self, body: Body, loaded: int) -> int:
        """Return a context that holds a request, if possible the one that is loaded."""
        tokens, options = _tokens(body), body["options"]
        if not (size := options.get("num_ctx")):
            reply = max(options.get("num_predict", 0), _REPLY_TOKENS)
            needed = self._capped(int(tokens * _MARGIN) + reply)
            while self._asked < needed:
                self._asked *= 2
            size = loaded if loaded >= needed else max(self._asked, self._in_modelfile)
        if tokens >= (size := self._capped(size)):
            raise ProviderError(Failure.CONTEXT_FULL)
        return size

    def _capped(self, size: int) -> int:
        return min(size, self._trained or size)


def _tokens(body: Body) -> int:
    messages = body["messages"]
    pictures = sum(len(message.get("images", ())) for message in messages)
    text = json_bytes([body["tools"], *map(without("images", "content"), messages)])
    return (
        estimate_tokens(text)
        + sum(estimate_tokens(message["content"]) for message in messages)
        + pictures * TOKENS_PER_PICTURE
    )
