"""A multi-label source in the nightly job, and with the other features."""

import json

import numpy as np
import pandas as pd
import pytest

from baserate.pipeline.backtest import backtest
from baserate.pipeline.sample import sample
from baserate.present.email import bodies
from support import Project, cells_of, day, of_kind, slice_of
from tasks import drawn
from tasks.drawn import values

pytestmark = pytest.mark.slow

COLUMNS = {"time": "at", "actual": "truth", "predicted": "said"}
COUNTS = "select day, target, actual, predicted, sum(n) from pay_counts group by all order by all"


def configure(project, columns=None, **source):
    project.configure(columns=COLUMNS | (columns or {}), multi_label=True, **source)


def listed(number, *rows):
    return [
        {"at": day(number), "truth": json.dumps(truth), "said": json.dumps(said)}
        for truth, said, times in rows
        for _ in range(times)
    ]


def raised(report):
    return {(each.kind, each.target) for each in report.findings if each.is_actionable}


def test_a_tag_that_comes_or_goes_gives_the_counts_of_one_run_over_everything(project, tmp_path):
    logs = {
        1: listed(1, (["spam"], ["spam"], 5), ([], [], 20)),
        2: listed(2, (["spam", "hate"], ["spam"], 3), (["tpyo"], [], 1), ([], [], 10)),
        3: listed(3, ([], ["spam"], 2), ([], [], 10)),
    }
    configure(project)
    for number, rows in logs.items():
        project.log(f"logs/{number}.csv", rows)
        project.run(number)
    logs[2] = listed(2, (["spam", "hate"], ["spam"], 3), (["hate"], [], 1), ([], [], 10))
    project.log("logs/2.csv", logs[2])
    report = project.run(3)
    at_once = Project(tmp_path / "at_once")
    at_once.log("logs/all.csv", [row for rows in logs.values() for row in rows])
    configure(at_once)
    at_once.run(3)
    assert project.sql(COUNTS) == at_once.sql(COUNTS)
    assert cells_of(report, target="hate") == (0, 0, 4, 47)
    assert of_kind(report, "restated")[0].details["days"] == [str(day(2))]
    daily = "select target, tn, exact_match from daily_metrics where day = '2025-06-01' order by target"
    assert project.sql(daily) == [("hate", 25, None), ("spam", 20, None), (None, None, 1)]


def test_one_tags_regression_goal_and_query(project):
    configure(project, goal={"recall": 0.6, "exact_match": 0.5}, class_goals={"SPAM": {"precision": 0.999}})
    for number in range(1, 16):
        truth, said = drawn.tags(0, 1500)
        said["hate"] &= (number < 14) | (np.arange(1500) % 4 == 0)
        project.log(f"logs/{number}.csv", drawn.tag_log(number, truth, said))
    report = project.run(15)
    assert raised(report) == {("regression", "hate"), ("goal_missed", "spam")}
    assert all(f"“{each.target}”" in each.headline for each in report.findings if each.target)
    [drop] = of_kind(report, "regression")
    misses = drop.details["after"]["support"] - drop.details["after"]["hits"]
    assert sum(row[-1] for row in project.sql(drop.query)) == misses
    assert {each.status for each in project.run(15).actionable} == {"new"}
    replayed = backtest(project.config_path).nights[day(15)]
    assert {each.id for each in replayed if each.is_actionable} == {each.id for each in report.actionable}
    configure(project, acknowledge=[{"kind": "regression", "target": "hate"}])
    assert raised(project.run(15)) == set()
    project.cli("review", "--from", day(1), "--to", day(15), "-o", "review.html")
    for query in ("accuracy_vs_baseline", "confusion_matrix", "trend"):
        assert "hate" in project.cli("sql", query).stdout


def test_models_are_compared_within_a_tag_and_tags_never(project):
    truth, good = drawn.tags(1, 2000, recall=0.95)
    poor = good.assign(spam=good.spam & (np.arange(2000) % 3 > 0))
    project.log("logs/a.csv", drawn.tag_log(1, truth, good, other=drawn.as_lists(poor)))
    configure(project, {"predicted": {"good": "said", "poor": "other"}})
    found = {each.target: each.details for each in of_kind(project.run(1), "model_comparison")}
    assert found["spam"]["paired"] and found["spam"]["difference"]["high"] < 0
    assert {each["against"] for each in found.values()} == {"good"}


@pytest.mark.parametrize("form", ["lists", "columns"])
def test_an_audit_of_tagged_rows_is_noticed_and_then_corrected(project, form):
    truth, said = drawn.tags(2, 12_000, recall=0.7)
    is_audited = said.any(axis=1) | (np.arange(12_000) % 10 == 0)
    log = pd.concat([said.astype(int), said.add_suffix("_score") * 0.8 + 0.1], axis=1)
    project.log(
        "logs/a.csv", log.assign(at=day(1), id=log.index, said=drawn.as_lists(said)).to_dict("records")
    )
    project.log(
        "labels/a.csv", truth.assign(id=log.index, y=drawn.as_lists(truth))[is_audited].to_dict("records")
    )
    source = {"columns": {"time": "at", "id": "id"}, "labels": {"path": "labels/*", "id": "id"}}
    if form == "lists":
        source["columns"]["predicted"], source["labels"]["actual"], source["multi_label"] = "said", "y", True
    else:
        source["targets"] = {name: {"actual": name, "score": f"{name}_score"} for name in truth}
    project.configure(**source)
    biased = project.run(1)
    assert raised(biased) == {("biased_labels", None)}
    assert slice_of(biased, target="hate")["verdict"] is None
    project.configure(**source, sampled_by="predicted")
    report = project.run(1)
    assert not any(kind == "biased_labels" for kind, _ in raised(report))
    for name in truth:
        recall = slice_of(report, target=name)["metrics"]["recall"]
        assert recall["low"] - 0.01 < said[name][truth[name]].mean() < recall["high"] + 0.01
    assert values(slice_of(report))["exact_match"] == pytest.approx(
        (truth == said).all(axis=1).mean(), abs=0.02
    )
    chosen = sample(project.config_path, 30, day(1)).rows
    assert len(chosen) == 30 and not is_audited[[int(row[0]) for row in chosen]].any()


def test_late_labels_and_rows_that_get_none(project):
    for number in (1, 2, 3):
        rows = [
            {"at": day(number), "id": f"{number}-{i}", "said": "spam" if i < 4 else ""} for i in range(20)
        ]
        project.log(f"logs/{number}.csv", rows)
    labels = {"path": "labels/*", "id": "id", "actual": "tags", "time": "came", "missing": "none"}
    columns = {"time": "at", "id": "id", "predicted": "said"}
    project.configure(columns=columns, labels=labels, multi_label=True, label_delay_days=2)
    project.log("labels/a.csv", [{"id": "1-0", "tags": "spam", "came": day(3)}])
    assert cells_of(project.run(3), target="spam") == (1, 3, 0, 16)
    project.log("labels/b.csv", [{"id": "1-9", "tags": "hate|spam", "came": day(4)}])
    report = project.run(4)
    assert [cells_of(report, target=tag) for tag in ("spam", "hate")] == [(1, 7, 1, 31), (0, 0, 1, 39)]


def test_targets_with_gaps_a_new_column_and_a_new_threshold(project):
    targets = {"a": {"actual": "a", "score": "sa", "threshold": 0.3}}
    project.log("logs/1.csv", [{"at": day(1), "a": y, "sa": s} for y, s in [(1, 0.4), (0, 0.1), ("", 0.9)]])
    project.configure(columns={"time": "at"}, targets=targets)
    project.run(1)
    rows = [("yes", 0.4, "TRUE", 1), ("no", 0.1, "", 0), ("maybe", 0.1, 0, 0)]
    project.log(
        "logs/2.csv", [dict(zip(["a", "sa", "b", "pb"], row, strict=True), at=day(2)) for row in rows]
    )
    targets = {"a": targets["a"] | {"threshold": 0.6}, "b": {"actual": "b", "predicted": "pb"}}
    project.configure(columns={"time": "at"}, targets=targets, max_rejected=0.5)
    report = project.run(2)
    assert [cells_of(report, target=tag) for tag in "ab"] == [(1, 0, 1, 2), (1, 0, 0, 0)]
    assert values(slice_of(report))["exact_match"] == pytest.approx(2 / 3)  # not the row that lacks a label
    assert [(each.line, each.value) for each in report.sections[0].rejected] == [(4, "maybe")]
    at_half = "select sum(tp) from pay_thresholds where target = 'a' and threshold = 0.4"
    assert project.sql(at_half) == [(2,)]


def test_forgetting_a_segment_value_leaves_each_tags_other_rows(project, tmp_path):
    truth, said = drawn.tags(3)
    rows, without = drawn.tag_log(1, truth, said, shop=list("ab") * 200), Project(tmp_path / "without")
    for each, own in ((project, rows), (without, rows[::2])):
        each.log("logs/a.csv", own)
        configure(each, {"segments": ["shop"]})
        each.run(1)
    assert "200 rows" in project.cli("forget", "--segment", "shop=b", "--yes").stdout
    assert project.sql(COUNTS) == without.sql(COUNTS)
    classes = "select class, support, hits from class_metrics order by all"
    assert project.sql(classes) == without.sql(classes) and len(project.sql(classes)) == 3


def test_tags_cannot_be_added_to_a_history_of_single_labels(project):
    project.log("logs/a.csv", [{"at": day(1), "truth": each, "said": each} for each in "ab"])
    project.configure(columns=COLUMNS)
    project.run(1)
    configure(project)
    assert "baserate forget --source pay" in project.error(2)


@pytest.mark.parametrize(("tags", "level"), [(2, "warning"), (21, "note")])
def test_one_flattering_tag_among_many_is_only_a_note_but_not_all_is_well(project, tags, level):
    perfect = [([f"t{i}"], [f"t{i}"], 60) for i in range(1, tags)]
    project.log("logs/a.csv", listed(1, (["t0"], ["t0"], 120), (["t0"], [], 80), ([], [], 3000), *perfect))
    configure(project)
    report = project.run(1)
    assert [each.level for each in of_kind(report, "flattering")] == [level] == [report.level]
    assert "“t0”" in report.headline


def test_many_failing_tags_make_a_short_page_and_email_that_lead_with_the_worst(project):
    names = [f"tag{i}" for i in range(24)]
    project.log("logs/a.csv", listed(1, *(([name], [], 20 + i) for i, name in enumerate(names))))
    configure(project)
    report = project.run(1, send=False)
    assert len(of_kind(report, "hidden_class")) == 24 and "“tag23”" in report.headline
    for text in (report.to_html(), bodies(report)[0].replace("\n", " ")):
        assert "finds no “tag21”" in text and "finds no “tag3”" not in text
