"""What the page shows of the files, without a browser."""

import asyncio
import json

from aiohttp import FormData

from tests.common import AGENT_ID, DOMAIN, write
from tests.documents.pdfs import text_pdf
from tests.support.model_server import call, text, tool_calls


async def test_listing_search_and_preview(command, workspace):
    write(workspace / "manual.pdf", text_pdf("Contents", "Descale monthly"))

    listing = await command("list", path="")
    assert "manual.pdf" in [entry["path"] for entry in listing["entries"]]
    async with asyncio.timeout(30):
        while (status := await command("status", paths=["manual.pdf"]))["waiting"]:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    assert list(status["statuses"]) == ["manual.pdf"]

    [hit] = (await command("search", query="descale"))["results"]
    assert (hit["path"], hit["page"]) == ("manual.pdf", 2)
    preview = await command("read", path="manual.pdf")
    assert "Descale monthly" in preview["result"]["content"]
    assert await command("check_upload", path="manual.pdf") == "already_exists"


async def test_an_answer_names_each_page_once(
    make_agent, hass_client, server, workspace
):
    await make_agent(file_tools=["search_files"])
    write(workspace / "manual.pdf", text_pdf("Contents", "Descale monthly"))
    search = call("search_files", {"query": "descale", "path": "manual.pdf"})
    server.queue(tool_calls(search), tool_calls(search), text("Monthly."))
    form = FormData(default_to_multipart=True)
    form.add_field("question", json.dumps({"agent_id": AGENT_ID, "text": "When?"}))

    reply = await (await hass_client()).post(f"/api/{DOMAIN}/ask", data=form)

    [passage] = (await reply.json())["passages"]
    assert (passage["path"], passage["page"]) == ("manual.pdf", 2)
