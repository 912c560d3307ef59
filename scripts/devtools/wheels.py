"""Check that the requirements have wheels for every machine of Home Assistant OS."""

import argparse
from itertools import product
import subprocess
import sys

from .environments import CONSTRAINTS, pytest_environment
from .project import OCR_RUNTIME, RELEASES, REQUIREMENTS

PLATFORMS = ("x86_64-unknown-linux-musl", "aarch64-unknown-linux-musl")


def resolves(requirements: list[str], version: str, platform: str) -> bool:
    """Resolve from wheels alone, under the constraints of one version of core."""
    venv = pytest_environment(version)
    command = ["uv", "pip", "compile", "-", "-q", "-p", venv]
    options = ["--only-binary=:all:", "--python-platform", platform]
    result = subprocess.run(
        [*command, *options, "--constraint", CONSTRAINTS],
        cwd=venv,
        input="\n".join(requirements),
        stdout=subprocess.DEVNULL,
        text=True,
        check=False,
    )
    verdict = "FAILED" if result.returncode else "passed"
    print(f"== wheels {version} {platform} {verdict}", flush=True)
    return not result.returncode


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(prog="scripts/check-wheels", description=__doc__)
    parser.add_argument("requirement", nargs="*", help="one to try with the manifest's")
    requirements = [*REQUIREMENTS, OCR_RUNTIME, *parser.parse_args().requirement]
    passed = [resolves(requirements, *case) for case in product(RELEASES, PLATFORMS)]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
