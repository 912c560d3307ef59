"""Run a command in an environment that boots a real Home Assistant.

    scripts/run-in-ha 2026.12 python benchmarks/FILE.py

The environment is set up first if need be. The command can import `scripts.devtools`,
and `RealHA(sys.prefix, CUSTOM_COMPONENTS)` starts that version of Home Assistant.
Where the system allows it, the command sees a network that has only loopback.
"""

import argparse
import os

from .environments import activated, real_environment
from .isolation import isolation_prefix
from .project import NEWEST, RELEASES


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(
        prog="scripts/run-in-ha",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "--network", action="store_true", help="keep the machine's network"
    )
    parser.add_argument("version", choices=[*RELEASES, "newest"])
    parser.add_argument("program")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    args = parser.parse_args()

    venv = real_environment(NEWEST if args.version == "newest" else args.version)
    prefix = () if args.network else isolation_prefix()
    command = [*prefix, args.program, *args.arguments]
    os.execvpe(command[0], command, activated(venv))


if __name__ == "__main__":
    main()
