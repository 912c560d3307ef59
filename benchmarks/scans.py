"""Text recognition on scanned receipts, beside RapidOCR on ONNX Runtime.

Both have the same model. Ours go through the action of a real Home Assistant, from a
hidden folder that the indexer leaves alone. The time is the processor time of all its
workers, with their start. SCANS names a folder of `NAME.jpg` with its text in
`NAME.txt`. A word counts as found if it is read exactly, in any letter case. PHOTOS may
name a folder of pictures without text.
"""

from collections import Counter
from contextlib import suppress
from importlib.metadata import distribution
import json
import os
from pathlib import Path
import re
import shutil
import subprocess

from scripts.devtools import household
from scripts.devtools.environments import group_environment
from scripts.devtools.project import DOMAIN, ROOT
from scripts.devtools.realha import HAError, RealHA

from .harness import HERE, compare, home

SCANS = Path(os.environ.get("SCANS", ROOT.parent / "shared/scans"))


def found_share(files: list[Path], texts: list[str]) -> float:
    """Return the percentage of the true words that are in the texts."""
    found = total = 0
    for file, text in zip(files, texts, strict=True):
        truth, read = (
            Counter(re.findall(r"\w+", one.upper()))
            for one in (file.with_suffix(".txt").read_text(), text)
        )
        found, total = found + (truth & read).total(), total + truth.total()
    return 100 * found / total


def workers(ha: RealHA) -> list[str]:
    """Return the ids of Home Assistant's child processes."""
    assert ha.process
    lists = Path(f"/proc/{ha.process.pid}/task").glob("*/children")
    return [pid for one in lists for pid in _read(one).split()]


def worker_seconds(ha: RealHA) -> float:
    """Return the processor time of the workers that run, and of those that ended."""
    assert ha.process
    ticks = sum(map(int, _stat(str(ha.process.pid))[13:15]))
    ticks += sum(int(one) for pid in workers(ha) for one in _stat(pid)[11:13])
    return ticks / os.sysconf("SC_CLK_TCK")


def _stat(pid: str) -> list[str]:
    return _read(Path(f"/proc/{pid}/stat")).rpartition(")")[2].split()


def _read(path: Path) -> str:
    with suppress(OSError):  # The thread or process has just ended.
        return path.read_text()
    return ""


def read_all(ha: RealHA, files: list[Path]) -> tuple[list[str], float, float]:
    """Return the texts, the seconds for each, and the largest worker's peak in MB."""
    folder = ha.config_dir / DOMAIN / ".scans"
    folder.mkdir(exist_ok=True)
    texts, peak, start = [], 0, worker_seconds(ha)
    for file in files:
        data = {"path": str(shutil.copy(file, folder))}
        try:
            texts.append(
                ha.action(f"{DOMAIN}.read_file", data, response=True)["content"]
            )
        except HAError as err:
            if not re.search("'(no_vision|scan_unreadable)'", str(err)):
                raise
            texts.append("")
        for pid in workers(ha):
            peaks = re.findall(r"VmHWM:\s*(\d+)", _read(Path(f"/proc/{pid}/status")))
            peak = max([peak, *map(int, peaks)])
    return texts, (worker_seconds(ha) - start) / len(files), peak * 1024 / 10**6


def run() -> None:
    """Print the accuracy, the time and the memory."""
    if not (files := sorted(SCANS.glob("*.jpg"))):
        print("Skipped: set SCANS to a folder of receipts")
        return
    models = distribution("rapidocr").locate_file("rapidocr/models")
    with home() as ha:
        entry_id = household.add_files_only(ha)
        ha.flow(
            [entry_id, "library"], {"ocr_models": str(models)}, kind="subentries/flow"
        )
        texts, seconds, peak = read_all(ha, files)
        if photos := os.environ.get("PHOTOS"):
            words, each, _ = read_all(ha, sorted(Path(photos).iterdir()))
            print(f"A photo: {each:.2f} s; {sum(map(bool, words))} of them gave text")
        python = group_environment("ocr-peer") / "bin/python"
        output = subprocess.check_output(
            [python, "-I", HERE / "scan_peer.py", *files], stderr=subprocess.DEVNULL
        )
        ha.wait(lambda: not workers(ha), 60)
    theirs, their_seconds, their_peak = json.loads(output.splitlines()[-1])
    shares = found_share(files, texts), found_share(files, theirs)
    compare("Words found", shares[0], "RapidOCR", shares[1], "%")
    compare("A receipt", seconds * 1000, "RapidOCR", their_seconds * 1000 / len(files))
    compare("Peak of memory", peak, "RapidOCR", their_peak, "MB")
    print("When idle: no worker is left")
