"""What the user sees and hears of an answer, and of an error."""

import json
import random

import pytest

from tests.common import ECHO, Caller, failed, joined, messages, speech
from tests.support.model_server import (
    broken_stream,
    call,
    chunk,
    http_error,
    text,
    tool_calls,
)

from .test_images import URL, cut, shown

IMAGE = f"![a]({URL})"


async def test_error_is_told_once_and_never_to_the_model(make_agent, server):
    agent = await make_agent()
    server.queue(http_error(400, "No such model"))
    result, deltas = await agent.stream()
    assert failed(result)
    assert "No such model. Check the model" in speech(result)
    assert not joined(deltas)

    request = await agent.request("Again", after=result, by=Caller.NOBODY)
    assert "No such model" not in json.dumps(request.body)
    [asked] = messages(request, "user")
    assert asked["content"].startswith("Hello")
    assert asked["content"].endswith("Again")


async def test_voice_that_has_begun_speaks_the_error(make_agent, server):
    agent = await make_agent(ECHO)
    server.queue(
        tool_calls(call("echo", {"word": "a"}), content="One moment."),
        broken_stream(chunk(content="It is")),
    )
    result, deltas = await agent.stream()
    assert joined(deltas).endswith(f"It is {speech(result)}")
    request = await agent.request(after=result, by=Caller.NOBODY)
    assert messages(request, "assistant")[-1]["content"] == "It is"


@pytest.mark.parametrize(
    ("language", "start"),
    [
        ("de", "Das Modell"),
        ("de-CH", "Das Modell"),
        ("tlh", "The model"),
        ("../x", "The model"),
    ],
)
async def test_error_in_the_conversations_language(make_agent, server, language, start):
    agent = await make_agent()
    server.queue(text(""))
    assert speech(await agent.say(language=language)).startswith(start)


@pytest.mark.parametrize(
    "reply",
    [
        "<style>p { color: red }</style> <svg width='1'></svg>",
        f"Write `{IMAGE}` or (`<img src=x>`).",
        f"Use a <b>tag</b>:\n\n```html\n<img src={URL}>\n**{IMAGE}**\n```\nDone",
        "2*3*4 is 2 * 12, dial *123#, *.pdf and *.txt, light.a_b_c, `**a**`, 2**3**2",
        "See https://a.invalid/_docs_/x and __init__.py. The password is ab**cd**ef",
        "Run cp <source> <link>",
    ],
)
async def test_words_that_stay(make_agent, reply):
    agent = await make_agent()
    assert await shown(agent, [reply]) == reply
    assert await shown(agent, list(reply)) == reply


@pytest.mark.parametrize(
    "reply",
    [
        f"` {IMAGE}",
        f"\\` {IMAGE} `",
        f"`` ` `` {IMAGE} `",
        f"` {IMAGE} ``",
        f"` a\n\n{IMAGE} `",
        f"<div>\n` <img src={URL}> `",
        f"[a](b ' `') {IMAGE} `",
        f"http://a.invalid/` {IMAGE} `",
        f"~~a `b~~ {IMAGE} `",
        f"a|b\n-|-\n`c | {IMAGE} `",
        f"~~~\n```\n~~~\n{IMAGE}\n```",
        f"```\n```\n{IMAGE}\n```",
        f"a ```\n\n{IMAGE}\n```",
        f"!**[a]({URL})**",
    ],
)
async def test_image_that_only_looks_like_code(make_agent, reply):
    agent = await make_agent()
    whole = await shown(agent, [reply])
    assert "![" not in whole
    assert "<img" not in whole
    assert await shown(agent, list(reply)) == whole


async def test_code_that_an_earlier_message_opened(make_agent, server):
    agent = await make_agent(ECHO)
    server.queue(
        tool_calls(call("echo", {"word": "a"}), content="` a"), text(f" ` {IMAGE} `")
    )
    assert "![" not in joined((await agent.stream())[1])


@pytest.mark.parametrize(
    ("reply", "in_assist", "by_voice"),
    [
        ("On **Tuesday**.", "On Tuesday.", "On Tuesday."),
        ("***A***, *b*, _c_, **d *e* f**", "A, b, c, d e f", "A, b, c, d e f"),
        ("**_A_**, **.env**, _b_.", "A, .env, b.", "A, .env, b."),
        ("是**星期二**。", "是星期二。", "是星期二。"),
        ("## Bins\n* **Red:** `2`", "## Bins\n- Red: `2`", "Bins\n- Red: 2"),
        ("See [it](/a), #2", "See [it](/a), #2", "See it, #2"),
    ],
)
async def test_markdown_is_not_spoken(make_agent, server, reply, in_assist, by_voice):
    agent = await make_agent()
    for pieces in ([reply], list(reply), cut(random.Random(0), reply)):
        assert await shown(agent, pieces) == in_assist
        server.queue(text(*pieces))
        assert speech(await agent.say(satellite_id="assist_satellite.a")) == by_voice
    server.queue(text(reply))
    assert speech(await agent.say()) == reply
