"""Serve small real models, with no key, from servers of the project's own.

`python -m scripts.devtools.local_model` fetches all that they need beforehand.
"""

from collections.abc import Iterator
from contextlib import contextmanager
import os
from pathlib import Path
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

# Too small to call tools, but it reads a long prompt in seconds. Apache 2.0 licence.
TINY_CHECKPOINT = "HuggingFaceTB/SmolLM2-135M-Instruct"
TINY_NAME = "smollm2-135m"
TINY_WEIGHTS = FOLDER / "small.gguf"

# Sees pictures, but calls no tools. Apache 2.0 licence.
VISION_CHECKPOINT = "HuggingFaceTB/SmolVLM-256M-Instruct"
VISION_NAME = "smolvlm-256m"
VISION_WEIGHTS = FOLDER / "vision.gguf"
PROJECTOR = FOLDER / "vision.mmproj.gguf"


def fetch_local_model(*, tiny: bool = False) -> str:
    """Download what `local_model` lacks, and return its server's program."""
    program = find_program("ollama", "ollama=*=cpu*")
    if tiny:
        make_weights(TINY_CHECKPOINT, "0.3 GB", TINY_WEIGHTS)
    else:
        make_weights(CHECKPOINT, "3.4 GB", WEIGHTS)
    return program


def fetch_vision_model() -> str:
    """Download what `vision_model` lacks, and return its server's program."""
    make_weights(VISION_CHECKPOINT, "0.5 GB", VISION_WEIGHTS, PROJECTOR)
    return _llama_server()


def _llama_server() -> str:
    return find_program("llama-server", "llama.cpp=*=cpu*")


@contextmanager
def local_model(*, tiny: bool = False) -> Iterator[Model]:
    """Serve the model that calls tools, or the tiny one, with Ollama on loopback."""
    ollama = fetch_local_model(tiny=tiny)
    name, weights = (TINY_NAME, TINY_WEIGHTS) if tiny else (NAME, WEIGHTS)
    url = f"http://127.0.0.1:{free_port()}"
    variables = os.environ | {
        "HOME": str(FOLDER),  # Keeps clear of the user's own ~/.ollama.
        "OLLAMA_HOST": url,
        "OLLAMA_MODELS": str(FOLDER / "models"),
        "OLLAMA_NO_CLOUD": "1",
    }
    log = FOLDER / "ollama.log"
    with serving([ollama, "serve"], f"{url}/api/version", log, variables):
        modelfile = FOLDER / f"{name}.Modelfile"
        source = (HERE / "Modelfile").read_text(encoding="utf-8")
        modelfile.write_text(source.replace(WEIGHTS.name, weights.name), "utf-8")
        create = [ollama, "create", name, "-f", str(modelfile)]
        made = subprocess.run(create, check=False, env=variables, capture_output=True)
        if made.returncode:
            raise HAError(f"Ollama could not import the model: see {log}")
        yield ollama_model(url, name, prompt=PROMPT)


@contextmanager
def llama_cpp_model() -> Iterator[Model]:
    """Serve the model that calls tools, with llama.cpp on loopback."""
    make_weights(CHECKPOINT, "3.4 GB", WEIGHTS)
    with _llama_cpp(NAME, "tools.jinja", "--model", WEIGHTS) as model:
        yield model


@contextmanager
def vision_model() -> Iterator[Model]:
    """Serve the model that sees pictures, with llama.cpp on loopback."""
    fetch_vision_model()
    files = ("--model", VISION_WEIGHTS, "--mmproj", PROJECTOR)
    with _llama_cpp(VISION_NAME, "vision.jinja", *files) as model:
        yield model


@contextmanager
def _llama_cpp(name: str, template: str, *files: str | Path) -> Iterator[Model]:
    port = free_port()
    command = [
        _llama_server(),
        *("--host", "127.0.0.1", "--port", str(port), "--alias", name, *files),
        *("--jinja", "--chat-template-file", HERE / template),
    ]
    url = f"http://127.0.0.1:{port}"
    with serving(command, f"{url}/health", FOLDER / "llama-server.log"):
        settings = {"prompt": PROMPT, "advanced": {"temperature": 0}}
        yield Model(f"{url}/v1", name, settings=settings)
