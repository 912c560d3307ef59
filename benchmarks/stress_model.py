"""A model server in a process of its own, so that it can be killed: `PORT`.

The user's message is a tool call in JSON. The model makes it, and says its result.
"""

import asyncio
import json
from pathlib import Path
import sys

from tests.support.model_server import (
    ModelServer,
    Reply,
    Request,
    call,
    chunk,
    chunks,
    text,
    tool_calls,
)


def _respond(request: Request) -> Reply:
    if not (messages := request.body["messages"]):  # The set-up checks the key.
        return Reply(body={}, status=400)
    question = next(one for one in reversed(messages) if one["role"] == "user")
    order, _ = json.JSONDecoder().raw_decode(question["content"])
    if messages[-1]["role"] != "tool":
        return tool_calls(call(order["tool"], order["arguments"]))
    result = messages[-1]["content"]
    if not order["hang"]:
        return text(result[:20], result[20:])

    async def hang() -> None:
        Path(order["hang"]).touch()
        await asyncio.Event().wait()

    return chunks(chunk(role="assistant", content=result[:20]), hang)


async def _serve(port: int) -> None:
    async with ModelServer(_respond, port=port) as server:
        while True:
            await asyncio.sleep(1)
            server.requests.clear()


if __name__ == "__main__":
    asyncio.run(_serve(int(sys.argv[1])))
