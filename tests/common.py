"""Helpers that drive the integration through Home Assistant's public surface."""

from dataclasses import dataclass
from enum import StrEnum
from inspect import signature
import json
from pathlib import Path

import probatio
import yaml

from homeassistant.components import conversation
from homeassistant.config_entries import ConfigEntry
from homeassistant.core import Context, HomeAssistant
from homeassistant.helpers import chat_session, config_validation as cv, intent, llm
from tests.support.model_server import ModelServer, call, text, tool_calls

DOMAIN = "extended_openai_conversation"
AGENT_TITLE = "Extended OpenAI Conversation"
AGENT_ID = "conversation.extended_openai_conversation"
API_KEY = "sk-test-4f9a1c"
SOURCE = Path(__file__).parent.parent / "custom_components" / DOMAIN
SIZE_LIMIT = 1_048_576
STRING = {"type": "string"}


class Caller(StrEnum):
    """Who talks to the agent."""

    ADMIN = "admin"
    USER = "user"
    NOBODY = "nobody"  # a voice satellite or an automation


def function(name, body, properties=None, required=()):
    """Return one function spec."""
    parameters = {"type": "object", "properties": properties or {}}
    if required:
        parameters["required"] = list(required)
    spec = {
        "name": name,
        "description": f"The {name} function",
        "parameters": parameters,
    }
    return {"spec": spec, "function": body}


def template(source, **keys):
    """Return the body of a template function or step."""
    return {"type": "template", "value_template": source, **keys}


def read_file(path="{{ filename }}", **keys):
    """Return the body of a read_file function or step."""
    return {"type": "read_file", "path": path, **keys}


def composite(*steps, **keys):
    """Return the body of a composite function or step."""
    return {"type": "composite", "sequence": list(steps), **keys}


def reader(path="{{ filename }}", **keys):
    """Return the spec `read(filename)`, which `Agent.read` calls."""
    return function("read", read_file(path, **keys), {"filename": STRING})


ECHO = function("echo", template("{{ word }}"), {"word": STRING}, ["word"])


def stored(settings):
    """Return settings as they are stored, with a list of functions as YAML text."""
    if isinstance(specs := settings.get("functions"), list):
        return settings | {"functions": yaml.safe_dump(specs, sort_keys=False)}
    return settings


def write(path, content="text"):
    """Create a file and its folders."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def denied(path):
    """Return the guard's refusal."""
    return f"Access denied: path not in allowed directories: {path}"


def speech(result):
    """Return what the user hears."""
    return result.response.speech["plain"]["speech"]


def failed(result):
    """Tell whether a turn ended in an error."""
    return result.response.response_type is intent.IntentResponseType.ERROR


def messages(request, role):
    """Return a request's messages of one role."""
    return [message for message in request.body["messages"] if message["role"] == role]


def system_prompt(request):
    """Return a request's system prompt."""
    return "\n".join(message["content"] for message in messages(request, "system"))


def tools(request):
    """Return the tools that a request offers, by name."""
    return {
        tool["function"]["name"]: tool["function"]
        for tool in request.body.get("tools", [])
    }


def tool_results(request):
    """Return the decoded tool results in a request."""
    return [json.loads(message["content"]) for message in messages(request, "tool")]


def assert_calls_answered(request):
    """Check what servers insist on: each call is followed by exactly one result."""
    waiting = []
    for message in request.body["messages"]:
        if message["role"] == "tool":
            assert message["tool_call_id"] in waiting
            waiting.remove(message["tool_call_id"])
        else:
            assert not waiting
            waiting = [made["id"] for made in message.get("tool_calls", [])]
            assert len(set(waiting)) == len(waiting)
    assert not waiting


def form_fields(form):
    """Return a form's fields by name, as the frontend gets them."""
    fields = probatio.to_field_list(
        form["data_schema"], custom_serializer=cv.custom_serializer
    )
    return {field["name"]: field for field in fields}


def joined(deltas, key="content"):
    """Return the text that the deltas of a turn streamed."""
    return "".join(delta.get(key) or "" for delta in deltas)


@dataclass
class Agent:
    """An agent that is set up, and the model server behind it."""

    hass: HomeAssistant
    entry: ConfigEntry
    server: ModelServer
    user_ids: dict[Caller, str | None]

    @property
    def subentry(self):
        """Return the agent's subentry."""
        return self.entry.get_subentries_of_type("conversation")[0]

    def context(self, by):
        """Return a new context of that caller."""
        return Context(user_id=self.user_ids[by])

    async def say(self, words="Hello", *, by=Caller.ADMIN, after=None, **options):
        """Take a turn, in the conversation of the result `after` if there is one."""
        conversation_id = after.conversation_id if after else None
        return await conversation.async_converse(
            self.hass,
            words,
            conversation_id,
            self.context(by),
            agent_id=AGENT_ID,
            **options,
        )

    async def stream(self, listener=None):
        """Take a turn as a voice pipeline does. Return the result and the deltas."""
        deltas = []

        def on_delta(_chat_log, delta):
            deltas.append(delta)
            if listener:
                listener(delta)

        with (
            chat_session.async_get_chat_session(self.hass, **_NO_OWNER) as session,
            conversation.async_get_chat_log(
                self.hass, session, chat_log_delta_listener=on_delta
            ),
        ):
            return await self.say(by=Caller.NOBODY, after=session), deltas

    async def request(self, words="Hello", **options):
        """Take a turn that ends in a plain answer. Return its last request."""
        self.server.queue(text("Done"))
        assert speech(await self.say(words, **options)) == "Done"
        return self.server.requests[-1]

    async def call(self, name, arguments="{}", *, by=Caller.ADMIN):
        """Have the model call a tool and finish the turn. Return what it got."""
        self.server.queue(tool_calls(call(name, arguments)))
        [result] = tool_results(await self.request(by=by))
        return result

    async def run(self, name, arguments=None, *, by=Caller.ADMIN):
        """Return the response of the run_function action."""
        data = {"agent_id": AGENT_ID, "name": name}
        if arguments is not None:
            data["arguments"] = arguments
        return await self.action("run_function", by=by, **data)

    async def read(self, filename):
        """Run the function that `reader` makes."""
        return await self.run("read", {"filename": str(filename)})

    async def action(self, name, /, *, by=Caller.ADMIN, **data):
        """Return the response of one of the integration's actions."""
        return await self.hass.services.async_call(
            DOMAIN, name, data, True, self.context(by), return_response=True
        )

    async def update(self, **settings):
        """Change stored settings."""
        self.hass.config_entries.async_update_subentry(
            self.entry, self.subentry, data=self.subentry.data | stored(settings)
        )
        await self.hass.async_block_till_done()


# Home Assistant 2026.12 asks who owns a session; 2026.10 has no such argument.
_NO_OWNER = (
    {"context": None}
    if "context" in signature(chat_session.async_get_chat_session).parameters
    else {}
)


class OtherTool(llm.Tool):
    """A tool of another integration, which runs `action(arguments)`."""

    integration = "test"

    def __init__(self, name, action):
        """Name the tool."""
        self.name = name
        self.description = f"The {name} tool"
        self.action = action

    async def async_call(self, hass, tool_input, llm_context):
        """Run the action."""
        return llm.ToolResult(await self.action(tool_input.tool_args))


def register_api(hass, *api_tools, api_id="other"):
    """Register the LLM API of another integration."""

    class OtherAPI(llm.API):
        async def async_get_api_instance(self, llm_context):
            return llm.APIInstance(
                self, f"Prompt of {api_id}", llm_context, list(api_tools)
            )

    llm.async_register_api(hass, OtherAPI(hass=hass, id=api_id, name=api_id.title()))
