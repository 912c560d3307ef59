"""A pytest plugin that fits pytest-homeassistant-custom-component to a newer core.

Load it with `-p scripts.devtools.newer_core`. The order of the imports matters.
"""

# isort: off
# Makes `httpx` an alias of `httpx2`, which has to precede any import of it.
import homeassistant  # noqa: F401

# Makes the clock freezable, which has to precede the modules that read it.
from pytest_homeassistant_custom_component import patch_time  # noqa: F401

from homeassistant.components import logger
from homeassistant.components.logger.helpers import _clear_logger_overwrites

# The fixtures look for it where it was up to 2026.10.
logger._clear_logger_overwrites = _clear_logger_overwrites  # noqa: SLF001
