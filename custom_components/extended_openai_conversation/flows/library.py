"""The flow that adds or changes the settings of the library."""

import os
from typing import Any

import probatio

from homeassistant.config_entries import (
    SOURCE_USER,
    ConfigEntryState,
    ConfigSubentryFlow,
    SubentryFlowResult,
)
from homeassistant.helpers import selector

from ..agent.embedder import can_embed
from ..const import CONF_EMBEDDING_MODEL, CONF_OCR_MODELS, CONF_READ_SCANS
from ..files.settings import async_find_library
from ..helpers.wording import async_name
from .fields import async_refresh_models, model_selector


class LibraryFlow(ConfigSubentryFlow):
    """One form, which needs no model server."""

    async def async_step_user(
        self, user_input: dict[str, Any] | None = None
    ) -> SubentryFlowResult:
        """Add the settings, unless some connection has them."""
        if found := async_find_library(self.hass):
            return self.async_abort(
                reason="already_configured",
                description_placeholders={"connection": found[0].title},
            )
        return await self._async_step(user_input, {})

    async def async_step_reconfigure(
        self, user_input: dict[str, Any] | None = None
    ) -> SubentryFlowResult:
        """Change the settings."""
        stored = dict(self._get_reconfigure_subentry().data)
        return await self._async_step(user_input, stored)

    async def _async_step(
        self, user_input: dict[str, Any] | None, settings: dict[str, Any]
    ) -> SubentryFlowResult:
        errors: dict[str, str] = {}
        if user_input is not None:
            settings = {CONF_READ_SCANS: user_input[CONF_READ_SCANS]}
            for key in (CONF_OCR_MODELS, CONF_EMBEDDING_MODEL):
                if value := user_input.get(key, "").strip():
                    settings[key] = value
            if not (errors := await self._async_errors(settings)):
                return await self._async_save(settings)
        else:
            await async_refresh_models(self._get_entry())
        return self.async_show_form(
            step_id=self.source,
            data_schema=self.add_suggested_values_to_schema(self._schema(), settings),
            errors=errors,
            description_placeholders={"connection": self._get_entry().title},
        )

    def _schema(self) -> probatio.Schema:
        entry = self._get_entry()
        is_loaded = entry.state is ConfigEntryState.LOADED
        return probatio.Schema(
            {
                probatio.Optional(
                    CONF_READ_SCANS, default=True
                ): selector.BooleanSelector(),
                probatio.Optional(CONF_OCR_MODELS): selector.TextSelector(),
                probatio.Optional(CONF_EMBEDDING_MODEL): model_selector(
                    entry.runtime_data.models if is_loaded else []
                ),
            }
        )

    async def _async_errors(self, settings: dict[str, Any]) -> dict[str, str]:
        errors = {}
        folder = settings.get(CONF_OCR_MODELS)
        if folder and not await self.hass.async_add_executor_job(
            os.path.isdir, self.hass.config.path(folder)
        ):
            errors[CONF_OCR_MODELS] = "no_folder"
        if CONF_EMBEDDING_MODEL in settings and not can_embed(self._get_entry()):
            errors[CONF_EMBEDDING_MODEL] = "no_embeddings"
        return errors

    async def _async_save(self, settings: dict[str, Any]) -> SubentryFlowResult:
        if self.source == SOURCE_USER:
            title = await async_name(self.hass, "config_subentries.library.entry_type")
            return self.async_create_entry(title=title, data=settings)
        return self.async_update_and_abort(
            self._get_entry(), self._get_reconfigure_subentry(), data=settings
        )
