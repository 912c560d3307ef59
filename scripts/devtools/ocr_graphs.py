"""Generate the graphs in documents/ocr/graphs/ from the publisher's ONNX files.

ncnn cannot load ONNX, and its converter pnnx does not run on Home Assistant OS. But the
weights that pnnx writes are the ONNX tensors, at most transposed or cut in three. So
this converts both networks, and records where in the ONNX file each piece of the result
is. `documents/ocr/network.py` follows that recipe on the user's machine.
"""

import argparse
from collections.abc import Iterator
from importlib.metadata import distribution
from itertools import permutations
import json
from pathlib import Path
import subprocess
from tempfile import TemporaryDirectory

import numpy as np
import onnx

from .project import CUSTOM_COMPONENTS, DOMAIN

GRAPHS = CUSTOM_COMPONENTS / DOMAIN / "documents/ocr/graphs"
# From two shapes of input, pnnx learns which sides vary.
SHAPES = {
    "PP-OCRv6_det_small": ("[1,3,320,320]", "[1,3,256,256]"),
    "PP-OCRv6_rec_small": ("[1,3,48,160]", "[1,3,48,256]"),
}


def convert(model: onnx.ModelProto, shapes: tuple[str, str]) -> tuple[list[str], bytes]:
    """Return the layers and weights that pnnx makes of a network."""
    # Folding a batch norm into its convolution would give numbers that are not in the
    # file. pnnx leaves it alone if the convolution's result is an output too.
    model.graph.output.extend(
        onnx.helper.make_tensor_value_info(node.input[0], onnx.TensorProto.FLOAT, None)
        for node in model.graph.node
        if node.op_type == "BatchNormalization"
    )
    pnnx = distribution("pnnx").locate_file("pnnx/pnnx")
    options = [f"inputshape={shapes[0]}", f"inputshape2={shapes[1]}", "fp16=0"]
    with TemporaryDirectory() as folder:
        onnx.save(model, Path(folder, "net.onnx"))
        subprocess.run(
            [pnnx, "net.onnx", *options], cwd=folder, check=True, capture_output=True
        )
        lines = Path(folder, "net.ncnn.param").read_text().splitlines()
        weights = Path(folder, "net.ncnn.bin").read_bytes()
    # ncnn's quicker form of GELU saves a tenth of the time, and reads the same.
    lines = [f"{line} 0=1" if line.startswith("GELU") else line for line in lines]
    return [" ".join(line.split()) for line in lines], weights


def views(model: onnx.ModelProto, file: bytes) -> Iterator[tuple[bytes, list]]:
    """Yield each way to read a tensor, with its offset, shape and strides."""
    for tensor in model.graph.initializer:
        if tensor.data_type != onnx.TensorProto.FLOAT or len(tensor.raw_data) < 8:
            continue
        start = file.index(tensor.raw_data)
        whole = np.ndarray(tensor.dims, "<f4", file, start)
        yield whole.tobytes(), [start, [whole.size], [4]]
        # Attention has its queries, keys and values side by side in one tensor.
        thirds = np.split(whole, 3, axis=-1) if whole.shape[-1] % 3 == 0 else []
        for part in (whole, *thirds):
            offset = start + part.ctypes.data - whole.ctypes.data
            for axes in permutations(range(part.ndim)):
                view = part.transpose(axes)
                yield view.tobytes(), [offset, view.shape, view.strides]


def recipe(weights: bytes, candidates: list[tuple[bytes, list]]) -> Iterator[object]:
    """Yield the pieces that make up the weights. None is a word of zeros."""
    candidates.sort(key=lambda candidate: -len(candidate[0]))
    at = 0
    while at < len(weights):
        data, piece = next(
            (one for one in candidates if weights.startswith(one[0], at)),
            (bytes(4), None),
        )
        assert weights.startswith(data, at), f"byte {at} is from no tensor"
        at += len(data)
        yield piece


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(prog="scripts/ocr-graphs", description=__doc__)
    parser.add_argument("folder", type=Path, help="where the two ONNX files are")
    folder = parser.parse_args().folder
    for name, shapes in SHAPES.items():
        file = (folder / f"{name}.onnx").read_bytes()
        model = onnx.load_from_string(file)
        layers, weights = convert(model, shapes)
        graph = {
            "layers": layers,
            "weights": list(recipe(weights, list(views(model, file)))),
            "characters": [
                [file.index(value := entry.value.encode()), len(value)]
                for entry in model.metadata_props
                if entry.key == "character"
            ],
        }
        parts = (
            f'"{key}": [\n' + ",\n".join(map(json.dumps, items)) + "\n]"
            for key, items in graph.items()
        )
        (GRAPHS / f"{name}.json").write_text("{\n" + ",\n".join(parts) + "\n}\n")


if __name__ == "__main__":
    main()
