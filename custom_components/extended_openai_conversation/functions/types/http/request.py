"""A request, made from a spec's keys and a call's values."""

from dataclasses import dataclass, replace
import re
from typing import Any

from aiohttp import hdrs
from multidict import CIMultiDict
from yarl import URL

from ....files.errors import FileError
from ....files.web import parse_url
from ....files.web.redirects import is_private_header
from ...base import Call
from ...templating.quoting import Pieces, QuotingTemplate, TemplateValue
from ...values import FunctionError, Variables
from .quoting import Address, to_body, to_header, to_param, to_url

_SECRET_WORD = re.compile(r"(?=[\w-]*\d)[\w-]{8,}|[\w-]{20,}")
_MIN_SECRET_CHARS = 5


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """What is to be sent."""

    url: URL
    headers: CIMultiDict[str]
    body: str | None
    password: str
    model_chose_host: bool
    is_trusted: bool
    """A person gave the arguments, and no model."""
    has_values: bool
    """It holds something that the model may have written."""

    @property
    def private_headers(self) -> set[str]:
        """Return the names of the headers that are only for the author's server."""
        return {name for name in self.headers if is_private_header(name)}

    def redact(self, text: str) -> str:
        """Remove what may be a credential from a server's words."""
        private = " ".join(self.headers[name] for name in self.private_headers)
        words = [*self.url.query.values(), *private.split()]
        words += (
            pair.partition("=")[2] for pair in self.url.raw_query_string.split("&")
        )
        words += _SECRET_WORD.findall(f"{self.url.path} {private} {self.body or ''}")
        secrets = {word for word in words if len(word) >= _MIN_SECRET_CHARS}
        secrets |= {self.password, self.url.password or ""} - {""}
        for secret in sorted(secrets, key=len, reverse=True):
            text = text.replace(secret, "***")
        return text


async def async_build_request(
    config: dict[str, Any], call: Call, variables: Variables
) -> Request:
    """Render the URL, the parameters, the headers and the body."""
    rendered: list[Pieces] = []

    async def render(template: QuotingTemplate, call: Call = call) -> Pieces:
        rendered.append(await template.async_pieces(call, variables))
        return rendered[-1]

    async def render_all(key: str) -> dict[str, Pieces]:
        """Leave out those that are nothing but an argument that was not given."""
        return {
            name: pieces
            for name, template in config[key].items()
            if (pieces := await render(template)).strip()
            or pieces.whole
            or not template.source
        }

    if "resource" in config:
        address = Address(config["resource"], model_chose_host=False)
    else:
        address = to_url(await render(config["resource_template"]))
    params = await render_all("params")
    headers = CIMultiDict(
        (name, to_header(pieces, name))
        for name, pieces in (await render_all("headers")).items()
    )
    body = config.get("payload")
    if "payload_template" in config:
        # In JSON, even one of the author's choices needs quotes and escapes.
        pieces = await render(config["payload_template"], replace(call, choices={}))
        body = to_body(pieces, headers.get(hdrs.CONTENT_TYPE, ""))
    return Request(
        url=_parse(address.text).extend_query(
            {name: to_param(pieces) for name, pieces in params.items()}
        ),
        headers=headers,
        body=body or None,
        password=config.get("password", ""),
        model_chose_host=address.model_chose_host,
        is_trusted=call.trusts_urls,
        has_values=any(
            isinstance(part, TemplateValue) and not part.fixed
            for pieces in rendered
            for part in pieces.parts
        ),
    )


def _parse(text: str) -> URL:
    try:
        url = parse_url(text)
    except FileError:  # It quotes the URL, which may hold a key.
        url = URL()
    if url.scheme not in ("http", "https"):
        raise FunctionError("Invalid URL: expected https:// or http:// and a host")
    return url
