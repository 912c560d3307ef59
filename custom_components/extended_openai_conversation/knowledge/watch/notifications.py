"""The kernel's notifications of changes in folders."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from asyncinotify import Inotify, Mask, Watch

_CHANGES = (
    Mask.CREATE
    | Mask.MODIFY
    | Mask.ATTRIB
    | Mask.MOVE
    | Mask.DELETE
    | Mask.MOVE_SELF
    | Mask.DELETE_SELF
)
_FLAGS = Mask.ONLYDIR | Mask.DONT_FOLLOW | Mask.EXCL_UNLINK
# Reading the folders again is quicker than going through more than these.
_MAX_AT_ONCE = 4000
# The kernel is not told what another machine changes in these.
_SHARED_TYPES = (
    b"nfs",
    b"cifs",
    b"smb",
    b"fuse",
    b"9p",
    b"virtiofs",
    b"vboxsf",
    b"ceph",
)


class NotificationsLostError(Exception):
    """More happened than the kernel, or the event loop, can keep up with."""


class Notifications:
    """Watches the folders of one root. Without the kernel's help it watches none."""

    def __init__(self) -> None:
        """Watch nothing yet."""
        self._inotify: Inotify | None = None
        self._folders: dict[Watch, str] = {}
        self._watches: dict[str, Watch] = {}
        with suppress(OSError, NameError):  # The library loads only on Linux.
            self._inotify = Inotify(sync_timeout=0)

    @property
    def descriptor(self) -> int | None:
        """Return what becomes readable when there are notifications."""
        return self._inotify.fd if self._inotify else None

    def watch(self, folder: str, real: str) -> bool:
        """Watch a folder, unless watches have run out. This can block."""
        if (inotify := self._inotify) is None:
            return False
        try:
            watch = inotify.add_watch(real, _CHANGES | _FLAGS)
        except OSError:
            return False
        if self._watches.get(folder) is not watch:
            self.forget(folder)
        self._folders[watch], self._watches[folder] = folder, watch
        return True

    def forget(self, folder: str) -> None:
        """Stop watching a folder. One that has moved keeps its watch."""
        watch = self._watches.pop(folder, None)
        if self._inotify and watch and self._folders.get(watch) == folder:
            del self._folders[watch]
            with suppress(OSError):  # The kernel drops the watch of a deleted folder.
                self._inotify.rm_watch(watch)

    def take(self) -> Iterator[tuple[str, str | None]]:
        """Yield each folder and name that changed. No name is the folder itself."""
        for count, event in enumerate(self._inotify or ()):
            if Mask.Q_OVERFLOW in event or count > _MAX_AT_ONCE:
                raise NotificationsLostError
            if event.watch and (folder := self._folders.get(event.watch)) is not None:
                yield folder, str(event.name) if event.name else None

    def close(self) -> None:
        """Stop watching."""
        inotify, self._inotify = self._inotify, None
        if inotify:
            inotify.close()


def shared_devices() -> set[str]:
    """Return the devices of network shares, as `major:minor`. This blocks."""
    try:
        mounts = Path("/proc/self/mountinfo").read_bytes().splitlines()
    except OSError:
        return set()
    return {
        mount.split()[2].decode()
        for mount in mounts
        if mount.partition(b" - ")[2].startswith(_SHARED_TYPES)
    }
