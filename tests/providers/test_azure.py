"""Azure's addresses, and its way of taking a key."""

import pytest

from tests.common import API_KEY, speech
from tests.support import responses_replies

PASTED = [
    "",
    "/",
    "/openai",
    "/openai/v1/",
    "/openai/v1/responses",
    "/openai/responses?api-version=2025-04-01-preview",
    "/openai/deployments/mine",
    "/openai/deployments/mine/chat/completions?api-version=2025-01-01-preview",
    "/api/projects/home",
    "/models",
]


@pytest.fixture
def connect(make_agent, server):
    def make(path, **keys):
        address = f"http://127.0.0.1:{server.port}{path}"
        connection = {"api_provider": "azure", "base_url": address, **keys}
        return make_agent(connection=connection, chat_model="my model")

    return make


def assert_key_in_its_header(server):
    for request in (*server.model_list_requests, *server.requests):
        assert request.headers["api-key"] == API_KEY
        assert "Authorization" not in request.headers


@pytest.mark.parametrize("gateway", ["", "/gateway"])
@pytest.mark.parametrize("path", PASTED)
async def test_any_address_of_a_resource(connect, server, gateway, path):
    agent = await connect(gateway + path)
    server.queue(responses_replies.text("Hi"))

    assert speech(await agent.say()) == "Hi"

    [request] = server.requests
    assert request.path == f"{gateway}/openai/v1/responses"
    assert request.body["model"] == "my model"
    assert_key_in_its_header(server)


@pytest.mark.parametrize("path", [PASTED[0], PASTED[3], PASTED[7]])
async def test_dated_api_has_the_deployment_in_its_path(connect, server, path):
    request = await (await connect(path, api_version="2024-10-21")).request()
    assert request.path == (
        "/openai/deployments/my%20model/chat/completions?api-version=2024-10-21"
    )
    assert_key_in_its_header(server)
