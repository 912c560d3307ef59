"""The flow that adds or changes a folder beside the workspace."""

import os
from pathlib import Path
from typing import Any

import probatio

from homeassistant.config_entries import (
    SOURCE_USER,
    ConfigSubentryFlow,
    SubentryFlowResult,
)
from homeassistant.const import CONF_NAME, CONF_PATH
from homeassistant.core import Context
from homeassistant.helpers import selector

from ..const import CONF_ADMIN_ONLY, SKILLS_FOLDER
from ..files import Caller, FileError, Files, Root, Source, async_on_disk
from ..files.added_folders import absolute_path, as_roots
from ..files.disk import reaching
from ..files.guard.forbidden import is_forbidden, is_forbidden_name
from ..files.guard.names import fold
from ..files.guard.paths import PRIVATE_FOLDER, Guard
from ..files.write.places import check_name
from ..knowledge.memory import MEMORY_FILE
from ..runtime import async_get_runtime

_MAX_NAME_CHARS = 40
_RESERVED = (PRIVATE_FOLDER, SKILLS_FOLDER, MEMORY_FILE, "~")
_OWNER = Caller(context=Context(), is_admin=True)
_SCHEMA = probatio.Schema(
    {
        probatio.Required(CONF_NAME): selector.TextSelector(),
        probatio.Required(CONF_PATH): selector.TextSelector(),
        probatio.Optional(CONF_ADMIN_ONLY, default=False): selector.BooleanSelector(),
    }
)


class FolderFlow(ConfigSubentryFlow):
    """One form, which needs no model server."""

    _stored: Root | None = None
    _others: list[Root]

    @property
    def _files(self) -> Files:
        return async_get_runtime(self.hass).files

    @property
    def _guard(self) -> Guard:
        return self._files.access(_OWNER).guard

    async def async_step_user(
        self, user_input: dict[str, Any] | None = None
    ) -> SubentryFlowResult:
        """Add a folder."""
        self._others = [*self._files.added.async_configured(disabled_too=True).values()]
        return await self._async_step(user_input, {})

    async def async_step_reconfigure(
        self, user_input: dict[str, Any] | None = None
    ) -> SubentryFlowResult:
        """Change a folder."""
        subentry = self._get_reconfigure_subentry()
        folders = self._files.added.async_configured(disabled_too=True)
        self._stored = folders.pop(subentry.subentry_id)
        self._others = [*folders.values()]
        return await self._async_step(user_input, dict(subentry.data))

    async def _async_step(
        self, user_input: dict[str, Any] | None, shown: dict[str, Any]
    ) -> SubentryFlowResult:
        errors = {}
        if user_input is not None:
            # File managers copy a path with quotes around it.
            path = user_input[CONF_PATH].strip().strip("\"'")
            folder = Root(
                user_input[CONF_NAME].strip().rstrip("/ "),
                path and absolute_path(self.hass, path),
                user_input[CONF_ADMIN_ONLY],
            )
            problems = {
                CONF_NAME: await self._async_name_problem(folder.name),
                CONF_PATH: await self._async_path_problem(folder.path),
            }
            if not (errors := {key: why for key, why in problems.items() if why}):
                return self._save(folder)
        return self.async_show_form(
            step_id=self.source,
            data_schema=self.add_suggested_values_to_schema(
                _SCHEMA, user_input or shown
            ),
            errors=errors,
        )

    async def _async_name_problem(self, name: str) -> str | None:
        try:
            check_name(name)
        except FileError:
            return "invalid_name"
        if len(name) > _MAX_NAME_CHARS or Source.of(name) or is_forbidden_name(name):
            return "invalid_name"
        taken = [*_RESERVED, *(one.name for one in self._others)]
        if not (self._stored and self._stored.name == name):
            taken += await _async_names_in(self._guard.real_workspace)
        return "name_taken" if fold(name) in map(fold, taken) else None

    async def _async_path_problem(self, path: str) -> str | None:
        if not path or "\0" in path:
            return "no_folder"
        if self._stored and self._stored.path == path:
            return None  # Its other settings can be changed while it is away.
        try:
            real = (await self._files.added.async_inspect(path)).real
        except FileError as err:
            return "no_folder" if err.key == "folder_away" else "no_answer"
        guard = self._guard
        others = (guard.links.get(one.path, one.path) for one in self._others)
        if real in (guard.real_workspace, *others):
            return "already_added"
        return await async_on_disk(_access_problem, guard, path, real)

    def _save(self, folder: Root) -> SubentryFlowResult:
        """Store the readers that the folder will really have."""
        root = as_roots([folder, *self._others], self._files.added.seen)[0]
        data = {
            CONF_NAME: root.name,
            CONF_PATH: root.path,
            CONF_ADMIN_ONLY: root.admin_only,
        }
        is_forced = root.admin_only and not folder.admin_only
        if self.source != SOURCE_USER:
            return self.async_update_and_abort(
                self._get_entry(),
                self._get_reconfigure_subentry(),
                title=root.name,
                data=data,
                reason="stays_closed" if is_forced else "reconfigure_successful",
            )
        readers = "administrators" if root.admin_only else "everyone"
        return self.async_create_entry(
            title=root.name,
            data=data,
            description="always_administrators" if is_forced else readers,
            description_placeholders={"name": root.name},
        )


async def _async_names_in(folder: str) -> list[str]:
    def names() -> list[str]:
        reaching(folder)
        return [one.name for one in Path(folder).iterdir()]

    try:
        return await async_on_disk(names)
    except FileError, OSError:
        return []


def _access_problem(guard: Guard, path: str, real: str) -> str | None:
    if real == "/" or is_forbidden(path) or guard.is_closed(real):
        return "protected"
    return None if os.access(real, os.R_OK | os.X_OK) else "unreadable"
