"""The files that belong to one conversation, and end with it."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cache, partial
import os

from homeassistant.components.conversation import Attachment, UserContent
from homeassistant.components.conversation.chat_log import current_chat_log
from homeassistant.core import callback

from ..documents.model import Enclosure
from .conversations import PerConversation
from .errors import FileError, printable
from .guard.names import fold, open_local
from .guard.paths import Guard
from .handle import OpenFile
from .read.members import copy_member
from .read.texts import Texts

PREFIX = "attachment:"
STILL_SOURCES = ("media-source://camera/", "media-source://image/")

type _Opener = Callable[[Guard], OpenFile]


class Attachments:
    """Gives each attachment a name of its own."""

    def __init__(self) -> None:
        """Start with none."""
        self._paths: dict[Hashable, str] = {}
        self._openers: dict[str, _Opener] = {}

    @property
    def paths(self) -> list[str]:
        """Return what to call each attachment."""
        return list(self._openers)

    def add_upload(self, attachment: Attachment) -> str:
        """Add a file from the user, and return what to call it."""
        name = attachment_name(attachment)
        return self._add(attachment, name, partial(open_upload, str(attachment.path)))

    def add_open(self, attachment: Attachment, file: OpenFile) -> str:
        """Add a file that has passed the guard already."""
        return self._add(attachment, attachment.path.name, lambda _: file)

    def add_enclosure(
        self, mail: OpenFile, store: OpenFile, enclosure: Enclosure, texts: Texts
    ) -> str:
        """Add a file from a mail, and return what to call it."""
        copy = cache(
            partial(copy_member, store, enclosure, PREFIX + enclosure.name, texts)
        )
        key = (mail.identity, mail.version, enclosure)
        return self._add(key, enclosure.name, lambda _: copy())

    def _add(self, key: Hashable, name: str, opener: _Opener) -> str:
        if key not in self._paths:
            stem, suffix = os.path.splitext(" ".join(printable(name).split()))
            path, number = f"{PREFIX}{stem}{suffix}", 1
            while path in self._openers:
                number += 1
                path = f"{PREFIX}{stem} ({number}){suffix}"
            self._paths[key], self._openers[path] = path, opener
        return self._paths[key]

    def open(self, guard: Guard, path: str) -> OpenFile:
        """Open an attachment. This runs in the executor."""
        if path not in self._openers:
            wanted = fold(PREFIX + path.partition(":")[2].strip(" /"))
            matches = [other for other in self.paths if fold(other) == wanted]
            if len(matches) != 1:
                missing = FileError("file_not_found", path)
                missing.suggestions = self.paths
                raise missing
            path = matches[0]
        file = self._openers[path](guard)
        file.name = path
        return file


def attachment_name(attachment: Attachment) -> str:
    """Return the name of a user's file. A camera's still takes the camera's."""
    if attachment.media_content_id.startswith(STILL_SOURCES):
        return attachment.media_content_id.rpartition("/")[2] + attachment.path.suffix
    return attachment.path.name


def open_upload(path: str, guard: Guard) -> OpenFile:
    """Open a file wherever the user took it from, unless it is always refused."""
    return open_local(replace(guard, allow_dirs=(path,)), path)


_ATTACHMENTS = PerConversation(Attachments)


@callback
def async_get_attachments() -> Attachments | None:
    """Return the attachments of the conversation that is under way, if one is."""
    chat_log, attachments = current_chat_log.get(), _ATTACHMENTS.async_get()
    if chat_log is None or attachments is None:
        return None
    for content in chat_log.content:
        if isinstance(content, UserContent):
            for attachment in content.attachments or ():
                attachments.add_upload(attachment)
    return attachments
