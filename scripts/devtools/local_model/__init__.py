"""Serve a small real model, with no key, from an Ollama of the demo's own."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
import os
from pathlib import Path
import shutil
import subprocess
import time

from ..client import HAError
from ..environments import group_environment
from ..models import Model, fetch_json, ollama_model
from ..processes import free_port, stop_process
from ..project import DEV

# Trained to call tools, and small enough for two processor cores. Apache 2.0 licence.
CHECKPOINT = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
NAME = "smollm2-1.7b"
# With a longer prompt, such as the default one, it often does not call the function.
PROMPT = "You are a helpful assistant."
START_TIMEOUT_SECONDS = 60

HERE = Path(__file__).parent
FOLDER = DEV / "local-model-files"
WEIGHTS = FOLDER / "model.gguf"
LOG = FOLDER / "ollama.log"


@contextmanager
def local_model() -> Iterator[Model]:
    """Download what is missing, and serve the model on loopback."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    ollama = _ollama()
    _make_weights()
    url = f"http://127.0.0.1:{free_port()}"
    variables = os.environ | {
        "HOME": str(FOLDER),  # Keeps clear of the user's own ~/.ollama.
        "OLLAMA_HOST": url,
        "OLLAMA_MODELS": str(FOLDER / "models"),
        "OLLAMA_NO_CLOUD": "1",
    }
    with LOG.open("wb") as log:
        options = {"env": variables, "stdout": log, "stderr": log}
        server = subprocess.Popen([ollama, "serve"], **options)
        try:
            _wait_for(server, url)
            modelfile = shutil.copy(HERE / "Modelfile", FOLDER)
            create = [ollama, "create", NAME, "-f", modelfile]
            if subprocess.run(create, check=False, **options).returncode:
                raise HAError(f"Ollama could not import the model: see {LOG}")
            yield ollama_model(url, NAME, prompt=PROMPT)
        finally:
            stop_process(server)


def _ollama() -> str:
    own = DEV / "ollama"
    if found := shutil.which("ollama") or shutil.which(own / "bin/ollama"):
        return str(found)
    if not shutil.which("micromamba"):
        raise HAError("--local-model needs Ollama, or micromamba to install it with.")
    print("Installing Ollama into .dev/")
    create = ["micromamba", "create", "-q", "-y", "-p", own, "-c", "conda-forge"]
    subprocess.run([*create, "ollama=*=cpu*"], check=True)
    return str(own / "bin/ollama")


def _make_weights() -> None:
    if WEIGHTS.exists():
        return
    python = group_environment("local-model") / "bin/python"
    print(f"Downloading {CHECKPOINT} (3.4 GB) and converting it")
    unfinished = WEIGHTS.with_suffix(".part")
    subprocess.run([python, HERE / "make_gguf.py", CHECKPOINT, unfinished], check=True)
    unfinished.rename(WEIGHTS)


def _wait_for(server: subprocess.Popen[bytes], url: str) -> None:
    deadline = time.monotonic() + START_TIMEOUT_SECONDS
    while time.monotonic() < deadline and server.poll() is None:
        with suppress(OSError):
            fetch_json(f"{url}/api/version")
            return
        time.sleep(0.2)
    raise HAError(f"Ollama did not start: see {LOG}")
