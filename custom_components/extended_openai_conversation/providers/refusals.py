"""What a refusal says about a model's limits, and no more than it says."""

import re

from .errors import Failure, ProviderError
from .fallbacks import matches

_STATED_CONTEXT = re.compile(
    r"(?:limit|n_ctx|context (?:length|size|window)|prompt length|tokens allowed)"
    r"[^\d_]{1,12}(\d[\d,]{2,}\d)|(\d{4,}) maximum",
    re.IGNORECASE,
)
_SMALL_NUMBER = re.compile(r"(?<![\w.\[-])\d{1,3}(?![\w\]-]|\.\d)")

_ABOUT_PICTURES = matches(r"image|(?<![\w-])vision|multi-?modal|mmproj")
_ABOUT_ONE_PICTURE = matches(r"large|size|dimension|decod|corrupt|format|mime|animat")
_ABOUT_HOW_MANY = matches(
    r"too many images|number of images|(at most|up to|than|of|only) (\d+|one) image"
)
_LACKING = matches(
    r"not support|n't support|unsupported|only supported|no endpoints|not enabled"
    r"|unknown variant|not an? (multi-?modal|vision)|text.only|missing data|at most 0"
)
_ONLY_TEXT = matches(r"content\W* must be a string")
_LACKS_TOOLS = matches(
    r"(not|n't|no endpoints found that) support (tools|tool.use|(tool|function).call)"
    r"|(tools?|tool.use|(tool|function).calling)\W* (is|are) not supported"
    r" (with|by|for) this model"
)


def stated_context(err: ProviderError) -> int | None:
    """Return how many tokens the server takes, if it refused more and says so."""
    if err.failure is not Failure.CONTEXT_FULL or "token" not in err.detail:
        return None
    match = _STATED_CONTEXT.search(err.detail)
    return int((match[1] or match[2]).replace(",", "")) if match else None


def may_be_about_pictures(err: ProviderError) -> bool:
    """Return whether the same request could work without its pictures."""
    # llama.cpp answers 500 when it has no vision.
    return err.failure is Failure.REFUSED or (
        err.failure is Failure.OUTAGE and _ABOUT_PICTURES(err)
    )


def picture_limit(err: ProviderError, sent: int) -> int | None:
    """Return how many pictures to send, if the server wants fewer but some."""
    if not _ABOUT_HOW_MANY(err):
        return None
    lower = [n for n in map(int, _SMALL_NUMBER.findall(err.detail)) if n < sent]
    return max(lower, default=sent // 2) or None


def lacks_vision(err: ProviderError) -> bool:
    """Return whether the model takes no pictures at all."""
    return _ONLY_TEXT(err) or (
        _ABOUT_PICTURES(err) and _LACKING(err) and not _ABOUT_ONE_PICTURE(err)
    )


def lacks_tools(err: ProviderError) -> bool:
    """Return whether the model cannot call tools, however its server is set up."""
    return err.failure is Failure.REFUSED and _LACKS_TOOLS(err)
