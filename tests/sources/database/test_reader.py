"""The reader on SQLite, where a column can hold anything."""

import sqlite3
from collections import Counter
from contextlib import closing
from datetime import date
from pathlib import Path

import duckdb
import pytest

from baserate.config.model import Source
from baserate.count.plan import Plan
from baserate.dates import date_ranges
from baserate.errors import SourceError, UsageError
from baserate.sources.database import only_table, sample
from baserate.sources.database.connect import open_database
from baserate.sources.database.reader import TableReader

MARCH_1, MARCH_2 = date(2026, 3, 1), date(2026, 3, 2)
MIDNIGHT = 1772409600  # the start of 2 March in UTC


def database(folder, script):
    with closing(sqlite3.connect(folder / "log.db")) as db:
        db.executescript(script)
    return f"sqlite:///{folder}/log.db"


def count(url, grouped_by="day", columns=None, chunks=((MARCH_1, MARCH_1), (MARCH_2, MARCH_2)), **place):
    source = Source(
        url=url, columns={"time": "ts", "actual": "y", "predicted": "y", **(columns or {})}, **place
    )
    plan, db = Plan.of("s", source), duckdb.connect()
    found = Counter()

    def add(counted):
        found.update(
            dict(db.execute(f"select {grouped_by}, sum(n) from {counted.table} group by 1").fetchall())
        )

    with open_database(url, Path(), 5) as connection:
        reader = TableReader(plan, connection, MARCH_2)
        for first, last in chunks:
            add(reader.count(db, first, last))
        add(reader.count_undated(db))
    return dict(found)


def with_times(folder, *times):
    return database(
        folder, f"create table log (ts, y default 1); insert into log (ts) values ({'), ('.join(times)})"
    )


@pytest.mark.parametrize("per_second", [1, 10**3, 10**6])
def test_the_unit_of_a_unix_time_is_found(per_second, tmp_path):
    midnight = MIDNIGHT * per_second
    url = with_times(tmp_path, str(midnight - 1), str(midnight), str(midnight + 1), "0", "'soon'")
    assert count(url, table="log") == {MARCH_1: 1, MARCH_2: 2, None: 2}


def test_the_last_nanosecond_of_a_chunk_is_not_lost(tmp_path):
    assert sum(count(with_times(tmp_path, str(MIDNIGHT * 10**9 - 1)), table="log").values()) == 1


def test_a_number_or_bytes_among_text_times_is_a_row_without_a_day(tmp_path):
    url = with_times(tmp_path, "'2026-03-01'", "'2026-03-02T00:30+01:00'", "'2026-03-02 00:00'", "7", "x'ff'")
    assert count(url, table="log") == {MARCH_1: 2, MARCH_2: 1, None: 2}


@pytest.mark.parametrize("time", ["01/03/2026", 20260301, 2026030112, 202603011200])
def test_a_time_that_cannot_be_read_there_is_refused_with_an_example(time, tmp_path):
    with pytest.raises(UsageError, match=f'holds "{time}".*Convert the column') as error:
        count(with_times(tmp_path, repr(time)), table="log")
    assert error.value.key == "columns.time"


def with_values(folder, *values):
    return database(
        folder,
        "create table log (ts default '2026-03-01', y default 1, value); "
        f"insert into log (value) values ({'), ('.join(values)})",
    )


@pytest.mark.parametrize("stored", ["cast(x'61ff' as text)", "x'61ff'"])
@pytest.mark.parametrize(
    "columns",
    [
        {"actual": "value"},
        {"predicted": "value"},
        {"model": "value"},
        {"segments": ["value"]},
        {"separate_segments": ["value"]},
    ],
)
def test_a_name_that_is_not_utf8_is_refused_unless_its_rows_are_left_out(stored, columns, tmp_path):
    url = with_values(tmp_path, "'a'", stored)
    with pytest.raises(SourceError, match='"a\ufffd" has bytes that are not valid UTF-8'):
        count(url, columns=columns, table="log")
    assert count(url, columns=columns, table="log", where="value = 'a'").keys() == {MARCH_1}


def test_a_replacement_character_that_was_stored_as_one_is_counted(tmp_path):
    url = with_values(tmp_path, "'a\ufffd'")
    assert count(url, "actual", {"actual": "value"}, table="log") == {"a\ufffd": 1}


def test_ids_that_are_not_utf8_are_told_apart(tmp_path):
    url = with_values(tmp_path, *(f"cast(x'{byte}' as text)" for byte in ("fe", "ff", "ff")))
    assert count(url, "problem", {"id": "value"}, table="log") == {None: 2, "duplicate": 1}


def test_blank_ids_among_numbers_are_not_duplicates(tmp_path):
    rows = "(1), (1), (2), (''), ('')"
    url = database(
        tmp_path, f"create table log (id, ts default '2026-03-01', y); insert into log (id) values {rows}"
    )
    assert count(url, "problem", {"id": "id"}, table="log") == {None: 4, "duplicate": 1}


@pytest.mark.parametrize("table", ['"my.log"', 'main."my.log"', "main.`my.log`"])
def test_a_table_may_have_a_schema_and_quotes(table, tmp_path):
    url = database(tmp_path, """create table "my.log" as select '2026-03-01' as ts, 1 as y""")
    assert count(url, table=table) == {MARCH_1: 1}


@pytest.mark.parametrize("ending", ["", ";", " -- why", "; /* a; b */ ;\n-- it's\n", " where '; --' <> ''"])
def test_a_query_may_end_as_a_sql_client_left_it(ending, tmp_path):
    assert count(with_times(tmp_path, "'2026-03-01'"), query=f"select * from log{ending}") == {MARCH_1: 1}


def test_a_result_with_too_many_groups_is_split_down_to_single_days(tmp_path, monkeypatch):
    monkeypatch.setattr("baserate.sources.database.reader.MOST_GROUPS", 1)
    url = with_times(tmp_path, str(MIDNIGHT - 9), str(MIDNIGHT + 9))
    assert count(url, chunks=[(MARCH_1, MARCH_2)], table="log") == {MARCH_1: 1, MARCH_2: 1}
    database(tmp_path, f"insert into log values ({MIDNIGHT + 9}, 0)")
    with pytest.raises(SourceError, match="one day's counts have over 1 groups"):
        count(url, chunks=[(MARCH_1, MARCH_2)], table="log")


def test_the_only_table_is_found_and_several_are_listed(tmp_path):
    url = database(tmp_path, "create table log as select 1 as y")
    assert (only_table(url), sample(url, "log")) == ("log", (["y"], [(1,)]))
    database(tmp_path, "create view labels as select 1")
    with pytest.raises(UsageError, match='has the tables "labels" and "log"'):
        only_table(url)


def test_days_are_joined_into_runs_of_bounded_length():
    days = [date(2026, 3, n) for n in (9, 1, 2, 3, 4, 6)]
    assert [(first.day, last.day) for first, last in date_ranges(days, 3)] == [(1, 3), (4, 4), (6, 6), (9, 9)]


@pytest.mark.parametrize("time", [MIDNIGHT * 1000, '"2026-03-02T10:00"'])
def test_a_time_in_a_cell(tmp_path, time):
    url = database(tmp_path, f"""create table log as select '[{time}]' as ts, 1 as y""")
    assert count(url, columns={"time": "ts[0]"}, table="log") == {MARCH_2: 1}


def test_a_path_is_found_past_the_first_rows(tmp_path):
    rows = ["('2026-03-01', '{}')"] * 1100 + [r"""('2026-03-01', '{"a": "[7]", "b": 8}')"""]
    url = database(tmp_path, f"create table log (ts, y); insert into log values {', '.join(rows)}")
    found = count(url, "(actual, predicted)", {"actual": "y.a[0]", "predicted": "y.b"}, table="log")
    assert found == {(None, None): 1100, ("7", "8"): 1}


@pytest.mark.parametrize(
    ("settings", "key", "says"),
    [
        ({"columns": {"predicted": "y.lable"}}, "columns.predicted", 'Did you mean "label"'),
        ({"columns": {"predicted": "y.label[0]"}}, "columns.predicted", "cannot be read as a list"),
        ({"derived": {"x": "agee + 1"}}, "derived.x", "no such column: agee"),
        ({"derived": {"x": "max(ts)"}}, "derived.x", "no aggregate"),
        ({"derived": {"x": "json(ts)"}, "columns": {"actual": "x"}}, "derived.x", "malformed JSON"),
        ({"derived": {"x": "z", "z": "x"}}, "derived.x", "which uses"),
        ({"derived": {"TS": "1"}}, "derived.TS", 'has a column "ts" already'),
    ],
)
def test_a_bad_path_or_derived_column(tmp_path, settings, key, says):
    url = database(tmp_path, """create table log as select '2026-03-01' as ts, '{"label": "a"}' as y""")
    with pytest.raises(UsageError, match=says) as refused:
        count(url, table="log", **settings)
    assert refused.value.key == key
