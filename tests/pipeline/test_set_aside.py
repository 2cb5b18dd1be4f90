"""A bad file or day is set aside, and the rest is counted."""

import gzip
import os
import sqlite3
from contextlib import closing
from datetime import datetime, time

import duckdb
import pandas as pd
import pytest

from support import COLUMNS, SOUND, actionable, cells_of, day, of_kind, rows, slice_of

pytestmark = pytest.mark.slow


def text(records):
    return pd.DataFrame(records).to_csv(index=False).encode()


def failed(report):
    return [finding.value for finding in of_kind(report, "source_failed") if finding.is_actionable]


def without_predictions(number, size):
    return [rows(number, SOUND)[0] | {"said": ""}] * size


@pytest.fixture
def one_day(project):
    project.log("logs/1.csv", rows(1, SOUND))
    project.configure()
    project.run(1)
    return project


BAD_FILES = {
    "cut short": gzip.compress(text(rows(2, SOUND)))[:-20],
    "a stray text": b"Remember to rotate these.\nAsk the platform team.\n",
    "a long line": text([*rows(2, SOUND), rows(2, SOUND)[0] | {"shop": "x" * 2_100_000}]),
    "a damaged Parquet file": b"PAR1" + bytes(range(256)),
    "another column": text(rows(2, SOUND)).replace(b"said", b"answer"),
    "a segment that is lost": text(rows(2, SOUND)).replace(b"shop", b"store"),
    "malformed lines": text(rows(2, SOUND)) + b"a,b\n" * 200,
    "no readable time": text([row | {"at": "soon"} for row in rows(2, SOUND)]),
}


@pytest.mark.parametrize("kind", BAD_FILES)
def test_a_bad_file_is_named_each_night_until_it_is_repaired(one_day, kind):
    (one_day.folder / "logs/2.csv").write_bytes(BAD_FILES[kind])
    for _ in range(2):
        night = one_day.night(2)
        assert failed(night.report) == ["logs/2.csv"]
        assert len(night.errors) == 1 and "logs/2.csv" in night.errors[0]
        assert slice_of(night.report)["n"] == 500
    one_day.log("logs/2.csv", rows(2, SOUND))
    assert actionable(one_day.run(2)) == []
    assert one_day.days() == {1: 500, 2: 500}


def test_bad_files_are_found_among_many_on_a_first_run(project):
    for number in range(1, 10):
        project.log(f"logs/{number}.csv", rows(number, SOUND))
    for number in (1, 6):
        (project.folder / f"logs/{number}.csv").write_bytes(BAD_FILES["a stray text"])
    project.configure()
    assert failed(project.night(9).report) == ["logs/1.csv", "logs/6.csv"]
    assert sorted(project.days()) == [2, 3, 4, 5, 7, 8, 9]
    assert project.sql("select count(*) from pay_rows") == [(3500,)]
    assert project.sql("select outcome from runs") == [("source_failed",)]
    assert "logs/6.csv will be set aside" in project.cli("check", code=1).stderr


def test_a_wrong_column_is_the_configs_fault_and_no_files(project):
    for number in (1, 2):
        project.log(f"logs/{number}.csv", rows(number, SOUND))
    project.configure(columns=COLUMNS | {"actual": "turth"})
    assert "sources.pay.columns.actual" in project.error(2)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("b.gz", "cut short"),
        ("b.csv", "a long line"),
        ("b.csv", "another column"),
        ("part-20250602.parquet", "a damaged Parquet file"),
        ("b.parquet", "a damaged Parquet file"),
    ],
)
def test_a_day_that_lacks_a_file_is_kept_but_not_judged(one_day, name, kind):
    one_day.log("logs/2.csv", rows(2, (0, 0, 50, 50)))
    bad = one_day.folder / "logs" / name
    bad.write_bytes(BAD_FILES[kind])
    if name == "b.parquet":
        os.utime(bad, (datetime.combine(day(3), time(12)).timestamp(),) * 2)
    report = one_day.night(2).report
    assert actionable(report) == ["source_failed"] and "leave out 2 Jun" in report.findings[0].message
    assert cells_of(report) == SOUND
    assert one_day.sql("select distinct day, provisional from pay_counts order by 1")[1] == (day(2), True)
    assert one_day.sql("select distinct day from daily_metrics") == [(day(1),)]
    bad.write_bytes(text(rows(2, SOUND)))
    assert slice_of(one_day.run(2))["n"] == 1100
    assert one_day.sql("select count(*) from daily_metrics where segment is null") == [(2,)]


def test_the_only_log_can_go_bad_without_hiding_its_history(one_day):
    (one_day.folder / "logs/1.csv").write_bytes(text(rows(1, SOUND)) + BAD_FILES["a long line"])
    report = one_day.night(2).report
    assert actionable(report) == ["source_failed"] and cells_of(report) == SOUND


def test_a_file_that_leaves_unrepaired_is_a_warning(one_day):
    one_day.log("logs/2.csv", rows(2, SOUND))
    (bad := one_day.folder / "logs/b.csv").write_bytes(BAD_FILES["a long line"])
    one_day.night(2)
    bad.unlink()
    for size in (1, 2):  # other rows of that day do not make up for it
        one_day.log("logs/late.csv", rows(2, (size, 0, 0, 0)))
        assert actionable(one_day.run(2)) == ["recount_held"]
    assert actionable(one_day.run(2, since=2)) == []


def test_a_bad_file_is_followed_through_a_rotation(one_day):
    def lines(number, hour):
        return text([row | {"at": f"{day(number)} {hour}:00:00"} for row in rows(number, SOUND)])

    logs = one_day.folder / "logs"
    (logs / "app.csv").write_bytes(lines(2, 10))
    one_day.run(1)
    (logs / "app.csv").unlink()
    (logs / "app.csv.2.gz").write_bytes(gzip.compress(lines(2, 10)))
    (logs / "app.csv.1").write_bytes(lines(2, 11) + lines(3, 10) + b"x" * 2_100_000 + b"\n")
    assert "leave out 2 Jun to 3 Jun" in one_day.night(2).errors[0]
    (logs / "app.csv.2.gz").rename(logs / "app.csv.3.gz")
    (logs / "app.csv.2.gz").write_bytes(gzip.compress((logs / "app.csv.1").read_bytes()))
    (logs / "app.csv.1").unlink()
    [alert] = one_day.night(3).report.actionable
    assert (alert.status, alert.value) == ("ongoing", "logs/app.csv.1") and "app.csv.2.gz" in alert.headline
    one_day.configure(acknowledge=[{"kind": "source_failed", "value": "logs/app.csv.1"}])
    assert cells_of(one_day.run(3)) == SOUND
    one_day.cli("check")


def test_a_stray_file_that_is_removed_leaves_nothing(one_day):
    (stray := one_day.folder / "logs/notes-20250601.txt").write_bytes(BAD_FILES["a stray text"])
    one_day.night(1)
    stray.unlink()
    assert one_day.run(1).headline == "All is well with m."


def test_a_stray_text_hides_no_day(one_day):
    (stray := one_day.folder / "logs/notes.txt").write_bytes(BAD_FILES["a stray text"])
    os.utime(stray, (datetime.combine(day(1), time(12)).timestamp(),) * 2)
    assert cells_of(one_day.night(1).report) == SOUND


def test_acknowledging_one_file_ends_its_alert_and_no_other(one_day):
    (one_day.folder / "logs/a.txt").write_bytes(BAD_FILES["a stray text"])
    one_day.configure(acknowledge=[{"kind": "source_failed", "value": "logs/a.txt"}])
    assert actionable(one_day.run(1)) == []
    one_day.cli("check")
    (one_day.folder / "logs/b.txt").write_bytes(BAD_FILES["a stray text"])
    assert failed(one_day.night(1).report) == ["logs/b.txt"]


def test_a_file_that_is_still_being_compressed_is_no_fault(one_day):
    (one_day.folder / "logs/1.csv.gz").write_bytes(gzip.compress(text(rows(1, SOUND)))[:60])
    assert cells_of(one_day.run(1)) == SOUND


@pytest.mark.parametrize("in_database", [False, True])
def test_a_bad_day_is_never_diluted_by_good_ones(project, in_database):
    def write(records):
        if not in_database:
            return project.log("logs/a.csv", records)
        with closing(sqlite3.connect(project.folder / "a.db")) as database:
            return pd.DataFrame(records).to_sql("log", database, if_exists="replace")

    place = {"path": None, "url": "sqlite:///a.db", "table": "log"} if in_database else {}
    good = [row for number in range(1, 21) for row in rows(number, SOUND)]
    project.configure(**place)
    write(good + without_predictions(2, 200))
    for _ in range(2):
        report = project.night(20).report
        assert (
            failed(report) == ["2025-06-02"] and "200 of the 700 rows of 2 Jun" in report.findings[0].message
        )
        assert len(project.days()) == 19 and 2 not in project.days()
    assert in_database or len(project.output(20, "rejected.csv").read_text().splitlines()) == 201
    project.configure(**place, max_rejected=0.3)
    assert actionable(project.run(20)) == ["rejected_rows"]
    assert len(project.days()) == 20


def test_a_few_bad_rows_on_a_small_day_are_only_rejected(one_day):
    one_day.log("logs/2.csv", rows(2, SOUND) + rows(3, (2, 0, 0, 2)) + without_predictions(3, 1))
    assert actionable(one_day.run(2)) == []


def test_labels_that_cannot_be_read_turn_no_fraud_into_a_negative(project):
    columns = {"time": "at", "id": "id", "predicted": "said"}
    labels = {"path": "labels", "id": "id", "actual": "truth", "missing": 0}
    project.configure(columns=columns, labels=labels, label_delay_days=1)
    for number in (1, 5):
        log = [{"id": f"{number}-{i}", "at": day(number), "said": int(i < 5)} for i in range(20)]
        project.log(f"logs/{number}.csv", log)
    project.log("labels/1.csv", [{"id": f"1-{i}", "truth": 1} for i in range(5)])
    later = pd.DataFrame([{"id": f"5-{i}", "truth": 1} for i in range(5)])
    duckdb.from_df(later).to_parquet(str(path := project.folder / "labels/5.parquet"))
    content = path.read_bytes()
    path.write_bytes(content[:-10])
    report = project.night(6).report
    assert failed(report) == ["labels/5.parquet"] and cells_of(report) == (5, 0, 0, 15)
    assert project.sql("select sum(fp) from pay_counts") == [(0,)]
    path.write_bytes(content)
    report = project.run(6)
    assert cells_of(report) == (10, 0, 0, 30) and not of_kind(report, "recount_held")


def test_a_day_whose_predictions_are_scores_blocks_no_other(one_day):
    one_day.log("logs/2.csv", [row | {"said": i / 1000 + 0.0001} for i, row in enumerate(rows(2, SOUND))])
    one_day.log("logs/3.csv", rows(3, SOUND))
    report = one_day.night(3).report
    assert failed(report) == ["2025-06-02"] and "holds scores" in report.findings[0].message
    assert one_day.days() == {1: 500, 3: 500}


def test_a_bad_label_file_is_not_hidden_by_a_long_history(project):
    labels = {"path": "labels", "id": "id", "actual": "truth"}
    project.configure(columns={"time": "at", "id": "id", "predicted": "said"}, labels=labels)
    project.log("logs/a.csv", [{"id": i, "at": day(1), "said": i % 2} for i in range(1000)])
    project.log("labels/a.csv", [{"id": i, "truth": i % 2} for i in range(980)])
    bad = project.log("labels/b.csv", [{"id": each, "truth": 1} for each in [990, *[""] * 20]])
    assert failed(project.night(1).report) == ["labels/b.csv"] and project.days() == {1: 980}
    bad.unlink()
    assert actionable(project.run(1)) == ["recount_held"]
