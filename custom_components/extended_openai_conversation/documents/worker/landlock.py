"""Landlock, with which a Linux process gives up its access to files for good."""

from collections.abc import Iterable
import ctypes
import os
import stat
import struct

# These calls have the same numbers on every architecture.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1
_NO_NEW_PRIVILEGES = 38

_EXECUTE, _WRITE, _READ, _LIST = 1, 2, 4, 8
_MAKE_DEVICES = 1 << 6 | 1 << 11
_TRUNCATE = 1 << 14
_FOR_FILES = _EXECUTE | _WRITE | _READ | _TRUNCATE
# How many kinds of access to files each version knows, until truncating came.
_KINDS = {1: 13, 2: 14}
_ALL_KINDS = 15
_TCP, _TCP_SINCE = 0b11, 4
_SIGNALS_AND_SOCKETS, _SCOPES_SINCE = 0b11, 6

_libc = ctypes.CDLL(None, use_errno=True)


def available() -> bool:
    """Return whether the kernel has Landlock, and lets this process use it."""
    return _version() > 0


def restrict(
    readable: Iterable[str],
    writable: Iterable[str] = (),
    *,
    listable: Iterable[str] = (),
    isolate: bool = False,
) -> None:
    """Confine the calling thread, and all that it starts, to these paths.

    A folder's rights hold for everything in it. What is readable may also be run. A
    path that cannot be reached is passed over, and files that are open stay usable.
    `isolate` also forbids TCP, abstract sockets and signals to other processes, as far
    as the kernel can. Raises OSError if Landlock is not available.
    """
    version = _version()
    known = (1 << _KINDS.get(version, _ALL_KINDS)) - 1
    handled = struct.pack(
        "3Q",
        known,
        _TCP if isolate and version >= _TCP_SINCE else 0,
        _SIGNALS_AND_SOCKETS if isolate and version >= _SCOPES_SINCE else 0,
    )
    ruleset = _call(_CREATE_RULESET, handled, len(handled), 0)
    try:
        for paths, access in (
            (listable, _LIST),
            (readable, _LIST | _READ | _EXECUTE),
            (writable, known & ~_MAKE_DEVICES),
        ):
            for path in paths:
                _allow(ruleset, path, access)
        _libc.prctl(*map(ctypes.c_ulong, (_NO_NEW_PRIVILEGES, 1, 0, 0, 0)))
        _call(_RESTRICT_SELF, ruleset, 0)
    finally:
        os.close(ruleset)


def _allow(ruleset: int, path: str, access: int) -> None:
    try:
        fd = os.open(path, os.O_PATH)
    except OSError:
        return
    try:
        if not stat.S_ISDIR(os.fstat(fd).st_mode):
            access &= _FOR_FILES
        if access:
            _call(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", access, fd), 0)
    finally:
        os.close(fd)


def _version() -> int:
    try:
        return _call(_CREATE_RULESET, 0, 0, _ASK_VERSION)
    except OSError:
        return 0


def _call(*arguments: int | bytes) -> int:
    result: int = _libc.syscall(
        *(ctypes.c_long(one) if isinstance(one, int) else one for one in arguments)
    )
    if result < 0:
        raise OSError(code := ctypes.get_errno(), f"Landlock: {os.strerror(code)}")
    return result
