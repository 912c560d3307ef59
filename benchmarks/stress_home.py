"""The household that the stress runs use: Home Assistant, an agent and its model."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
import json
import os
from pathlib import Path
import re
import socket
import subprocess
import sys
from typing import Any

import psutil

from scripts.devtools import household
from scripts.devtools.processes import free_port
from scripts.devtools.project import DOMAIN, ROOT
from scripts.devtools.realha import HAError, RealHA
from tests.support.model_server import MODEL

from .harness import HERE, Send, home
from .stress_files import KINDS, document, mark

_TOOLS = ["read_file", "list_files", "search_files", "write_file", "edit_file"]
_FUNCTIONS = """
- spec:
    name: read_whole
    description: Read a file whole.
    parameters: {type: object, properties: {path: {type: string}}}
  function: {type: read_file, path: "{{ path }}"}
"""
_BAD_LOG = re.compile(
    rf'File ".*/{DOMAIN}/.*", line|Detected blocking call|never (?:retrieved|awaited)'
)


class House:
    """A Home Assistant whose agent makes the tool call that it is asked to."""

    def __init__(self, ha: RealHA) -> None:
        """Start nothing yet."""
        self.ha = ha
        self.workspace = ha.config_dir / DOMAIN
        self.index = ha.config_dir / ".cache" / DOMAIN / "index.db"
        self.entry_id = ""
        self.model_port = free_port()
        self._model: subprocess.Popen[bytes] | None = None

    def start_model(self) -> None:
        """Start the model server, and wait until it listens."""
        module = f"{__package__}.stress_model"
        command = [sys.executable, "-m", module, str(self.model_port)]
        self._model = subprocess.Popen(command, cwd=ROOT)
        address = ("127.0.0.1", self.model_port)
        self.ha.wait(lambda: socket.create_connection(address).close() is None)

    def kill_model(self) -> None:
        """Kill the model server."""
        if self._model:
            self._model.kill()
            self._model.wait()

    @property
    def process(self) -> psutil.Process:
        """Return Home Assistant's process."""
        assert self.ha.process
        return psutil.Process(self.ha.process.pid)

    def workers_of(self, name: str) -> list[psutil.Process]:
        """Return the children of Home Assistant that have a workspace file open."""
        found = []
        for child in self.process.children():
            with suppress(OSError):
                links = map(os.readlink, Path(f"/proc/{child.pid}/fd").iterdir())
                if str(self.workspace / name) in links:
                    found.append(child)
        return found

    def put(self, name: str, data: bytes) -> None:
        """Copy a file into the workspace."""
        self.ha.write(f"{DOMAIN}/{name}", data)

    def shelve(self, numbers: range, length: int = 100) -> dict[str, str]:
        """Add documents of every kind, and return the word in each."""
        words = {f"shelf/{n}.{KINDS[n % len(KINDS)]}": mark(n) for n in numbers}
        for name, word in words.items():
            self.put(name, document(name.rpartition(".")[2], word, length))
        return words

    def tool(self, name: str, **arguments: Any) -> Any:
        """Return what the model would get from a tool."""
        return household.run_function(self.ha, name, arguments)

    def page(self, command: str, **fields: Any) -> Any:
        """Run a command of the sidebar page."""
        return self.ha.ws(f"{DOMAIN}/{command}", **fields)

    def upload_path(self, name: str) -> str:
        """Return where the sidebar page sends a file."""
        return f"/api/{DOMAIN}/file?replace=true&path={name.encode().hex()}"

    def upload(self, name: str, body: bytes) -> dict[str, Any]:
        """Upload a file, and give a refusal as a tool would."""
        try:
            return self.ha.request("PUT", self.upload_path(name), body)
        except HAError as err:
            return {"error": str(err)}

    def ids(self) -> dict[str, str | None]:
        """Return the id of every file."""
        found, page = {}, {"next_offset": 0}
        while "next_offset" in page:
            page = self.tool("list_files", pattern="*.*", offset=page["next_offset"])
            found |= {entry["path"]: entry.get("id") for entry in page["entries"]}
        return found

    def indexing(self) -> int:
        """Return how many files wait for the index."""
        result = self.tool("search_files", query="code")
        return result.get("indexing", int("error" in result))

    def check_searchable(self, words: dict[str, str]) -> None:
        """Wait for the index, which must then find each word in its file."""
        self.ha.wait(lambda: not self.indexing(), 300)
        for name, word in words.items():
            result = self.tool("search_files", query=word)
            if "indexing" in result:  # This search came upon damage.
                self.ha.wait(lambda: not self.indexing(), 300)
                result = self.tool("search_files", query=word)
            found = {hit["path"] for hit in result["results"]}
            assert found == {name}, (name, found)

    def reload(self) -> None:
        """Reload the connection."""
        self.ha.post(f"/api/config/config_entries/entry/{self.entry_id}/reload")
        household.wait_until_loaded(self.ha, self.entry_id)


@contextmanager
def house(config: str = "", log_file: str | None = None) -> Iterator[House]:
    """Yield a running household. Its log must hold no crash afterwards."""
    ha = home(f"stress_probe:\n{config}")
    probe = "custom_components/stress_probe"
    manifest = {"domain": "stress_probe", "name": "Stress probe", "version": "1.0.0"}
    ha.write(f"{probe}/manifest.json", json.dumps(manifest))
    ha.write(f"{probe}/__init__.py", (HERE / "stress_probe.py").read_bytes())
    if log_file:
        (ha.config_dir / "console.log").symlink_to(log_file)
    with ha:
        one = House(ha)
        try:
            one.start_model()
            url = f"http://127.0.0.1:{one.model_port}/v1"
            one.entry_id = household.add_connection(ha, MODEL, base_url=url)
            household.configure_agent(
                ha, one.entry_id, file_tools=_TOOLS, functions=_FUNCTIONS
            )
            # Core saves settings a second later, which a fault must not forestall.
            entries = ha.config_dir / ".storage/core.config_entries"
            ha.wait(lambda: "read_whole" in entries.read_text())
            yield one
        finally:
            one.kill_model()
        ha.stop()
        if found := _BAD_LOG.search(log := ha.log):
            raise AssertionError(log[max(found.start() - 500, 0) :][:6000])


def order(tool: str, hang: str = "", **arguments: Any) -> str:
    """Return a message for the model. With `hang`, it makes that file and stalls."""
    return json.dumps({"tool": tool, "arguments": arguments, "hang": hang})


def speech(result: Any) -> str:
    """Return what the agent said."""
    return result["response"]["speech"]["plain"]["speech"]


async def turn(send: Send, text: str, conversation: str | None) -> tuple[Any, str]:
    """Return the tool's result as the model saw it, and the conversation's id."""
    result = await send(
        "conversation/process",
        text=text,
        agent_id=household.AGENT_ID,
        conversation_id=conversation,
    )
    assert result["response"]["response_type"] != "error", speech(result)
    return json.loads(speech(result)), result["conversation_id"]
