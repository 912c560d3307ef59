"""Overload and break a real Home Assistant. A fault ends the run with an assertion."""

import argparse
from collections.abc import Iterable
import time

from . import stress_faults, stress_limits, stress_load

SCENARIOS = {
    scenario.__name__: scenario
    for scenario in (
        stress_load.crowd,
        stress_load.turns,
        stress_load.reloads,
        stress_faults.kills,
        stress_faults.damage,
        stress_faults.full_disk,
        stress_limits.sizes,
        stress_limits.times,
    )
}


def run(names: Iterable[str] = SCENARIOS) -> None:
    """Run the scenarios, each in a Home Assistant of its own."""
    for name in names:
        print(f"-- {name}: {SCENARIOS[name].__doc__}", flush=True)
        start = time.monotonic()
        SCENARIOS[name]()
        print(f"Passed in {time.monotonic() - start:.0f} s", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", choices=SCENARIOS)
    run(parser.parse_args().scenarios or SCENARIOS)
