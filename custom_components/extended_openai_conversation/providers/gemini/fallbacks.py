"""Change a request for the Gemini models that do not take all of it."""

import re

from ..fallbacks import Body, BodyChange, Fallback, matches, without
from .body import UNSIGNED, ContentPart

_BEFORE_3 = re.compile(r"gemini-[12]\.")
_BUDGETS = {"MINIMAL": 512, "LOW": 1024, "MEDIUM": 8192, "HIGH": 24576}


def for_model(model: str, body: Body) -> Body:
    """Make the changes that a model's name calls for, which saves its refusals."""
    if _BEFORE_3.search(model):
        return _schema_or_tools(_level_as_budget(_pictures_apart(body)))
    return body


def _without_config(*keys: str) -> BodyChange:
    return lambda body: (
        body | {"generationConfig": without(*keys)(body["generationConfig"])}
    )


_without_schema = _without_config("responseMimeType", "responseJsonSchema")


def _schema_or_tools(body: Body) -> Body:
    """Keep the tools: the prompt has the schema too."""
    return _without_schema(body) if "tools" in body else body


def _thinking(body: Body) -> Body:
    return dict(body["generationConfig"].get("thinkingConfig") or {})


def _with_thinking(body: Body, thinking: Body) -> Body:
    config = body["generationConfig"] | {"thinkingConfig": thinking}
    return body | {"generationConfig": config}


def _level_as_budget(body: Body) -> Body:
    thinking = _thinking(body)
    if (level := thinking.pop("thinkingLevel", None)) not in _BUDGETS:
        return body
    is_off = level == "MINIMAL" and not thinking.get("includeThoughts")
    budget = 0 if is_off else _BUDGETS[level]
    return _with_thinking(body, thinking | {"thinkingBudget": budget})


def _least_thinking(body: Body) -> Body:
    """Ask for the least of a model that cannot think as little as was asked."""
    thinking = _thinking(body)
    if thinking.get("thinkingLevel") == "MINIMAL":
        return _with_thinking(body, thinking | {"thinkingLevel": "LOW"})
    if thinking.get("thinkingBudget") == 0:
        return _with_thinking(body, thinking | {"thinkingBudget": _BUDGETS["MINIMAL"]})
    return body


def _pictures_apart(body: Body) -> Body:
    """Move the pictures of a round's results to a user turn after them."""
    contents = []
    for content in body["contents"]:
        kept: list[ContentPart] = []
        moved: list[ContentPart] = []
        for part in content["parts"]:
            if "parts" in (result := part.get("functionResponse", ())):
                label = f"From result {len(kept) + 1} above ({result['name']}):"
                moved += [{"text": label}, *result["parts"]]
                kept.append({"functionResponse": without("parts")(result)})
            else:
                kept.append(part)
        contents.append(content | {"parts": kept})
        if moved:
            contents.append({"role": "user", "parts": moved})
    return body | {"contents": contents}


def _unsigned(body: Body) -> Body:
    """Give up the signatures, as when an alias has moved on to another model."""
    contents = []
    for content in body["contents"]:
        parts = list(map(without("thoughtSignature"), content["parts"]))
        if calls := [part for part in parts if "functionCall" in part]:
            calls[0]["thoughtSignature"] = UNSIGNED
        contents.append(
            content | {"parts": [part for part in parts if part != {"text": ""}]}
        )
    return body | {"contents": contents}


FALLBACKS = (
    Fallback(matches(r"thought.?signature"), _unsigned, remembered=False),
    Fallback(
        matches(r"multimodal function|function.?response\.parts"), _pictures_apart
    ),
    Fallback(matches(r"thinking|budget"), _least_thinking),
    Fallback(matches(r"thinking.?level"), _level_as_budget),
    Fallback(matches(r"thinking|budget"), _without_config("thinkingConfig")),
    Fallback(matches(r"(function calling|tool).*response.?mime"), _schema_or_tools),
    Fallback(matches(r"json mode"), _without_schema),
    Fallback(matches(r"schema"), _without_schema, remembered=False),
    Fallback(
        matches(r"(temperature|top.?p).*(not |un)supported"),
        _without_config("temperature", "topP"),
    ),
)
