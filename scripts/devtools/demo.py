"""Boot a real Home Assistant with the integration, and show a read and a refusal.

The model is the first of these that is there:

  --local-model      a small one that runs on this machine (a 3.4 GB download)
  OPENAI_BASE_URL    any Chat Completions server, with OPENAI_API_KEY if it needs one
  OPENAI_API_KEY     OpenAI
  a running Ollama   at OLLAMA_HOST or its usual address

With none, the same function runs through the run_function action.
"""

import argparse
from contextlib import ExitStack, suppress
import json
import os
from pathlib import Path
import signal
import sys

from .household import (
    OUTSIDE_FILE,
    SAMPLE_FUNCTIONS,
    add_connection,
    ask_assist,
    configure_agent,
    run_function,
    sample_home,
    use_in_assist,
)
from .local_model import local_model
from .models import Model, find_model
from .processes import free_port
from .project import DOMAIN, OCR_HUB
from .realha import HAError, RealHA

READ = "notes.txt"
REFUSED = f"../{OUTSIDE_FILE}"


def set_up(ha: RealHA, model: Model | None) -> None:
    """Add the integration, and paste the sample function into its agent."""
    if model:
        key = {"api_key": model.api_key} if model.api_key else {}
        entry_id = add_connection(ha, model.name, base_url=model.base_url, **key)
        use_in_assist(ha)
    else:
        nowhere = f"http://127.0.0.1:{free_port()}/v1"
        entry_id = add_connection(
            ha, "no-model", base_url=nowhere, skip_authentication=True
        )
    # This home has no devices, and every further tool slows a small model down.
    configure_agent(
        ha,
        entry_id,
        functions=SAMPLE_FUNCTIONS,
        llm_hass_api=[],
        file_tools=[],
        **(model.settings if model else {}),
    )


def say(speaker: str, text: str) -> None:
    """Print one line of the transcript."""
    print(f"  {speaker:<9} {text}")


def show_function(ha: RealHA, filename: str) -> None:
    """Run the sample function with no model."""
    arguments = {"filename": filename}
    print()
    say("Action", f"run_function: read_file {json.dumps(arguments)}")
    say("Result", json.dumps(run_function(ha, "read_file", arguments)))


def show_conversation(ha: RealHA, filename: str) -> None:
    """Ask Assist about a file, and print what the model did."""
    question = f"What does {filename} say?"
    print()
    say("You", question)
    answer, deltas = ask_assist(ha, question)
    asked_for = []
    for delta in deltas:
        for call in delta.get("tool_calls") or ():
            asked_for.append(Path(str(call["tool_args"].get("filename"))))
            say("Call", f"{call['tool_name']} {json.dumps(call['tool_args'])}")
        if delta.get("role") == "tool_result":
            say("Result", json.dumps(delta["result"]["data"]))
    say("Assistant", answer)
    if Path(filename) not in asked_for:
        print(f"\nThe model did not ask for {filename}. This is what it would get:")
        show_function(ha, filename)


def stay_up(ha: RealHA) -> None:
    """Say how to log in, and wait."""
    print(f"\nHome Assistant is at {ha.url} (the key A opens Assist)")
    say("Username", ha.username)
    say("Password", ha.password)
    say("Workspace", str(ha.config_dir / DOMAIN))
    print("\nCtrl-C stops it and removes its files.")
    assert ha.process
    ha.process.wait()


def demonstrate(args: argparse.Namespace) -> None:
    """Run the demo."""
    # As in a user's home, and unlike in the tests, the first scan fetches its model.
    os.environ.setdefault("EXTENDED_OPENAI_MODEL_HUB", OCR_HUB)
    with ExitStack() as stack:
        if args.local_model:
            model = stack.enter_context(local_model())
        else:
            model = find_model(args.model)
        print("Starting Home Assistant")
        ha = stack.enter_context(sample_home())
        set_up(ha, model)
        print(f"Home Assistant {ha.get('/api/config')['version']} is running.")
        if model:
            print(f"Assist is talking to {model.name} at {model.base_url}.")
        else:
            print(
                "No model was found, so this is not a conversation: the function "
                "runs through the\nrun_function action. See --help for how to add one."
            )
        show = show_conversation if model else show_function
        show(ha, READ)
        show(ha, REFUSED)
        if not args.once:
            stay_up(ha)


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
