"""Keep what an SDK finds in the environment from going to a connection's server."""

from collections.abc import Iterable, Mapping

_PROTOCOL = ("Accept", "Content-Type", "User-Agent", "anthropic-version")


def only_ours[OmitT](
    defaults: Iterable[str], ours: Mapping[str, str], omit: OmitT
) -> dict[str, str | OmitT]:
    """Return a request's headers, with the SDK's `omit` for its other defaults.

    The SDKs add organisations, projects and whole headers from environment
    variables. Those are meant for another server, and may hold its key.
    """
    unwanted = (name for name in defaults if name not in (*_PROTOCOL, *ours))
    return {**dict.fromkeys(unwanted, omit), **ours}
