"""Run the benchmarks and print their figures."""

import argparse
from importlib import import_module
import os
import platform

from homeassistant.const import __version__

SUITES = ("turn", "providers", "documents", "logs", "search")


def main() -> None:
    """Run the suites that are named, or all."""
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("suites", nargs="*", choices=SUITES)
    suites = parser.parse_args().suites or SUITES
    print(f"Home Assistant {__version__}, {platform.machine()}, {os.cpu_count()} cores")
    for name in suites:
        suite = import_module(f"benchmarks.{name}")
        print(f"\n== {name}: {suite.__doc__.splitlines()[0]}", flush=True)
        suite.run()


main()
