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
from .roots import Root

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
    roots: tuple[Root, ...]
    """The workspace comes first."""
    is_admin: bool
    allow_dirs: tuple[str, ...] = ()
    closed_dirs: tuple[str, ...] = ()
    """Our own folders, which hold copies of files that the caller may not read."""
    fixed_path: bool = False
    """The model has no say in the path, so it may be anywhere in the config folder."""

    @property
    def workspace(self) -> str:
        """Return the folder in which relative paths start."""
        return self.roots[0].path

    @property
    def real_workspace(self) -> str:
        """Return the workspace with links resolved."""
        return self.real_roots[self.roots[0]]

    @cached_property
    def real_roots(self) -> dict[Root, str]:
        """Return the path of each root, with links resolved."""
        return {root: os.path.realpath(root.path) for root in self.roots}

    @cached_property
    def _spellings(self) -> list[tuple[str, Root]]:
        """Return each root's real and given path, inner ones before outer ones."""
        pairs = [(real, root) for root, real in self.real_roots.items()]
        pairs += [(root.path, root) for root in self.roots]
        return sorted(dict.fromkeys(pairs), key=lambda pair: -len(pair[0]))

    def locate(self, path: str) -> tuple[Root, str] | None:
        """Return the root that holds an absolute path, and the path inside it."""
        for folder, root in self._spellings:
            if is_within(path, folder):
                return root, path[len(folder) :].lstrip("/")
        return None

    @cached_property
    def _allowed(self) -> list[str]:
        return [
            *self.real_roots.values(),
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
            closed += (root.path for root in self.roots if root.admin_only)
        return [os.path.realpath(path) for path in closed]

    def _in_config(self, path: str) -> str:
        """Take /config for the config folder where there is no such folder."""
        if is_within(path, _USUAL_CONFIG_DIR) and not os.path.isdir(_USUAL_CONFIG_DIR):
            return self.config_dir + path.removeprefix(_USUAL_CONFIG_DIR)
        return path

    def absolute(self, path: str) -> str:
        """Return the absolute spelling of a path, with links and dots left in."""
        if is_within(path, _SANDBOX_ROOT) and not any(
            is_within(path, root) for root in (self.config_dir, *self._allowed)
        ):
            return self.workspace + path.removeprefix(_SANDBOX_ROOT)
        top, _, rest = path.removeprefix("./").partition("/")
        for root in self.roots[1:]:
            if top == root.name:
                return os.path.join(root.path, rest)
        return os.path.join(self.workspace, self._in_config(path))

    def shown(self, path: str) -> str:
        """Return an absolute path as results give it."""
        if located := self.locate(path):
            root, inside = located
            path = "/".join(filter(None, (root.name, inside)))
        return printable(path)

    def is_closed(self, path: str) -> bool:
        """Return whether a path is refused even inside an allowed folder."""
        if located := self.locate(path):
            root, inside = located
            in_private = inside.partition("/")[0].casefold() == PRIVATE_FOLDER
            if in_private and not root.name and not self.is_admin:
                return True
            # Folders above a root are the owner's choice, whatever their names.
            forbidden = is_forbidden(f"./{inside}" if inside else ".")
        else:
            forbidden = is_forbidden(path)
        return forbidden or any(is_within(path, folder) for folder in self._closed)

    def allows(self, real: str) -> bool:
        """Return whether the caller may use a path that has no links in it."""
        return (
            any(is_within(real, root) for root in self._allowed)
            and not self.is_closed(real)
            and not is_live_database(real)
        )

    def is_writable(self, real: str) -> bool:
        """Return whether a real path lies in a root that may be changed."""
        located = self.locate(real)
        return located is not None and located[0].writable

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
