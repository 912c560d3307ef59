"""Why a file could not be used."""

from collections.abc import Iterator
from contextlib import contextmanager
import errno
import re
from typing import Any, NamedTuple

from homeassistant.exceptions import HomeAssistantError

from ..const import DOMAIN

_OS_ERRORS = {
    errno.ENOENT: "file_not_found",
    errno.ENOTDIR: "file_not_found",
    errno.ENAMETOOLONG: "file_not_found",
    errno.EISDIR: "not_a_file",
    errno.ENXIO: "not_a_file",
    errno.EACCES: "permission_error",
    errno.EPERM: "permission_error",
    errno.ENOSPC: "disk_full",
    errno.EDQUOT: "disk_full",
    errno.ELOOP: "link_loop",
    errno.EEXIST: "already_exists",
    errno.ETIMEDOUT: "folder_not_answering",
    errno.EHOSTDOWN: "folder_not_answering",
    errno.EHOSTUNREACH: "folder_not_answering",
    errno.ENOTCONN: "folder_not_answering",
    errno.ESTALE: "folder_not_answering",
}
_FAILURES = (
    "disk_full",
    "disk_not_answering",
    "download_failed",
    "download_timeout",
    "file_system_error",
    "folder_away",
    "folder_not_answering",
    "worker_died",
    "workspace_away",
    "workspace_not_answering",
)
# These messages have a `reason` in English. Each maps to a message without one, which
# can be shown in any language.
_WITHOUT_REASON = {
    "damaged_file": "is_damaged",
    "file_system_error": "is_disk_fault",
    "scans_wait_for_model": "scans_wait_for_download",
    "too_complex": "is_too_complex",
    "unsupported_format": "is_unsupported",
}
# An error repeats the path that was asked for, which can be of any length.
_MAX_DETAIL_CHARS = 500
# Python gives each byte of a name that is not UTF-8 as one of these.
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_SHOWN_BYTE = re.compile("%([89A-F][0-9A-F])")
_STRAY_BASE = 0xDC00


class Cause(NamedTuple):
    """An error in no language, to be stored or to be worded on the page."""

    key: str
    placeholders: dict[str, str]

    def in_english(self) -> str:
        """Return what a model is told."""
        return str(FileError(self.key, **self.placeholders))


class FileError(HomeAssistantError):
    """A refusal or failure, worded in the translations for people and models."""

    def __init__(self, key: str, path: str, **details: object) -> None:
        """Name the cause by its translation key."""
        super().__init__(
            translation_domain=DOMAIN,
            translation_key=key,
            translation_placeholders={
                name: printable(str(value)[:_MAX_DETAIL_CHARS])
                for name, value in {"path": path, **details}.items()
            },
        )
        self.key = key
        self.suggestions: list[str] = []

    @classmethod
    def from_os_error(cls, err: OSError, path: str) -> FileError:
        """Word an error of the operating system."""
        if key := _OS_ERRORS.get(err.errno or 0):
            return cls(key, path)
        return cls("file_system_error", path, reason=err.strerror or err)

    @property
    def is_refusal(self) -> bool:
        """Return whether the path or the file is at fault, and not the system."""
        return self.key not in _FAILURES

    @property
    def cause(self) -> Cause:
        """Return the key and the placeholders, without any English detail."""
        placeholders = dict(self.translation_placeholders or {})
        placeholders.pop("reason", None)
        return Cause(_WITHOUT_REASON.get(self.key, self.key), placeholders)

    def as_result(self) -> dict[str, Any]:
        """Return what a model is told."""
        if self.suggestions:
            return {"error": str(self), "suggestions": self.suggestions}
        return {"error": str(self)}


@contextmanager
def os_errors(path: str) -> Iterator[None]:
    """Word what the operating system refuses."""
    try:
        yield
    except OSError as err:
        raise FileError.from_os_error(err, path) from err


def printable(name: str) -> str:
    """Return a name that JSON can hold. A byte that is not UTF-8 reads like %FC."""
    name = _STRAY_BYTE.sub(lambda byte: f"%{ord(byte[0]) - _STRAY_BASE:X}", name)
    return name.encode(errors="replace").decode()


def unprinted(name: str) -> str:
    """Return the name on disk for which `printable` would give this one."""
    return _SHOWN_BYTE.sub(lambda byte: chr(_STRAY_BASE + int(byte[1], 16)), name)
