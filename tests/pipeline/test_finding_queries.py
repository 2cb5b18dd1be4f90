"""Each finding's query is run on a real store, and compared with what the finding counts."""

import json
import os
import sqlite3
from contextlib import closing

import duckdb
import pandas as pd
import pytest

import baserate
from baserate.judge.finding import KINDS
from baserate.judge.selections import SHOWN
from support import BLIND, COLUMNS, SOUND, Project, day, of_kind, rows

WITH_IDS = {key: column for key, column in COLUMNS.items() if key != "actual"} | {"id": "id"}
LABELS = {"path": "labels/*", "id": "id", "actual": "truth"}


def numbered(records):
    return [{"id": f"r{i}", **each} for i, each in enumerate(records)]


def result(project, finding):
    query = finding.query
    assert query.startswith("select") and query.endswith(";") and "kept." not in query
    with duckdb.connect(str(project.store), read_only=True) as db:
        return db.execute(query).fetchdf()


def verdict(report, **fields):
    found = (each for each in of_kind(report, "hidden_class") if each.period == "window")
    [one] = [each for each in found if all(getattr(each, key) == value for key, value in fields.items())]
    return one


def misses(finding):
    counts = finding.details.get("after") or finding.details.get("inside") or finding.details
    return counts["support"] - counts["hits"]


def assert_lists_misses(project, finding, n):
    listed = result(project, finding)
    assert "file" in listed and listed["n"].sum() == misses(finding) == n
    assert f"counted {n} such rows" in finding.query
    return listed


def assert_counts_misses(project, finding, n):
    counted = result(project, finding)
    assert "file" not in counted and counted["n"].sum() == misses(finding) == n


def test_every_kind_says_what_lies_behind_it():
    assert SHOWN.keys() == KINDS.keys()


def test_the_demos_queries_give_its_findings_counts(demo):
    findings = json.loads(next(demo.folder.glob("out/*/summary.json")).read_text())["findings"]
    by_kind = {each["kind"]: each for each in findings}
    for kind in ("regression", "early_regression"):
        after = by_kind[kind]["details"]["after"]
        assert len(demo.sql(by_kind[kind]["query"])) == after["support"] - after["hits"]
    shift = by_kind["prediction_shift"]
    since = [(n, flagged) for when, n, flagged in demo.sql(shift["query"]) if str(when) >= shift["since"]]
    assert sum(flagged for _, flagged in since) / sum(n for n, _ in since) == shift["details"]["now"]
    assert sum(n for *_, n in demo.sql(by_kind["model_comparison"]["query"])) == 2 * 280_000
    assert "weigh these rows" in by_kind["flattering"]["query"]


def test_rows_are_listed_as_they_were_counted(project):
    log = numbered(
        rows(1, (0, 0, 10, 500), model="old", labels=("Bad ", "ok"))
        + rows(1, (0, 0, 12, 500), labels=("x", "OK"))
        + rows(1, (0, 0, 8, 0), labels=("bad", "**ok**"))
        + rows(1, (0, 0, 5, 0), labels=("bad", "pass"))
        + rows(1, (0, 0, 7, 0), labels=("bad", "unlisted"))
        + rows(1, (0, 0, 9, 0), shop="test", labels=("bad", "ok"))
    )
    corrected = log[0] | {"at": f"{day(2)} 09:00:00", "said": "bad"}
    project.log("logs/a.csv", [*log, log[1], corrected])
    project.configure(
        columns=COLUMNS | {"id": "id"},
        label_map={"x": "bad"},
        predicted_map={"pass": "ok"},
        model_map={"old": "m"},
        classes=["bad", "ok"],
        positive="bad",
        where="shop <> 'test'",
    )
    listed = assert_lists_misses(project, verdict(project.run(2)), 34)
    assert listed["id"].is_unique and "r0" not in set(listed["id"])
    assert set(listed["truth"]) == {"Bad ", "x", "bad"} and set(listed["actual"]) == {"bad"}


def test_each_day_keeps_its_threshold_and_each_model_its_column(project):
    def write(number):
        scores = [(1, 0.4, 0.9)] * 20 + [(1, 0.1, 0.9)] * 30 + [(0, 0.0, 0.0)] * 900
        log = [{"at": day(number), "truth": y, "a": a, "b": b} for y, a, b in scores]
        project.log(f"logs/{number}.csv", log)

    columns = {"time": "at", "actual": "truth", "score": {"weak": "a", "good": "b"}}
    for number, threshold in [(1, 0.5), (2, 0.3)]:
        write(number)
        project.configure(columns=columns, threshold=threshold)
        report = project.run(number)
    listed = assert_lists_misses(project, verdict(report, model="weak"), 80)
    assert listed.groupby("day").size().tolist() == [50, 30]


def test_a_row_may_stand_for_several_and_have_a_weight(project):
    cells = [(1, 0, 25, 2), (1, 0, 5, 1), (1, 0, 0, 1), (1, 0, 4, -1), (0, 0, 2000, 1)]
    log = [{"at": day(1), "truth": y, "said": p, "times": n, "w": w} for y, p, n, w in cells]
    project.log("logs/a.csv", log)
    columns = {"time": "at", "actual": "truth", "predicted": "said", "count": "times", "weight": "w"}
    project.configure(columns=columns)
    finding = verdict(project.run(1))
    listed = result(project, finding)
    assert (len(listed), (listed["n"] * listed["w"]).sum()) == (2, misses(finding))
    assert "30 such rows, as the sum of n" in finding.query and "weigh these rows" in finding.query


def test_labels_in_other_files_are_joined_and_the_newest_file_wins(project):
    log = numbered(rows(1, (0, 0, 40, 900)) + rows(1, (0, 0, 0, 5), shop="blocked"))
    project.log("logs/a.csv", [{key: each[key] for key in each if key != "truth"} for each in log])
    first = project.log("labels/z.csv", [{"id": each["id"], "truth": 1} for each in log[:40]])
    os.utime(first, (1, 1))
    labels = LABELS | {"missing": 0, "missing_where": "shop <> 'blocked'"}
    project.configure(columns=WITH_IDS, labels=labels)
    assert_lists_misses(project, verdict(project.run(1)), 40)
    project.log("labels/a.csv", [{"id": each["id"], "truth": 0} for each in log[:3]])
    assert_lists_misses(project, verdict(project.run(1)), 37)
    by_truth = project.sql("select actual, count(*) from pay_cases group by all order by all")
    assert by_truth == [("0", 903), ("1", 37), (None, 5)]
    first.unlink()
    assert_counts_misses(project, verdict(project.run(1)), 37)


@pytest.mark.parametrize("key", ["segments", "separate_segments"])
def test_a_users_text_stays_text(project, monkeypatch, key):
    monkeypatch.setenv("SECRET", "hunter2")
    odd = "O'Hare\n-- ${SECRET} {{ x }};\x1b"
    blind = (0, 0, 30, 500)
    log = rows(1, (500, 0, 0, 900), odd) + rows(1, blind, odd, odd) + rows(1, blind, odd, " ")
    project.log("logs/a.csv", [each | {"file": "f"} for each in log])
    columns = COLUMNS | {"segments": {"file": "file"}} | {key: {"order": "shop", 'a "b"': "shop"}}
    project.configure(columns=columns, where="model <> '${SECRET}'")
    report = project.run(1)
    for segment, value in [("order", odd), ('a "b"', None)]:
        finding = verdict(report, segment=segment, value=value)
        assert_lists_misses(project, finding, 30)
        assert "hunter2" not in finding.query and "\x1b" not in finding.query
    assert len(json.loads(project.cli("sql", "--format", "json", finding.query).stdout)) == 30


def test_a_weak_spot_is_a_pair_of_values(project):
    log = [
        row
        for shop in "abc"
        for till in "xyz"
        for row in rows(1, (60, 0, 40, 100) if shop + till == "ax" else (98, 0, 2, 100), shop=shop, till=till)
    ]
    project.log("logs/a.csv", log)
    project.configure(columns=COLUMNS | {"segments": ["shop", "till"]})
    assert_lists_misses(project, of_kind(project.run(1), "weak_spot")[0], 40)


def test_a_metric_leads_to_the_errors_that_lower_it(project):
    log = rows(1, (40, 7, 10, 400), score=0.5) + rows(1, (20, 4, 30, 400), shop="b", score=0.5)
    project.log("logs/a.csv", log + rows(1, (30, 0, 20, 400), shop="c", score=0.5))
    goals = dict.fromkeys(["precision", "recall", "f1", "mcc", "roc_auc", "prevalence"], 0.99)
    project.configure(
        columns=COLUMNS | {"score": "score"},
        goal=goals,
        class_goals={0: {"recall": 1}},
        max_gap={"shop": {"recall": 0.1}},
    )
    report = project.run(1)
    found = {(each.metric, each.class_): result(project, each) for each in of_kind(report, "goal_missed")}
    assert found.pop(("roc_auc", "1")).to_numpy().tolist() == [[0.5, 150, 1211, 0, 0]]
    assert found.pop(("prevalence", "1"))["n"].sum() == 1361
    assert {key: len(each) for key, each in found.items()} == {
        ("precision", "1"): 11,
        ("recall", "1"): 60,
        ("f1", "1"): 71,
        ("mcc", None): 71,
        ("recall", "0"): 11,
    }
    [gap] = of_kind(report, "group_gap")
    assert result(project, gap).groupby("shop").size().to_dict() == {"a": 10, "b": 30}


@pytest.mark.parametrize("answers", [["huh"], ["huh", "eh", "what"]])
def test_unknown_answers_are_listed(project, answers):
    odd = [row for answer in answers for row in rows(1, (0, 0, 60, 0), labels=("cat", answer))]
    project.log("logs/a.csv", rows(1, (200, 9, 9, 200), labels=("cat", "dog")) + odd)
    project.configure()
    [finding] = of_kind(project.run(1), "unknown_answers")
    assert result(project, finding).groupby("predicted").size().to_dict() == finding.details["answers"]


def test_a_shift_in_a_separate_segment_counts_the_unlabelled_rows_too(project):
    log = []
    for number in range(1, 31):
        log += rows(number, (30, 0, 0, 70)) + rows(number, (30, 0, 0, 70), shop="c")
        log += rows(number, (30, 0, 0, 70) if number < 29 else (0, 0, 30, 70), shop="b")
    project.log("logs/a.csv", [each | {"truth": ""} if each["at"] > str(day(28)) else each for each in log])
    project.configure(columns=COLUMNS | {"segments": [], "separate_segments": ["shop"]}, label_delay_days=3)
    [shift] = [each for each in of_kind(project.run(30), "prediction_shift") if each.value == "b"]
    assert result(project, shift)[["n", "flagged"]].to_numpy().tolist()[-3:] == [
        [100, 30],
        [100, 0],
        [100, 0],
    ]


def test_findings_about_the_data_give_its_counts(project):
    log = rows(1, (0, 0, 40, 900)) + [each | {"truth": ""} for each in rows(1, (30, 0, 0, 0))]
    project.log("logs/a.csv", log)
    project.configure()
    project.run(1)
    project.log("logs/a.csv", [*log, log[0]])
    report = project.run(2)
    found = {each.kind: project.sql(each.query) for each in report.findings}
    assert found == {
        "biased_labels": [("0", 941, 941), ("1", 30, 0)],
        "labels_pending": [(day(1), 971, 941)],
        "no_data": [(day(1), "m", 971)],
        "restated": [(day(1), "m", 940, 941)],
    }


def two_blind_days(project):
    paths = [project.log(f"logs/{number}.csv", rows(number, BLIND)) for number in (1, 2)]
    project.configure()
    project.run(2)
    return paths


def test_once_a_file_has_rotated_away_its_days_give_counts(project):
    two_blind_days(project)[0].unlink()
    finding = verdict(project.run(2))
    assert_counts_misses(project, finding, 40)
    assert "These are counts" in finding.query
    project.configure(top={"window_days": 1})
    assert_lists_misses(project, verdict(project.run(2)), 20)


def test_the_views_follow_a_project_that_is_moved(tmp_path):
    project = Project(tmp_path / "before")
    project.log("logs/1.csv", rows(1, BLIND))
    project.configure()
    project.run(1)
    moved = Project(project.folder.rename(tmp_path / "after"))
    moved.run(1)
    assert moved.sql("select count(*) from pay_rows union all select count(*) from pay_cases") == [(500,)] * 2


def test_a_renamed_file_is_followed(project):
    project.log("logs/app.csv", rows(1, BLIND))
    project.configure(path="logs")
    project.run(1)
    (project.folder / "logs/app.csv").rename(project.folder / "logs/app.csv.1")
    assert_lists_misses(project, verdict(project.run(1)), 20)


def test_a_file_that_needed_repair_gives_counts_for_its_days_alone(project):
    path = two_blind_days(project)[0]
    path.write_text(path.read_text().replace(",a,", ',"a,', 1))
    assert_counts_misses(project, verdict(project.run(2)), 39)
    project.log("logs/3.csv", rows(3, BLIND))
    project.configure(top={"window_days": 2})
    assert_lists_misses(project, verdict(project.run(3)), 40)


def test_a_day_that_the_report_leaves_out_is_left_out(project):
    two_blind_days(project)
    project.log("logs/3.csv", rows(3, BLIND))
    project.log("logs/bad.csv", [each | {"said": ""} for each in rows(2, SOUND)])
    finding = verdict(project.night(3).report)
    assert result(project, finding)["n"].sum() == misses(finding) == 40


def test_a_database_gives_counts(project):
    with closing(sqlite3.connect(project.folder / "a.db")) as database:
        log = rows(1, (500, 0, 0, 900)) + rows(1, (0, 0, 30, 500), shop=None)
        pd.DataFrame(log).to_sql("log", database)
    project.configure(path=None, url="sqlite:///a.db", table="log")
    assert_counts_misses(project, verdict(project.run(1), segment="shop"), 30)


def test_only_tonights_open_findings_have_a_query(project):
    project.log("logs/1.csv", rows(1, BLIND, "gone") + rows(1, BLIND))
    project.configure(top={"window_days": 1})
    assert all(each.query for each in of_kind(project.run(1), "hidden_class"))
    project.log("logs/2.csv", rows(2, (400, 0, 0, 4000)))
    found = {each.model: (each.status, each.query) for each in of_kind(project.run(2), "hidden_class")}
    assert found == {"gone": ("ongoing", None), "m": ("resolved", None)}


def test_a_report_that_leaves_no_store_has_no_query():
    report = baserate.evaluate(pd.DataFrame(rows(1, BLIND)), actual="truth", predicted="said")
    assert {each["query"] for each in report.to_dict()["findings"]} == {None}


def test_the_cases_heed_a_limit(project):
    two_blind_days(project)
    assert len(project.sql("from pay_cases limit 3")) == 3
