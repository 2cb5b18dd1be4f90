"""How the job behaves in someone else's database."""

from dataclasses import replace
from datetime import date, datetime, time
from pathlib import Path
from urllib.parse import quote

import duckdb
import pytest

from baserate import BaserateError
from baserate.count.values import EMPTY_VALUES
from baserate.errors import SourceError
from baserate.pipeline import job_config
from baserate.pipeline.counting.update import update
from baserate.pipeline.nightly import statements
from baserate.sources.database import sample
from baserate.sources.database.connect import open_database
from baserate.store.file.opening import in_memory
from baserate.store.state import stored_days
from engines.nights import Nights, day, noon
from engines.tables import Table

pytestmark = pytest.mark.slow

COLUMNS = {"time": "ts", "actual": "y", "predicted": "p"}
LOG = Table(
    {"ts": "timestamp", "y": "integer", "p": "integer"}, [(noon(1), i // 9, i // 8) for i in range(10)]
)
PASSWORD = "c0rrect/h@rse%"

on_servers = pytest.mark.engines


@pytest.fixture(params=["postgresql", "mysql", "mariadb"])
def server(request):
    return request.getfixturevalue(request.param)


def reader_url(server, table, password=PASSWORD):
    """The URL of a new login that can select from the table, and do nothing else."""
    login = f"reads_{table}"
    if server.name == "postgresql":
        server.execute(
            "revoke temporary on database postgres from public",
            f"create role {login} login password '{PASSWORD}'",
            f"grant select on {table} to {login}",
        )
    else:
        user = f"{login}@'127.0.0.1'"
        server.execute(f"create user {user} identified by '{PASSWORD}'", f"grant select on {table} to {user}")
    # With no driver named, as the manual writes it.
    return f"{server.name}://{login}:{quote(password, safe='')}@{server.url.partition('@')[2]}"


def assert_no_password(folder, *texts):
    written = [
        path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != "config.yaml"
    ]
    assert written
    for content in [*written, *(text.encode() for text in texts)]:
        assert b"c0rrect" not in content


def drop_connection(server, login):
    if server.name == "postgresql":
        server.execute(
            f"select pg_terminate_backend(pid, 5000) from pg_stat_activity where usename = '{login}'"
        )
    else:
        [(number,)] = server.execute(f"select id from information_schema.processlist where user = '{login}'")
        server.execute(f"kill {number}")


@on_servers
def test_a_login_that_can_only_select_is_enough(server, tmp_path):
    table = server.create(LOG)
    nights = Nights(tmp_path, url=reader_url(server, table), table=table, columns=COLUMNS)
    nights.run(1)
    assert nights.by_day() == {1: 10}
    assert_no_password(tmp_path)


@on_servers
def test_a_refused_password_shows_nowhere(server, tmp_path, caplog):
    table = server.create(LOG)
    nights = Nights(tmp_path, url=reader_url(server, table, "c0rrect b@ttery"), table=table, columns=COLUMNS)
    with (
        caplog.at_level("DEBUG"),
        pytest.raises(BaserateError, match=r"s\.url: cannot connect to .*reads_") as error,
    ):
        nights.run(1)
    assert_no_password(tmp_path, str(error.value), caplog.text)


@on_servers
def test_even_the_owner_cannot_write_through_a_query(postgresql, tmp_path):
    table = postgresql.create(LOG)
    postgresql.execute(f"create sequence {table}_numbers")
    query = f"select * from {table} where nextval('{table}_numbers') > 0"
    with pytest.raises(BaserateError, match="read-only transaction"):
        Nights(tmp_path, url=postgresql.url, query=query, columns=COLUMNS).run(1)


@on_servers
def test_a_dropped_connection_is_opened_again(server):
    table = server.create(LOG)
    with open_database(reader_url(server, table), Path(), 60) as database:
        drop_connection(server, f"reads_{table}")
        assert database.fetch(f"select count(*) from {table}", 1).rows == [(10,)]


@on_servers
def test_the_retries_come_to_an_end(postgresql, no_waits):
    table = postgresql.create(LOG)
    with open_database(reader_url(postgresql, table), Path(), 60) as database:
        postgresql.execute(f"alter role reads_{table} nologin")
        drop_connection(postgresql, f"reads_{table}")
        with pytest.raises(SourceError, match="is unavailable, and 3 more tries failed"):
            database.fetch("select 1", 1)


def test_a_slow_query_is_stopped(engine):
    table = engine.create(Table({"n": "integer"}, [(n,) for n in range(1000)]))
    endless = f"select sum(a.n * b.n - c.n * d.n) from {table} a, {table} b, {table} c, {table} d"
    seconds = 3 if engine.name == "trino" else 1  # connecting has the same deadline
    with (
        open_database(engine.url, Path(), seconds) as database,
        pytest.raises(SourceError, match=f"a query within {seconds} s") as error,
    ):
        database.fetch(endless, 1)
    assert error.value.key == "timeout_seconds"


def test_a_pasted_query_may_use_any_names_and_end_in_comments(engine, tmp_path):
    engine.create(LOG, "predictions")
    query = (
        "-- mine; all of it\nwith logged as (select * from predictions)\nselect * from logged; -- it's done\n"
    )
    nights = Nights(tmp_path, url=engine.url, query=query, columns=COLUMNS)
    nights.run(1)
    assert nights.by_day() == {1: 10}


def test_the_shown_sql_runs_as_it_is(engine, tmp_path):
    columns = {"time": "ts", "actual": "y", "score": {"it's \\ 5%": "p"}}
    nights = Nights(tmp_path, url=engine.url, table=engine.create(LOG), columns=columns)
    [(_, shown)] = statements(nights.config, day(1), None)
    cells = [row for row in engine.execute(shown) if row[0] == "cells"]
    assert sum(row[-3] for row in cells) == 10
    assert {row[2].decode() if isinstance(row[2], bytes) else row[2] for row in cells} == {"it's \\ 5%"}


def test_mistakes_name_their_setting(engine, tmp_path):
    table = engine.create(LOG, "spelled")
    mistakes = {
        r's\.table: .* has no table "speled"\. Did you mean "spelled"': {"table": "speled"},
        r's\.columns\.time: the table "spelled" has no column "tss"': {"columns": COLUMNS | {"time": "tss"}},
        r"s\.where: .* refused a query: .*nowhere": {"where": "nowhere = 1"},
    }
    for message, wrong in mistakes.items():
        nights = Nights(tmp_path, **{"url": engine.url, "table": table, "columns": COLUMNS} | wrong)
        with pytest.raises(BaserateError, match=message):
            list(statements(nights.config, day(1), None))


def test_check_counts_only_the_newest_day(engine, tmp_path):
    table = engine.create(Table(LOG.columns, [*LOG.rows, *[(noon(20), y, y) for y in (0, 0, 1)]]))
    nights = Nights(tmp_path, url=engine.url, table=table, columns=COLUMNS)
    config = job_config.load(nights.config)
    [plan], request = job_config.plans(config), job_config.request(config, nights.config, day(30))
    with in_memory() as store:
        update(store, plan, config.sources[plan.name], replace(request, is_trial=True))
        assert {when: stored.rows for when, stored in stored_days(store, plan.name).items()} == {day(20): 3}


def test_a_sample_gives_the_names_and_rows(engine):
    names, rows = sample(engine.url, engine.create(LOG))
    assert (names, sorted(row[1:] for row in rows)) == (["ts", "y", "p"], [row[1:] for row in LOG.rows])


@on_servers
def test_placeholder_times_are_rejected_rows(postgresql, tmp_path):
    times = ["infinity", "-infinity", datetime(1970, 1, 1), date(9999, 12, 31), *[noon(1)] * 96]
    table = postgresql.create(Table(LOG.columns | {"ts": "instant"}, [(each, 0, 0) for each in times]))
    [source] = Nights(tmp_path, url=postgresql.url, table=table, columns=COLUMNS).run(1)["sources"]
    assert (source["rows"]["counted"], source["rows"]["rejected"]) == (96, 4)


@pytest.mark.parametrize("kind", ["date", "timestamp", "text"])
def test_the_same_times_are_usable_as_in_files(engine, tmp_path, kind):
    usable = [date(1900, 1, 2), date(1969, 12, 30), date(1970, 1, 2), day(1), date(2204, 2, 29)]
    placeholders = [
        date(1900, 1, 1),
        date(1969, 12, 31),
        date(1970, 1, 1),
        date(2262, 1, 1),
        date(9999, 12, 31),
    ]
    written = {
        "date": lambda each: each,
        "text": str,
        "timestamp": lambda each: datetime.combine(each, time(12)),
    }
    rows = [(written[kind](each), 1, 1) for each in (*usable, *placeholders)]
    (tmp_path / "log.csv").write_text("ts,y,p\n" + "".join(f"{when},1,1\n" for when, _, _ in rows))
    table = engine.create(Table(LOG.columns | {"ts": kind}, rows))
    for name, place in {"a": {"url": engine.url, "table": table}, "b": {"path": "../log.csv"}}.items():
        (tmp_path / name).mkdir()
        nights = Nights(tmp_path / name, columns=COLUMNS, max_rejected=1, **place)
        assert nights.run(1)["sources"][0]["rows"]["rejected"] == len(placeholders)
        assert [day(n) for n in sorted(nights.by_day())] == usable


def test_a_duckdb_column_of_nanoseconds_is_compared_with_the_last_usable_day(tmp_path):
    with duckdb.connect(tmp_path / "log.duckdb") as db:
        db.execute("create table log as select $1::timestamp_ns as ts, 1 as y, 1 as p", [noon(1)])
    nights = Nights(tmp_path, url="duckdb:///log.duckdb", table="log", columns=COLUMNS)
    nights.run(1)
    assert nights.by_day() == {1: 1}


def test_the_same_ids_are_empty_as_in_files(engine, tmp_path):
    rows = [(text.upper(), noon(1), 1, 1) for text in EMPTY_VALUES for _ in range(2)]
    table = engine.create(Table({"id": "text", **LOG.columns}, [*rows, *[("7", noon(1), 1, 1)] * 2]))
    [source] = Nights(tmp_path, url=engine.url, table=table, columns=COLUMNS | {"id": "id"}).run(1)["sources"]
    assert (source["rows"]["counted"], source["rows"]["duplicate"]) == (len(rows) + 1, 1)


@on_servers
def test_a_night_on_postgresql_reads_through_the_indexes(postgresql, tmp_path):
    postgresql.execute(
        "create table indexed as select i as id, i % 2 as p,"
        " timestamptz '2025-03-01 00:00Z' + i * interval '150 s' as ts from generate_series(1, 210000) i",
        "create table indexed_labels as select id, p as y, ts + interval '5 days' as came from indexed",
        "create index indexed_time on indexed (ts); create index on indexed (id)",
        "create index on indexed_labels (came); create index on indexed_labels (id)",
        "analyze indexed, indexed_labels",
    )
    labels = {"table": "indexed_labels", "id": "id", "actual": "y", "time": "came"}
    columns = {"time": "ts", "id": "id", "predicted": "p"}
    source = {"url": postgresql.url, "table": "indexed", "columns": columns, "labels": labels}
    source |= {"derived": {"a": "id % 3", "b": "a + 1"}, "where": "b > 1 or indexed.p = 1"}
    nights = Nights(tmp_path, "Europe/Paris", start="2026-02-27", **source)
    [(_, night)] = statements(nights.config, day(0), None)
    plan = "\n".join(line for (line,) in postgresql.execute(f"explain {night}"))
    assert "indexed_time" in plan
    assert "Seq Scan on indexed " not in plan


@on_servers
def test_postgresql_hashes_whatever_its_statistics_say(postgresql, tmp_path):
    table = postgresql.create(LOG)
    postgresql.execute(f"analyze {table}")
    labels = {"table": table, "id": "p", "actual": "y"}
    columns = {"time": "ts", "id": "y", "predicted": "p"}
    nights = Nights(tmp_path, url=postgresql.url, table=table, columns=columns, labels=labels)
    [(_, night)] = statements(nights.config, day(1), None)
    discouraged = "set enable_hashagg = off; set enable_hashjoin = off; set enable_mergejoin = off"
    plan = "\n".join(line for (line,) in postgresql.execute(discouraged, f"explain {night}"))
    assert plan.startswith("HashAggregate")
    assert "Full Join" in plan
