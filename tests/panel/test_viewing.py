"""A place of a file, as the page is given it."""

from base64 import b64decode
from io import BytesIO

from PIL import Image, ImageDraw
import pytest

from custom_components.extended_openai_conversation.knowledge.search.marks import Marker
from homeassistant.config_entries import ConfigSubentry
from tests.common import write
from tests.documents.pdfs import drawn_pdf, placed, text_pdf
from tests.scans.paper import LETTER, MODELS, saved, sheet

from .conftest import marks


def ink(view):
    """Return the share of a picture's dark pixels that the boxes cover."""
    image = Image.open(BytesIO(b64decode(view["picture"].partition(",")[2])))
    image = image.convert("L").resize((1000, 1000))
    before = sum(image.histogram()[:128])
    for corners in view["boxes"]:
        ImageDraw.Draw(image).polygon(corners, 255)
    return 1 - sum(image.histogram()[:128]) / before


@pytest.mark.parametrize(
    ("words", "text", "marked"),
    [
        ("What does E24 mean?", "Does E:24 or E 24 or E240 show?", ["E:24", "E 24"]),
        ("muller", "Frau Mu\u0308ller, MÜLLER", ["Mu\u0308ller", "MÜLLER"]),
        ("filter", "Filters, the Wasserfilter, a film", ["Filters", "Wasserfilter"]),
        ("wifi", "The Wi-Fi key", ["Wi-Fi"]),
        ("1,183.23", "1 of 23: 1.183,23 €", ["1.183,23"]),
        ("排水", "请检查排水管", ["排水"]),
        ("(*", "(* and *)", []),
    ],
)
def test_which_words_are_marked(words, text, marked):
    assert [text[start:end] for start, end, _ in Marker(words).marks(text)] == marked


@pytest.mark.parametrize("keys", [b"", b"/Rotate 90", b"/CropBox[50 300 400 700]"])
async def test_boxes_lie_on_the_words_of_a_page(command, workspace, keys):
    drawing = placed(100, 600, "HOSE", 30) + placed(250, 400, "SHOE", 30)
    write(workspace / "a.pdf", drawn_pdf(b"", drawing, page_keys=keys))
    view = await command("view", path="a.pdf", page=2, words="hose")
    assert len(view["boxes"]) == 1
    assert ink(view) == pytest.approx(0.5, abs=0.05)


async def test_boxes_lie_on_the_words_of_a_scan(
    hass, agent, settled, command, workspace
):
    library = ConfigSubentry(
        data={"ocr_models": str(MODELS)},
        subentry_type="library",
        title="Library",
        unique_id=None,
    )
    hass.config_entries.async_add_subentry(agent.entry, library)
    write(workspace / "a.png", saved("PNG", sheet(LETTER).rotate(90, expand=True)))
    await settled()
    view = await command("view", path="a.png", words="1240")
    assert (view["scan"], len(view["boxes"])) == ("recognised", 1)
    assert 0.05 < ink(view) < 0.13
    words = "dear tenant march rent 1240 euros kind regards"
    assert ink(await command("view", path="a.png", words=words)) > 0.75


async def test_a_page_and_its_text_lead_to_each_other(command, workspace):
    write(workspace / "a.pdf", text_pdf("Descale", "Rinse\nDescale monthly", "End"))
    asked = {"path": "a.pdf", "words": "descale", "seek": True}
    view = await command("view", page=2, as_text=True, **asked)
    [focus] = [cells for number, _, cells in view["lines"] if number == view["focus"]]
    assert focus == [["", "Descale", " monthly"]]
    assert [page for _, page in view["page_starts"]][-1] == 3
    assert (await command("view", line=view["focus"], **asked))["page"] == 2


async def test_a_table_keeps_its_header_far_down(command, workspace):
    rows = "".join(f'{n};"Shop; no. {n}";1,50\r\n' for n in range(2, 900))
    write(workspace / "bank.csv", f"Line;Payee;Amount\r\n{rows}")
    view = await command("view", path="bank.csv", line=700, seek=True, words="703")
    assert view["lines"][0][1:] == ["header", [["Line"], ["Payee"], ["Amount"]]]
    [cells] = [cells for number, _, cells in view["lines"] if number == view["focus"]]
    assert ["".join(one) for one in cells] == ["703", "Shop; no. 703", "1,50"]
    assert marks(cells[1]) == ["703"]


async def test_what_cannot_be_shown(command, workspace):
    key = "-----BEGIN PRIVATE KEY-----\n" + "A" * 64 + "\n-----END PRIVATE KEY-----\n"
    write(workspace / "notes.txt", "A line\n" * 3000 + key)
    write(workspace / "empty.txt", "")
    assert await command("view", path="notes.txt", line=3000) == "access_denied"
    assert await command("view", path="../secrets.yaml") == "access_denied"
    assert await command("view", path="attachment:a.txt") == "file_not_found"
    assert (await command("view", path="empty.txt"))["lines"] == []
