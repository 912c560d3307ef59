"""Serve a small real embedding model, with llama.cpp on loopback.

`python -m scripts.devtools.local_model.embedding` fetches what it needs beforehand.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from ..processes import free_port
from .parts import FOLDER, find_program, make_weights, serving

# English only. MIT licence.
CHECKPOINT = "intfloat/e5-small-v2"
NAME = "e5-small-v2"
WEIGHTS = FOLDER / "embedding.gguf"


def fetch_embedding_model() -> str:
    """Download what `embedding_model` lacks, and return its server's program."""
    program = find_program("llama-server", "llama.cpp=*=cpu*")
    make_weights(CHECKPOINT, "0.13 GB", WEIGHTS)
    return program


@contextmanager
def embedding_model() -> Iterator[str]:
    """Yield the server's base URL."""
    port = free_port()
    command = [
        fetch_embedding_model(),
        *("--host", "127.0.0.1", "--port", str(port), "--alias", NAME),
        *("--model", WEIGHTS, "--embeddings"),
    ]
    url = f"http://127.0.0.1:{port}"
    with serving(command, f"{url}/health", FOLDER / "embedding.log"):
        yield f"{url}/v1"


if __name__ == "__main__":
    fetch_embedding_model()
