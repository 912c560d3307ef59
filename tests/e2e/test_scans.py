"""A scan that arrives in a real Home Assistant is recognised and found."""

from PIL import Image

from scripts.devtools.project import DOMAIN
from tests.scans.paper import LETTER, MODELS, saved, sheet


def test_a_scan_waits_for_the_model_and_is_then_found(ha, entry_id):
    def search():
        query = {"query": "rent from March", "path": "scans"}
        return ha.action(f"{DOMAIN}.search_files", query, response=True)

    def read():
        path = {"path": "scans/SCAN_0001.pdf"}
        return ha.action(f"{DOMAIN}.read_file", path, response=True)

    upside_down = sheet(LETTER).transpose(Image.Transpose.ROTATE_180)
    data = saved("PDF", sheet(["Cover note"]), upside_down)
    ha.write(f"{DOMAIN}/scans/SCAN_0001.pdf", data)
    assert "could not be downloaded" in read()["note"]
    ha.wait(lambda: search() == {"results": [], "unread": 1})

    ha.flow([entry_id, "library"], {"ocr_models": str(MODELS)}, kind="subentries/flow")
    [hit] = ha.wait(lambda: search()["results"], 120)
    assert (hit["path"], hit["page"]) == ("scans/SCAN_0001.pdf", 2)
    result = read()
    assert result["recognised"]
    assert result["content"].splitlines()[-3:] == LETTER
