"""Run one of the model's two networks.

ncnn cannot load the publisher's ONNX files. `graphs/` has each network's layers, and a
recipe that says where in the file its weights are. `scripts/ocr-graphs` writes those.
"""

import json
import os
from pathlib import Path
from typing import Any

import ncnn  # type: ignore[import-untyped]
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .model import ModelFile

_GRAPHS = Path(__file__).with_name("graphs")


class Network:
    """Holds on to the memory of its largest run, so keep it no longer than needed."""

    def __init__(self, file: ModelFile, descriptor: int) -> None:
        """Lay out the weights of an ONNX file whose hash has been checked."""
        graph = json.loads((_GRAPHS / file.name).with_suffix(".json").read_bytes())
        onnx = os.pread(descriptor, file.size, 0)
        self.characters = [
            character
            for start, size in graph["characters"]
            for character in onnx[start : start + size].decode().splitlines()
        ]
        # ncnn goes on reading from these bytes.
        self._weights = b"".join(_piece(onnx, piece) for piece in graph["weights"])
        self._net = net = ncnn.Net()
        net.opt.num_threads = max((os.process_cpu_count() or 1) // 2, 1)
        # Only some ARM processors have these, and they would read differently.
        net.opt.use_fp16_packed = False
        net.opt.use_fp16_storage = False
        net.opt.use_fp16_arithmetic = False
        _check(net.load_param_mem("\n".join(graph["layers"])))
        _check(net.load_model_mem(self._weights))

    def run(self, image: Image.Image) -> NDArray[np.float32]:
        """Return the network's output for an RGB picture."""
        planes = np.asarray(image).transpose(2, 0, 1)[::-1]
        scaled = np.ascontiguousarray(planes, np.float32) / 127.5 - 1
        with self._net.create_extractor() as extractor:
            extractor.input("in0", ncnn.Mat(scaled).clone())
            status, output = extractor.extract("out0")
            _check(status)
            return np.array(output)


def _piece(onnx: bytes, piece: list[Any] | None) -> bytes:
    if piece is None:
        return bytes(4)  # Announces 32-bit numbers.
    offset, shape, strides = piece
    return np.ndarray(shape, "<f4", onnx, offset, strides).tobytes()


def _check(status: int) -> None:
    """With a fixed graph and weights, only a lack of memory makes ncnn fail."""
    if status:
        raise MemoryError
