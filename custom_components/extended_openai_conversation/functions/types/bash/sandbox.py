"""Work out what Landlock is to let a command reach. This touches the disk.

Landlock only grants, and a folder's rights hold for all below it. So a folder that
holds something protected is granted entry by entry, and its entries cannot change.
"""

from collections.abc import Iterator, Set
from contextlib import suppress
from dataclasses import dataclass, field
import os
from pathlib import Path
import sys

from homeassistant.util.ulid import ulid_now

from ....const import SKILLS_FOLDER
from ....documents.worker import landlock
from ....files.disk import reaching
from ....files.guard.clutter import is_hidden
from ....files.guard.forbidden import is_forbidden_name
from ....files.guard.paths import Guard, is_within
from ....files.write.places import skill_places

_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib64", "/opt", "/etc", "/etc/resolv.conf"),
    *("/proc", "/sys", "/dev/zero", "/dev/random", "/dev/urandom"),
    *(sys.prefix, sys.base_prefix),
)


def is_read_only(guard: Guard, real: str) -> bool:
    """Return whether a path is in an added folder, which no command may change."""
    root, _ = guard.locate(real) or (None, "")
    if root is None or root.writable:
        return False
    # Adding the config folder takes nothing from a spec that opens part of it.
    return not (root.holds_config and guard.writable_top(real))


@dataclass(slots=True)
class Sandbox:
    """The paths that one command may use."""

    readable: set[str] = field(default_factory=set)
    writable: set[str] = field(default_factory=set)
    listable: set[str] = field(default_factory=set)
    new_files: set[str] = field(default_factory=set)
    """Created beforehand, since the command could not add them to their folder."""
    lists_closed_folders: bool = False
    """Its error messages may name files that the caller must not know of."""

    def add_system(self, guard: Guard, search_path: str) -> None:
        """Grant the programs and their libraries, without any of the household's."""
        ours = (guard.config_dir, *guard.closed_dirs)
        holes = {*map(os.path.realpath, ours), *guard.real_roots.values()}
        for path in (*_SYSTEM, *filter(os.path.isabs, search_path.split(os.pathsep))):
            real = os.path.realpath(path)
            if not any(is_within(real, hole) for hole in holes):
                self.readable.update(_around(real, holes))
        self.writable.add(os.devnull)

    def add(self, guard: Guard, real: str, *, is_filter: bool) -> None:
        """Grant a file or folder, as far as the guard allows what is in it."""
        closed = set(_closed_below(guard, real))
        self.readable.update(_around(real, closed))
        if guard.is_admin or is_filter:
            self.listable.add(real)
            self.lists_closed_folders |= bool(closed) and not guard.is_admin
        else:
            self.listable.update(_around(real, set(filter(os.path.isdir, closed))))

        skills = set(skill_places(guard))
        if not (is_read_only(guard, real) or any(is_within(real, s) for s in skills)):
            added = {
                path for root, path in guard.real_roots.items() if not root.writable
            }
            fixed = set(filter(os.path.lexists, skills)) | (added - {real})
            self.writable.update(_around(real, closed | fixed))

    def add_new_file(self, real: str) -> None:
        """Grant a file that the command is going to write."""
        if not any(is_within(real, one) for one in self.writable):
            self.new_files.add(real)

    def enter(self, scratch: str) -> None:
        """Confine the calling thread for good, and what it starts."""
        for path in self.new_files:
            with suppress(OSError):  # The command will say why it cannot write there.
                Path(path).touch(exist_ok=False)
                self.writable.add(path)
        landlock.restrict(
            self.readable, [*self.writable, scratch], listable=self.listable
        )


def set_aside_skills(workspace: str) -> bool:
    """Rename a skills folder that a command has made. Return whether there was one."""
    skills = Path(workspace, SKILLS_FOLDER)
    if made := os.path.lexists(skills):
        skills.rename(f"{skills} made by a command {ulid_now()}")
    return made


def _closed_below(guard: Guard, top: str) -> Iterator[str]:
    """Yield what the guard refuses below a folder, and what cannot be looked into."""
    waiting = [top] if Path(top).is_dir() else []
    while waiting:
        folder = waiting.pop()
        try:
            entries = _entries(folder)
        except OSError:
            yield folder
            continue
        # Asking the guard about every file of a large folder would take seconds.
        ask_all = folder == top or any(one.name.endswith("-wal") for one in entries)
        for one in entries:
            is_folder = one.is_dir(follow_symlinks=False)
            ask = ask_all or is_folder or _may_be_closed(one.name)
            if ask and not guard.allows(one.path):
                yield one.path
            elif is_folder:
                waiting.append(one.path)


def _may_be_closed(name: str) -> bool:
    return is_hidden(name) or is_forbidden_name(name) or name.lower().endswith(".key")


def _around(top: str, holes: Set[str]) -> Iterator[str]:
    """Yield the fewest paths that cover a folder but none of the holes in it."""
    above = {str(parent) for hole in holes for parent in Path(hole).parents}
    waiting = [top]
    while waiting:
        if (path := waiting.pop()) in holes:
            continue
        if path not in above:
            yield path
            continue
        with suppress(OSError):
            waiting += (one.path for one in _entries(path))


def _entries(folder: str) -> list[os.DirEntry[str]]:
    """Return what is in a folder, except links: a rule would hold for their targets."""
    reaching(folder)
    with os.scandir(folder) as found:
        return [one for one in found if not one.is_symlink()]
