"""Format 2 is released. A store that uses every feature opens whole, and a new one has the same tables."""

import gzip
from pathlib import Path

import pytest

from baserate.store.file.opening import in_memory, scratch_copy
from baserate.store.file.versions import newest_format
from deliver.web import serving
from store.formats.features import LAST, SOURCES, write_project

FORMATS = Path(__file__).parent / "formats"
# These are the record of the runs and the views of the log's own files, which hold the fixture's paths.
NOT_COMPARED = ("runs", "findings", "_rows", "_cases")
TABLES = "select table_name from duckdb_tables() where schema_name = 'kept'"
COLUMNS = f"""
    select table_name, column_name, data_type, is_nullable from duckdb_columns()
    where schema_name = 'kept' and table_name in ({TABLES}) and table_name <> 'daily_metrics'
"""  # `daily_metrics` gains a column for each metric when it is first needed


@pytest.fixture
def released(project):
    project.store.write_bytes(gzip.decompress((FORMATS / "2-features.duckdb.gz").read_bytes()))
    return project


def views(project):
    """The rows of each public view."""
    names = project.sql("select view_name from duckdb_views() where schema_name = 'main' and not internal")
    return {
        name: project.sql(f"from {name} order by all") for (name,) in names if not name.endswith(NOT_COMPARED)
    }


def test_the_fixture_fills_every_table(released):
    assert [name for (name,) in released.sql(TABLES) if not released.sql(f"from kept.{name} limit 1")] == []
    kinds = released.sql("select distinct kind from kept.cursors order by kind")
    assert kinds == [("files",), ("label table",), ("table",)]


def test_a_new_store_has_the_tables_of_a_released_one(released):
    """If this fails, a released migration or a grain has changed. Put the change in a new migration."""
    with in_memory() as new, scratch_copy(released.store) as old:
        made, kept = (set(each.db.execute(COLUMNS).fetchall()) for each in (new, old))
    assert kept <= made and {name for name, *_ in made - kept}.isdisjoint(name for name, *_ in kept)
    assert (FORMATS / f"{newest_format()}.duckdb.gz").exists()


def test_the_same_night_again_changes_no_figure_and_sends_nothing(released):
    before = views(released)
    with serving() as web:
        write_project(released, web.url)
        report = released.run(LAST)
    assert not web.requests and all(before[f"{source}_counts"] for source in SOURCES)
    assert not [each for each in report.findings if each.kind == "settings_changed"]
    after = views(released)
    for name, rows in before.items():
        assert after[name] == [pytest.approx(row) for row in rows], name
