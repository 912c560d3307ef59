"""List a file's earlier versions and bring one back, for an administrator."""

from contextlib import closing, suppress
from dataclasses import replace
import os
from typing import Any

from homeassistant.util import dt as dt_util

from ...documents.kinds import Kind, detect_kind
from ...documents.private_keys import holds_private_key
from ...documents.text import encoding_of
from ..errors import FileError, os_errors
from ..guard.paths import Guard
from .drafts import Draft
from .places import open_parent
from .replacing import replace_file
from .versions import Version, Versions

_MAX_LISTED = 100
_MAX_PREVIEWED_BYTES = 100_000
_ENDING_CHARS = 120


def list_versions(guard: Guard, path: str | None) -> list[dict[str, Any]]:
    """Describe the newest versions of one file, or of all."""
    with os_errors(path or ""):
        found = Versions(guard).find(guard.resolve(path) if path else None)
    # The versions of a deleted file come back with it.
    found = [one for one in found if not guard.is_closed(one.real)]
    return [
        {
            "id": version.copy.name,
            "path": guard.shown(version.real),
            "size": version.size,
            "saved": dt_util.utc_from_timestamp(version.saved_ns / 1e9).isoformat(),
            "ending": _ending(version),
        }
        for version in found[:_MAX_LISTED]
    ]


def _ending(version: Version) -> str | None:
    """Return the last words of a note, which is where its versions tend to differ."""
    if version.size <= _MAX_PREVIEWED_BYTES:
        with suppress(OSError):
            data = version.copy.read_bytes()
            if detect_kind(data, version.real) is Kind.TEXT:
                text = encoding_of(data, None).decode(data).strip()
                if not holds_private_key(text):
                    is_cut = len(text) > _ENDING_CHARS
                    return f"…{text[-_ENDING_CHARS:]}" if is_cut else text
    return None


def restore(guard: Guard, path: str, *, version: str) -> None:
    """Put a version back, also of a file that a spec's `allow_dir` had opened."""
    with os_errors(path):
        for one in Versions(guard).find():
            if one.copy.name == version and guard.shown(one.real) == path:
                break
        else:
            raise FileError("version_not_found", path)
        guard = replace(guard, allow_dirs=(os.path.dirname(one.real),))
        guard.resolve(one.real)
        with (
            one.copy.open("rb") as source,
            open_parent(guard, one.real) as parent,
            closing(Draft(parent, one.real)) as draft,
        ):
            draft.copy(source.fileno())
            replace_file(guard, draft, parent, one.real)
