"""Serve small real models, with no key, from servers of the project's own.

`python -m scripts.devtools.local_model` fetches all that they need beforehand.
"""

from collections.abc import Iterator
from contextlib import contextmanager
import os
import shutil
import subprocess

from ..client import HAError
from ..models import Model, ollama_model
from ..processes import free_port
from .parts import FOLDER, HERE, find_program, make_weights, serving

# Trained to call tools, and small enough for two processor cores. Apache 2.0 licence.
CHECKPOINT = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
NAME = "smollm2-1.7b"
# With a longer prompt, such as the default one, it often does not call the function.
PROMPT = "You are a helpful assistant."
WEIGHTS = FOLDER / "model.gguf"

# Sees pictures, but calls no tools. Apache 2.0 licence.
VISION_CHECKPOINT = "HuggingFaceTB/SmolVLM-256M-Instruct"
VISION_NAME = "smolvlm-256m"
VISION_WEIGHTS = FOLDER / "vision.gguf"
PROJECTOR = FOLDER / "vision.mmproj.gguf"


def fetch_local_model() -> str:
    """Download what `local_model` lacks, and return its server's program."""
    program = find_program("ollama", "ollama=*=cpu*")
    make_weights(CHECKPOINT, "3.4 GB", WEIGHTS)
    return program


def fetch_vision_model() -> str:
    """Download what `vision_model` lacks, and return its server's program."""
    program = find_program("llama-server", "llama.cpp=*=cpu*")
    make_weights(VISION_CHECKPOINT, "0.5 GB", VISION_WEIGHTS, PROJECTOR)
    return program


@contextmanager
def local_model() -> Iterator[Model]:
    """Serve the model that calls tools, with Ollama on loopback."""
    ollama = fetch_local_model()
    url = f"http://127.0.0.1:{free_port()}"
    variables = os.environ | {
        "HOME": str(FOLDER),  # Keeps clear of the user's own ~/.ollama.
        "OLLAMA_HOST": url,
        "OLLAMA_MODELS": str(FOLDER / "models"),
        "OLLAMA_NO_CLOUD": "1",
    }
    log = FOLDER / "ollama.log"
    with serving([ollama, "serve"], f"{url}/api/version", log, variables):
        modelfile = shutil.copy(HERE / "Modelfile", FOLDER)
        create = [ollama, "create", NAME, "-f", modelfile]
        made = subprocess.run(create, check=False, env=variables, capture_output=True)
        if made.returncode:
            raise HAError(f"Ollama could not import the model: see {log}")
        yield ollama_model(url, NAME, prompt=PROMPT)


@contextmanager
def vision_model() -> Iterator[Model]:
    """Serve the model that sees pictures, with llama.cpp on loopback."""
    port = free_port()
    command = [
        fetch_vision_model(),
        *("--host", "127.0.0.1", "--port", str(port), "--alias", VISION_NAME),
        *("--model", VISION_WEIGHTS, "--mmproj", PROJECTOR),
        *("--jinja", "--chat-template-file", HERE / "vision.jinja"),
    ]
    url = f"http://127.0.0.1:{port}"
    with serving(command, f"{url}/health", FOLDER / "llama-server.log"):
        settings = {"prompt": PROMPT, "advanced": {"temperature": 0}}
        yield Model(f"{url}/v1", VISION_NAME, settings=settings)
