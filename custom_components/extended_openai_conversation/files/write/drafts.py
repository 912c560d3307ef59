"""Hidden files that take a file's name only once they are whole and on disk."""

from contextlib import suppress
import errno
import os
import re
import secrets
import stat
import threading
from weakref import WeakValueDictionary

from ..disk import reaching

FILE_MODE = 0o666
DRAFT_NAME = re.compile(r"\.(?:draft|upload)-[0-9a-f]{16}")

_in_use: set[str] = set()
_locks: WeakValueDictionary[str, threading.RLock] = WeakValueDictionary()
_locks_lock = threading.Lock()


def lock_of(real: str) -> threading.RLock:
    """Return the lock that is held while a file is being replaced."""
    reaching(real, slow=True)
    with _locks_lock:
        return _locks.setdefault(real, threading.RLock())


class Draft:
    """A new file in the folder of its destination."""

    def __init__(self, parent: int, real: str) -> None:
        """Create the file, and remove those that a crash left beside it."""
        reaching(real)
        self.real = real
        """The path that it is to take."""
        self._name = f".draft-{secrets.token_hex(8)}"
        self._folder = os.open(".", os.O_RDONLY | os.O_DIRECTORY, dir_fd=parent)
        self.descriptor = -1
        _in_use.add(self._name)
        try:
            _remove_leftovers(self._folder, os.listdir(self._folder))
            flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
            self.descriptor = os.open(self._name, flags, FILE_MODE, dir_fd=self._folder)
        except OSError:
            self.close()
            raise

    def resemble(self, old: os.stat_result) -> None:
        """Take a file's owner and mode, where the file system lets us."""
        with suppress(OSError):
            os.fchown(self.descriptor, old.st_uid, old.st_gid)
        with suppress(OSError):
            os.fchmod(self.descriptor, stat.S_IMODE(old.st_mode))

    def write(self, data: bytes) -> None:
        """Add to the file."""
        reaching(self.real, slow=True)
        with open(self.descriptor, "wb", closefd=False) as file:
            file.write(data)

    def copy(self, source: int) -> None:
        """Add all of another file."""
        position = 0
        while block := os.pread(source, 1 << 20, position):
            self.write(block)
            position += len(block)

    def place(self, *, replace: bool) -> None:
        """Give the file its name, in a way that outlasts a power cut."""
        folder, name = self._folder, os.path.basename(self.real)
        reaching(self.real, slow=True)
        os.fsync(self.descriptor)
        reaching(self.real, slow=True)  # Refuses a job that was given up meanwhile.
        if replace:
            os.replace(self._name, name, src_dir_fd=folder, dst_dir_fd=folder)
        else:
            move(folder, self._name, folder, name, is_folder=False)
        sync_folder(folder)

    def close(self) -> None:
        """Remove the file, unless it has been placed."""
        with suppress(OSError):
            os.unlink(self._name, dir_fd=self._folder)
        _in_use.discard(self._name)
        os.close(self._folder)
        if self.descriptor >= 0:
            os.close(self.descriptor)


def sync_folder(parent: int) -> None:
    """Put a folder's names on disk. Some network shares cannot."""
    with suppress(OSError):
        folder = os.open(".", os.O_RDONLY | os.O_DIRECTORY, dir_fd=parent)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def sweep(*folders: str) -> None:
    """Remove the drafts that a crash left anywhere below some folders."""
    for top in folders:
        with suppress(OSError):
            reaching(top)
            for _, _, names, folder in os.fwalk(os.path.realpath(top)):
                reaching(None)
                _remove_leftovers(folder, names)


def _remove_leftovers(folder: int, names: list[str]) -> None:
    for name in filter(DRAFT_NAME.fullmatch, names):
        if name not in _in_use:
            with suppress(OSError):
                os.unlink(name, dir_fd=folder)


def move(
    parent: int, name: str, new_parent: int, new_name: str, *, is_folder: bool
) -> None:
    """Rename without replacing, which rename() alone cannot promise."""
    folders = {"src_dir_fd": parent, "dst_dir_fd": new_parent}
    if is_folder:
        os.mkdir(new_name, dir_fd=new_parent)
    else:
        try:
            os.link(name, new_name, follow_symlinks=False, **folders)
        except OSError as err:
            if err.errno not in (errno.EPERM, errno.EOPNOTSUPP, errno.ENOSYS):
                raise
            # A file system without hard links: claim the name with an empty file.
            flags = os.O_CREAT | os.O_EXCL
            os.close(os.open(new_name, flags, FILE_MODE, dir_fd=new_parent))
        else:
            os.unlink(name, dir_fd=parent)
            return
    try:
        os.rename(name, new_name, **folders)
    except OSError:
        (os.rmdir if is_folder else os.unlink)(new_name, dir_fd=new_parent)
        raise
