"""Print what Home Assistant needs to boot with the integrations named as arguments.

Runs in an environment that has Home Assistant, and prints JSON.
"""

import json
from pathlib import Path
import sys

from homeassistant import bootstrap
from homeassistant.auth.mfa_modules import totp

CORE = Path(bootstrap.__file__).parent


def requirements(domains: list[str]) -> list[str]:
    """Return the requirements of these integrations and of all that they load."""
    found: set[str] = set()
    seen: set[str] = set()
    waiting = set(domains)
    while waiting:
        seen.add(domain := waiting.pop())
        path = CORE / "components" / domain / "manifest.json"
        manifest = json.loads(path.read_bytes())
        found.update(manifest.get("requirements", []))
        for key in ("dependencies", "after_dependencies"):
            waiting |= set(manifest.get(key, [])) - seen
    return sorted(found)


if __name__ == "__main__":
    always = [*bootstrap.CORE_INTEGRATIONS, *bootstrap.DEFAULT_INTEGRATIONS]
    needs = {
        "constraints": (CORE / "package_constraints.txt").read_text(encoding="utf-8"),
        "requirements": requirements([*always, *sys.argv[1:]]) + totp.REQUIREMENTS,
    }
    print(json.dumps(needs))
