"""Write a request's JSON so that its pictures never hold up the event loop.

In one piece, megabytes of pictures would be encoded, copied and encrypted with
no pause. So a body holds them as they are, and they become text on the way out.
"""

import asyncio
from binascii import b2a_base64
from collections.abc import AsyncIterator
import math
from typing import Any, NamedTuple

import orjson

from homeassistant.helpers.json import json_encoder_default

from ...documents.model import Picture

# JSON never holds this byte unescaped.
_GAP = b"\0"
# A multiple of three, so that only the last piece is padded.
_PIECE_BYTES = 3 * 2**16


class Base64(NamedTuple):
    """Stands in a body for some bytes as text, after a prefix."""

    data: bytes
    prefix: str = ""


def data_url(picture: Picture) -> Base64:
    """Return what stands in a body for a picture as a URL."""
    return Base64(picture.data, f"data:{picture.mime_type};base64,")


class Payload:
    """The JSON of a request."""

    def __init__(self, body: dict[str, Any]) -> None:
        """Write all but the pictures."""
        self._pictures: list[bytes] = []
        self._texts = orjson.dumps(
            body, default=self._leave_gap, option=orjson.OPT_NON_STR_KEYS
        ).split(_GAP)
        size = sum(map(len, self._texts))
        size += sum(4 * math.ceil(len(data) / 3) for data in self._pictures)
        # Without a length it would be sent in chunks, which some servers refuse.
        self.headers = {"Content-Length": str(size)}

    @property
    def content(self) -> bytes | Payload:
        """Return what to give the HTTP client."""
        return self if self._pictures else self._texts[0]

    def _leave_gap(self, value: Any) -> Any:
        if not isinstance(value, Base64):
            return json_encoder_default(value)
        self._pictures.append(value.data)
        return orjson.Fragment(b'"%b%b"' % (value.prefix.encode(), _GAP))

    async def __aiter__(self) -> AsyncIterator[bytes]:
        """Yield the JSON in pieces."""
        for text, data in zip(self._texts, [*self._pictures, b""], strict=True):
            yield text
            for start in range(0, len(data), _PIECE_BYTES):
                yield b2a_base64(data[start : start + _PIECE_BYTES], newline=False)
                await asyncio.sleep(0)
