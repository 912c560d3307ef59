"""A document's own title and date, and the listing by them."""

import asyncio
import os

import pytest

from homeassistant.exceptions import ServiceValidationError
from homeassistant.util import dt as dt_util
from tests.common import write
from tests.documents.pdfs import text_pdf

from .indexing import indexed

DAY = "2026-03-04"
DATED = [
    "Payment due: 18 March 2026\nInvoice date: 4 March 2026",
    "Due date: March 18, 2026\nDate: March 4th, 2026",
    "Bill period 01/02/2026 - 28/02/2026\nBill date 04/03/2026",
    "Statement Date: 03/04/2026\nPay by 03/28/2026",
    "Fällig am 01.04.2026\nRechnungsdatum 04.03.26",
    "Stadtwerke\n\nLindau, den 4. März 2026\n\nSehr geehrte Frau Carter",
    "Rechnung Nr. 4711 vom 04.03.2026",
    "Kundennummer 4711 Datum: 04.03.2026",
    "Date d'échéance : 1 avril 2026\nDate de facture : 4 mars 2026",
    "Paris, le 4 mars 2026\n\nMadame,",
    "Madrid, a 4 de marzo de 2026",
    "Data di emissione: 4 marzo 2026\nScadenza: 1 aprile 2026",
    "Vervaldatum: 1 april 2026\nFactuurdatum: 4 maart 2026",
    "Warszawa, dnia 4 marca 2026 r.",
    "Дата: 4 марта 2026 г.\nЭто счёт за газ, который нужно оплатить, если он не ваш.",
    "請求日：2026年3月4日\nお支払期限：2026年4月1日",
    "| Due date | Invoice date |\n|---|---|\n| 1 April 2026 | 4 March 2026 |",
    "| Due | 1 April 2026 |\n| Date | 4 March 2026 |",
    "Due date\n1 April 2026\nInvoice date\n4 March 2026",
    "12 High Street\nLeeds LS1 4AP\n\nWednesday, 4 March 2026\n\nDear Anna,",
    "12 High Street\n4 March 2026\nDear Anna,",
    "---\ndate: 2026-03-04\n---\nA note",
]
UNDATED = [
    "Due date: 4 March 2026",
    "Please pay by\n4 March 2026",
    "Zahlbar bis 04.03.2026",
    "Date of birth: 4 March 1986",
    "Delivery date: 4 March 2026",
    "Downloaded on 4 March 2026\nPrinted: 04.03.2026",
    "The boiler was fitted on 4 March 2026.",
    "Version 1.2.10\nCustomer 20260304\n192.168.10.20",
    "## 2026-03-04\nRain\n## 2026-03-05\nSun\n## 2026-03-06\nFog",
    "| Date | Shop |\n|---|---|\n| 4 March 2026 | Baker |\n| 5 March 2026 | Grocer |",
    "Invoice date: 31 February 2026",
]
LETTER = "Invoice date: 4 March 2026"
NAMED = {
    "2026-03-04 gas.md": "",
    "gas_2026_03_04.md": "",
    "gas 04.03.2026.md": "",
    "4 March 2026.md": "",
    "diary/2026/03/04.md": "",
    "IMG_20260304_101500.md": "",
    "IMG-20260304-WA0007.md": "",
    "2026-03-04_1 gas.md": "Invoice date: 1 March 2026",
    "Scan 2026-09-09.md": LETTER,
    "bill 2026-09-09 at 10.15.00.md": LETTER,
    "RE20260909.md": LETTER,
}


@pytest.fixture
async def agent(make_agent):
    return await make_agent(file_tools=["list_files"])


async def facts(agent, key):
    await indexed(agent)
    entries = (await agent.action("list_files", pattern="*.*"))["entries"]
    return {entry["path"]: entry.get(key) for entry in entries}


async def test_dates_in_the_text(agent, workspace):
    texts = [*DATED, *UNDATED]
    for number, text in enumerate(texts):
        write(workspace / f"{number}.txt", text)
    found = await facts(agent, "date")
    assert {text: found[f"{number}.txt"] for number, text in enumerate(texts)} == (
        dict.fromkeys(DATED, DAY) | dict.fromkeys(UNDATED)
    )


async def test_dates_in_names(agent, workspace):
    for name, text in NAMED.items():
        write(workspace / name, text or "Nothing")
    assert await facts(agent, "date") == dict.fromkeys(NAMED, DAY)


@pytest.mark.parametrize(("country", "day"), [("GB", DAY), ("US", "2026-04-03")])
async def test_the_home_settles_day_and_month(hass, agent, workspace, country, day):
    hass.config.country = country
    write(workspace / "a.txt", "Date: 04/03/2026")
    assert await facts(agent, "date") == {"a.txt": day}


async def test_a_new_name_brings_its_date(agent, workspace):
    path = write(workspace / "gas.md", "Paid")
    for name, day in ((f"{DAY} gas.md", DAY), ("old gas.md", None)):
        await indexed(agent)
        path = path.rename(workspace / name)
        assert await facts(agent, "date") == {name: day}


async def test_titles(agent, workspace):
    files = {
        "a.md": ("\n# Gas bill\n\n## Amount\n", "Gas bill"),
        "b.md": ("---\ntitle: 'Boiler'\n---\n# Parts\n", "Boiler"),
        "c.txt": ("Holiday\n=======\nPack the tent.\n", "Holiday"),
        "d.pdf": (text_pdf("Oven manual", "Safety\nIt gets hot."), "Oven manual"),
        "e.yaml": ("# A comment\nkey: value\n", None),
        "f.md": ("Milk\n" * 9 + "\n# Later\n\nEggs\n", None),
    }
    for name, (content, _) in files.items():
        write(workspace / name, content)
    assert await facts(agent, "title") == {k: v[1] for k, v in files.items()}


async def test_newest_and_since(agent, workspace):
    write(workspace / "bills/2025/z.txt", "Date: 4 March 2025")
    os.utime(write(workspace / "bills/undated.txt"), (0, 1_750_000_000))  # June 2025
    write(workspace / "bills/a.txt", LETTER)
    await indexed(agent)
    await asyncio.sleep(0.05)
    moment = dt_util.now().replace(tzinfo=None).isoformat()
    await asyncio.sleep(0.05)
    # A copy that keeps its old time has still arrived only now.
    os.utime(write(workspace / "bills/2025/copy.txt"), (0, 1_000_000))

    async def paths(**arguments):
        listing = await agent.call("list_files", arguments)
        assert listing == await agent.action("list_files", **arguments)
        return [entry["path"].removeprefix("bills/") for entry in listing["entries"]]

    await indexed(agent)
    assert await paths(path="bills") == ["2025/", "a.txt", "undated.txt"]
    newest = ["a.txt", "undated.txt", "2025/z.txt", "2025/copy.txt"]
    assert await paths(path="bills", sort="newest") == newest
    assert await paths(sort="newest", offset=3, since="2020-01-01") == newest[2:]
    assert await paths(since=moment) == ["2025/copy.txt"]
    with pytest.raises(ServiceValidationError, match="such as 2026-03-31"):
        await agent.action("list_files", since="last week")
