"""With labels kept apart, a night reads only the files that share ids with what is new."""

import os
import re
import shutil

import pytest

from baserate.sources.files.formats.opener import Opener
from support import day

pytestmark = pytest.mark.slow

COLUMNS = {"time": "at", "id": "id", "predicted": "said"}
LABELS = {"path": "labels", "id": "id", "actual": "truth", "time": "came"}
DAYS = 12


@pytest.fixture
def opened(monkeypatch):
    """The files that are opened to be read through, as logs/3 or labels/4. Any size of log gets an index."""
    monkeypatch.setattr("baserate.sources.files.pairing.INDEXED_FROM_BYTES", 0)
    found, open_files = set(), Opener.open

    def noting(self, files):
        found.update(f"{file.path.parent.name}/{file.path.stem}" for file in files)
        return open_files(self, files)

    monkeypatch.setattr(Opener, "open", noting)
    return found


def predict(project, number, *more):
    ids = [*(f"{number}-{i}" for i in range(10)), *more]
    project.log(f"logs/{number}.csv", [{"id": each, "at": day(number), "said": 1} for each in ids])


def label(project, number, *ids, truth=1):
    project.log(f"labels/{number}.csv", [{"id": each, "truth": truth, "came": day(number)} for each in ids])


@pytest.fixture
def history(project, opened):
    """Ten rows a day, of which five get a label on the next."""
    project.configure(path="logs", columns=COLUMNS, labels=LABELS, retry_days=0)
    for number in range(1, DAYS + 1):
        predict(project, number, *["twice"] * (number in (2, 7)))
        label(project, number + 1, *(f"{number}-{i}" for i in range(5)))
    project.run(DAYS)
    opened.clear()
    return project


def truths(project, number):
    return dict(project.sql(f"select actual, sum(n) from pay_counts where day = '{day(number)}' group by 1"))


def test_an_old_label_reads_its_own_day_and_that_days_labels(history, opened):
    label(history, 20, "3-0", "3-9", "nowhere", truth=0)
    report = history.run(DAYS)
    assert opened == {"labels/20", "logs/3", "labels/4"}
    assert truths(history, 3) == {"1": 4, "0": 2}
    assert "1 of the 3 labels read match no row" in report.to_html()


def test_an_id_on_two_days_is_labelled_on_both(history, opened):
    label(history, 20, "twice", truth=0)
    history.run(DAYS)
    assert opened == {"labels/20", "logs/2", "labels/3", "logs/7", "labels/8"}
    assert truths(history, 2) == truths(history, 7) == {"1": 5, "0": 1}


def test_a_row_finds_a_label_that_came_before_it(history, opened):
    label(history, 20, "early", truth=0)
    history.run(DAYS)
    predict(history, 13, "early")
    history.run(13)
    assert opened == {"labels/20", "logs/13"}
    assert truths(history, 13) == {"0": 1}


def test_a_day_that_no_file_labels_is_counted(history, opened):
    predict(history, 13)
    history.run(13)
    assert opened == {"logs/13"}
    assert history.sql(f"select n, labelled from pay_predictions where day = '{day(13)}'") == [(10, 0)]


def test_renamed_files_are_not_read_again(history, opened):
    for path in [*history.folder.glob("logs/*"), *history.folder.glob("labels/*")]:
        path.rename(path.with_suffix(".txt"))
    label(history, 20, "3-9", truth=0)
    history.run(DAYS)
    assert opened == {"labels/20", "logs/3", "labels/4"}


def test_a_lost_index_is_made_again(history, opened):
    shutil.rmtree(history.folder / "baserate.duckdb.cache")
    label(history, 20, "3-9", truth=0)
    history.run(DAYS)
    assert len(opened) == 2 * DAYS + 1 and truths(history, 3) == {"1": 5, "0": 1}


@pytest.mark.parametrize("damage", [os.unlink, lambda path: os.truncate(path, 50)])
def test_a_damaged_index_is_made_again(history, damage):
    parts = list(history.folder.glob("baserate.duckdb.cache/**/*.ids"))
    assert len(parts) == 2 * DAYS
    for path in parts:
        damage(path)
    label(history, 20, "3-9", truth=0)
    history.run(DAYS)
    assert truths(history, 3) == {"1": 5, "0": 1}


def test_since_reads_a_file_that_changed_without_a_sign(history):
    path = history.folder / "labels/4.csv"
    before = path.stat()
    path.write_text(path.read_text().replace("3-0,1", "5-9,0"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    history.run(DAYS, since=5)
    assert truths(history, 5) == {"1": 5, "0": 1}


def test_bad_labels_that_passed_among_many_do_not_fail_alone(project, opened):
    project.configure(path="logs", columns=COLUMNS, labels=LABELS, retry_days=0)
    predict(project, 1)
    predict(project, 2, *range(5000))
    label(project, 2, "1-0", "", "", "")
    label(project, 3, *range(5000))
    project.run(2)
    label(project, 4, "1-1", truth=0)
    project.run(2)
    assert truths(project, 1) == {"1": 1, "0": 1}


def test_files_that_disagree_are_named(project, opened):
    project.configure(path="logs", columns=COLUMNS, labels=LABELS | {"time": None}, retry_days=0)
    for number in (1, 2):
        predict(project, number)
        label(project, number, f"{number}-0")
    project.run(2)
    opened.clear()
    label(project, 3, "1-0", truth=0)
    assert re.search(r"labels/3.csv overrules \S*labels/1.csv", project.run(2).to_html())
    assert opened == {"labels/3", "labels/1", "logs/1"}


def test_no_index_is_kept_with_a_cache_of_0(history, opened):
    history.configure(path="logs", columns=COLUMNS, labels=LABELS, retry_days=0, cache_mb=0)
    label(history, 20, "3-9", truth=0)
    history.run(DAYS)
    assert truths(history, 3) == {"1": 5, "0": 1}
    assert not list(history.folder.glob("baserate.duckdb.cache/*/*"))


def test_a_cache_that_cannot_be_written_is_done_without(history):
    shutil.rmtree(cache := history.folder / "baserate.duckdb.cache")
    cache.touch()
    label(history, 20, "3-9", truth=0)
    history.run(DAYS)
    assert truths(history, 3) == {"1": 5, "0": 1}
