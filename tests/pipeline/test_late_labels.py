import os
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from support import actionable, cells_of, day, of_kind, slice_of

COLUMNS = {"time": "at", "predicted": "said", "id": "id"}
LABELS = {"path": "labels/*", "id": "id", "actual": "truth", "time": "came"}


def predictions(number, size=10, flagged=2, **more):
    return [{"id": f"{number}-{i}", "at": day(number), "said": int(i < flagged), **more} for i in range(size)]


def label(number, i, came, truth=1):
    return {"id": f"{number}-{i}", "truth": truth, "came": day(came)}


def test_young_days_are_shown_and_mature_without_a_recount(project):
    log = project.log("logs/a.csv", predictions(1) + predictions(5))
    project.log("labels/a.csv", [label(1, 0, 2), label(5, 0, 5)])
    project.configure(columns=COLUMNS, labels=LABELS | {"missing": 0}, label_delay_days=3)
    report = project.run(5)
    assert (cells_of(report), cells_of(report, period="provisional")) == ((1, 1, 0, 8), (1, 0, 0, 0))
    assert slice_of(report, period="provisional")["verdict"] is None
    log.unlink()
    project.log("logs/b.csv", predictions(8))
    assert cells_of(project.run(8)) == (2, 2, 0, 16)
    assert project.sql("select n, provisional from daily_metrics order by day") == [(10, False), (10, False)]
    assert project.sql("from restatements") == []


def test_before_any_day_is_ripe_nothing_is_judged(project):
    project.log("logs/a.csv", predictions(1))
    project.log("labels/a.csv", [label(1, 5, 1)])
    project.configure(columns=COLUMNS, labels=LABELS, label_delay_days=30)
    report = project.run(1)
    assert [finding.kind for finding in report.findings] == ["labels_pending"]
    assert report.headline == "Labels are pending. On 1 Jun, pay flagged 20.0% of 10 rows."


def test_a_stalled_feed_does_not_look_like_a_month_without_fraud(project):
    project.log("logs/a.csv", [row for number in range(1, 41) for row in predictions(number)])
    project.log("labels/a.csv", [label(number, 0, number + 1) for number in range(1, 20)])
    project.configure(columns=COLUMNS, labels=LABELS | {"missing": 0}, label_delay_days=2)
    assert not of_kind(project.run(22), "labels_stale")
    report = project.run(40)
    assert actionable(report)[0] == "labels_stale"
    assert cells_of(report) == (18, 18, 0, 144)
    project.configure(columns=COLUMNS, labels=LABELS | {"missing": 0, "time": None}, label_delay_days=2)
    assert "labels_stale" not in actionable(project.run(40))
    project.configure(columns=COLUMNS, labels=LABELS | {"missing": 0}, label_delay_days=2)
    project.log("labels/b.csv", [label(number, 0, 40) for number in range(20, 40)])
    assert cells_of(project.run(40))[0] == 28


def test_a_deleted_label_file_turns_no_fraud_into_a_negative(project):
    project.log("logs/a.csv", predictions(1))
    old = project.log("labels/a.csv", [label(1, 0, 1)])
    project.configure(columns=COLUMNS, labels=LABELS | {"missing": 0})
    project.run(1)
    old.unlink()
    project.log("logs/late.csv", [{"id": "late", "at": day(1), "said": 0}])
    project.log("labels/b.csv", [label(1, 7, 2)])
    report = project.run(1)
    assert cells_of(report) == (1, 1, 0, 8)
    assert of_kind(report, "recount_held")


def test_ids_that_never_match_are_shown_from_both_sides(project):
    project.log("logs/a.csv", predictions(1))
    project.log("labels/a.csv", [label(1, 0, 1) | {"id": "TX77"}])
    project.configure(columns=COLUMNS, labels=LABELS)
    error = project.error(1)
    assert '"TX77"' in error and '"1-' in error


def test_flagged_rows_that_never_get_a_label_are_pointed_out(project):
    log = [row | {"blocked": row["said"]} for row in predictions(1, 300, 60)]
    project.log("logs/a.csv", log)
    project.log("labels/a.csv", [label(1, i, 1) for i in range(100, 110)])
    project.configure(columns=COLUMNS, labels=LABELS | {"missing": 0})
    assert "flagged_unlabelled" in actionable(project.run(1))
    project.configure(columns=COLUMNS, labels=LABELS | {"missing": 0, "missing_where": "blocked = 0"})
    report = project.run(1)
    assert "flagged_unlabelled" not in actionable(report)
    assert "could be 0% to 85.7%" in report.to_html()


def test_purged_labels_in_a_database_turn_no_fraud_into_a_negative(project):
    def load(labels):
        with closing(sqlite3.connect(project.folder / "a.db")) as database:
            for name, records in {"log": predictions(1, flagged=5), "labels": labels}.items():
                pd.DataFrame(records).astype(str).to_sql(name, database, if_exists="replace")

    labels = LABELS | {"path": None, "table": "labels", "missing": 0}
    project.configure(path=None, url="sqlite:///a.db", table="log", columns=COLUMNS, labels=labels)
    load([label(1, i, 1) for i in range(5)])
    project.run(1)
    load([label(1, 9, 2)])
    report = project.run(2)
    assert cells_of(report) == (5, 0, 0, 5) and "recount_held" in actionable(report)


def test_the_first_labels_do_not_decide_which_class_is_rare(project):
    project.log(
        "logs/a.csv", [row | {"said": "fraud" if row["said"] else "ok"} for row in predictions(1, 100)]
    )
    project.log("labels/a.csv", [label(1, i, 1, "fraud") for i in range(3)])
    project.configure(columns=COLUMNS, labels=LABELS)
    assert project.run(1).to_dict()["sources"][0]["positive"] == "fraud"


def test_labels_for_a_rotated_log_are_noted_but_ids_in_a_new_form_fail(project):
    project.log("logs/a.csv", predictions(2, 50))
    project.log("labels/a.csv", [label(2, 0, 2)])
    project.configure(columns=COLUMNS, labels=LABELS)
    project.run(2)
    project.log("labels/b.csv", [label(1, i, 2) for i in range(30)])
    assert "30 of the 30 labels" in of_kind(project.run(2), "skipped_input")[0].message
    project.log("labels/c.csv", [label(2, i, 2) | {"id": f"TX:{i}"} for i in range(30)])
    assert "TX:" in project.error(2)


def test_a_large_log_of_ids_times_and_scores_alone(project):
    ids = range(100_000)
    log = project.log("logs/1.csv", [{"id": i, "at": f"{day(1)} 09:00:00", "s": (i % 10) / 10} for i in ids])
    assert log.stat().st_size > 2_000_000  # large enough to be probed before it is counted
    project.log("labels.csv", [{"id": i, "y": 1} for i in ids[9::100]])
    labels = {"path": "labels.csv", "id": "id", "actual": "y", "missing": 0}
    project.configure(columns={"time": "at", "id": "id", "score": "s"}, labels=labels)
    assert cells_of(project.run(1)) == (1000, 49_000, 0, 50_000)


@pytest.mark.parametrize(
    ("loser", "winner", "seconds_later"),
    [
        ("b.csv", "a.csv", 1),
        ("labels-9.csv", "labels-10.csv", 0),
        ("labels.csv.1", "labels.csv", 0),
        ("labels.csv.10", "labels.csv.9", 0),
        ("labels.csv-20250601", "labels.csv-20250602", 0),
        ("labels.csv-20250602", "labels.csv", 0),
    ],
)
def test_of_two_label_files_the_later_wins_and_it_is_mentioned(project, loser, winner, seconds_later):
    project.log("logs/a.csv", predictions(1))
    for name, truth, modified in [(loser, 0, 1e9), (winner, 1, 1e9 + seconds_later)]:
        path = project.log(f"labels/{name}", [label(1, 0, 1, truth), label(1, 9, 1, 0)])
        os.utime(path, (modified, modified))
    project.configure(columns=COLUMNS, labels=LABELS | {"time": None})
    report = project.run(1)
    assert cells_of(report) == (1, 0, 0, 1)
    message = of_kind(report, "skipped_input")[0].message
    assert "1 id" in message and f"labels/{winner} overrules" in message
    assert not of_kind(project.run(1), "skipped_input")


def test_a_deleted_correction_does_not_bring_the_old_label_back(project):
    project.log("logs/a.csv", predictions(1))
    project.log("labels/a.csv", [label(1, 0, 1, 0), label(1, 9, 1, 0)])
    correction = project.log("labels/b.csv", [label(1, 0, 2)])
    project.configure(columns=COLUMNS, labels=LABELS)
    project.run(2)
    correction.unlink()
    project.log("labels/c.csv", [label(1, 8, 3, 0)])
    report = project.run(1)
    assert cells_of(report) == (1, 0, 0, 1) and "recount_held" in actionable(report)


def test_since_keeps_a_day_whose_labels_have_all_rotated_away(project):
    project.log("logs/a.csv", predictions(1) + predictions(2))
    old = project.log("labels/a.csv", [label(1, 0, 1)])
    project.log("labels/b.csv", [label(2, 0, 2)])
    project.configure(columns=COLUMNS, labels=LABELS | {"missing": 0})
    project.run(2)
    old.unlink()
    assert cells_of(project.run(2, since=1))[0] == 2


def test_a_log_that_is_deleted_before_its_labels_come_is_a_warning(project):
    old = project.log("logs/a.csv", predictions(1))
    project.log("logs/b.csv", predictions(2))
    project.log("labels/a.csv", [label(1, 0, 1)])
    project.configure(columns=COLUMNS, labels=LABELS | {"missing": 0}, label_delay_days=5)
    project.run(2)
    old.unlink()
    assert not of_kind(project.run(2), "recount_held")
    project.log("labels/b.csv", [label(1, 1, 2)])
    assert "1 Jun was deleted while it awaited labels" in of_kind(project.run(2), "recount_held")[0].message
