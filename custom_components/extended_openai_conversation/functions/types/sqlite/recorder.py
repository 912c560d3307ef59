"""Show a query only some entities' part of the recorder's database.

Temporary views take the place of the tables, which can then be read only through them.
"""

from collections.abc import Set
from secrets import token_hex
import sqlite3

_STATES = "SELECT metadata_id FROM main.states_meta WHERE entity_id IN {visible}"
# Statistics with a colon in their id belong to no entity.
_IS_STATISTIC = "statistic_id IN {visible} OR instr(statistic_id, ':')"
_STATISTICS = f"SELECT id FROM main.statistics_meta WHERE {_IS_STATISTIC}"  # noqa: S608
# The plus signs leave the choice of an index to the query's own conditions.
_CONDITIONS = {
    "states_meta": "+entity_id IN {visible}",
    "states": f"+metadata_id IN ({_STATES})",
    "state_attributes": (
        "EXISTS (SELECT 1 FROM main.states AS state"  # noqa: S608
        " WHERE state.attributes_id = state_attributes.attributes_id"
        f" AND +state.metadata_id IN ({_STATES}))"
    ),
    "statistics_meta": _IS_STATISTIC,
    "statistics": f"+metadata_id IN ({_STATISTICS})",
    "statistics_short_term": f"+metadata_id IN ({_STATISTICS})",
    "event_data": (
        "coalesce(json_extract(shared_data, '$.entity_id'),"
        " json_extract(shared_data, '$.service_data.entity_id[0]'),"
        " json_extract(shared_data, '$.service_data.entity_id')) IN {visible}"
    ),
}


class EntityFilter:
    """The views on one connection. Any other kind of database is left as it is."""

    def __init__(self, connection: sqlite3.Connection, entity_ids: Set[str]) -> None:
        """Create the views."""
        tables = {
            row[0] for row in connection.execute("SELECT name FROM sqlite_master")
        }
        self.tables = tables & _CONDITIONS.keys() if "states_meta" in tables else set()
        # A query can give a subquery any name that it knows.
        self._secret = f"visible_{token_hex(8)}"
        connection.execute(f"CREATE TEMP TABLE {self._secret} (id TEXT PRIMARY KEY)")
        connection.executemany(
            f"INSERT INTO {self._secret} VALUES (?)",  # noqa: S608
            zip(entity_ids),
        )
        for table in self.tables:
            inner = f"{self._secret}_{table}"
            condition = _CONDITIONS[table].format(visible=self._secret)
            connection.executescript(
                f"CREATE TEMP VIEW {inner} AS SELECT * FROM main.{table}"  # noqa: S608
                f" WHERE {condition}; CREATE TEMP VIEW {table} AS SELECT * FROM {inner}"
            )

    def allows(self, table: str, column: str, schema: str, view: str | None) -> bool:
        """Return whether a column may be read from within a view, or from none."""
        if not (column and schema == "main" and table in self.tables):
            return True
        return (view or "").startswith(self._secret)
