"""Decide which local paths a caller may use, and open them without a race.

Everything here touches the disk, so it runs through `async_on_disk`. Paths are plain
strings because pathlib costs several times as much for each of them.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import accumulate
import os
import stat

from ..disk import is_within, reaching
from ..errors import FileError, os_errors, printable, unprinted
from ..write.drafts import sync_folder
from .clutter import is_hidden, may_be_copy_from
from .forbidden import is_forbidden, is_key_file, is_live_database
from .roots import CONFIGURATION_FILE, Root

__all__ = ["FILE_FLAGS", "PRIVATE_FOLDER", "Guard", "is_within", "open_folder"]

PRIVATE_FOLDER = "private"
# Code and recordings in the config folder, which would drown the owner's own files
_UNLISTED_IN_CONFIG = ("custom_components", "deps", "tts", "www/community")

# What models and pasted specs call the workspace and the config folder.
_SANDBOX_ROOT = "/home/user"
_USUAL_CONFIG_DIR = "/config"

_MAX_PATH_CHARS = 4096
_FOLDER_FLAGS = getattr(os, "O_PATH", os.O_RDONLY) | os.O_DIRECTORY | os.O_NOFOLLOW
FILE_FLAGS = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY


@contextmanager
def open_folder(real: str, *, create_below: str | None = None) -> Iterator[int]:
    """Open a folder by its real path, failing if any part has become a link.

    Given a folder above it, this makes those in between that are missing.
    """
    reaching(real)
    descriptor = os.open("/", _FOLDER_FLAGS)
    existing = len((create_below or real).rstrip("/").split("/")) - 1
    try:
        for depth, name in enumerate(filter(None, real.split("/"))):
            if depth >= existing and not os.access(name, os.F_OK, dir_fd=descriptor):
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
    links: dict[str, str] = field(default_factory=dict, compare=False)
    """Where each root and `private` last led. It outlasts the call, so that judging
    a path in one root need not touch another, which may hang."""
    away: set[str] = field(default_factory=set, compare=False)
    """The folders, as results give them, that were last seen without their share."""

    @property
    def workspace(self) -> str:
        """Return the folder in which relative paths start."""
        return self.roots[0].path

    @property
    def real_workspace(self) -> str:
        """Return the workspace with links resolved."""
        return self.real_roots[self.roots[0]]

    @property
    def named_roots(self) -> list[Root]:
        """Return the roots besides the workspace that this caller may read."""
        return [one for one in self.roots[1:] if self.is_admin or not one.admin_only]

    @cached_property
    def real_roots(self) -> dict[Root, str]:
        """Return the path of each root, with links resolved."""
        return {root: self.links.get(root.path, root.path) for root in self.roots}

    @cached_property
    def unlisted(self) -> frozenset[str]:
        """Return the real folders that the listing of their parent leaves out."""
        config = os.path.realpath(self.config_dir)
        in_config = (os.path.join(config, name) for name in _UNLISTED_IN_CONFIG)
        has_config = any(root.holds_config for root in self.roots)
        return frozenset(
            (*self.real_roots.values(), *(in_config if has_config else ()))
        )

    def check_root(self, root: Root) -> None:
        """See where a root leads now, and say why if it cannot be reached."""
        kind = "folder" if root.name else "workspace"
        if root.away:
            raise FileError(f"{kind}_away", root.name)
        try:
            self._follow(root.path)
            is_there = stat.S_ISDIR(os.stat(self.real_roots[root]).st_mode)
        except FileNotFoundError, NotADirectoryError:
            is_there = False
        except OSError as err:
            raise FileError(f"{kind}_not_answering", root.name) from err
        if not is_there:
            raise FileError(f"{kind}_away", root.name)
        if not root.name:
            self._follow_private()
        elif self.is_in_configuration(self.real_roots[root]):
            raise FileError("access_denied", root.name)

    def check_mounted(self, real_folder: str) -> None:
        """Refuse a folder at or below the empty place where a share was.

        What is written there would be out of sight once the share is back.
        """
        if not self.away or not (located := self.locate(real_folder)):
            return
        shown = self.shown(real_folder)
        for folder in self.away.copy():
            if is_within(shown, folder) if folder else not located[0].name:
                with suppress(FileNotFoundError):
                    if all(
                        map(is_hidden, os.listdir(self.absolute(unprinted(folder))))
                    ):
                        kind = "folder" if folder else "workspace"
                        raise FileError(f"{kind}_away", folder)

    def _follow(self, path: str) -> None:
        reaching(self.links.get(path, path))
        self.links[path] = os.path.realpath(path)
        for derived in ("real_roots", "unlisted", "_spellings", "_private"):
            vars(self).pop(derived, None)

    def _follow_private(self) -> None:
        with suppress(OSError):  # While it hangs, it counts as where it last was.
            reaching(self.real_workspace)
            self._follow(os.path.join(self.workspace, PRIVATE_FOLDER))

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
        """Return the folders that are open to this call besides the roots."""
        allowed = []
        for path in (*self.allow_dirs, self.config_dir if self.fixed_path else ""):
            if path and "\0" not in path:
                folder = os.path.join(self.config_dir, self._in_config(path))
                with suppress(OSError):
                    reaching(folder)
                    folder = os.path.realpath(folder)
                allowed.append(folder)
        return allowed

    @cached_property
    def _checked(self) -> set[Root]:
        return set()

    @cached_property
    def _closed(self) -> list[str]:
        return [os.path.realpath(path) for path in self.closed_dirs]

    @cached_property
    def _private(self) -> str:
        path = os.path.join(self.workspace, PRIVATE_FOLDER)
        return self.links.get(path, path)

    def _named_root(self, name: str) -> Root | None:
        name = name.casefold()
        return next(
            (one for one in self.roots[1:] if one.name.casefold() == name), None
        )

    def _is_allowed(self, real: str) -> bool:
        return any(is_within(real, folder) for folder in self._allowed)

    def _in_config(self, path: str) -> str:
        """Take /config for the config folder where there is no such folder."""
        if is_within(path, _USUAL_CONFIG_DIR) and not os.path.isdir(_USUAL_CONFIG_DIR):
            return self.config_dir + path.removeprefix(_USUAL_CONFIG_DIR)
        return path

    def as_meant(self, path: str) -> str:
        """Return a path that exists as it is. Else undo stray spaces and escapes."""
        if path == path.strip() == unprinted(path):
            return path
        for spelling in (path, unprinted(path), unprinted(path.strip())):
            with suppress(OSError):
                reaching(absolute := self.absolute(spelling))
                if os.path.lexists(absolute):
                    return spelling
        return path.strip()

    def absolute(self, path: str) -> str:
        """Return the absolute spelling of a path, with links and dots left in."""
        if is_within(path, _SANDBOX_ROOT) and not (
            is_within(path, self.config_dir)
            or self.locate(path)
            or self._is_allowed(path)
        ):
            return self.workspace + path.removeprefix(_SANDBOX_ROOT)
        top, _, rest = path.removeprefix("./").partition("/")
        if (root := self._named_root(top)) and root in self.named_roots:
            return os.path.join(root.path, rest.lstrip("/"))
        return os.path.join(self.workspace, self._in_config(path))

    def shown(self, path: str) -> str:
        """Return an absolute path as results give it."""
        located = self.locate(path)
        if located and (self.is_admin or not located[0].admin_only):
            root, inside = located
            path = "/".join(filter(None, (root.name, inside)))
        return printable(path)

    def is_closed(self, path: str) -> bool:
        """Return whether a path is refused even inside an allowed folder."""
        root, inside = self.locate(path) or (None, path)
        if root is None or root.name:
            forbidden = is_forbidden(path)
        else:
            # Folders above the workspace are the owner's choice, whatever their
            # names. A name that a root has taken is that root's.
            taken = self._named_root(inside.partition("/")[0]) is not None
            forbidden = taken or is_forbidden(f"./{inside}")
        return (
            forbidden
            or any(is_within(path, folder) for folder in self._closed)
            or (not self.is_admin and self._is_private(path, root, inside))
        )

    def _is_private(self, path: str, root: Root | None, inside: str) -> bool:
        if is_within(path, self._private) or may_be_copy_from(PRIVATE_FOLDER, inside):
            return True
        if self._respells_admin_root(path, len(path) - len(inside)):
            return True
        if root is None:
            return False
        if not root.name:
            return inside.partition("/")[0].casefold() == PRIVATE_FOLDER
        # Adding the config folder takes nothing from a spec that opens part of it.
        return root.admin_only and not (root.holds_config and self._is_allowed(path))

    def _respells_admin_root(self, path: str, outer_length: int) -> bool:
        """Return whether a path leads on from its root into one for administrators.

        Windows shares ignore letter case, so `nas/BANK` is the folder `nas/bank`.
        """
        return any(
            root.admin_only
            and len(folder) > outer_length
            and is_within(path.casefold(), folder.casefold())
            for folder, root in self._spellings
        )

    def is_in_configuration(self, real: str) -> bool:
        """Return whether a configuration.yaml keeps a real path from this caller.

        In an added folder, at any depth, it closes the folder that it lies in: that
        is a copy of the config folder, or holds the keys of another program.
        """
        root, inside = self.locate(real) or (None, "")
        if self.is_admin or root is None or not root.name or root.admin_only:
            return False
        top = real.removesuffix(inside)
        on_the_way = accumulate(inside.split("/"), os.path.join, initial=top)
        return any(map(self._holds_configuration, on_the_way))

    @cached_property
    def _holds_configuration(self) -> Callable[[str], bool]:
        return cache(lambda path: os.path.lexists(f"{path}/{CONFIGURATION_FILE}"))

    def allows(self, real: str) -> bool:
        """Return whether the caller may use a path that has no links in it."""
        return (
            (
                any(is_within(real, root) for root in self.real_roots.values())
                or self._is_allowed(real)
            )
            and not self.is_closed(real)
            and not self.is_in_configuration(real)
            and not is_live_database(real)
            and not is_key_file(real)
        )

    def writable_top(self, real: str) -> str | None:
        """Return the folder that lets a real path be changed, if one does."""
        if (located := self.locate(real)) and located[0].writable:
            return self.real_roots[located[0]]
        return next((one for one in self._allowed if is_within(real, one)), None)

    def resolve(self, path: str) -> str:
        """Return the real path, or refuse it whether or not it exists."""
        if "\0" in path or len(path) > _MAX_PATH_CHARS:
            raise FileError("invalid_path", path.replace("\0", "\\0"))
        try:
            with os_errors(path):
                return self._resolve(path)
        except UnicodeError as err:
            raise FileError("invalid_path", path) from err

    def _resolve(self, path: str) -> str:
        spelled = self.absolute(self.as_meant(path))
        plain = os.path.normpath(spelled)
        root, _ = self.locate(plain) or (None, "")
        if not self.is_admin and (root is None or root.name):
            self._follow_private()
        if self.is_closed(plain):
            raise FileError("access_denied", path)
        if root and root not in self._checked:
            self.check_root(root)
            self._checked.add(root)
        reaching(plain)
        real = os.path.realpath(spelled)
        if not self.allows(real) or self.is_closed(plain):
            raise FileError("access_denied", path)
        reaching(real)
        self.check_mounted(os.path.dirname(real))
        return real

    def open(self, path: str) -> tuple[int, str]:
        """Open a regular file for reading. Return its descriptor and real path."""
        real = self.resolve(path)
        folder, name = os.path.split(real)
        path = self.shown(path)
        try:
            with open_folder(folder) as parent:
                reaching(real)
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
