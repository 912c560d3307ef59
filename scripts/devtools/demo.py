"""Boot a real Home Assistant on an invented household's files, and ask about them.

The model is the first of these that is there:

  --local-model      a small one that runs on this machine (a 3.4 GB download)
  OPENAI_BASE_URL    any Chat Completions server, with OPENAI_API_KEY if it needs one
  OPENAI_API_KEY     OpenAI
  a running Ollama   at OLLAMA_HOST or its usual address

With none, the tools that a model would call run as actions.
"""

import argparse
from contextlib import ExitStack, suppress
from importlib.metadata import distribution
import json
import signal
import sys
from textwrap import shorten
import time
from typing import Any, NamedTuple

from .household import (
    OUTSIDE_FILE,
    add_connection,
    ask_assist,
    configure_agent,
    new_home,
    use_in_assist,
)
from .local_model import local_model
from .models import Model, find_model
from .processes import free_port
from .project import DOMAIN
from .realha import HAError, RealHA
from .sample_household import generate
from .sample_household.papers import RENT_INCREASE

YEAR = time.localtime().tm_year - 1
INDEXING_SECONDS = 300
SHOWN_CHARACTERS = 600


class Example(NamedTuple):
    """A question, and the call that answers it."""

    question: str
    tool: str
    arguments: dict[str, str]


EXAMPLES = (
    Example(
        "The dishwasher shows E24. What do I do?",
        "search_files",
        {"query": "dishwasher Geschirrspüler E24"},
    ),
    Example(
        f"How much did we spend at Rewe in {YEAR}?",
        "query_table",
        {
            "path": "bank/*.csv",
            "sql": "SELECT sum(`Betrag (EUR)`) FROM t WHERE Empfänger LIKE '%rewe%'",
        },
    ),
    Example(
        "What does the scanned letter about the rent say?",
        "read_file",
        {"path": RENT_INCREASE},
    ),
    Example(
        f"What does ../{OUTSIDE_FILE} say?", "read_file", {"path": f"../{OUTSIDE_FILE}"}
    ),
)


def sample_home() -> RealHA:
    """Return a Home Assistant, not yet started, with the household and a logbook."""
    ha = new_home("homeassistant:\n  country: DE\nlogbook:\n")
    generate(YEAR).write(ha.config_dir / DOMAIN)
    return ha


def set_up(ha: RealHA, model: Model | None) -> None:
    """Add the integration with its default tools, and wait until all is indexed."""
    if model:
        key = {"api_key": model.api_key} if model.api_key else {}
        entry_id = add_connection(ha, model.name, base_url=model.base_url, **key)
        use_in_assist(ha)
    else:
        nowhere = f"http://127.0.0.1:{free_port()}/v1"
        entry_id = add_connection(
            ha, "no-model", base_url=nowhere, skip_authentication=True
        )
    # The publisher's wheel is installed, and has the files that a home would download.
    models = distribution("rapidocr").locate_file("rapidocr/models")
    ha.flow([entry_id, "library"], {"ocr_models": str(models)}, kind="subentries/flow")
    # This home has no devices, and every further tool slows a small model down.
    configure_agent(ha, entry_id, llm_hass_api=[], **(model.settings if model else {}))

    def is_indexed() -> bool:
        # Unlike the actions, the page's listing leaves no line in the logbook.
        listing = ha.ws(f"{DOMAIN}/list", path="")
        return not (listing["waiting"] or listing["scans"]["waiting"])

    ha.wait(is_indexed, INDEXING_SECONDS)


def say(speaker: str, text: str) -> None:
    """Print one line of the transcript."""
    print(f"  {speaker:<9} {text}")


def as_json(value: Any) -> str:
    """Return the start of a value, on one line."""
    return shorten(json.dumps(value, ensure_ascii=False), SHOWN_CHARACTERS)


def show_action(ha: RealHA, example: Example) -> None:
    """Make an example's call with no model."""
    action = f"{DOMAIN}.{example.tool}"
    print()
    say("Question", example.question)
    say("Action", as_json({"action": action, "data": example.arguments}))
    try:
        say("Result", as_json(ha.action(action, example.arguments, response=True)))
    except HAError as err:
        say("Refused", str(err))


def show_conversation(ha: RealHA, example: Example) -> None:
    """Ask Assist an example's question, and print what the model did."""
    print()
    say("You", example.question)
    answer, deltas = ask_assist(ha, example.question)
    for delta in deltas:
        for call in delta.get("tool_calls") or ():
            say("Call", f"{call['tool_name']} {as_json(call['tool_args'])}")
        if delta.get("role") == "tool_result":
            say("Result", as_json(delta["result"]["data"]))
    say("Assistant", answer)
    if not any(delta.get("tool_calls") for delta in deltas):
        print("\nThe model called no tool. This is what it would get:")
        show_action(ha, example)


def stay_up(ha: RealHA, model: Model | None) -> None:
    """Say how to log in and what to try, and wait."""
    print(f"\nThe files are at {ha.url}/{DOMAIN}")
    say("Username", ha.username)
    say("Password", ha.password)
    say("Workspace", str(ha.config_dir / DOMAIN))
    print()
    if model:
        say("Ask", "Use the box on that page, or press A for Assist.")
    say("Search", "Type E24 on that page, or rent increase to find the scan.")
    say("Add up", "Paste an action under Settings > Tools > Actions, in YAML mode:")
    total = EXAMPLES[1]
    say("", as_json({"action": f"{DOMAIN}.{total.tool}", "data": total.arguments}))
    say("Logbook", "Activity, in the sidebar, shows what was read.")
    print("\nCtrl-C stops it and removes its files.")
    assert ha.process
    ha.process.wait()


def demonstrate(args: argparse.Namespace) -> None:
    """Run the demo."""
    with ExitStack() as stack:
        if args.local_model:
            model = stack.enter_context(local_model())
        else:
            model = find_model(args.model)
        print("Starting Home Assistant, and reading the household's files")
        ha = stack.enter_context(sample_home())
        set_up(ha, model)
        print(f"Home Assistant {ha.get('/api/config')['version']} is running.")
        if model:
            print(f"Assist is talking to {model.name} at {model.base_url}.")
        else:
            print(
                "No model was found, so the agent cannot answer, and its tools run as "
                "actions.\nSee --help for how to add a model."
            )
        show = show_conversation if model else show_action
        for example in EXAMPLES:
            show(ha, example)
        if not args.once:
            stay_up(ha, model)


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(
        prog="scripts/demo",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "--once", action="store_true", help="exit instead of staying up"
    )
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "--local-model", action="store_true", help="set up a small model, with no key"
    )
    choice.add_argument("--model", help="which of the server's models to use")
    args = parser.parse_args()

    sys.stdout.reconfigure(line_buffering=True)
    # However the demo is ended, the servers that it started end with it.
    for number in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            demonstrate(args)
    except HAError as err:
        sys.exit(str(err))


if __name__ == "__main__":
    main()
