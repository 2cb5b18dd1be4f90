"""Each source fails alone, and its counts outlast the failure."""

import errno
import gzip
import lzma
from datetime import timedelta

import pytest

from baserate.pipeline.analysis import analyse, stored_source
from baserate.sources.files.content import copies
from support import COLUMNS, SOUND, day, of_kind, rows


@pytest.fixture
def two_sources(project):
    project.log("logs/1.csv", rows(1, SOUND))
    project.log("other/1.csv", rows(1, SOUND))
    sources = {
        name: {"path": path, "columns": COLUMNS} for name, path in [("pay", "logs"), ("mail", "other")]
    }
    project.configure({"sources": sources})
    return project


def test_a_fault_in_judging_one_source_loses_no_count(two_sources, monkeypatch):
    assess = analyse.assess
    monkeypatch.setattr(
        analyse, "assess", lambda c, **more: 1 / (c.source.name != "pay") and assess(c, **more)
    )
    night = two_sources.night(1)
    assert night.report.headline == "pay could not be judged." and "ZeroDivisionError" in night.errors[0]
    assert [section.name for section, _ in night.report.measured] == ["mail"]
    assert night.page.exists() and two_sources.days() == {1: 500}


def test_counts_are_saved_before_anything_is_judged(project, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    project.log("logs/1.csv", rows(1, SOUND))
    project.configure(label_delay_days=5)
    monkeypatch.setattr(analyse, "nightly_section", interrupted)
    with pytest.raises(KeyboardInterrupt):
        project.night(1)
    assert project.sql("select sum(n), bool_and(provisional) from pay_counts") == [(500, True)]


def test_a_full_temporary_folder_is_named_and_stops_one_source(two_sources, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    log = two_sources.folder / "logs/1.csv"
    log.write_bytes(lzma.compress(log.read_bytes()))  # DuckDB needs a copy of this
    monkeypatch.setattr(copies, "write_chunks", full)
    night = two_sources.night(1)
    [error] = night.errors
    assert "sources.pay" in error and "No space left" in error and "TMPDIR" in error
    assert [section.name for section, _ in night.report.measured] == ["mail"]


def test_a_clock_that_was_ahead_heals(project, monkeypatch):
    project.log("logs/1.csv", rows(1, SOUND) + rows(9, SOUND))
    project.configure(label_delay_days=5)
    for today in (day(10) + timedelta(365), day(10)):
        for module in (analyse, stored_source):
            monkeypatch.setattr(module, "today_in", lambda _, today=today: today)
        project.run((today - day(1)).days)
    assert project.sql("select provisional from daily_metrics where segment is null order by day") == [
        (False,),
        (True,),
    ]


@pytest.mark.parametrize(
    "query", ["accuracy_vs_baseline", "confusion_matrix", "worst_segments", "open_findings"]
)
def test_a_date_far_ahead_changes_no_saved_query(project, query):
    project.log("logs/1.csv", rows(1, (0, 0, 50, 450)))
    project.configure()
    project.run(1)
    before = project.cli("sql", query, "--format", "csv").stdout
    (project.folder / "logs/far.gz").write_bytes(
        gzip.compress(b"at,model,shop,truth,said\n2205-06-01,m,a,1,1\n")
    )
    assert of_kind(project.run(70_000), "no_data")
    assert len(before.splitlines()) > 1 and project.cli("sql", query, "--format", "csv").stdout == before
