"""Decide which local paths a caller may use, and open them without a race.

Everything here touches the disk, so it runs in the executor. Paths are plain
strings because pathlib costs several times as much for each of them.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
import os
import stat

from ..errors import FileError, printable
from ..write.drafts import sync_folder
from .forbidden import is_forbidden, is_live_database

PRIVATE_FOLDER = "private"

# What models and pasted specs call the workspace and the config folder.
_SANDBOX_ROOT = "/home/user"
_USUAL_CONFIG_DIR = "/config"

_MAX_PATH_CHARS = 4096
_FOLDER_FLAGS = getattr(os, "O_PATH", os.O_RDONLY) | os.O_DIRECTORY | os.O_NOFOLLOW
FILE_FLAGS = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY


def is_within(path: str, folder: str) -> bool:
    """Return whether a path is a folder or below it, component by component."""
    return path == folder or path.startswith(f"{folder.rstrip('/')}/")


@contextmanager
def open_folder(real: str, *, create: bool = False) -> Iterator[int]:
    """Open a folder by its real path, failing if any part has become a link."""
    descriptor = os.open("/", _FOLDER_FLAGS)
    try:
        for name in filter(None, real.split("/")):
            if create and not os.access(name, os.F_OK, dir_fd=descriptor):
                with suppress(FileExistsError):
                    os.mkdir(name, dir_fd=descriptor)
                sync_folder(descriptor)
            parent, descriptor = (
                descriptor,
                os.open(name, _FOLDER_FLAGS, dir_fd=descriptor),
            )
            os.close(parent)
        yield descriptor
    finally:
        os.close(descriptor)


@dataclass(frozen=True)
class Guard:
    """What one call may reach. It remembers resolved folders, so do not keep it."""

    config_dir: str
    workspace: str
    is_admin: bool
    allow_dirs: tuple[str, ...] = ()
    closed_dirs: tuple[str, ...] = ()
    """Our own folders, which hold copies of files that the caller may not read."""
    fixed_path: bool = False
    """The model has no say in the path, so it may be anywhere in the config folder."""

    @cached_property
    def real_workspace(self) -> str:
        """Return the workspace with links resolved."""
        return os.path.realpath(self.workspace)

    @cached_property
    def _roots(self) -> list[str]:
        return [
            self.real_workspace,
            *(
                os.path.realpath(os.path.join(self.config_dir, self._in_config(path)))
                for path in (
                    *self.allow_dirs,
                    self.config_dir if self.fixed_path else "",
                )
                if path and "\0" not in path
            ),
        ]

    @cached_property
    def _closed(self) -> list[str]:
        closed = [*self.closed_dirs]
        if not self.is_admin:
            closed.append(os.path.join(self.workspace, PRIVATE_FOLDER))
        return [os.path.realpath(path) for path in closed]

    def _in_config(self, path: str) -> str:
        """Take /config for the config folder where there is no such folder."""
        if is_within(path, _USUAL_CONFIG_DIR) and not os.path.isdir(_USUAL_CONFIG_DIR):
            return self.config_dir + path.removeprefix(_USUAL_CONFIG_DIR)
        return path

    def absolute(self, path: str) -> str:
        """Return the absolute spelling of a path, with links and dots left in."""
        if is_within(path, _SANDBOX_ROOT) and not any(
            is_within(path, root) for root in (self.config_dir, *self._roots)
        ):
            return self.workspace + path.removeprefix(_SANDBOX_ROOT)
        return os.path.join(self.workspace, self._in_config(path))

    def shown(self, path: str) -> str:
        """Return an absolute path as results give it."""
        for workspace in (self.real_workspace, self.workspace):
            if is_within(path, workspace):
                return printable(path[len(workspace) + 1 :])
        return printable(path)

    def is_closed(self, path: str) -> bool:
        """Return whether a path is refused even inside an allowed folder."""
        # Folders above the workspace are the owner's choice, whatever their names.
        for base in (self.real_workspace, self.workspace):
            if is_within(path, base):
                inside = path[len(base) :]
                top = inside[1:].partition("/")[0]
                if not self.is_admin and top.casefold() == PRIVATE_FOLDER:
                    return True
                forbidden = is_forbidden(f".{inside}")
                break
        else:
            forbidden = is_forbidden(path)
        return forbidden or any(is_within(path, folder) for folder in self._closed)

    def allows(self, real: str) -> bool:
        """Return whether the caller may use a path that has no links in it."""
        return (
            any(is_within(real, root) for root in self._roots)
            and not self.is_closed(real)
            and not is_live_database(real)
        )

    def resolve(self, path: str) -> str:
        """Return the real path, or refuse it whether or not it exists."""
        if "\0" in path or len(path) > _MAX_PATH_CHARS:
            raise FileError("invalid_path", path.replace("\0", "\\0"))
        try:
            spelled = self.absolute(path)
            real = os.path.realpath(spelled)
        except UnicodeError as err:
            raise FileError("invalid_path", path) from err
        except OSError as err:  # A link went away while it was being followed.
            raise FileError.from_os_error(err, path) from err
        if not self.allows(real) or self.is_closed(os.path.normpath(spelled)):
            raise FileError("access_denied", path)
        return real

    def open(self, path: str) -> tuple[int, str]:
        """Open a regular file for reading. Return its descriptor and real path."""
        real = self.resolve(path)
        folder, name = os.path.split(real)
        path = self.shown(path)
        try:
            with open_folder(folder) as parent:
                # Merely opening a device can have an effect, so look first.
                mode = os.lstat(name or ".", dir_fd=parent).st_mode
                if not (stat.S_ISREG(mode) or stat.S_ISLNK(mode)):
                    raise FileError("not_a_file", path)
                descriptor = os.open(name, FILE_FLAGS, dir_fd=parent)
        except OSError as err:
            raise FileError.from_os_error(err, path) from err
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            os.close(descriptor)
            raise FileError("not_a_file", path)
        return descriptor, real
