"""One real Home Assistant, set up as a user would, for all the end-to-end tests."""

from functools import partial
import re

import pytest

from scripts.devtools.household import (
    add_connection,
    configure_agent,
    new_home,
    use_in_assist,
)
from scripts.devtools.project import DOMAIN
from tests.support.model_server import MODEL, ModelServer

API_KEY = "sk-end-to-end"
SAMPLE_FUNCTIONS = """
- spec:
    name: read_file
    description: Read a file from the workspace.
    parameters:
      type: object
      properties:
        filename: {type: string, description: Name of the file to read}
      required: [filename]
  function:
    type: read_file
    path: "{{ filename }}"
"""
RECORD_START = re.compile(r"^(?=\d{4}-\d\d-\d\d \S+ [A-Z]+ \()", re.MULTILINE)
COMPLAINT = re.compile(r" (WARNING|ERROR|CRITICAL) \(|\wWarning: ")
# Home Assistant says this of every custom integration.
UNTESTED_NOTICE = "We found a custom integration"
# A test has had the model server say this.
SCRIPTED_FAILURE = "Scripted failure"


def complaints(log):
    """Return the warnings and errors about the integration, and any blocking call."""
    return [
        record
        for record in RECORD_START.split(log)
        if COMPLAINT.search(record)
        and SCRIPTED_FAILURE not in record
        and (DOMAIN in record or "Detected blocking call" in record)
    ]


@pytest.fixture(scope="session")
def running_server():
    with ModelServer().in_thread() as server:
        server.api_key = API_KEY
        yield server


@pytest.fixture
def server(running_server):
    running_server.requests.clear()
    running_server.pending.clear()
    return running_server


@pytest.fixture(scope="session")
def ha(request):
    with new_home() as ha:
        yield ha
        ha.stop()
        if request.session.testsfailed:
            request.config.add_cleanup(partial(print, f"Home Assistant:\n{ha.log}"))
        found = complaints(ha.log)
        # The notice proves that the log was split into its records.
        notices = [line for line in found if UNTESTED_NOTICE in line.splitlines()[0]]
        assert notices
        assert found == notices


@pytest.fixture(scope="session")
def entry_id(ha, running_server):
    entry_id = add_connection(
        ha, MODEL, base_url=running_server.base_url, api_key=API_KEY
    )
    use_in_assist(ha)
    return entry_id


@pytest.fixture(autouse=True)
def sample_agent(ha, entry_id):
    """Start each test from the sample function."""
    configure_agent(ha, entry_id, functions=SAMPLE_FUNCTIONS)
