"""A blocking client for Home Assistant's REST and websocket APIs."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
import json
import secrets
import time
from typing import Any
import urllib.error
import urllib.parse
import urllib.request

import aiohttp

# A small model on a processor can take minutes over one turn.
REPLY_TIMEOUT_SECONDS = 600


class HAError(RuntimeError):
    """Home Assistant refused a request or did not start."""


class HAClient:
    """Talks to one Home Assistant, as its owner unless given another `token`."""

    def __init__(self, port: int) -> None:
        """Prepare to talk to a Home Assistant on loopback."""
        self.port = port
        self.url = f"http://127.0.0.1:{port}"
        self.username = "owner"
        self.password = secrets.token_hex(8)
        self.token = ""
        self.tokens: dict[str, Any] = {}
        self._client_id = f"{self.url}/"
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def onboard(self) -> None:
        """Create the owner and log in."""
        client = {"client_id": self._client_id}
        login = {"username": self.username, "password": self.password}
        owner = {"name": "Owner", "language": "en", **login, **client}
        self.tokens = self._exchange(
            self.post("/api/onboarding/users", owner)["auth_code"]
        )
        self.token = self.tokens["access_token"]
        self.post("/api/onboarding/core_config")
        self.post("/api/onboarding/analytics")
        self.post(
            "/api/onboarding/integration", {**client, "redirect_uri": self._client_id}
        )
        self.token = self.ws(
            "auth/long_lived_access_token", client_name="devtools", lifespan=1
        )

    def add_user(self, name: str, *, admin: bool = False) -> str:
        """Create another user, log in, and return the access token."""
        group = "system-admin" if admin else "system-users"
        user = self.ws("config/auth/create", name=name, group_ids=[group])["user"]
        login = {"username": name, "password": secrets.token_hex(8)}
        self.ws(
            "config/auth_provider/homeassistant/create", user_id=user["id"], **login
        )
        client = {"client_id": self._client_id}
        start = {"redirect_uri": self._client_id, "handler": ["homeassistant", None]}
        flow = self.post("/auth/login_flow", client | start)
        done = self.post(f"/auth/login_flow/{flow['flow_id']}", client | login)
        return self._exchange(done["result"])["access_token"]

    def _exchange(self, code: str) -> dict[str, Any]:
        form = {
            "grant_type": "authorization_code",
            "code": code,
            "client_id": self._client_id,
        }
        return self.post(
            "/auth/token",
            urllib.parse.urlencode(form).encode(),
            headers={"Content-Type": "application/x-www-form-urlencoded"},
        )

    def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        token: str | None = None,
        headers: dict[str, str] | None = None,
    ) -> Any:
        """Call the REST API. Return parsed JSON, or bytes for other types."""
        headers = {"Content-Type": "application/json", **(headers or {})}
        if bearer := token or self.token:
            headers["Authorization"] = f"Bearer {bearer}"
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, body, headers, method=method)  # noqa: S310
        try:
            with self._opener.open(request, timeout=REPLY_TIMEOUT_SECONDS) as reply:
                raw = reply.read()
                is_json = "json" in reply.headers.get_content_type()
        except urllib.error.HTTPError as err:
            with err:
                raise HAError(
                    f"{method} {path}: {err.code} {err.read()[:1000]!r}"
                ) from None
        return json.loads(raw) if is_json else raw

    def get(self, path: str, **options: Any) -> Any:
        """Send a GET request."""
        return self.request("GET", path, **options)

    def post(self, path: str, body: Any = None, **options: Any) -> Any:
        """Send a POST request."""
        return self.request("POST", path, {} if body is None else body, **options)

    def ws(
        self,
        command: str,
        *,
        token: str | None = None,
        until: Callable[[Any], bool] | None = None,
        **fields: Any,
    ) -> Any:
        """Run a websocket command. With `until`, return the events up to that one."""
        exchange = self._async_ws({"type": command, **fields}, token, until)
        # In a thread of its own, so that it also works inside a running event loop.
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(asyncio.run, exchange).result()

    async def _async_ws(
        self,
        message: dict[str, Any],
        token: str | None,
        until: Callable[[Any], bool] | None,
    ) -> Any:
        async with (
            aiohttp.ClientSession() as http,
            http.ws_connect(f"{self.url}/api/websocket", max_msg_size=0) as ws,
        ):
            await ws.receive_json()
            await ws.send_json({"type": "auth", "access_token": token or self.token})
            if (reply := await ws.receive_json())["type"] != "auth_ok":
                raise HAError(str(reply))
            await ws.send_json({"id": 1, **message})
            events = []
            while True:
                reply = await ws.receive_json(timeout=REPLY_TIMEOUT_SECONDS)
                if reply["type"] == "event":
                    events.append(reply["event"])
                    if until and until(reply["event"]):
                        return events
                elif not reply["success"]:
                    raise HAError(
                        f"{message['type']}: {reply['error']['message']} "
                        f"({reply['error']['code']})"
                    )
                elif not until:
                    return reply["result"]

    def flow(
        self, handler: Any, *steps: dict[str, Any], kind: str = "flow", **start: Any
    ) -> Any:
        """Walk a flow of the `kind` "flow", "options/flow" or "subentries/flow".

        A subentry's handler is [entry_id, type]; `subentry_id` reconfigures one.
        """
        base = f"/api/config/config_entries/{kind}"
        result = self.post(base, {"handler": handler, **start})
        for step in steps:
            result = self.post(f"{base}/{result['flow_id']}", step)
        return result

    def action(
        self, name: str, data: Any = None, *, response: bool = False, **options: Any
    ) -> Any:
        """Call an action such as "conversation.process"."""
        domain, service = name.split(".")
        return self.ws(
            "call_service",
            domain=domain,
            service=service,
            service_data=data or {},
            return_response=response,
            **options,
        ).get("response")

    def converse(self, text: str, **fields: Any) -> Any:
        """Send one turn to an agent (`agent_id`, `conversation_id`, `token`)."""
        return self.ws("conversation/process", text=text, **fields)

    def browser_login_script(self) -> str:
        """Return JavaScript for Playwright's add_init_script that logs the owner in."""
        tokens = {
            **self.tokens,
            "access_token": self.token,
            "hassUrl": self.url,
            "clientId": self._client_id,
            "expires": (time.time() + 86000) * 1000,
        }
        return f"localStorage.setItem('hassTokens', {json.dumps(json.dumps(tokens))})"
