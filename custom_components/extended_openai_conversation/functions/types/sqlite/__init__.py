"""The `sqlite` type: query a database, by default the recorder's."""

from collections.abc import Set
import re
from typing import Any, NoReturn, override
from urllib.parse import unquote, urlsplit

import probatio

from homeassistant.helpers import config_validation as cv

from ....files import async_on_disk
from ...base import Call, Function
from ...exposure import async_exposed_entities
from ...templating.quoting import Pieces, compile_quoting
from ...templating.templates import Templates
from ...values import Choices, FunctionError, Variables
from .query import Query
from .quoting import is_statement, to_sql

_ENTITY_ID = re.compile(r"\b[a-z_]+\.[a-z0-9_]+\b")


class _RaisedError(Exception):
    """The template called `raise`."""


def _raise(msg: str = "Unexpected error occurred.") -> NoReturn:
    raise _RaisedError(msg)


def _database_path(url: str) -> str:
    """Return the path in a `file:` URI, in a recorder's URL, or as it is."""
    if url.startswith("file:"):
        return unquote(urlsplit(url).path)
    if url.startswith("sqlite:///"):
        return url.removeprefix("sqlite:///").partition("?")[0]
    if "://" in url:
        raise probatio.Invalid("expected an SQLite database: a path or a file: URI")
    return url


class Sqlite(Function):
    """Gives the rows, or with `single` the first one."""

    read_only = True

    @classmethod
    @override
    def schema(cls, templates: Templates) -> dict[Any, Any]:
        return {
            probatio.Optional("query", default="{{ query }}"): compile_quoting(
                templates
            ),
            probatio.Optional("db_url", default="home-assistant_v2.db"): probatio.All(
                cv.string, _database_path
            ),
            probatio.Optional("single", default=False): cv.boolean,
        }

    @override
    def admin_by_default(self, choices: Choices) -> bool:
        return bool(self.config["query"].may_be_whole(choices))

    @override
    async def async_check(self, call: Call, variables: Variables) -> None:
        await self._async_render(call, variables)

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        pieces, exposed = await self._async_render(call, variables)
        chosen = [value.text for value in pieces.values if value.is_chosen]
        # Entities that the author names are visible, and all are if the model chose
        # no value.
        visible = exposed | set(_ENTITY_ID.findall(pieces.skeleton()[0]))
        guard = call.access().guard
        path = call.hass.config.path(self.config["db_url"])
        query = await async_on_disk(
            lambda: Query(
                guard.absolute(path),
                to_sql(pieces),
                self.config["single"],
                visible if chosen else None,
            )
        )
        try:
            rows = await call.hass.async_add_executor_job(query.run)
        finally:
            query.cancelled.set()
        if query.was_filtered and not rows:
            for text in chosen:
                if _ENTITY_ID.fullmatch(text) and text not in visible:
                    raise FunctionError(f"Not an exposed entity: {text}")
        return next(iter(rows), {}) if self.config["single"] else rows

    async def _async_render(
        self, call: Call, variables: Variables
    ) -> tuple[Pieces, Set[str]]:
        """Return the statement and the exposed entities, or refuse."""
        # The template may be rendered in another thread, so it gets a snapshot.
        entities = async_exposed_entities(call.hass)
        exposed = {entity["entity_id"] for entity in entities}
        helpers = {
            "is_exposed": lambda entity_id: str(entity_id) in exposed,
            "is_exposed_entity_in_query": lambda sql: (
                not exposed.isdisjoint(str(sql).split("'")[1:-1])
            ),
            "exposed_entities": entities,
            "raise": _raise,
        }
        if "exposed_entities" not in self.config["query"].variables:
            # A variable this large would send every render to the executor.
            del helpers["exposed_entities"]
        try:
            pieces = await self.config["query"].async_pieces(
                call, {**variables, **helpers}
            )
        except FunctionError as err:
            if isinstance(err.__cause__, _RaisedError):
                raise FunctionError(str(err.__cause__)) from err
            raise
        if not pieces.strip():
            raise FunctionError("The query is empty")
        if is_statement(pieces):
            self.require_trust(call)
        return pieces, exposed
