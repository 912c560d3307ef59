"""`get_energy`: what the energy dashboard is made of."""

from typing import Any, override

from homeassistant.components.energy.data import async_get_manager

from ...base import Call, Function
from ...values import Variables
from .needs import require_integration


class GetEnergy(Function):
    """Gives the dashboard's preferences, which hold ids and no readings."""

    read_only = True

    @override
    async def async_check(self, call: Call, variables: Variables) -> None:
        require_integration(call.hass, "energy")

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        await self.async_check(call, variables)
        return (await async_get_manager(call.hass)).data or {}
