"""Give a command a network that has only loopback.

Even a minimal Home Assistant announces itself over mDNS and calls out.
"""

from functools import cache
import shutil
import subprocess
import sys

LOOPBACK_UP = ("sh", "-c", 'ip link set lo up && exec "$@"', "sh")


@cache
def isolation_prefix() -> tuple[str, ...]:
    """Return what to put before a command; nothing where the system has no means."""
    if shutil.which("unshare"):
        for privileges in ((), ("--map-root-user",)):
            prefix = ("unshare", "--net", *privileges, *LOOPBACK_UP)
            trial = subprocess.run([*prefix, "true"], capture_output=True, check=False)
            if trial.returncode == 0:
                return prefix
    print("No network namespace here: using the machine's network.", file=sys.stderr)
    return ()
