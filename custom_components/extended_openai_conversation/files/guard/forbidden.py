"""The files that no setting opens, because they hold credentials or are live."""

from fnmatch import translate
import os
import re

_SYSTEM_FOLDERS = ("/proc/", "/sys/", "/dev/")

# Matched against every component of a path, in any letter case.
_NAMES = (
    *(".storage", ".cloud", ".ssh", ".git", ".esphome", ".gnupg"),
    *(".env", ".env.*", ".netrc", ".git-credentials"),
    # With the copies that editors leave behind
    *("secrets.y*ml*", ".secrets.y*ml*", "secret.yaml"),
    # Private keys
    *("*.key", "*.pem", "*.p12", "*.pfx", "*.ppk"),
    *("id_rsa", "id_dsa", "id_ecdsa", "id_ecdsa_sk", "id_ed25519", "id_ed25519_sk"),
    # Databases. Closing one in this process would drop SQLite's locks on it.
    *("*.db", "*.sqlite", "*.sqlite3", "*.db-*", "*.sqlite-*", "*.sqlite3-*"),
    # Tokens that integrations and add-ons keep outside .storage
    *(".matrix.conf", ".remember_the_milk.conf", ".ios.conf", "nexia_config_*.conf"),
    *("html5_push_registrations.conf", "skybell_*.pickle", "service_account.json"),
    *("flows_cred.json", "coordinator_backup.json"),
)
_NAME = re.compile("|".join(map(translate, _NAMES)), re.IGNORECASE)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn])+"
    r"(?:[A-Za-z0-9+/]{8}|[A-Za-z-]+: )"
)


def is_forbidden_name(name: str) -> bool:
    """Return whether no file or folder of this name is ever opened."""
    return _NAME.match(name) is not None


def is_forbidden(path: str) -> bool:
    """Return whether an absolute path is never opened, judging by its spelling."""
    return f"{path}/".startswith(_SYSTEM_FOLDERS) or any(
        map(is_forbidden_name, path.split("/"))
    )


def is_live_database(path: str) -> bool:
    """Return whether a file belongs to an open SQLite database of any name."""
    return path.endswith(("-wal", "-shm")) or os.path.lexists(f"{path}-wal")


def holds_private_key(text: str) -> bool:
    """Return whether text holds a private key."""
    return text.startswith("PuTTY-User-Key-File-") or bool(_PRIVATE_KEY.search(text))
