"""Measure the coverage of the documents' worker processes too.

A worker inherits no variables, skips `site` and ends by being killed, so coverage.py
does not see it. As a pytest plugin, this file takes the place of the worker's script.
As that script, it runs the real one and saves what was measured before every reply.
"""

from importlib import import_module
import json
from pathlib import Path
import runpy
import socket
import sys

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = "custom_components.extended_openai_conversation.documents.worker"


def pytest_collection_finish() -> None:
    """Have each worker start with this file."""
    process = import_module(f"{PACKAGE}.process")
    process._SCRIPT = Path(__file__)  # noqa: SLF001
    process._INHERITED_VARIABLES += ("COVERAGE_FILE",)  # noqa: SLF001


def main() -> None:
    """Run the worker."""
    sys.path = sys.argv[3:]
    measure = import_module("coverage").Coverage(
        config_file=ROOT / "pyproject.toml",
        source=[str(ROOT / "custom_components")],
        data_suffix=True,
    )
    # Landlock would keep the worker from saving what was measured.
    *setup, writable = json.loads(sys.argv[2])
    data_folder = Path(measure.get_option("run:data_file")).absolute().parent
    sys.argv[2] = json.dumps([*setup, [*writable, str(data_folder)]])
    send = socket.socket.sendall

    def save_and_send(channel: socket.socket, data: bytes) -> None:
        measure.get_data()
        send(channel, data)

    socket.socket.sendall = save_and_send
    measure.start()
    script = ROOT.joinpath(*PACKAGE.split("."), "main.py")
    runpy.run_path(str(script), run_name="__main__")


if __name__ == "__main__":
    main()
