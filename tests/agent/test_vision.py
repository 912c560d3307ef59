"""Pictures beside results, and what happens when a model cannot see."""

import base64
from io import BytesIO
import json
import logging

from PIL import Image
import pytest

from tests.common import failed, speech, tool_results, write
from tests.documents.pdfs import text_pdf
from tests.support.model_server import call, http_error, text, tool_calls

PDF = text_pdf(*(f"Wiring {number}" for number in range(1, 31)))
NO_VISION = "image input is not supported"


def png():
    data = BytesIO()
    Image.new("RGB", (64, 32), "red").save(data, "PNG")
    return data.getvalue()


def pictures(request):
    return [
        Image.open(
            BytesIO(base64.b64decode(part["image_url"]["url"].partition(",")[2]))
        )
        for message in request.body["messages"]
        if isinstance(message["content"], list)
        for part in message["content"]
        if part["type"] == "image_url"
    ]


@pytest.fixture
def make(make_agent, workspace):
    write(workspace / "a.png", png())
    write(workspace / "a.pdf", PDF)
    return lambda **settings: make_agent(file_tools=["read_file"], **settings)


async def look(agent, *reads, **options):
    agent.server.queue(tool_calls(*(call("read_file", read) for read in reads)))
    return await agent.request(**options)


async def test_picture_travels_beside_the_result(make, caplog):
    caplog.set_level(logging.DEBUG, "homeassistant.components.conversation")
    request = await look(await make(), {"path": "a.png"})
    assert [picture.size for picture in pictures(request)] == [(64, 32)]
    assert len(json.dumps(tool_results(request))) < 150
    assert "iVBOR" not in caplog.text
    assert "x89PNG" not in caplog.text


@pytest.mark.parametrize(
    ("arguments", "count", "expected"),
    [
        ({}, 5, {"offset": 1, "next_offset": 6}),
        ({"offset": 12, "limit": 1}, 1, {"offset": 12, "next_offset": 13}),
        ({"offset": -2}, 2, {"offset": 29}),
        ({"limit": 99}, 20, {"offset": 1, "next_offset": 21}),
    ],
)
async def test_pages(make, arguments, count, expected):
    request = await look(await make(), {"path": "a.pdf", "mode": "image", **arguments})
    assert len(pictures(request)) == count
    assert tool_results(request) == [{"total_pages": 30, **expected}]


async def test_both_gives_as_many_pages_as_their_text_allows(make):
    request = await look(
        await make(page_size=60), {"path": "a.pdf", "mode": "both", "offset": 3}
    )
    [result] = tool_results(request)
    assert result["content"].split() == [
        "---",
        "Page",
        "3",
        "---",
        "Wiring",
        "3",
        "---",
        "Page",
        "4",
        "---",
        "Wiring",
        "4",
    ]
    assert (len(pictures(request)), result["next_offset"]) == (2, 5)


@pytest.mark.parametrize(
    "settings", [{"vision": "off"}, {"connection": {"api_provider": "xai"}}]
)
async def test_without_vision(make, settings):
    page = {"path": "a.pdf", "mode": "image", "offset": 12, "limit": 1}
    request = await look(await make(**settings), page, {"path": "a.png"})
    pdf, picture = tool_results(request)
    assert not pictures(request)
    assert pdf["content"].split() == ["---", "Page", "12", "---", "Wiring", "12"]
    assert "cannot be shown" in pdf["note"]
    assert "Anthropic, OpenAI, Azure or Google" in picture["error"]


@pytest.mark.parametrize(
    ("status", "message", "vision", "tries_again"),
    [
        (400, NO_VISION, "auto", False),
        (500, NO_VISION, "auto", False),
        (400, "image is too large", "auto", True),
        (400, NO_VISION, "on", True),
    ],
)
async def test_refused_picture(make, server, status, message, vision, tries_again):
    agent = await make(vision=vision)

    def respond(request):
        if pictures(request):
            return http_error(status, message)
        if request.body["messages"][-1]["role"] == "user":
            return tool_calls(call("read_file", {"path": "a.pdf", "mode": "image"}))
        return text(tool_results(request)[-1]["content"])

    server.responder = respond
    first = await agent.say()
    assert "Wiring 5" in speech(first)
    server.requests.clear()
    assert "Wiring 5" in speech(await agent.say(after=first))
    assert not pictures(server.requests[0])
    assert any(map(pictures, server.requests)) == tries_again


async def test_failed_turn_leaves_no_picture_behind(make, server):
    agent = await make()
    server.queue(
        tool_calls(call("read_file", {"path": "a.png"})), *[http_error(503)] * 3
    )
    first = await agent.say()
    assert failed(first)
    server.pending.clear()
    assert not pictures(await agent.request(after=first))


async def test_request_holds_the_newest_twenty(make):
    pages = {"path": "a.pdf", "mode": "image", "limit": 12}
    agent = await make()
    agent.server.queue(tool_calls(call("read_file", pages)))
    request = await look(agent, pages)
    assert len(pictures(request)) == 20
    assert "first 4 pictures were removed" in tool_results(request)[0]["note"]


@pytest.mark.parametrize(("threshold", "kept"), [(1000, 0), (5000, 1)])
async def test_old_pictures_leave_before_old_words(make, server, threshold, kept):
    agent = await make(context_threshold=threshold)
    server.queue(tool_calls(call("read_file", {"path": "a.png"})), text("It is red"))
    request = await agent.request(after=await agent.say())
    assert len(pictures(request)) == kept
    assert "It is red" in request.raw.decode()
