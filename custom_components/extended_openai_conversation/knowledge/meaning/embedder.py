"""What search needs of an embedding model, and how each family wants to be asked."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
import re

import numpy as np
from numpy.typing import NDArray

type Matrix = NDArray[np.float32]

_INSTRUCTION = "Instruct: Given a question, retrieve passages that answer it\nQuery: "
_REPRESENT = "Represent this sentence for searching relevant passages: "
# Part of a model's name, and what it was trained to find before a query and a passage.
_FAMILIES = (
    (r"\be5\b.*instruct|qwen3.embedding|gte.qwen", _INSTRUCTION, ""),
    (r"\be5\b", "query: ", "passage: "),
    (r"nomic.embed.text|modernbert.embed", "search_query: ", "search_document: "),
    (r"embedding.?gemma", "task: search result | query: ", "title: none | text: "),
    (r"arctic.embed(?:2|.*v2)", "query: ", ""),
    (r"arctic.embed|mxbai.embed.large|bge.(?:small|base|large)(?!.zh)", _REPRESENT, ""),
)


class EmbeddingError(Exception):
    """The server gave no vectors. The message is for the owner."""

    def __init__(self, message: str, *, is_refusal: bool) -> None:
        """Tell a server that will not from one that is away or busy."""
        super().__init__(message)
        self.is_refusal = is_refusal


@dataclass(frozen=True, slots=True)
class Embedder:
    """A model on a server."""

    model: str
    send: Callable[[Sequence[str]], Awaitable[list[list[float]]]]
    """Raises EmbeddingError."""

    async def async_query(self, query: str) -> Matrix:
        """Return the vector of a question, as a matrix of one row."""
        return await self._async_embed([self._prefixes()[0] + query])

    async def async_passages(self, texts: Sequence[str]) -> Matrix:
        """Return a row for each passage."""
        prefix = self._prefixes()[1]
        return await self._async_embed([prefix + text for text in texts])

    def _prefixes(self) -> tuple[str, str]:
        name = self.model.lower().replace("_", "-")
        for pattern, of_query, of_passage in _FAMILIES:
            if re.search(pattern, name):
                return of_query, of_passage
        return "", ""

    async def _async_embed(self, texts: list[str]) -> Matrix:
        """Return vectors of length 1."""
        vectors = await self.send(texts)
        try:
            matrix = np.array(vectors, np.float32)
            lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
            is_sound = matrix.ndim == 2 and np.isfinite(lengths).all() and lengths.all()
        except TypeError, ValueError:
            is_sound = False
        if not is_sound or len(matrix) != len(texts):
            raise EmbeddingError("Its answer holds no usable vectors", is_refusal=True)
        matrix /= lengths
        return matrix
