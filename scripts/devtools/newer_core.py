"""A pytest plugin that fits pytest-homeassistant-custom-component to a newer core.

Load it with `-p scripts.devtools.newer_core`. The order of the imports matters.
"""

# isort: off
# Makes `httpx` an alias of `httpx2`, which has to precede any import of it.
import homeassistant  # noqa: F401

# These replace functions that Home Assistant's components take references to.
from pytest_homeassistant_custom_component import (  # noqa: F401
    patch_json,
    patch_recorder,
    patch_time,
)

from homeassistant.components import logger
from homeassistant.components.logger.helpers import _clear_logger_overwrites

# The fixtures import it from where it was up to 2026.10.
logger._clear_logger_overwrites = _clear_logger_overwrites  # noqa: SLF001
