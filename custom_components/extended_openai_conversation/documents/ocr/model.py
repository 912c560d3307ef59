"""What recognition needs. Both processes import this, so it stays light."""

from typing import NamedTuple


class ModelFile(NamedTuple):
    """One network, as its publisher offers it."""

    name: str
    folder: str
    """Where it is on the hub."""
    size: int
    sha256: str


RUNTIME = "ncnn==1.0.20261020"
HUB = "https://www.modelscope.cn/models/RapidAI/RapidOCR/resolve/v3.9.2/onnx/PP-OCRv6"
DETECTOR = ModelFile(
    "PP-OCRv6_det_small.onnx",
    "det",
    9_929_594,
    "090f04abcd9d9a7498bc4ebf677e4cb9bdce1fe4197ddb7e529f1ef44e1ff94f",
)
RECOGNISER = ModelFile(
    "PP-OCRv6_rec_small.onnx",
    "rec",
    21_234_383,
    "6f327246b50388f3c176ae304bd95767ea6dc0c9ae92153ef8cbe210b3c14884",
)
