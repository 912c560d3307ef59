"""Keep the compiled form of what workers import, which they may not write themselves.

Otherwise every worker would compile its libraries anew, for seconds on a small machine.
"""

from contextlib import suppress
import os
import sys

_MAX_SECONDS = 120

_seen: set[str] = set()


def uncompiled() -> list[str]:
    """In a worker, return the sources of new modules that it had to compile."""
    sources = []
    for name in sys.modules.keys() - _seen:
        _seen.add(name)
        spec = getattr(sys.modules[name], "__spec__", None)
        if spec and spec.cached and _modified(spec.cached) < _modified(spec.origin):
            sources.append(spec.origin)
    return sources


def not_yet_tried(sources: list[str]) -> list[str]:
    """In the pool, return the Python files that no worker has named before."""
    new = {
        one for one in sources if one.startswith("/") and one.endswith(".py")
    } - _seen
    _seen.update(new)
    return list(new)


def compile_sources(sources: list[str]) -> int:
    """Compile files in a process of their own, and return its exit status."""
    import subprocess  # noqa: PLC0415 - Workers do without.

    command = [sys.executable, "-I", "-S", "-m", "compileall", "-qq", *sources]
    with suppress(OSError, subprocess.TimeoutExpired):
        return subprocess.call(command, timeout=_MAX_SECONDS)  # noqa: S603
    return 1


def _modified(path: str) -> float:
    try:
        return os.stat(path).st_mtime  # noqa: PTH116
    except OSError:
        return 0
