"""Why a model did not answer, in words that a person can act on."""

from contextlib import suppress
from enum import StrEnum
from http import HTTPStatus
import math
import re
from typing import Any

import httpx

from homeassistant.exceptions import HomeAssistantError
from homeassistant.util.json import json_loads

from ..const import DOMAIN
from .base import Usage

_MAX_DETAIL_CHARS = 300  # It is spoken.
_CONTEXT_FULL = re.compile(
    r"context[ _](length|size|window)|prompt is too long|maximum prompt length"
    r"|exceeds the maximum number of tokens|too many tokens|request_too_large",
    re.IGNORECASE,
)
# A request that is larger than a whole minute's allowance never gets through.
_OVER_ALLOWANCE = re.compile(r"request too large", re.IGNORECASE)
_BAD_KEY = re.compile(
    r"api[ _-]key (not valid|expired)|(invalid|incorrect)[ _](x-)?api[ _-]key"
    r"|authentication_error",
    re.IGNORECASE,
)
# Status 403 is about the key, unless it names what else is forbidden.
_FORBIDDEN_OTHERWISE = re.compile(
    r"\bmodels?\b|countr|region|location|network|firewall|moderation|flagged"
    r"|credit|quota|billing|limit",
    re.IGNORECASE,
)
_MALFORMED_CALL = re.compile(
    r"tool_use_failed|output_parse_failed|pars(e|ing) (the )?tool.call", re.IGNORECASE
)
_USED_UP = (HTTPStatus.PAYMENT_REQUIRED, HTTPStatus.TOO_MANY_REQUESTS)
_RATE_LIMITED = re.compile(r"rate_limit|too_many_requests|insufficient_quota")
_BLOCKED = re.compile(
    r"content_filter|content_policy|policy_violation|bio_policy"
    r"|violating our usage polic"
)
# A refusal also comes inside a stream, and from local servers with status 500.
_REFUSED = re.compile(
    r"invalid_request|invalid_(base64_)?image|image_(file_)?too_|image_parse_error"
    r"|not support|unsupported|image input|requires --|roles must alternate"
    r"|jinja|(chat|prompt) template",
    re.IGNORECASE,
)


class Failure(StrEnum):
    """The kinds of failure. Each is also a translation key."""

    INVALID_AUTH = "invalid_auth"
    CANNOT_CONNECT = "cannot_connect"
    TIMEOUT = "timeout"
    RATE_LIMITED = "rate_limited"
    OUTAGE = "outage"
    CONTEXT_FULL = "context_full"
    REFUSED = "request_refused"
    STREAM_BROKEN = "stream_broken"
    UNPARSED_CALL = "unparsed_tool_call"
    MALFORMED_CALL = "malformed_tool_call"
    CUT_OFF = "reply_cut_off"
    NO_ANSWER = "no_answer"
    NO_ANSWER_AFTER_TOOLS = "no_answer_after_tools"
    NO_SDK = "no_sdk"
    BLOCKED = "reply_blocked"
    ROUND_LIMIT = "round_limit"


class ProviderError(HomeAssistantError):
    """A request that gave no usable reply."""

    def __init__(
        self,
        failure: Failure,
        detail: str = "",
        *,
        status: int = 0,
        param: str = "",
        usage: Usage | None = None,
    ) -> None:
        """Keep the server's own words, and the parameter that it objects to."""
        super().__init__(
            translation_domain=DOMAIN,
            translation_key=failure.value,
            translation_placeholders={
                "detail": detail[:_MAX_DETAIL_CHARS].rstrip(". ")
            },
        )
        self.failure = failure
        self.detail = detail
        self.status = status
        self.param = param
        self.usage = usage
        """What a reply cost that came to its end, and is of no use."""
        self.retry_after: float | None = None


def no_model_list(body: Any = None) -> ProviderError:
    """Return the error for an address that answers, but not with its models."""
    error = error_from_body(HTTPStatus.OK, body)
    if error.failure is Failure.INVALID_AUTH:
        return error
    return ProviderError(Failure.CANNOT_CONNECT, status=HTTPStatus.NOT_FOUND)


def error_from_transport(err: Exception) -> ProviderError:
    """Classify a request that got no response. An SDK wraps what httpx raised."""
    silences = (httpx.ReadTimeout, httpx.WriteTimeout)
    if isinstance(err, silences) or isinstance(err.__cause__, silences):
        return ProviderError(Failure.TIMEOUT)
    return ProviderError(Failure.CANNOT_CONNECT)


def error_from_response(response: Any, body: Any) -> ProviderError:
    """Classify a failed HTTP response, and note how long it asks us to wait."""
    error, headers = error_from_body(response.status_code, body), response.headers
    try:
        if "retry-after-ms" in headers:
            error.retry_after = float(headers["retry-after-ms"]) / 1000
        elif "retry-after" in headers:
            error.retry_after = float(headers["retry-after"])
    except ValueError:  # A date, which no server gives for a short wait.
        error.retry_after = math.inf
    return error


def error_from_body(status: int, body: Any) -> ProviderError:
    """Classify a server's error, which may also come inside a 200 response."""
    if isinstance(body, list) and body:
        body = body[0]
    if isinstance(body, dict):
        body = body.get("error") or body
    if not isinstance(body, dict):
        body = {"message": body}
    accepted = status == HTTPStatus.OK
    if accepted and str(body.get("code")).isdecimal():
        status = int(body["code"])
    message = _message(body)
    words = f"{message} {body.get('code') or ''} {body.get('type') or ''}".strip()
    error = ProviderError(
        _classify(status, words),
        message or f"HTTP {status}",
        status=status,
        param=str(body.get("param") or ""),
    )
    # The server took the request and may charge for it, unless it had no room.
    if accepted and body.get("type") != "overloaded_error":
        error.retry_after = math.inf
    return error


def _message(error: Any) -> str:
    """Return the message of an error, from however deep a server has put it."""
    if isinstance(error, list):
        return "; ".join(map(_message, error))
    if not isinstance(error, dict):
        text = str(error or "")
        # A proxy's error page is nothing to read aloud.
        return "" if text.lstrip().startswith("<") else text
    if isinstance(place := error.get("loc"), list):  # A server built on Pydantic.
        return f"{'.'.join(map(str, place))}: {error.get('msg')}"
    # OpenRouter's own message says only that the server behind it failed.
    if isinstance(extra := error.get("metadata"), dict):
        raw: Any = extra.get("raw")
        with suppress(ValueError):
            raw = json_loads(raw)
        if relayed := _message(raw):
            return relayed
    return _message(error.get("message") or error.get("detail") or error.get("error"))


def _classify(status: int, words: str) -> Failure:
    key_forbidden = (
        status == HTTPStatus.FORBIDDEN
        and words
        and not (_FORBIDDEN_OTHERWISE.search(words) or _BLOCKED.search(words))
    )
    if status == HTTPStatus.UNAUTHORIZED or key_forbidden or _BAD_KEY.search(words):
        return Failure.INVALID_AUTH
    if _MALFORMED_CALL.search(words):
        return Failure.MALFORMED_CALL
    if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE or _OVER_ALLOWANCE.search(words):
        return Failure.CONTEXT_FULL
    if status in _USED_UP or _RATE_LIMITED.search(words):
        return Failure.RATE_LIMITED
    if _BLOCKED.search(words):
        return Failure.BLOCKED
    if _CONTEXT_FULL.search(words):
        return Failure.CONTEXT_FULL
    if status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.GATEWAY_TIMEOUT):
        return Failure.TIMEOUT
    failed = status == HTTPStatus.OK or status >= HTTPStatus.INTERNAL_SERVER_ERROR
    return Failure.OUTAGE if failed and not _REFUSED.search(words) else Failure.REFUSED
