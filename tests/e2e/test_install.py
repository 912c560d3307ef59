"""The last commit, installed as users do, in a Home Assistant outside the checkout.

Run with `scripts/test --install`, which makes an environment that lacks the
requirements and a folder of wheels for Home Assistant's own installer.
"""

import json
import os
from pathlib import Path
import shutil
import subprocess
from zipfile import ZipFile

import pytest

from scripts.devtools.household import add_connection, ask_assist, use_in_assist
from scripts.devtools.project import DOMAIN, REQUIREMENTS, ROOT
from scripts.devtools.realha import RealHA
from tests.documents.pdfs import text_pdf
from tests.e2e.conftest import UNTESTED_NOTICE, complaints
from tests.support import messages_replies
from tests.support.model_server import MODEL, ModelServer, call, text, tool_calls

FOLDER = os.environ.get("INSTALLATION_FOLDER")
FILES = {
    "notes.txt": "The key is under the pot.",
    "dishwasher.pdf": "E24 means that the drain is blocked.",
}
LIST_MISSING = """
import sys
from homeassistant.util.package import is_installed
print(*(one for one in sys.argv[1:] if not is_installed(one)))
"""

pytestmark = pytest.mark.skipif(not FOLDER, reason="needs scripts/test --install")


@pytest.fixture
def sample_agent():
    """Do without the shared Home Assistant."""


@pytest.fixture
def venv(tmp_path):
    """Return an environment that no other test has installed anything in."""
    return shutil.copytree(
        Path(FOLDER, "venv"), tmp_path / "venv", symlinks=True, copy_function=os.link
    )


def missing(venv, *requirements):
    command = [venv / "bin/python", "-I", "-c", LIST_MISSING, *requirements]
    return subprocess.check_output(command, text=True).split()


def unzipped(folder):
    """Unpack the release as HACS does."""
    subprocess.run([ROOT / "scripts/release", folder], check=True)
    name = json.loads((ROOT / "hacs.json").read_bytes())["filename"]
    with ZipFile(folder / name) as archive:
        archive.extractall(folder / "custom_components" / DOMAIN)


def cloned(folder):
    subprocess.run(["git", "clone", "-q", ROOT.as_uri(), folder], check=True)


def assert_answers_from_files(ha, server):
    add_connection(ha, MODEL, base_url=server.base_url)
    use_in_assist(ha)
    for name, fact in FILES.items():
        server.queue(tool_calls(call("read_file", {"path": name})), text("Found."))
        assert ask_assist(ha, f"What does {name} say?")[0] == "Found."
        assert fact in server.requests[-1].body["messages"][-1]["content"]


def assert_anthropic_answers(ha, server):
    add_connection(
        ha, MODEL, api_provider="anthropic", base_url=server.base_url, api_key="key"
    )
    server.queue(messages_replies.message(messages_replies.text("Hello.")))
    result = ha.converse("Hello?", agent_id=f"conversation.{DOMAIN}_2")
    assert result["response"]["speech"]["plain"]["speech"] == "Hello."


@pytest.mark.parametrize("download", [unzipped, cloned])
def test_installs_and_answers_from_files(download, venv, tmp_path):
    download(source := tmp_path / "download")
    needed = [*REQUIREMENTS, "anthropic"]
    assert missing(venv, *needed) == needed
    files = {
        f"{DOMAIN}/{name}": text_pdf("Contents", fact) if ".pdf" in name else fact
        for name, fact in FILES.items()
    }

    with (
        ModelServer().in_thread() as server,
        RealHA(
            venv,
            source / "custom_components",
            files=files,
            wheels=Path(FOLDER, "wheels"),
        ) as ha,
    ):
        assert_answers_from_files(ha, server)
        # The worker's script is named by the code that was really imported.
        assert f"{ha.config_dir}/custom_components/{DOMAIN}/" in child_commands(ha)
        assert missing(venv, *needed) == ["anthropic"]
        assert_anthropic_answers(ha, server)

        assert b"customElements" in ha.get(panel_address(ha))
        found = complaints(ha.log)
        assert {UNTESTED_NOTICE in record for record in found} == {True}, found


def child_commands(ha):
    return " ".join(
        Path(f"/proc/{pid}/cmdline").read_text()
        for children in Path(f"/proc/{ha.process.pid}/task").glob("*/children")
        for pid in children.read_text().split()
    )


def panel_address(ha):
    [panel] = [one for one in ha.ws("get_panels").values() if DOMAIN in str(one)]
    return panel["config"]["_panel_custom"]["module_url"]
