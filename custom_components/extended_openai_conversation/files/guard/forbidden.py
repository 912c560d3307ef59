"""The files that no setting opens, because they hold credentials or are live."""

import os

from .clutter import THUMBNAIL_CACHES, any_of

_SYSTEM_FOLDERS = ("/proc/", "/sys/", "/dev/")

# Matched against every component of a path, in any letter case.
_NAMES = (
    *(".storage", ".cloud", ".ssh", ".git", ".esphome", ".gnupg"),
    *(".env", ".env.*", ".netrc", ".git-credentials"),
    # With the copies that editors leave behind
    *("secrets.y*ml*", ".secrets.y*ml*", "secret.yaml"),
    # Private keys. See also is_key_file.
    *("*.pem", "*.p12", "*.pfx", "*.ppk"),
    *("id_rsa", "id_dsa", "id_ecdsa", "id_ecdsa_sk", "id_ed25519", "id_ed25519_sk"),
    # Databases. Closing one in this process would drop SQLite's locks on it.
    *("*.db", "*.sqlite", "*.sqlite3", "*.sqlite-*", "*.sqlite3-*"),
    *("*.db-wal", "*.db-shm", "*.db-journal"),
    # Tokens that integrations and add-ons keep outside .storage
    *(".matrix.conf", ".remember_the_milk.conf", ".ios.conf", "nexia_config_*.conf"),
    *("html5_push_registrations.conf", "skybell_*.pickle", "service_account.json"),
    *("flows_cred.json", "coordinator_backup.json"),
)
_NAME = any_of(*_NAMES)
_ZIP = b"PK\x03\x04"
_DATABASE_SUFFIXES = ("-wal", "-shm")


def is_forbidden_name(name: str) -> bool:
    """Return whether no file or folder of this name is ever opened."""
    return _NAME.match(name) is not None and name.lower() not in THUMBNAIL_CACHES


def is_forbidden(path: str) -> bool:
    """Return whether an absolute path is never opened, judging by its spelling."""
    return f"{path}/".startswith(_SYSTEM_FOLDERS) or any(
        map(is_forbidden_name, path.split("/"))
    )


def is_live_database(path: str) -> bool:
    """Return whether a file belongs to an open SQLite database of any name."""
    if path.endswith(_DATABASE_SUFFIXES):
        path = path.rpartition("-")[0]
    return os.path.isfile(f"{path}-wal") and os.path.isfile(path)


def is_key(name: str, head: bytes) -> bool:
    """Return whether a file is a *.key, other than Keynote's, which is a ZIP."""
    return name.lower().endswith(".key") and not head.startswith(_ZIP)


def is_key_file(path: str) -> bool:
    """Return the same of a file on disk."""
    if not is_key(path, b"") or not os.path.isfile(path):
        return False
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            return is_key(path, file.read(len(_ZIP)))
    except OSError:
        return True
