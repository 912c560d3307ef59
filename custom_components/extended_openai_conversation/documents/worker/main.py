"""The worker process: `main.py SOCKET NICENESS IMPORT_PATH...`.

It is run by path and loads `documents/` as a package of its own, so that neither the
integration nor Home Assistant is imported. Its limits contain the use of resources;
they are no security sandbox.
"""

from contextlib import suppress
import fcntl
import gc
from importlib import import_module
import os
import resource
import sys
from types import ModuleType

_PACKAGE = "documents"
# A parsed document is a great many objects and little garbage. Collecting at the usual
# pace takes a quarter of a Word file's time.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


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


def main() -> None:
    """Serve jobs until the socket closes."""
    _, channel, niceness, *sys.path = sys.argv
    package = sys.modules[_PACKAGE] = ModuleType(_PACKAGE)
    package.__path__ = [os.path.dirname(os.path.dirname(__file__))]  # noqa: PTH120
    protocol = import_module(f"{_PACKAGE}.worker.protocol")
    _limit(protocol.MAX_MEMORY_BYTES, int(niceness))
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    import_module(f"{_PACKAGE}.worker.jobs").serve(int(channel))


if __name__ == "__main__":
    main()
