"""`add_automation`: save an automation that the model wrote, and load it."""

import asyncio
from copy import deepcopy
from pathlib import Path
import time
from typing import Any, override

import probatio
import yaml

from homeassistant.components.automation import DOMAIN as AUTOMATION
from homeassistant.components.automation.config import async_validate_config_item
from homeassistant.config import AUTOMATION_CONFIG_PATH
from homeassistant.core import Context
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import entity_registry as er

from ....const import DOMAIN
from ...base import Call, Function
from ...spec.yaml_text import BoundedLoader
from ...values import Choices, FunctionError, Variables, rough_size
from . import automation_file
from .needs import require_integration

EVENT_AUTOMATION_REGISTERED = f"automation_registered_via_{DOMAIN}"
_MAX_CHARS = 100_000


class AddAutomation(Function):
    """Gives "Success" once the automation is loaded."""

    @override
    def admin_by_default(self, choices: Choices) -> bool:
        return True

    @override
    async def async_check(self, call: Call, variables: Variables) -> None:
        await self._async_validated(call, variables)

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        hass = call.hass
        config = await self._async_validated(call, variables)
        # A turn that is cancelled must not leave the automation saved but not loaded.
        config = await asyncio.shield(hass.async_create_task(_async_add(call, config)))
        raw_config = await hass.async_add_executor_job(automation_file.dump, [config])
        hass.bus.async_fire(
            EVENT_AUTOMATION_REGISTERED,
            {"automation_config": config, "raw_config": raw_config},
            context=call.caller.context,
        )
        return "Success"

    async def _async_validated(
        self, call: Call, variables: Variables
    ) -> dict[str, Any]:
        self.require_trust(call)
        require_integration(call.hass, AUTOMATION)
        config = variables.get("automation_config")
        if rough_size(config, _MAX_CHARS) > _MAX_CHARS:
            raise FunctionError(f"An automation has at most {_MAX_CHARS} characters")
        try:
            if isinstance(config, str):
                config = await call.hass.async_add_executor_job(_parse, config)
            if isinstance(config, list) and config:
                config = config[0]
            if not isinstance(config, dict):
                raise FunctionError("automation_config needs an automation, in YAML")
            config = {key: value for key, value in config.items() if key != "id"}
            await async_validate_config_item(call.hass, "", deepcopy(config))
        except (yaml.YAMLError, probatio.Invalid, HomeAssistantError) as err:
            raise FunctionError(f"Invalid automation: {err}") from err
        return config


def _parse(text: str) -> Any:
    """Read plain YAML. A tag such as `!secret` is an error."""
    loader = BoundedLoader(text)
    return loader.build(loader.root())


async def _async_add(call: Call, config: dict[str, Any]) -> dict[str, Any]:
    hass = call.hass
    path = Path(hass.config.path(AUTOMATION_CONFIG_PATH))
    registry = er.async_get(hass)
    async with call.toolkit.automations_lock:
        number = time.time_ns() // 1_000_000
        while registry.async_get_entity_id(AUTOMATION, AUTOMATION, str(number)):
            number += 1
        config = {"id": str(number), **config}
        texts = await hass.async_add_executor_job(automation_file.append, path, config)
        problem = f"configuration.yaml does not include {path.name}"
        try:
            # Reloading is for administrators, and the spec may admit other users.
            await hass.services.async_call(
                AUTOMATION,
                "reload",
                {"id": config["id"]},
                blocking=True,
                context=Context(parent_id=call.caller.context.id),
            )
        except HomeAssistantError:
            problem = "Home Assistant's configuration has an error"
        if not registry.async_get_entity_id(AUTOMATION, AUTOMATION, config["id"]):
            await hass.async_add_executor_job(automation_file.undo, path, *texts)
            raise FunctionError(f"The automation was not added: {problem}")
    return config
