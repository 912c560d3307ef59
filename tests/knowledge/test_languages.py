"""A question finds its answer in other forms of its words, in many languages."""

import pytest

from tests.common import write

from .indexing import indexed

# A text, and a word that it holds only in another form.
FORMS = [
    ("Kitabı rafa koydum.", "kitap"),
    ("Çubuk garajda.", "çubuğunda"),
    ("Oda boyandı.", "odasında"),
    ("Boru değişti.", "boruyla"),
    ("Kapılarımızdan biri gıcırdıyor.", "kapıdaki"),
    ("Sayaç 1987 yılında takıldı.", "1987'de"),
    ("Pompa face zgomot.", "pompelor"),
    ("Prețul zonelor crește.", "zonei"),
    ("Цвет стен серый.", "серого"),
    ("سيفتح المتجر غدا", "يفتح"),
    ("الفاتورة في الدرج", "وبالفاتوره"),
    ("Οι λογαριασμοί πληρώθηκαν.", "λογαριασμού"),
    ("Έχουμε δύο θέσεις.", "θέση"),
]


@pytest.fixture(name="search")
async def search_fixture(make_agent, workspace):
    agent = await make_agent(file_tools=["search_files"])

    async def search(texts, *questions):
        """Return the texts that each question finds."""
        for letter, text in zip("abcdefghijklmnopqrstuvwxyz", texts, strict=False):
            write(workspace / f"x{letter}.txt", text)
        await indexed(agent)
        found = [await agent.action("search_files", query=one) for one in questions]
        return [[hit["text"] for hit in one["results"]] for one in found]

    return search


async def test_other_forms(search):
    texts, questions = zip(*FORMS, strict=True)
    assert await search(texts, *questions) == [[text] for text in texts]


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        pytest.param(
            "Когда нужно опять менять фильтр?",
            "Фильтр меняют весной.",
            "Нужно опять полить.",
            id="everyday words",
        ),
        pytest.param(
            "Wo liegt die Haftpflichtversicherung?",
            "Haftpflichtversicherung: grüner Ordner im Flur, zweites Fach.",
            "Schnee liegt.",
            id="compound",
        ),
        pytest.param(
            "หม้อกี่ใบ",
            "มีหม้ออยู่ในครัวสองใบ",
            "ช้อนกี่ใบ",
            id="Thai question word",
        ),
    ],
)
async def test_what_counts_most(search, question, right, wrong):
    [found] = await search([right, wrong], question)
    assert found[0] == right


async def test_another_spelling_goes_before_another_form(search):
    """Romanian is typed with a comma or with a cedilla under its letters."""
    texts = ["Mașina merge.", "Maşina frâna.", "Mașini roșii."]
    assert await search(texts, "mașina") == [texts]


async def test_english_words_that_only_look_inflected(search):
    texts = ["A plank, a clamp and a handle.", "Nothing to settle outside."]
    assert await search(texts, "plan", "clam", "hand", "settings", "out") == [[]] * 5
