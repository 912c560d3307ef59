"""What the page may reach."""

from dataclasses import replace

from homeassistant.core import Context

from ..files import Access, Attachments, Caller
from ..runtime import Runtime


async def async_access(runtime: Runtime, context: Context) -> Access:
    """Return the local files that this user may reach."""
    caller = await Caller.async_create(runtime.hass, context)
    return runtime.files.access(caller, sources=(), attachments=Attachments())


def browsing(access: Access) -> Access:
    """Return the same access, for looking around without a line in the logbook."""
    return replace(access, caller=replace(access.caller, is_browsing=True))
