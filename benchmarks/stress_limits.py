"""Each stated limit, just under and just over, with a cap on memory and time."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
import resource
from threading import Thread
import time
from typing import Any

import aiohttp
from PIL import Image

from scripts.devtools import household

from .harness import watched, websocket
from .stress_files import deflated, document, mark, pdf_of_size, swelling_pdf
from .stress_home import House, house

MB = 10**6
_WORD = mark(1)
_MAX_ADDED_MB = 60
_MAX_SECONDS = 60
_MAX_REFUSAL_SECONDS = 10
# The kernel refuses Home Assistant more than this, so a fault spares the machine.
_HARD_CAP_BYTES = 2 * 2**30

type _Job = Callable[[], Any]


class _Site(BaseHTTPRequestHandler):
    """Serves /plain/BYTES, /gzip/BYTES, /slow/SECONDS and /redirect/TIMES."""

    def do_GET(self) -> None:
        _, kind, text = self.path.split("/")
        number, body, headers = int(text), f"{_WORD}\n".encode(), {}
        if kind == "plain":
            body = body.ljust(number, b"\n")
            headers["Content-Length"] = text
        elif kind == "gzip":
            body = deflated(body.ljust(MB + number % MB), number // MB - 1, wbits=31)
            headers["Content-Encoding"] = "gzip"
        elif kind == "redirect" and number:
            headers["Location"] = f"/redirect/{number - 1}"
        self.send_response(302 if "Location" in headers else 200)
        for header in headers.items():
            self.send_header(*header)
        with suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(body)
            for _ in range(number if kind == "slow" else 0):
                time.sleep(1)
                self.wfile.write(b"More\n")

    def log_message(self, *_: object) -> None:
        """Keep quiet."""


@contextmanager
def _capped_house() -> Iterator[tuple[House, str]]:
    """Yield a household, and the address of a site that it may read."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Site) as site:
        Thread(target=site.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{site.server_port}"
        try:
            with house(f"homeassistant:\n  allowlist_external_urls: [{url}/]\n") as one:
                one.process.rlimit(resource.RLIMIT_DATA, (_HARD_CAP_BYTES,) * 2)
                household.configure_agent(one.ha, one.entry_id, vision="on")
                yield one, url
        finally:
            site.shutdown()


def _check(one: House, label: str, job: _Job, expected: str, *, refused: bool) -> None:
    async def measure() -> None:
        async with websocket(one.ha) as send, watched(one.ha, send) as cost:
            result = await asyncio.to_thread(job)
        seconds, verdict = cost.ms / 1000, "refused" if refused else "done"
        assert ("error" in result) == refused, (label, str(result)[:500])
        assert expected in str(result), (label, str(result)[:500])
        print(f"{label}: {verdict} in {seconds:.2f} s; {cost}", flush=True)
        assert cost.added_mb < _MAX_ADDED_MB
        assert seconds < (_MAX_REFUSAL_SECONDS if refused else _MAX_SECONDS)

    asyncio.run(measure())


def _picture(kind: str, width: int, height: int) -> bytes:
    Image.new("RGB", (width, height), "teal").save(file := BytesIO(), kind)
    return file.getvalue()


def sizes() -> None:
    """Meet each limit on size, then pass it by one."""

    def stored(data: bytes, tool: str = "read_file") -> _Job:
        one.put(".hidden/file", data)  # Not indexed, so only the read is measured.
        return partial(one.tool, tool, path=".hidden/file")

    def fetched(kind: str, number: int) -> _Job:
        return partial(one.tool, "read_file", path=f"{url}/{kind}/{number}")

    def uploaded(size: int, *, chunked: bool = False) -> _Job:
        return partial(_upload, one, pdf_of_size(_WORD, size), chunked=chunked)

    def text(size: int) -> _Job:
        return stored(document("txt", _WORD, 20_000)[:size], "read_whole")

    def photo(size: int) -> _Job:
        return stored(_picture("JPEG", 4000, 3000).ljust(size, b"\0"))

    def rows(kind: str, count: int) -> _Job:
        return stored(_picture(kind, 20_000, count))

    seen = "comes with this result"
    limits: list[tuple[str, int, Callable[[int], _Job], str, str]] = [
        ("Whole read, bytes", 2**20, text, _WORD, "limit: 1048576"),
        (
            "Document, bytes",
            200 * MB,
            lambda n: stored(pdf_of_size(_WORD, n)),
            _WORD,
            "200 MB",
        ),
        ("Upload, bytes", 200 * MB, uploaded, "big.pdf", "200 MB"),
        (
            "Upload of unknown length",
            200 * MB,
            partial(uploaded, chunked=True),
            "big.pdf",
            "200 MB",
        ),
        ("Picture, bytes", 50 * MB, photo, seen, "50 MB"),
        ("JPEG, rows of 20,000", 10_000, partial(rows, "JPEG"), seen, "200 megapixels"),
        ("PNG, rows of 20,000", 10_000, partial(rows, "PNG"), seen, "200 megapixels"),
        ("Download, bytes", 100 * MB, partial(fetched, "plain"), _WORD, "100 MB"),
        ("Download, unpacked", 100 * MB, partial(fetched, "gzip"), _WORD, "100 MB"),
        ("Redirects", 5, partial(fetched, "redirect"), _WORD, "limit: 5"),
    ]
    with _capped_house() as (one, url):
        for label, limit, job, done, refusal in limits:
            _check(one, f"{label}: {limit}", job(limit), done, refused=False)
            _check(one, f"{label}: {limit + 1}", job(limit + 1), refusal, refused=True)
        assert (one.workspace / "big.pdf").read_bytes() == pdf_of_size(_WORD, 200 * MB)
        one.check_searchable({"big.pdf": _WORD})
        # The PDF library holds such a page twice.
        for size, expected in ((400, _WORD), (600, "1000 MB")):
            read = stored(swelling_pdf(_WORD, size))
            _check(one, f"Page of {size} MB", read, expected, refused=size > 500)


def _upload(one: House, data: bytes, *, chunked: bool) -> Any:
    """Upload with a client that hears a refusal while it is still sending."""

    async def put() -> Any:
        async with (
            aiohttp.ClientSession(one.ha.url) as http,
            http.put(
                one.upload_path("big.pdf"),
                data=BytesIO(data),
                chunked=chunked or None,
                headers={"Authorization": f"Bearer {one.ha.token}"},
            ) as reply,
        ):
            return await reply.json() if reply.ok else {"error": await reply.text()}

    return asyncio.run(put())


def times() -> None:
    """Let downloads and extractions take just less, and just more, than they may."""

    def download(seconds: int) -> Any:
        return one.tool("read_file", path=f"{url}/slow/{seconds}")

    def extraction(seconds: int) -> Any:
        """Suspend the worker for so long, which is how a slow machine looks."""
        name = f".slow/{seconds}.pdf"
        one.put(name, document("pdf", _WORD, 50_000))
        read = pool.submit(one.tool, "read_file", path=name)
        [worker] = one.ha.wait(lambda: one.workers_of(name))
        worker.suspend()
        with suppress(TimeoutError):
            return read.result(seconds)
        worker.resume()
        return read.result()

    def check(job: Callable[[int], Any], seconds: int, limit: int) -> None:
        start = time.monotonic()
        result, took = job(seconds), time.monotonic() - start
        expected = _WORD if seconds < limit else f"{limit} seconds"
        assert expected in str(result), str(result)[:500]
        assert min(seconds, limit) <= took < limit + _MAX_REFUSAL_SECONDS, took
        verdict = "refused" if "error" in result else "done"
        print(f"{job.__name__.title()} of {seconds} s: {verdict} in {took:.1f} s")

    cases = [(download, 57, 60), (download, 63, 60)]
    cases += [(extraction, 110, 120), (extraction, 125, 120)]
    with _capped_house() as (one, url), ThreadPoolExecutor(2 * len(cases)) as pool:
        for future in [pool.submit(check, *case) for case in cases]:
            future.result()
