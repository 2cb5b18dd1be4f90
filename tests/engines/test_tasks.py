"""Class scores, abstentions and tags: every engine stores the counts that Parquet files give.

Every figure is worked out from those counts. Comparing them takes a fraction of a whole night's time.
"""

from dataclasses import replace
from datetime import date

import pytest
from sqlalchemy.dialects import registry

from baserate.count.grains import GRAINS
from baserate.pipeline import job_config
from baserate.pipeline.counting.update import update
from baserate.store.file.opening import in_memory
from engines.logs import LAST_DAY, Log
from engines.tables import Engine, Table, write_parquet
from engines.task_logs import TASK_LOGS
from engines.test_conformance import Unlisted, assert_same, nights_of

# `make test` has time for these. The others run on SQLite and DuckDB with the servers.
QUICK = {"ranked_classes", "tag_lists"}


def stored(folder, log, place_of, **source):
    """The rows of each grain, by class and not by spelling, and what became of the log's rows."""
    path = nights_of(folder, log, place_of, **source).config
    config = job_config.load(path)
    request = job_config.request(config, path, date.fromisoformat(LAST_DAY), None)
    with in_memory() as store:
        update(store, job_config.plans(config)[0], config.sources["s"], request)
        tables = {name: store.db.execute(_summed(each)).fetchall() for name, each in GRAINS.items()}
        outcomes = "select outcome, sum(n) from kept.row_totals where target is null group by all"
        return tables, dict(store.db.execute(outcomes).fetchall())


def _summed(grain):
    keys = ", ".join(name for name in grain.columns if name not in grain.sums)
    sums = ", ".join(f"sum({name})" for name in grain.sums)
    return f"select {keys}, {sums} from kept.clean_{grain.name} group by all order by all"


@pytest.fixture(scope="session")
def in_files(tmp_path_factory):
    known = {}

    def counted(name, log):
        if (key := (name, *log.table.columns.values())) not in known:
            folder = tmp_path_factory.mktemp(name)
            known[key] = stored(
                folder, log, lambda table, role: {"path": write_parquet(table, folder / role)}
            )
        return known[key]

    return counted


def in_database(folder, log, engine, url=None):
    return stored(folder, log, lambda table, _: {"table": engine.create(table)}, url=url or engine.url)


def held_by(engine, name):
    return replace(TASK_LOGS[name], table=TASK_LOGS[name].table.as_held_by(engine))


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=() if name in QUICK else pytest.mark.engines) for name in TASK_LOGS]
)
def test_the_counts_are_those_of_files(name, engine, in_files, tmp_path):
    log = held_by(engine.name, name)
    tables, rows = in_database(tmp_path, log, engine)
    assert rows == log.rows
    assert_same((tables, rows), in_files(name, log))


@pytest.mark.engines
@pytest.mark.parametrize("name", TASK_LOGS)
def test_standard_sql_gives_them_too(name, postgresql, in_files, tmp_path):
    registry.impls["unlisted"] = lambda: Unlisted
    log, url = held_by("unlisted", name), postgresql.url.replace("postgresql+psycopg", "unlisted")
    assert_same(in_database(tmp_path, log, postgresql, url), in_files(name, log))


def test_sqlite_may_hold_words_and_blanks_among_a_tags_numbers(tmp_path):
    rows = [(LAST_DAY, truth, 1) for truth in (1, 0, 0, 1, "yes", "", "maybe")]
    settings = {"columns": {"time": "ts"}, "targets": {"red": {"actual": "y", "predicted": "p"}}}
    log = Log(Table({"ts": "date", "y": "integer", "p": "integer"}, rows), settings)
    _, outcomes = in_database(tmp_path, log, Engine("sqlite", f"sqlite:///{tmp_path}/log.db"))
    assert outcomes == {"counted": 5, "unlabelled": 1, "tag": 1}
