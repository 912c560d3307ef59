"""Why a file could not be used."""

import errno
from typing import Any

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
}
_FAILURES = (
    "disk_full",
    "download_failed",
    "download_timeout",
    "file_system_error",
    "worker_died",
)
# An error repeats the path that was asked for, which can be of any length.
_MAX_DETAIL_CHARS = 500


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

    def as_result(self) -> dict[str, Any]:
        """Return what a model is told."""
        if self.suggestions:
            return {"error": str(self), "suggestions": self.suggestions}
        return {"error": str(self)}


def printable(name: str) -> str:
    """Return a name that JSON can hold: one on disk need not be valid UTF-8."""
    return name.encode(errors="replace").decode()
