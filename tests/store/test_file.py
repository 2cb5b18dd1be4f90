import errno
import gzip
import os
import resource
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import duckdb
import pytest
from filelock import FileLock

from baserate import BaserateError, resources
from baserate.errors import DamagedStore, TemporaryFolderError
from baserate.store.file import lock, opening, versions
from support import BASERATE, BLIND, SOUND, day, rows

FORMATS = Path(__file__).parent / "formats"


@pytest.fixture
def stored(project):
    project.log("logs/1.csv", rows(1, SOUND))
    project.configure()
    project.run(1)
    project.log("logs/2.csv", rows(2, SOUND))
    return project


def start(project, **options):
    command = [BASERATE, "run", "--date", str(day(2))]
    return subprocess.Popen(
        command, cwd=project.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


@pytest.mark.parametrize("read_only", [True, False])
def test_an_analyst_and_the_job_leave_each_other_alone(stored, read_only):
    stored.store.chmod(0o644)
    with duckdb.connect(str(stored.store), read_only=read_only) as analyst:
        if not read_only:
            analyst.execute("create table scribbles as select 1")
        stored.cli("run", "--date", day(2))
        assert analyst.execute("select sum(n) from pay_counts").fetchall() == [(500,)]
    assert stored.days() == {1: 500, 2: 500}
    assert stored.store.stat().st_mode & 0o222 == 0


def test_a_second_run_waits_for_the_first(stored):
    with FileLock(f"{stored.store}.lock"):
        second = start(stored)
        assert "Waiting" in second.stdout.readline()
        assert stored.days() == {1: 500}
    assert second.wait(60) == 0
    assert stored.days() == {1: 500, 2: 500}


def test_a_run_that_waits_too_long_says_so(stored, monkeypatch):
    monkeypatch.setattr(lock, "LOCK_WAIT_SECONDS", 0)
    with FileLock(f"{stored.store}.lock"), pytest.raises(BaserateError, match="another run"):
        stored.run(2)


def test_a_kill_after_counting_leaves_the_last_good_store(stored):
    before, run = stored.store.read_bytes(), start(stored)
    while "Judging" not in run.stdout.readline():
        assert run.poll() is None
    run.kill()
    run.wait()
    assert stored.store.read_bytes() == before or stored.days() == {1: 500, 2: 500}
    stored.run(2)
    assert stored.days() == {1: 500, 2: 500}


@pytest.mark.parametrize("room", [0.5, 1])
def test_a_full_disk_leaves_the_last_good_store(stored, room):
    """With half the room the copy fails; with all of it, writing to the copy does."""
    before = stored.store.read_bytes()

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(len(before) * room),) * 2)

    assert (
        "last good store is untouched" in stored.cli("run", "--date", day(2), code=1, preexec_fn=limit).stderr
    )
    assert stored.store.read_bytes() == before
    assert not list(stored.folder.glob("*.working*"))


def _newer(path):
    path.chmod(0o644)
    with duckdb.connect(str(path)) as db:
        db.execute("update kept.format set version = 99")


def _foreign(path):
    path.unlink()
    with duckdb.connect(str(path)) as db:
        db.execute("create table accounts as select 1")


def _cut(size):
    def damage(path):
        content = path.read_bytes()[:size]
        path.unlink()
        path.write_bytes(content)

    return damage


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (_newer, "newer baserate"),
        (_foreign, "not a baserate store"),
        (_cut(0), "not a baserate store"),
        (_cut(13_000), "backup"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_and_untouched(stored, damage, said):
    damage(stored.store)
    before = stored.store.read_bytes()
    with pytest.raises(BaserateError, match=said):
        stored.run(2)
    assert stored.store.read_bytes() == before


def _overwrite(path, content, offset):
    damaged = content[:offset] + bytes(range(130, 194)) + content[offset + 64 :]
    path.unlink()
    path.write_bytes(damaged)
    return damaged


def _tables(store):
    names = store.db.sql("select table_name from duckdb_tables() where schema_name = 'kept'").fetchall()
    return {name: store.db.sql(f"from kept.{name}").fetchall() for (name,) in names}


def test_damage_in_any_block_is_refused_before_any_work_unless_the_block_is_unused(stored):
    stored.run(2)
    content = stored.store.read_bytes()
    with opening.for_reading(stored.store) as store:
        tables = _tables(store)
    refused = []
    for offset in (0, 12, 40, 4100, 8200, *range(12_400, len(content), 16_384)):
        damaged = _overwrite(stored.store, content, offset)
        try:
            with opening.for_writing(stored.store) as store:
                assert _tables(store) == tables
        except DamagedStore as error:
            assert "Restore it from a backup" in str(error)
            refused.append(offset)
        assert stored.store.read_bytes() == damaged
    assert refused[:5] == [0, 12, 40, 4100, 8200]


@pytest.mark.parametrize("command", [["run"], ["check"], ["backtest"], ["sql", "from pay_counts"]])
def test_each_command_says_to_restore_a_store_with_damaged_counts(stored, command):
    [(block,)] = stored.sql("select max(block_id) from pragma_storage_info('kept.cells')")
    damaged = _overwrite(stored.store, stored.store.read_bytes(), 12_400 + block * 16_384)
    done = stored.cli(*command, code=1)
    assert "Restore it from a backup" in done.stdout + done.stderr
    assert stored.store.read_bytes() == damaged


def test_a_client_that_holds_the_store_for_writing_is_named(stored):
    stored.store.chmod(0o644)
    with duckdb.connect(str(stored.store)):
        assert "Close the client" in stored.cli("sql", "select 1", code=1).stderr


def test_the_store_keeps_its_group_and_mode(stored):
    groups = {12345} if os.geteuid() == 0 else set(os.getgroups()) - {stored.store.stat().st_gid}
    if not groups:
        pytest.skip("this user is in only one group")
    os.chown(stored.store, -1, min(groups))
    stored.store.chmod(0o440)
    stored.run(2)
    assert (stored.store.stat().st_gid, stored.store.stat().st_mode & 0o777) == (min(groups), 0o440)


def _refuse(*_, **__):
    raise PermissionError(errno.EACCES, "Permission denied")


def test_a_lock_file_that_cannot_be_used_is_named(stored, monkeypatch):
    monkeypatch.setattr(FileLock, "acquire", _refuse)
    with pytest.raises(BaserateError, match=r"baserate.duckdb.lock: .*Permission denied"):
        stored.run(2)


def test_a_read_only_store_is_replaced_as_windows_requires(stored, monkeypatch):
    replace = Path.replace

    def as_on_windows(new, old):
        return _refuse() if old.exists() and not old.stat().st_mode & 0o200 else replace(new, old)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    monkeypatch.delattr(os, "chown")
    stored.run(2)
    assert (stored.days(), stored.store.stat().st_mode & 0o222) == ({1: 500, 2: 500}, 0)


def test_the_store_is_saved_on_a_share_with_fixed_modes(stored, monkeypatch):
    for name in ("chmod", "chown", "fsync"):
        monkeypatch.setattr(os, name, _refuse)
    with opening.for_writing(stored.store) as store:
        store.db.execute("create table kept.added as select 7")
        store.save()
    assert stored.sql("from kept.added") == [(7,)]


@pytest.mark.parametrize("opened", [opening.for_writing, opening.for_reading, opening.scratch_copy])
def test_a_temporary_folder_that_cannot_be_made_is_named(stored, monkeypatch, opened):
    monkeypatch.setattr(tempfile, "tempdir", str(stored.folder / "absent"))
    with pytest.raises(TemporaryFolderError, match="absent"), opened(stored.store):
        pass


def test_a_failed_spill_is_not_blamed_on_the_store(stored):
    with pytest.raises(TemporaryFolderError), opening.for_writing(stored.store) as store:
        (store.scratch / "spill").touch()
        store.db.execute("set threads = 1; set memory_limit = '30MB'")
        store.db.execute("create temp table big as select hash(range) from range(10_000_000)")


def test_a_full_temporary_folder_fails_the_source_that_needs_it(stored, monkeypatch):
    (stored.folder / "logs/2.csv").write_text((stored.folder / "logs/2.csv").read_text(), encoding="utf-16")
    monkeypatch.setattr("baserate.sources.files.content.copies.temporary_path", lambda _: Path("/dev/full"))
    assert "is full or cannot be written (No space left on device)" in stored.error(2)
    assert stored.days() == {1: 500}


def _old_store(project, version):
    project.store.write_bytes(gzip.decompress((FORMATS / f"{version}.duckdb.gz").read_bytes()))
    project.log("logs/3.csv", rows(3, BLIND))
    project.configure()


@pytest.mark.parametrize("version", range(1, versions.newest_format() + 1))
def test_a_store_of_each_format_opens_whole(project, version):
    """Each fixture was written by `python tests/store/formats/write.py` while its format was the newest."""
    _old_store(project, version)
    report = project.run(3)
    assert project.days() == {1: 500, 2: 500, 3: 500}
    assert [(f.kind, f.status, f.since) for f in report.findings if f.is_actionable] == [
        ("hidden_class", "ongoing", day(2))
    ]
    assert project.sql("select count(*) from runs") == [(2,)]


@pytest.mark.parametrize("version", range(1, versions.newest_format() + 1))
def test_the_views_of_each_format_only_gain_columns_at_the_end(project, version):
    query = """
        select table_name, list(column_name order by column_index) from duckdb_columns()
        where schema_name = 'main' and not internal group by all
    """
    _old_store(project, version)
    before = dict(project.sql(query))
    project.run(3)
    after = dict(project.sql(query))
    assert {view: after[view][: len(columns)] for view, columns in before.items()} == before


def test_a_later_format_is_reached_by_its_migration(project, tmp_path_factory, monkeypatch):
    later = tmp_path_factory.mktemp("later")
    for name in ("sql", "templates"):
        shutil.copytree(resources.folder(name), later / name)
    version = versions.newest_format() + 1
    (later / f"sql/store/migrations/{version}.sql").write_text(
        "create table kept.added as select count(*) from kept.days;"
    )
    _old_store(project, 1)
    monkeypatch.setattr(resources, "folder", lambda name: later / name)
    project.run(3)
    assert project.sql("from kept.format, kept.added") == [(version, 2)]
