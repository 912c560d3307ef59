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
    *("*_*_*[0-9]_conflict.*", "*.conflict[0-9]"),
)
THUMBNAIL_CACHES = ("thumbs.db", "ehthumbs.db")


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
    if names[0].startswith(folder) and is_hidden(names[0]):
        return True
    above = names[: names.index(folder)] if folder in names else ()
    return any(name.startswith((".", "#", "@", "$", "~")) for name in above)
