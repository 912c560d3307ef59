"""The `bash` type: run a shell command."""

from dataclasses import replace
import errno
import os
from pathlib import Path
from typing import Any, override

import probatio

from homeassistant.helpers import config_validation as cv

from ....files.guard.paths import Guard
from ...base import Call, Function
from ...templating.quoting import Pieces, compile_quoting, own
from ...templating.templates import Templates
from ...values import Choices, FunctionError, Variables, given
from .confinement import Confinement, check_path
from .policy import BlockedError, check_policy
from .process import async_run_command
from .quoting import Command, to_shell

_DEFAULT_SECONDS = 300
_MAX_SECONDS = 900
# Linux takes no longer argument or variable.
_MAX_BYTES = 131_000
_TOO_LONG = f"The command or a value in it is too long (limit: {_MAX_BYTES} bytes)"


class Bash(Function):
    """Gives a command's exit code and output, or an error."""

    @classmethod
    @override
    def schema(cls, templates: Templates) -> dict[Any, Any]:
        return {
            probatio.Required("command"): compile_quoting(templates),
            probatio.Optional("cwd"): compile_quoting(templates),
            probatio.Optional("restrict_to_workspace", default=True): cv.boolean,
            probatio.Optional("allow_patterns", default=list): probatio.All(
                probatio.EnsureList(), [cv.is_regex]
            ),
        }

    @override
    def admin_by_default(self, choices: Choices) -> bool:
        return bool(self.config["command"].may_be_whole(choices))

    @override
    async def async_check(self, call: Call, variables: Variables) -> None:
        _seconds(variables)
        await self._async_plan(call, variables)

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        seconds = _seconds(variables)
        try:
            command, folder = await self._async_plan(call, variables)
            environment = {
                "PATH": os.environ.get("PATH", os.defpath),
                "HOME": call.toolkit.files.workspace.path,
                "LANG": "C.UTF-8",
                "TZ": call.hass.config.time_zone,
                **command.variables,
            }
            return await async_run_command(command.text, folder, environment, seconds)
        except BlockedError as err:
            return {"error": str(err)}
        except TimeoutError:
            return {"error": f"Command timed out after {seconds:g} seconds"}
        except OSError as err:
            return {"error": _TOO_LONG if err.errno == errno.E2BIG else str(err)}

    async def _async_plan(
        self, call: Call, variables: Variables
    ) -> tuple[Command, str]:
        """Return the command and the folder to run it in, or refuse."""
        pieces = await self.config["command"].async_pieces(call, variables)
        cwd = own("")
        if "cwd" in self.config:
            cwd = await self.config["cwd"].async_pieces(call, variables)
        guard = call.access().guard
        return await call.hass.async_add_executor_job(
            self._plan, call, guard, pieces, cwd
        )

    def _plan(
        self, call: Call, guard: Guard, pieces: Pieces, cwd: Pieces
    ) -> tuple[Command, str]:
        if not pieces.strip():
            raise BlockedError("The command is empty")
        if whole := pieces.whole:
            if len(whole.text) > _MAX_BYTES:
                raise BlockedError(_TOO_LONG)
            command = replace(to_shell(own(whole.text)), text=whole.text)
        else:
            command = to_shell(pieces)
        if whole or command.runs_a_value:
            self.require_trust(call)
        check_policy(pieces.strip(), command.steps, self.config["allow_patterns"])

        cwd.skeleton()  # Refuses a NUL.
        folder = guard.absolute(cwd.strip())
        if self.config["restrict_to_workspace"]:
            if any(value.is_chosen for value in cwd.values):
                folder = check_path(guard, guard.workspace, folder)
            else:
                guard = replace(guard, allow_dirs=(folder,))
            Confinement(guard, folder, whole=bool(whole)).check(command.steps)
        Path(guard.workspace).mkdir(exist_ok=True)
        if not Path(folder).is_dir():
            raise BlockedError(f"Folder not found: {cwd.strip()[:200]}")
        return command, folder


def _seconds(variables: Variables) -> float:
    """Return the time limit that the `timeout` argument asks for."""
    try:
        seconds = float(given(variables).get("timeout") or _DEFAULT_SECONDS)
    except TypeError, ValueError:
        seconds = 0
    if not seconds > 0:
        raise FunctionError("timeout must be a positive number of seconds")
    return min(seconds, _MAX_SECONDS)
