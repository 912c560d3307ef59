"""Real files give their expected text. Skipped unless the corpus is at hand."""

from io import BytesIO
import json
import os
from pathlib import Path

from PIL import Image
import pytest

from scripts.devtools.project import ROOT

from .jobs import read, refusal, run

CORPUS = Path(os.environ.get("CORPUS", ROOT.parent / "shared/corpus"))
if not (CORPUS / "expect.json").exists():
    pytest.skip("Set CORPUS to a folder with expect.json", allow_module_level=True)
EXPECTED = json.loads((CORPUS / "expect.json").read_bytes())
PICTURES = [path for path in EXPECTED if "upright_size" in EXPECTED[path]]


@pytest.mark.parametrize("path", [path for path in EXPECTED if path not in PICTURES])
async def test_document(hass, make_agent, path):
    await make_agent()
    expected, name, data = EXPECTED[path], Path(path).name, (CORPUS / path).read_bytes()
    if expected.get("error"):
        assert (await refusal(hass, name, data))[0] == "password_protected"
        return
    page = first = await read(hass, name, data)
    text = page["content"]
    while "next_offset" in page:
        place = {"offset": page["next_offset"], "column": page.get("next_column")}
        page = await read(hass, name, None, **place)
        text += page["content"]
    text = " ".join(text.split())
    assert [part for part in expected.get("contains", ()) if part not in text] == []
    assert first.get("total_pages") == expected.get("pages")
    if expected.get("no_text"):
        assert "scan" in first["note"]


@pytest.mark.parametrize("path", PICTURES)
async def test_picture(pool, path):
    picture = await run(pool.picture, (CORPUS / path).read_bytes())
    size = EXPECTED[path]["upright_size"]
    scale = min(1568 / max(size), 1)
    assert Image.open(BytesIO(picture.data)).size == tuple(
        round(side * scale) for side in size
    )
