"""Every engine gives the figures that the same log gives in Parquet files."""

from dataclasses import replace
from datetime import date

import pytest
from sqlalchemy.dialects import registry
from sqlalchemy.dialects.postgresql.psycopg import PGDialect_psycopg

from baserate.pipeline.sample import sample
from engines.logs import LAST_DAY, LOGS, TIMEZONE
from engines.nights import Nights
from engines.tables import write_parquet

pytestmark = pytest.mark.slow

# `make test-slow` has time for these. The others run on SQLite and DuckDB with the servers.
QUICK = {
    "text_times",
    "short_offsets",
    "names_accents_and_nulls",
    "single_scores",
    "labels_by_text",
    "audited",
    "paths_and_derived_columns",
}


class Unlisted(PGDialect_psycopg):
    """PostgreSQL under a name that has no macros of its own, and so gets standard SQL."""

    name = "unlisted"
    supports_statement_cache = True


def nights_of(folder, log, place_of, **source):
    source |= log.settings | place_of(log.table, "log")
    if log.labels:
        source["labels"] = source["labels"] | place_of(log.labels, "labels")
    return Nights(folder, TIMEZONE, max_rejected=0.5, **source)


def figures(folder, log, place_of, **source):
    nights = nights_of(folder, log, place_of, **source)
    [summary] = nights.run(LAST_DAY)["sources"]
    bins = "select segment, value, edge, sum(n) from kept.clean_segment_scores group by all order by all"
    return summary, nights.by_day(), nights.sql(bins)


def in_database(folder, log, engine, url=None):
    return figures(folder, log, lambda table, _: {"table": engine.create(table)}, url=url or engine.url)


@pytest.fixture(scope="session")
def in_files(tmp_path_factory):
    known = {}

    def counted(name, engine):
        log = replace(LOGS[name], table=LOGS[name].table.as_held_by(engine.name))
        key = name, *log.table.columns.values()
        if key not in known:
            folder = tmp_path_factory.mktemp(name)
            known[key] = figures(
                folder, log, lambda table, role: {"path": write_parquet(table, folder / role)}
            )
        return known[key]

    return counted


def flat(value, path=""):
    if not isinstance(value, dict | list | tuple):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {inner: leaf for key, item in items for inner, leaf in flat(item, f"{path}/{key}").items()}


def assert_same(got, want):
    # Engines add doubles in different orders.
    near = {path: pytest.approx(v, rel=1e-9) if isinstance(v, float) else v for path, v in flat(want).items()}
    assert flat(got) == near


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=() if name in QUICK else pytest.mark.engines) for name in LOGS]
)
def test_the_figures_are_those_of_files(name, engine, in_files, tmp_path):
    log = LOGS[name]
    summary, days, bins = in_database(tmp_path, log, engine)
    assert log.rows.items() <= summary["rows"].items()
    assert_same((summary, days, bins), in_files(name, engine))
    assert bins or not name.endswith("_scores")
    assert any(each["estimates"] for each in summary["slices"]) or name != "late_labels"


@pytest.mark.parametrize("name", ["audited", "labels_by_integer"])
def test_a_sample_has_the_rows_that_it_has_from_files(name, engine, tmp_path):
    log = replace(LOGS[name], table=LOGS[name].table.as_held_by(engine.name))
    if name == "labels_by_integer":  # so that rows are left to label
        log = replace(log, settings=log.settings | {"labels": {"id": "ref", "actual": "y", "time": "came"}})
    places = (
        nights_of(tmp_path / "a", log, lambda table, _: {"table": engine.create(table)}, url=engine.url),
        nights_of(tmp_path / "b", log, lambda table, role: {"path": write_parquet(table, tmp_path / role)}),
    )
    got, want = (sample(each.config, 20, date.fromisoformat(LAST_DAY)).rows for each in places)
    assert len(got) == 20
    assert_same(got, want)


@pytest.mark.engines
@pytest.mark.parametrize(
    "name", ["instants", "names_accents_and_nulls", "double_scores", "retried_writes", "labels_by_integer"]
)
def test_another_dialect_gets_standard_sql(name, postgresql, in_files, tmp_path):
    registry.impls["unlisted"] = lambda: Unlisted
    url = postgresql.url.replace("postgresql+psycopg", "unlisted")
    assert_same(in_database(tmp_path, LOGS[name], postgresql, url), in_files(name, postgresql))
