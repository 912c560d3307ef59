"""The `native` type. Each job's module is imported when a spec first names it."""

from importlib import import_module
from typing import Any, override

import probatio

from ...base import Call, Function
from ...templating.templates import Templates
from ...values import Choices, Variables, given

# The module and class of each name
_JOBS = {
    "add_automation": ("automation", "AddAutomation"),
    "execute_service": ("execute", "ExecuteList"),
    "execute_service_single": ("execute", "ExecuteSingle"),
    "get_energy": ("energy", "GetEnergy"),
    "get_history": ("history", "GetHistory"),
    "get_statistics": ("statistics", "GetStatistics"),
    "get_user_from_user_id": ("user", "GetUser"),
}


class Native(Function):
    """Hands the arguments to the job that `name` chooses."""

    def __init__(self, config: dict[str, Any]) -> None:
        """Load the job."""
        super().__init__(config)
        module, name = _JOBS[config["name"]]
        try:
            kind = getattr(import_module(f".{module}", __name__), name)
        except ImportError as err:
            raise probatio.Invalid(
                f"needs {err.name}, which is not installed", path=["name"]
            ) from err
        self._job: Function = kind(config)

    @classmethod
    @override
    def schema(cls, templates: Templates) -> dict[Any, Any]:
        return {probatio.Required("name"): probatio.In(list(_JOBS))}

    @property
    @override
    def read_only(self) -> bool:
        return self._job.read_only

    @override
    def admin_by_default(self, choices: Choices) -> bool:
        return self._job.admin_by_default(choices)

    @override
    async def async_check(self, call: Call, variables: Variables) -> None:
        await self._job.async_check(call, given(variables))

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        return await self._job.async_run(call, given(variables))
