"""What large documents cost all workers together, and whether a small one waits.

The files lie in a hidden folder, which the background indexer leaves alone.
"""

import asyncio
from contextlib import suppress
from pathlib import Path
import resource
import time

from scripts.devtools import household
from scripts.devtools.project import DOMAIN
from scripts.devtools.realha import RealHA
from tests.documents import office, pdfs
from tests.support.model_server import MODEL, ModelServer

from .harness import home, read_file, websocket

XML_MB = 95
ROWS = 200_000


def long_letter() -> bytes:
    """Return a Word file whose XML is just under the limit."""
    looks = '<w:rFonts w:ascii="Arial"/><w:sz w:val="22"/><w:lang w:val="en-GB"/>'
    line = office.para(office.run("Descale the machine every month.", looks))
    return office.docx(line * (XML_MB * 10**6 // len(line)))


def long_workbook() -> bytes:
    """Return a workbook of six columns of numbers."""
    main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    rows = "".join(
        f"<row>{''.join(f'<c><v>{row / n}</v></c>' for n in range(1, 7))}</row>"
        for row in range(ROWS)
    )
    parts = {
        "xl/book.xml": f'<workbook {main} xmlns:r="{office.BASE}"><sheets>'
        '<sheet name="Meter" sheetId="1" r:id="worksheet"/></sheets></workbook>',
        "xl/_rels/book.xml.rels": office.links({"worksheet": "sheet.xml"}),
        "xl/sheet.xml": f"<worksheet {main}><sheetData>{rows}</sheetData></worksheet>",
    }
    return office.package("xl/book.xml", parts)


def workers_mb(ha: RealHA) -> float:
    """Return the resident memory of all the processes that Home Assistant started."""
    assert ha.process
    pages = 0
    for children in Path(f"/proc/{ha.process.pid}/task").glob("*/children"):
        with suppress(OSError):
            for pid in children.read_text().split():
                pages += int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * resource.getpagesize() / 10**6


async def seconds(ha: RealHA, name: str) -> float:
    """Return how long a first read takes."""
    async with websocket(ha) as send:
        start = time.perf_counter()
        await read_file(send, path=f".large/{name}", limit=1)
        return time.perf_counter() - start


async def measure(ha: RealHA, label: str, suffix: str) -> None:
    """Read two large files at once, and a second later a PDF of one page."""
    large = asyncio.gather(*(seconds(ha, f"{name}.{suffix}") for name in "ab"))
    await asyncio.sleep(1)
    small = asyncio.create_task(seconds(ha, f"{suffix}.pdf"))
    peak = 0.0
    while not large.done():
        peak = max(peak, workers_mb(ha))
        await asyncio.sleep(0.05)
    print(
        f"{label}: {max(large.result()):.1f} s, {peak:.0f} MB in all workers;"
        f" a one-page PDF meanwhile: {await small * 1000:.0f} ms"
    )


def run() -> None:
    """Print the figures for Word files and for workbooks."""
    cases = {
        "docx": (f"Two Word files of {XML_MB} MB of XML", long_letter()),
        "xlsx": (f"Two workbooks of {ROWS:,} rows", long_workbook()),
    }
    with ModelServer().in_thread() as server, home() as ha:
        entry_id = household.add_connection(ha, MODEL, base_url=server.base_url)
        household.wait_until_loaded(ha, entry_id)
        for suffix, (label, data) in cases.items():
            for name in "ab":
                ha.write(f"{DOMAIN}/.large/{name}.{suffix}", data)
            ha.write(f"{DOMAIN}/.large/{suffix}.pdf", pdfs.text_pdf(label))
            asyncio.run(measure(ha, label, suffix))
