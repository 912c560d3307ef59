"""What the `rest` and `scrape` types share.

Core's `RestData` is not used: it reads a response of any size, hides the status, logs
whole URLs, and takes the author's headers along when it is redirected.
"""

from .fetch import Fetched
from .resource import XML_TYPES, Resource, async_render_value

__all__ = ["XML_TYPES", "Fetched", "Resource", "async_render_value"]
