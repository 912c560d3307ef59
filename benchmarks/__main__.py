"""Run the benchmarks and print their figures."""

import argparse
from importlib import import_module
import os
import platform
import time

from homeassistant.const import __version__

SUITES = (
    "startup",
    "turn",
    "providers",
    "documents",
    "workers",
    "scans",
    "logs",
    "counting",
    "mcp",
    "interfaces",
    "search",
    "search_quality",
)
LONG_SUITES = ("overview", "search_large", "search_meaning", "stress", "watching")


def main() -> None:
    """Run the suites that are named, or all but the long ones."""
    parser = argparse.ArgumentParser(
        prog="scripts/benchmark",
        description=__doc__,
        epilog=f"These run only when named: {', '.join(LONG_SUITES)}.",
    )
    parser.add_argument("suites", nargs="*", choices=SUITES + LONG_SUITES)
    suites = parser.parse_args().suites or SUITES
    print(f"Home Assistant {__version__}, {platform.machine()}, {os.cpu_count()} cores")
    for name in suites:
        suite = import_module(f"benchmarks.{name}")
        print(f"\n== {name}: {suite.__doc__.splitlines()[0]}", flush=True)
        start = time.monotonic()
        suite.run()
        print(f"({name} took {time.monotonic() - start:.0f} s)", flush=True)


main()
