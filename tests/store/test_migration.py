"""A store of format 1 goes on exactly where it was."""

import gzip
import json

import pytest

from baserate.sources.database.labels import LabelCursor
from baserate.sources.database.location import TableCursor
from baserate.sources.files.changes.cursor import FileCursor
from baserate.store.file.opening import scratch_copy
from baserate.store.state import load_cursors, load_state
from store.formats.cursors import FIXTURE, write_project
from support import Project

KINDS = {each.kind: each for each in (FileCursor, TableCursor, LabelCursor)}
OF_THE_FOLDER = ("measured_under", "read_from", "row_views_for")


@pytest.fixture
def old(project):
    write_project(project.folder)
    project.store.write_bytes(gzip.decompress(FIXTURE.read_bytes()))
    return project


def remembered(project):
    """Each source's state and cursors, without what depends on the folder that it ran in."""
    found = {}
    with scratch_copy(project.store) as store:
        for source in ("files", "tables"):
            found[source] = vars(load_state(store, source)) | dict.fromkeys(OF_THE_FOLDER)
            for role, saved in load_cursors(store, source).items():
                cursor = KINDS[saved.kind].load(saved)
                if isinstance(cursor, FileCursor):
                    cursor.files = {path: file._replace(inode=0) for path, file in cursor.files.items()}
                    # Format 1 knew one row of each share, and no checksum.
                    cursor.shares = {day: [each[:2] for each in own] for day, own in cursor.shares.items()}
                    cursor.conventions.view_fingerprint = cursor.conventions.unviewable_file = None
                found[source, role] = cursor
        found["undated"] = store.db.execute("from kept.undated order by all").fetchall()
        found["rejected"] = store.db.execute("from kept.rejected order by all").fetchall()
    return found


def test_the_migrated_cursors_are_those_of_a_new_store(old, tmp_path_factory):
    new = Project(tmp_path_factory.mktemp("new"))
    write_project(new.folder)
    new.run(14)
    migrated = remembered(old)
    assert migrated == remembered(new)
    conventions = migrated["files", "log"].conventions
    assert conventions.date_orders and conventions.decimal_marks and conventions.lacked_until


def test_the_next_night_reads_only_what_is_new(old):
    # By itself this file could be for 6 March, and its score could be a thousand.
    (old.folder / "logs/next.csv").write_text("id;at;s;shop\n200;03/06/2025;1,000;a\n")
    old.run(15)
    assert old.sql("select rows from runs order by run") == [(102,), (2,)]
    assert old.sql("select day::text from kept.days where source = 'files' and n = 1") == [("2025-06-03",)]


def test_the_first_run_says_that_it_migrated_and_makes_the_new_views(old):
    first, second = (old.cli("run", "--date", "2025-06-14").stdout for _ in range(2))
    assert "from format 1" in first and "Migrated" not in second and "files (no new rows)" in first
    assert old.sql("select count(*) from files_cases") == [(100,)]


def test_commands_that_only_read_leave_an_old_store_as_it_is(old):
    before = old.store.read_bytes()
    assert "migrates the store from format 1" in old.cli("check").stdout
    assert json.loads(old.cli("backtest", "--json", "-").stdout)
    assert "2025-06-13" in old.cli("sql", "trend", "--set", "source=files").stdout
    assert old.store.read_bytes() == before


def test_rows_that_format_1_counted_are_recognised_in_another_file(old):
    for name in ("logs/new.csv", "labels/a.csv"):
        path = old.folder / name
        more = b"150;13/06/2025;0,55;a\n" if "logs" in name else b"150,1,06/14/2025\n"
        path.with_suffix(".gz").write_bytes(gzip.compress(path.read_bytes() + more))
        path.unlink()
    old.run(14)
    assert old.sql("select sum(n) from files_counts") == [(101,)] and old.sql("from kept.held") == []
