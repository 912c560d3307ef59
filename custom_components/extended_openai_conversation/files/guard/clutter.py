"""What a NAS, a sync tool or an editor leaves beside the household's files."""

from fnmatch import translate
import re

# Folders of deleted files, earlier versions and previews
_BINS = (
    *("#recycle", "#snapshot", "@eadir", "@sharesnap", "@tmp", "@syno*"),
    *("@recycle", "@recently-snapshot", "@transcode", ".@__*", ".streams"),
    *("$recycle.bin", "system volume information", "lost+found"),
    *("network trash folder", ".appledouble", "__macosx"),
    *(".recycle*", ".trash*", ".deleted", ".snap*", ".zfs", "~snapshot"),
    *(".stversions", ".sync", ".dropbox.cache", ".synologyworkingdirectory"),
)
_COPIES = (
    # Not yet whole
    *("*.part", "*.partial", "*.filepart", "*.crdownload", "*.!sync", "*.tmp"),
    # An editor's backups and locks
    *("*~", "*.bak", "~$*", "#*#"),
    # The side of a sync conflict that lost
    *("*.sync-conflict-*", "*(*conflicted copy*)*", "*_conflict-[0-9]*-[0-9]*"),
    *("*_*_*[0-9]_conflict.*", "*.conflict[0-9]", "*(sfconflict *)*"),
)
THUMBNAIL_CACHES = ("thumbs.db", "ehthumbs.db")
# A folder that may be some tool's, but may as well be the household's own
_MAY_BE_BIN = re.compile(r"^[.#@$~]|recycle|trash|backup|snapshot|versions")
# What a sync tool or a file manager adds to the name of a folder's twin
_TWIN = re.compile(r"[ _-]+(?:\(\d+\)|\d|[^.]*(?:conflict|\bcopy\b)[^.]*)")


def any_of(*patterns: str) -> re.Pattern[str]:
    """Return what matches a name that fits a shell pattern, in any letter case."""
    return re.compile("|".join(map(translate, patterns)), re.IGNORECASE)


_BIN = any_of(*_BINS)
_HIDDEN = any_of(".*", "desktop.ini", *THUMBNAIL_CACHES, *_BINS, *_COPIES)


def is_hidden(name: str) -> bool:
    """Return whether listing and search pass over a file or folder of this name."""
    return _HIDDEN.match(name) is not None


def may_be_copy_from(folder: str, path: str) -> bool:
    """Return whether a relative path may be a stale copy of a file in a top folder.

    Anything in a bin may be, since some bins do not keep a file's folder.
    """
    names = path.casefold().split("/")
    if any(map(_BIN.match, names)):
        return True
    top = names[0]
    if top.startswith(folder) and (is_hidden(top) or _TWIN.fullmatch(top, len(folder))):
        return True
    above = names[: names.index(folder)] if folder in names else ()
    return any(map(_MAY_BE_BIN.search, above))
