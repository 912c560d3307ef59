"""Cures for refusals that Chat Completions and Responses have in common."""

from collections.abc import Callable

from ..errors import Failure, ProviderError
from ..fallbacks import Body, Remedy, objects_to, says, without
from .schemas import with_items

type Change = Callable[[Body], Body]


def for_each(key: str, change: Change) -> Change:
    """Return a change to each item of a list, where a body has that list."""
    return lambda body: body | {key: [*map(change, body[key])]} if key in body else body


def format_remedies(
    refused: Callable[[ProviderError], bool], drop: Change
) -> tuple[Remedy, ...]:
    """Leave the output schema to the prompt: this one schema, or else all."""
    this_one = says(r"invalid.{0,6} schema|grammar|\btools?\b|function call")
    return (
        Remedy(lambda err: refused(err) and this_one(err), drop, lasting=False),
        Remedy(refused, drop),
    )


COMMON = (
    # Some models take either of these, but not both.
    Remedy(objects_to("top_p", "topP"), without("top_p")),
    Remedy(objects_to("temperature"), without("temperature")),
    Remedy(objects_to("tool_choice"), without("tool_choice")),
    # A tier that this model or account lacks, and a flex tier that is busy.
    Remedy(says(r"service[_ ]tier|\bflex\b"), without("service_tier")),
    Remedy(
        says(r"resource.unavailable|\bflex\b"),
        without("service_tier"),
        lasting=False,
        failure=Failure.RATE_LIMITED,
    ),
    Remedy(says("array schema missing items"), for_each("tools", with_items)),
    Remedy(
        says(r"^stream |verified to stream|support streaming|streaming is not supp"),
        without("stream", "stream_options"),
    ),
)
