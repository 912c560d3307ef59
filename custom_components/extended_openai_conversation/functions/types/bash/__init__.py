"""The `bash` type: run a shell command."""

from dataclasses import dataclass, replace
import errno
from functools import partial
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, override

import probatio

from homeassistant.core import HomeAssistant
from homeassistant.helpers import config_validation as cv

from ....const import SKILLS_FOLDER
from ....documents.worker import landlock
from ....files import async_on_disk
from ....files.guard.paths import Guard, is_within
from ...base import Call, Function
from ...templating.quoting import Pieces, compile_quoting, own
from ...templating.templates import Templates
from ...values import Choices, FunctionError, Variables, given
from .confinement import SKILLS_ARE_FIXED, Confinement, check_path
from .policy import BlockedError, check_policy
from .process import async_run_command
from .quoting import Command, to_shell
from .sandbox import Sandbox, set_aside_skills

_DEFAULT_SECONDS = 300
_MAX_SECONDS = 900
# Linux takes no longer argument or variable.
_MAX_BYTES = 131_000
_TOO_LONG = f"The command or a value in it is too long (limit: {_MAX_BYTES} bytes)"
_DENIED = "Permission denied"
_CONFINED = (
    "Some files were out of reach. A command cannot read private files, change skills "
    "or added folders, or leave the workspace. Beside such things it cannot always "
    "list, add or remove files: use a subfolder."
)


@dataclass(frozen=True, slots=True)
class _Plan:
    """A command that has been checked."""

    command: Command
    folder: str
    sandbox: Sandbox | None = None
    lacks_skills: bool = False
    """There is no skills folder, so nothing keeps the command from making one."""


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
            plan = await self._async_plan(call, variables)
            environment = {
                "PATH": _search_path(),
                "HOME": call.toolkit.files.workspace.path,
                "LANG": "C.UTF-8",
                "TZ": call.hass.config.time_zone,
                **plan.command.variables,
            }
            try:
                result = await _async_start(call.hass, plan, environment, seconds)
            finally:
                made_skills = plan.lacks_skills and await async_on_disk(
                    set_aside_skills, environment["HOME"], repeatable=False
                )
        except BlockedError as err:
            return {"error": str(err)}
        except TimeoutError:
            return {"error": f"Command timed out after {seconds:g} seconds"}
        except OSError as err:
            return {"error": _TOO_LONG if err.errno == errno.E2BIG else str(err)}
        return {"error": SKILLS_ARE_FIXED} if made_skills else result

    async def _async_plan(self, call: Call, variables: Variables) -> _Plan:
        """Return how to run the command, or refuse."""
        pieces = await self.config["command"].async_pieces(call, variables)
        cwd = own("")
        if "cwd" in self.config:
            cwd = await self.config["cwd"].async_pieces(call, variables)
        guard = call.access().guard
        return await async_on_disk(self._plan, call, guard, pieces, cwd)

    def _plan(self, call: Call, guard: Guard, pieces: Pieces, cwd: Pieces) -> _Plan:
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
        if is_within(folder, guard.workspace):
            guard.check_root(guard.roots[0])
        is_restricted = self.config["restrict_to_workspace"]
        if is_restricted and any(value.is_chosen for value in cwd.values):
            folder = check_path(guard, guard.workspace, folder)
        elif cwd.strip():
            guard = replace(guard, allow_dirs=(folder,))
        if not Path(folder).is_dir():
            raise BlockedError(f"Folder not found: {cwd.strip()[:200]}")
        if not is_restricted:
            return _Plan(command, folder)
        confinement = Confinement(
            guard, folder, whole=bool(whole), has_landlock=landlock.available()
        )
        confinement.check(command.steps)
        return _Plan(
            command,
            folder,
            confinement.sandbox(command, _search_path()),
            lacks_skills=not os.path.lexists(Path(guard.workspace, SKILLS_FOLDER)),
        )


async def _async_start(
    hass: HomeAssistant, plan: _Plan, environment: dict[str, str], seconds: float
) -> dict[str, Any]:
    """Run a command, in its sandbox if it has one."""
    run = partial(async_run_command, plan.command.text, plan.folder)
    if (sandbox := plan.sandbox) is None:
        return await run(environment, seconds)
    # The system's folder for temporary files holds other users' attachments.
    scratch = await hass.async_add_executor_job(
        partial(TemporaryDirectory, ignore_cleanup_errors=True)
    )
    try:
        environment = environment | {"TMPDIR": scratch.name}
        result = await run(environment, seconds, partial(sandbox.enter, scratch.name))
    finally:
        await hass.async_add_executor_job(scratch.cleanup)
    if _DENIED in result.get("stderr", ""):
        result["note"] = _CONFINED
    if sandbox.lists_closed_folders and "stderr" in result:
        result["stderr"] = "Left out, since it may name private files"
    return result


def _search_path() -> str:
    return os.environ.get("PATH", os.defpath)


def _seconds(variables: Variables) -> float:
    """Return the time limit that the `timeout` argument asks for."""
    try:
        seconds = float(given(variables).get("timeout") or _DEFAULT_SECONDS)
    except TypeError, ValueError:
        seconds = 0
    if not seconds > 0:
        raise FunctionError("timeout must be a positive number of seconds")
    return min(seconds, _MAX_SECONDS)
