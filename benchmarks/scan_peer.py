"""Run RapidOCR, in an environment of its own: `scan_peer.py FILE...`.

Prints each file's text, the processor time and the peak of memory as JSON. It has one
thread and otherwise its defaults. Loading the models is not counted.
"""

import json
import resource
import sys
import time

import cv2
from rapidocr import RapidOCR


def main() -> None:
    """Read each file once."""
    cv2.setNumThreads(1)
    threads = "EngineConfig.onnxruntime.{}_op_num_threads"
    read = RapidOCR(params={threads.format(kind): 1 for kind in ("intra", "inter")})
    start = time.process_time()
    texts = [" ".join(read(path).txts or ()) for path in sys.argv[1:]]
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 10**6
    print(json.dumps([texts, seconds, peak]))


if __name__ == "__main__":
    main()
