"""The worker process: `main.py SOCKET SETUP IMPORT_PATH...`.

It is run by path and loads `documents/` as a package of its own, so that neither the
integration nor Home Assistant is imported. Where the kernel has Landlock, it can open
nothing but code, fonts and the paths in its setup.
"""

from contextlib import suppress
import fcntl
import gc
from importlib import import_module
import json
import os
import resource
import sys
from types import ModuleType

_PACKAGE = "documents"
# A parsed document is a great many objects and little garbage. Collecting at the usual
# pace takes a quarter of a Word file's time.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_SYSTEM = (
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/etc/ld.so.cache",
    # PDFium draws with these where a PDF brings no font of its own.
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "/usr/share/zoneinfo",
    "/etc/localtime",
    "/etc/mime.types",
    "/dev/urandom",
    # Numerical libraries choose their code by the processor.
    "/proc/cpuinfo",
    "/sys/devices/system/cpu",
)


def _limit(memory: int, niceness: int) -> None:
    """Bound this process, and tie its life to its parent's."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # A lower limit that is already in force cannot be raised.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    os.nice(niceness)
    # On a machine short of memory, the kernel then spares Home Assistant.
    with suppress(OSError), open("/proc/self/oom_score_adj", "wb") as score:  # noqa: PTH123
        score.write(b"1000")
    # When the parent's end of the pipe closes, SIGIO ends even a busy native library.
    fcntl.fcntl(sys.stdin, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(sys.stdin, fcntl.F_SETFL, os.O_ASYNC)


def _code(folder: str) -> list[str]:
    """Return where Python, its libraries and this package are."""
    # An import path that holds the integration leads to the configuration too.
    imports = [p for p in sys.path if not folder.startswith(f"{p.rstrip('/')}/")]
    libraries = os.environ.get("LD_LIBRARY_PATH", "").split(":")
    zones = f"{sys.base_prefix}/share/zoneinfo"
    return [folder, f"{sys.base_prefix}/lib", zones, *imports, *libraries]


def main() -> None:
    """Serve jobs until the socket closes."""
    _, channel, setup, *sys.path = sys.argv
    niceness, address_space, readable, writable = json.loads(setup)
    folder = os.path.dirname(os.path.dirname(__file__))  # noqa: PTH120
    package = sys.modules[_PACKAGE] = ModuleType(_PACKAGE)
    package.__path__ = [folder]
    _limit(address_space, niceness)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    server = import_module(f"{_PACKAGE}.worker.server")
    landlock = import_module(f"{_PACKAGE}.worker.landlock")
    if landlock.available():
        landlock.restrict(
            [*_SYSTEM, *_code(folder), *readable], [os.devnull, *writable], isolate=True
        )
    server.serve(int(channel))


if __name__ == "__main__":
    main()
