"""Virtual environments in .dev/, each rebuilt when what goes into it changes."""

from collections.abc import Callable
import fcntl
import json
import os
from pathlib import Path
import re
import subprocess
import sys

from .project import (
    COMPONENTS,
    DEV,
    GROUPS,
    MANIFEST,
    OCR_RUNTIME,
    RELEASES,
    REQUIREMENTS,
    ROOT,
)

# Loaded by RealHA's configuration.yaml and by the onboarding.
BOOT_COMPONENTS = ("assist_pipeline", "google_translate", "met")
DEPENDENCIES = (*MANIFEST["dependencies"], *MANIFEST["after_dependencies"])
# The file of core's constraints, in each environment that has Home Assistant.
CONSTRAINTS = "constraints.txt"


def real_environment(version: str) -> Path:
    """Return an environment that boots Home Assistant, with no test fixtures in it."""
    return _home_assistant(f"ha-{version}", version, GROUPS["e2e"])


def pytest_environment(version: str) -> Path:
    """Return an environment for ruff, mypy and the tests that run in process."""
    return _home_assistant(f"test-{version}", version, GROUPS["test"] + GROUPS["lint"])


def group_environment(group: str) -> Path:
    """Return an environment that holds one dependency group."""
    return _ensure(group, GROUPS[group], lambda venv: _install(venv, *GROUPS[group]))


def prepare_installation(version: str, folder: Path) -> None:
    """Make `venv`, which lacks the requirements, and `wheels`, which has them."""
    venv = folder / "venv"
    _create(venv)
    _install(venv, f"homeassistant=={RELEASES[version]}")
    _install_requirements(venv, [*BOOT_COMPONENTS, *DEPENDENCIES, "ai_task"], [])
    names = [re.split("[=<>]", requirement)[0] for requirement in REQUIREMENTS]
    subprocess.run(["uv", "pip", "uninstall", "-qq", "-p", venv, *names], check=True)

    [anthropic] = venv.glob("lib/*/*/homeassistant/components/anthropic/manifest.json")
    sdk = json.loads(anthropic.read_bytes())["requirements"]
    download = [group_environment("wheels") / "bin/pip", "download", "-q"]
    options = ["--only-binary=:all:", "-c", venv / CONSTRAINTS, "-d", folder / "wheels"]
    subprocess.run([*download, *options, *REQUIREMENTS, *sdk], check=True)


def activated(venv: Path) -> dict[str, str]:
    """Return the variables with which a command runs in an environment."""
    return os.environ | {
        "PATH": f"{venv / 'bin'}{os.pathsep}{os.environ['PATH']}",
        # Without bytecode, every Home Assistant and worker starts seconds later.
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPATH": str(ROOT),
        "VIRTUAL_ENV": str(venv),
    }


def _home_assistant(name: str, version: str, tools: list[str]) -> Path:
    core = f"homeassistant=={RELEASES[version]}"
    domains = [*BOOT_COMPONENTS, *COMPONENTS, *DEPENDENCIES]
    own = [*REQUIREMENTS, OCR_RUNTIME]

    def build(venv: Path) -> None:
        _install(venv, core)
        _install_requirements(venv, domains, own)
        _install(venv, "--no-deps", *GROUPS["ocr-models"])
        # The pytest plugin pins one release of Home Assistant and of its libraries.
        # What is installed by now wins.
        installed = venv / "installed.txt"
        installed.write_bytes(
            subprocess.check_output(["uv", "pip", "freeze", "-q", "-p", venv])
        )
        _install(venv, "--override", installed.name, *tools)

    return _ensure(name, [core, own, GROUPS["ocr-models"], domains, tools], build)


def _install_requirements(venv: Path, domains: list[str], own: list[str]) -> None:
    """Install under core's constraints, as Home Assistant's own installer does."""
    report = subprocess.check_output(
        [venv / "bin/python", "-m", "scripts.devtools.core_requirements", *domains],
        cwd=ROOT,
        text=True,
    )
    # A mirror can lag behind the pinned frontend, and an earlier patch release works.
    needs = json.loads(
        report.replace("home-assistant-frontend==", "home-assistant-frontend<=")
    )
    (venv / CONSTRAINTS).write_text(needs["constraints"], encoding="utf-8")
    _install(venv, "--constraint", CONSTRAINTS, *needs["requirements"], *own)


def _create(venv: Path) -> None:
    command = ["uv", "venv", "-q", "--clear", "--no-project"]
    subprocess.run([*command, "-p", sys.executable, venv], check=True)


def _install(venv: Path, *arguments: str) -> None:
    # Files are named from inside the environment, as uv splits their paths at spaces.
    command = ["uv", "pip", "install", "-q", "-p", venv, *arguments]
    subprocess.run(command, cwd=venv, check=True)


def _ensure(name: str, inputs: object, build: Callable[[Path], None]) -> Path:
    venv = DEV / name
    stamp = venv / "inputs.json"
    # Scripts in an environment hold its path, so a moved checkout needs new ones.
    wanted = json.dumps([str(venv), inputs])
    DEV.mkdir(exist_ok=True)
    with (DEV / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        usable = stamp.exists() and (venv / "bin/python").exists()
        if not usable or stamp.read_text() != wanted:
            print(f"Setting up {venv.relative_to(ROOT)}", file=sys.stderr)
            _create(venv)
            build(venv)
            stamp.write_text(wanted)
    return venv
