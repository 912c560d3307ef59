"""Fetch what a local model needs into .dev/, and run its server."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
import shutil
import subprocess
import time

from ..client import HAError
from ..environments import group_environment
from ..models import fetch_json
from ..processes import stop_process
from ..project import DEV

START_TIMEOUT_SECONDS = 60

HERE = Path(__file__).parent
FOLDER = DEV / "local-model-files"


def find_program(name: str, package: str) -> str:
    """Return the path of a program, installing it from conda-forge if need be."""
    own = DEV / name
    if found := shutil.which(name) or shutil.which(own / "bin" / name):
        return str(found)
    if not shutil.which("micromamba"):
        raise HAError(f"A local model needs {name}, or micromamba to install it with.")
    print(f"Installing {name} into .dev/")
    create = ["micromamba", "create", "-q", "-y", "-p", own, "-c", "conda-forge"]
    subprocess.run([*create, package], check=True)
    return str(own / "bin" / name)


def make_weights(checkpoint: str, size: str, weights: Path, *others: Path) -> None:
    """Download and convert a checkpoint, unless that has been done."""
    if weights.exists():
        return
    FOLDER.mkdir(parents=True, exist_ok=True)
    python = group_environment("local-model") / "bin/python"
    print(f"Downloading {checkpoint} ({size}) and converting it")
    unfinished = weights.with_suffix(".part")
    convert = [python, HERE / "make_gguf.py", checkpoint, unfinished, *others]
    subprocess.run(convert, check=True)
    unfinished.rename(weights)


@contextmanager
def serving(
    command: Sequence[str | Path],
    ready_url: str,
    log: Path,
    variables: Mapping[str, str] | None = None,
) -> Iterator[None]:
    """Run a server, from the moment that it answers at `ready_url`."""
    with log.open("wb") as out:
        server = subprocess.Popen(command, env=variables, stdout=out, stderr=out)
    try:
        _wait_for(server, ready_url, log)
        yield
    finally:
        stop_process(server)


def _wait_for(server: subprocess.Popen[bytes], url: str, log: Path) -> None:
    deadline = time.monotonic() + START_TIMEOUT_SECONDS
    while time.monotonic() < deadline and server.poll() is None:
        with suppress(OSError):
            fetch_json(url)
            return
        time.sleep(0.2)
    raise HAError(f"The model's server did not start: see {log}")
