"""The `sqlite` type."""

from contextlib import closing
import sqlite3

import pytest
from sqlalchemy import create_engine

from custom_components.extended_openai_conversation.functions.types.sqlite import (
    query,
    recorder,
)
from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.components.recorder.db_schema import Base
from tests.common import STRING, Caller, function, tools

STATE = "SELECT state FROM states JOIN states_meta USING (metadata_id) WHERE entity_id"
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT"


def sql(name="sql", properties=None, **keys):
    return function(name, {"type": "sqlite", **keys}, properties or {"query": STRING})


@pytest.fixture(autouse=True)
async def database(hass, core, config_dir):
    for entity_id, exposed in (("light.hall", True), ("lock.safe", False)):
        hass.states.async_set(entity_id, "on")
        async_expose_entity(hass, "conversation", entity_id, exposed)
    with closing(sqlite3.connect(config_dir / "home-assistant_v2.db")) as live:
        live.executescript("""
            PRAGMA journal_mode = WAL;
            CREATE TABLE states_meta (metadata_id INTEGER PRIMARY KEY, entity_id);
            CREATE TABLE states (state, metadata_id, attributes_id);
            CREATE TABLE state_attributes (attributes_id, shared_attrs);
            CREATE TABLE statistics_meta (id, statistic_id);
            CREATE TABLE statistics (metadata_id, mean);
            CREATE TABLE event_data (shared_data);
            INSERT INTO states_meta VALUES (1, 'light.hall'), (2, 'lock.safe');
            INSERT INTO states VALUES ('on', 1, 1), ('open', 2, 2);
            INSERT INTO state_attributes VALUES (1, x'01ff'), (2, 'code');
            INSERT INTO statistics_meta SELECT * FROM states_meta;
            INSERT INTO statistics VALUES (1, 1.5), (2, 2.5);
            INSERT INTO event_data
                SELECT json_object('entity_id', entity_id) FROM states_meta;
        """)
        yield live


async def ask(agent, statement, name="sql"):
    return await agent.run(name, {"query": statement})


async def test_default_query_is_for_administrators(make_agent):
    agent = await make_agent(sql(), sql("one", single=True, admin_only=False))
    assert list(tools(await agent.request(by=Caller.USER))) == ["one"]
    assert await ask(agent, "SELECT 1 AS a;") == {"result": [{"a": 1}]}
    assert await ask(agent, "SELECT value FROM json_each('[4,5]')", "one") == {
        "value": 4
    }
    assert await ask(agent, "SELECT 1 WHERE 0", "one") == {}
    assert len((await ask(agent, "PRAGMA table_info(states)"))["result"]) == 3
    assert "syntax error" in (await ask(agent, "SELEC"))["error"]


async def test_read_only(make_agent, database, outside):
    agent = await make_agent(sql(db_url="file:home-assistant_v2.db?mode=rw"))
    before = list(database.iterdump())
    for statement in (
        *("DELETE FROM main.states", "DROP VIEW states", "CREATE TEMP TABLE t (a)"),
        *(f"ATTACH '{outside}/a' AS a", f"VACUUM INTO '{outside}/b'", "BEGIN"),
        *("PRAGMA user_version = 3", "PRAGMA query_only = 0", "SELECT 1; SELECT 2"),
        "UPDATE sqlite_master SET sql = ''",
    ):
        assert list(await ask(agent, statement)) == ["error"], statement
    assert list(database.iterdump()) == before
    assert not list(outside.iterdir())


async def test_limits(make_agent, monkeypatch):
    agent = await make_agent(sql())
    assert "5000 rows" in (await ask(agent, f"{ENDLESS} i FROM n"))["error"]
    assert "too large" in (await ask(agent, "SELECT zeroblob(200000)"))["error"]
    assert "too large" in (await ask(agent, "SELECT zeroblob(900000000)"))["error"]
    monkeypatch.setattr(query, "MAX_SECONDS", 0.1)
    assert "seconds" in (await ask(agent, f"{ENDLESS} max(i) FROM n"))["error"]


async def test_only_exposed_entities_are_seen(make_agent):
    agent = await make_agent(
        sql(),
        sql("state", query=STATE + " = '{{ query }}'"),
        sql("named", query=STATE + " = 'lock.safe' AND state = '{{ query }}'"),
    )
    for table in (
        *("states", "states_meta", "state_attributes"),
        *("statistics", "statistics_meta", "event_data"),
    ):
        assert len((await ask(agent, f"SELECT * FROM {table}"))["result"]) == 1
    for statement in (
        "SELECT state FROM main.states",
        "WITH states AS (SELECT state FROM MAIN.States) SELECT * FROM states",
    ):
        assert "prohibited" in (await ask(agent, statement))["error"]
    assert await ask(agent, "light.hall", "state") == {"result": [{"state": "on"}]}
    assert await ask(agent, "lock.safe", "state") == {
        "error": "Not an exposed entity: lock.safe"
    }
    assert await ask(agent, "open", "named") == {"result": [{"state": "open"}]}


@pytest.mark.parametrize("padding", ["", " " * 5000], ids=["loop", "executor"])
async def test_helpers_cannot_be_shadowed(make_agent, padding):
    source = (
        "{% if is_exposed_entity_in_query(query) and is_exposed("
        "exposed_entities[0].entity_id) %}{{ query }}"
        "{% else %}{{ raise('Not exposed') }}{% endif %}"
    )
    names = dict.fromkeys(("is_exposed", "exposed_entities", "raise"), "x")
    agent = await make_agent(
        sql(query=source, properties=dict.fromkeys([*names, "query"], STRING))
    )
    for entity_id, expected in (
        ("light.hall", {"result": [{"state": "on"}]}),
        ("lock.safe", {"error": "Not exposed"}),
    ):
        statement = f"{STATE} = '{entity_id}'{padding}"
        assert await agent.run("sql", names | {"query": statement}) == expected


@pytest.mark.parametrize("order", [STRING, STRING | {"enum": ["asc", "desc"]}])
async def test_order_and_limit(make_agent, order):
    source = (
        "SELECT value FROM json_each('[1,3,2]') WHERE value + 0 > {{ least }}"
        " ORDER BY {{ by }} {{ order }} LIMIT {{ n - 1 }}"
    )
    types = {"least": STRING, "by": STRING, "order": order, "n": {"type": "integer"}}
    agent = await make_agent(sql(query=source, properties=types))
    arguments = {"least": "1", "by": "value", "order": "desc", "n": 2}
    assert await agent.run("sql", arguments) == {"result": [{"value": 3}]}


async def test_missing_database_is_not_created(make_agent, outside):
    agent = await make_agent(sql(db_url=f"sqlite:///{outside}/a.db"))
    assert "Cannot open" in (await ask(agent, "SELECT 1"))["error"]
    assert not list(outside.iterdir())


def test_filter_fits_the_recorders_schema():
    """A table that the recorder gains may tell of entities, and need a view."""
    with closing(sqlite3.connect(":memory:")) as connection:
        Base.metadata.create_all(create_engine("sqlite://", creator=lambda: connection))
        filtered = recorder.EntityFilter(connection, {"light.hall"}).tables
        for table in filtered:
            assert connection.execute(f"SELECT * FROM {table}").fetchall() == []
    assert Base.metadata.tables.keys() - filtered == {
        *("events", "event_types", "migration_changes", "recorder_runs"),
        *("schema_changes", "statistics_runs"),
    }
