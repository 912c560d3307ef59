"""Run ruff, mypy and pytest. Arguments that are not listed here go to pytest."""

import argparse
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
import subprocess
import sys
from tempfile import TemporaryDirectory
import time

from .environments import (
    activated,
    prepare_installation,
    pytest_environment,
    real_environment,
)
from .isolation import isolation_prefix
from .project import NEWEST, OLDEST, RELEASES, ROOT


@dataclass(frozen=True)
class Check:
    """One command that has to succeed."""

    name: str
    venv: Path
    command: list[str]

    def run(self, *, capture: bool) -> bool:
        """Run the command; `capture` holds its output back until it has ended."""
        heading = f"\n== {self.name}\n"
        if not capture:
            print(heading, end="", flush=True)
        started = time.monotonic()
        result = subprocess.run(
            self.command,
            cwd=ROOT,
            env=activated(self.venv) | {"COVERAGE_FILE": str(self.venv / ".coverage")},
            stdout=subprocess.PIPE if capture else None,
            stderr=subprocess.STDOUT,
            errors="replace",
            check=False,
        )
        passed = result.returncode == 0
        output = heading + result.stdout if capture else ""
        verdict = "passed" if passed else "FAILED"
        seconds = time.monotonic() - started
        print(f"{output}== {self.name} {verdict} in {seconds:.0f} s", flush=True)
        return passed


def ruff_checks(version: str) -> list[Check]:
    """Return the checks of style, which are the same for every version."""
    venv = pytest_environment(version)
    return [
        Check("ruff check", venv, ["ruff", "check"]),
        Check("ruff format", venv, ["ruff", "format", "--check"]),
    ]


def mypy_check(version: str) -> Check:
    """Return the check of types against one version."""
    command = ["mypy", f"--cache-dir=.mypy_cache/{version}"]
    return Check(f"mypy {version}", pytest_environment(version), command)


def pytest_check(version: str, arguments: list[str]) -> Check:
    """Return the tests that run Home Assistant in their own process."""
    command = ["pytest", "-o", f"cache_dir=.pytest_cache/{version}"]
    if version != OLDEST:
        command += ["-p", "scripts.devtools.newer_core"]
    return Check(f"pytest {version}", pytest_environment(version), command + arguments)


def coverage_checks(version: str, arguments: list[str]) -> list[Check]:
    """Return the tests in process, measured, and the floors that they have to reach."""
    measure = ["--cov", "-p", "scripts.devtools.measured_worker"]
    tests = pytest_check(version, measure + arguments)
    flows = ["coverage", "report", "--include=*_flow.py,*/flows/*", "--fail-under=100"]
    return [tests, Check(f"coverage of the flows {version}", tests.venv, flows)]


def e2e_check(version: str, arguments: list[str]) -> Check:
    """Return the tests that boot a real Home Assistant."""
    # tests/conftest.py is for the in-process tests, and needs their plugin.
    command = ["pytest", "-o", "testpaths=tests/e2e", "--confcutdir=tests/e2e"]
    return Check(
        f"end-to-end {version}",
        real_environment(version),
        [*isolation_prefix(), *command, *arguments],
    )


def install_check(version: str, arguments: list[str], folder: Path) -> Check:
    """Return the tests in which Home Assistant installs the requirements itself."""
    prepare_installation(version, folder)
    check = e2e_check(version, ["tests/e2e/test_install.py", *arguments])
    command = ["env", f"INSTALLATION_FOLDER={folder}", *check.command]
    return Check(f"installation {version}", check.venv, command)


def run_lane(checks: list[Check], *, capture: bool) -> list[str]:
    """Run checks one after another, and return the names of those that failed."""
    return [check.name for check in checks if not check.run(capture=capture)]


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(
        prog="scripts/test", description=__doc__, allow_abbrev=False
    )
    parser.add_argument(
        "--ha",
        choices=[*RELEASES, "all"],
        help="the version of Home Assistant; all runs them side by side "
        f"(default: {OLDEST}, or {NEWEST} with --e2e)",
    )
    parser.add_argument("--no-lint", action="store_true", help="skip ruff and mypy")
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument(
        "--coverage",
        action="store_true",
        help="measure coverage, and fail below the floor in pyproject.toml "
        "or below 100%% of the flows",
    )
    kind.add_argument(
        "--install",
        action="store_true",
        help="only install the last commit, as a zip and as a clone, "
        "in a Home Assistant that lacks the requirements",
    )
    kind.add_argument(
        "--e2e",
        action="store_true",
        help="run only the end-to-end tests, in a real Home Assistant",
    )
    args, pytest_arguments = parser.parse_known_args()

    default = NEWEST if args.e2e else OLDEST
    versions = list(RELEASES) if args.ha == "all" else [args.ha or default]

    def plan(version: str, stack: ExitStack) -> list[Check]:
        if args.e2e:
            return [e2e_check(version, pytest_arguments)]
        if args.install:
            folder = Path(stack.enter_context(TemporaryDirectory()))
            return [install_check(version, pytest_arguments, folder)]
        style = ruff_checks(version) if version == versions[0] else []
        lint = [] if args.no_lint else [*style, mypy_check(version)]
        if args.coverage:
            return lint + coverage_checks(version, pytest_arguments)
        return [*lint, pytest_check(version, pytest_arguments)]

    with ExitStack() as stack, ThreadPoolExecutor(len(versions)) as pool:
        lanes = [plan(version, stack) for version in versions]
        results = pool.map(partial(run_lane, capture=len(lanes) > 1), lanes)
        failed = [name for names in results for name in names]
    if failed:
        sys.exit(f"\nFailed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
