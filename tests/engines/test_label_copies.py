"""Labels in a database, for a log in files."""

import shutil
import uuid
from datetime import UTC, datetime, time

import pytest

from baserate import BaserateError
from baserate.pipeline.job_config import load
from baserate.sources.database import label_copies
from engines.tables import Engine, Table
from support import cells_of, day, of_kind

pytestmark = pytest.mark.slow

COLUMNS = {"time": "at", "id": "id", "predicted": "said"}


def at(number, hour=12):
    return datetime.combine(day(number), time(hour), UTC)


def labels(*rows, id="integer"):
    return Table({"id": id, "y": "boolean", "came": "instant"}, list(rows))


def configure(project, engine, table, top=None, **more):
    own = {"url": engine.url, "table": table, "id": "id", "actual": "y", "time": "came"} | more
    project.configure(top, path="*.[cd]*[vb]", columns=COLUMNS, labels={k: v for k, v in own.items() if v})


@pytest.fixture
def log(project):
    """Ten rows on each of three days, with the ids 10 to 39. The even ones are flagged."""
    project.log("log.csv", [{"id": i, "at": day(i // 10), "said": 1 - i % 2} for i in range(10, 40)])


@pytest.fixture
def sqlite(tmp_path):
    return Engine("sqlite", f"sqlite:///{tmp_path}/log.db")


@pytest.fixture
def fetched(monkeypatch):
    """The ids of the labels that are fetched."""
    ids, write = [], label_copies._Copier._write
    monkeypatch.setattr(
        label_copies._Copier,
        "_write",
        lambda self, rows, to: (ids.extend(int(row[2]) for row in rows), write(self, rows, to)),
    )
    return ids


def test_only_new_labels_are_fetched_and_the_latest_wins(engine, project, log, fetched):
    table = engine.create(
        labels((10, True, at(1)), (11, True, at(2, 9)), (11, False, at(2, 10)), (12, True, None))
    )
    engine.append(table, labels((30, False, at(-60))))
    configure(project, engine, table, {"timezone": "Asia/Tokyo"})
    assert cells_of(project.run(3)) == (2, 1, 0, 1)
    fetched.clear()
    # One corrects an old label, and one is stamped long before the newest that was seen.
    engine.append(table, labels((10, False, at(2, 16)), (21, True, at(-90))))
    assert cells_of(project.run(3)) == (1, 2, 1, 1) and 30 not in fetched and 21 in fetched
    assert project.sql("select id::int, label_age from pay_cases where id in ('10', '11') order by all") == [
        (10, 2),
        (11, 1),
    ]


def test_a_lost_cache_is_fetched_again_and_nothing_is_recounted(sqlite, project, log, monkeypatch):
    monkeypatch.setattr(label_copies, "ROWS_AT_ONCE", 4)
    configure(project, sqlite, sqlite.create(labels(*((i, i % 3 == 0, at(i // 4)) for i in range(10, 40)))))
    assert cells_of(project.run(9)) == (5, 10, 5, 10)
    shutil.rmtree(project.folder / "baserate.duckdb.cache")
    assert cells_of(project.run(9)) == (5, 10, 5, 10)
    assert project.sql("select rows::int from runs order by run") == [(30,), (0,)]


@pytest.mark.parametrize("time_column", ["came", None])
def test_a_label_that_is_changed_in_place(sqlite, project, log, time_column):
    table = sqlite.create(labels())
    configure(project, sqlite, table, time=time_column)
    project.run(3)
    sqlite.append(table, labels((10, True, at(1)), (12, True, at(9))))
    assert cells_of(project.run(3))[0] == 2
    sqlite.execute(f"update {table} set y = 0")
    assert cells_of(project.run(3))[0] == (1 if time_column else 0)
    assert cells_of(project.run(3, since=1))[0] == 0


def test_uuids_weights_and_a_query(sqlite, project):
    ids = [uuid.UUID(int=7**45 // n) for n in range(1, 5)]
    project.log(
        "log.csv", [{"id": str(each).upper(), "at": day(1), "said": i % 2} for i, each in enumerate(ids)]
    )
    table = sqlite.create(labels((ids[0], True, at(1)), (ids[1], True, at(1)), id="uuid"))
    configure(project, sqlite, None, query=f"select *, 2 as w from {table}", weight="w")
    assert cells_of(project.run(1)) == (2, 0, 2, 0)


def test_tags_in_columns(sqlite, project):
    project.log("log.csv", [{"id": i, "at": day(1), "a": i % 2, "b": 1} for i in range(4)])
    table = sqlite.create(
        Table({"id": "double", "a": "boolean", "b": "text"}, [(i, True, "no") for i in range(4)])
    )
    targets = {name: {"actual": name, "predicted": name} for name in "ab"}
    own = {"url": sqlite.url, "table": table, "id": "id"}
    project.configure(path="log.csv", columns={"time": "at", "id": "id"}, targets=targets, labels=own)
    report = project.run(1)
    assert [cells_of(report, target=name) for name in "ab"] == [(2, 0, 2, 0), (0, 4, 0, 0)]


def test_an_outage_keeps_the_counts(sqlite, project, log):
    configure(project, sqlite, sqlite.create(labels((10, True, at(1)), (11, False, at(1)))))
    project.run(3)
    away = (project.folder / "log.db").rename(project.folder / "away")
    assert "sources.pay.labels.url: there is no file" in project.error(3)
    away.rename(project.folder / "log.db")
    assert not of_kind(project.run(3), "recount_held") and project.days() == {1: 2}


@pytest.mark.parametrize(
    ("log_", "labels_", "words"),
    [
        (
            {"path": None, "url": "sqlite:///a", "table": "t"},
            {"path": "l"},
            "only reads.*Load them.*or export",
        ),
        (
            {"path": None, "url": "sqlite:///a", "table": "t"},
            {"url": "sqlite:///b", "table": "l"},
            "only reads",
        ),
        ({}, {"table": "l"}, "Add `labels.url`"),
        ({}, {"path": "l", "url": "sqlite:///b"}, "`path` goes alone"),
    ],
)
def test_places_that_cannot_be_joined(project, log_, labels_, words):
    project.configure(columns=COLUMNS, labels={"id": "id", "actual": "y"} | labels_, **log_)
    with pytest.raises(BaserateError, match=words):
        load(project.config_path)
