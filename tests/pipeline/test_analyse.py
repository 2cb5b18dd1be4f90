"""The step from the store to the rules: what is read, and what the config's names mean."""

import numpy as np
import pandas as pd
import pytest

from baserate.count.plan import Plan
from baserate.judge.assessment import assess
from baserate.pipeline import job_config
from baserate.pipeline.analysis.stored_source import StoredSource
from baserate.store.file.opening import scratch_copy
from judge.builder import assessed, found
from support import BLIND, COLUMNS, SOUND, cells_of, day, of_kind, rows, slice_of


def stored_counts(project, night):
    source = job_config.load(project.config_path).sources["pay"]
    with scratch_copy(project.store) as store:
        stored = StoredSource.load(store, Plan.of("pay", source), source)
        counts = stored.reader.counts(stored.days, stored.window(day(night), 28), nightly=True, label_feed=[])
    return counts, stored.settings


@pytest.fixture
def log():
    """Twelve days, with a weak shop, a new version, scores, weights, and some rows without a label."""
    rng, size = np.random.default_rng(1), 12_000
    days, shop, y = 1 + np.arange(size) % 12, rng.choice(["a", "b", None], size), rng.random(size) < 0.3
    score = np.clip(rng.normal(0.3 + 0.4 * y - 0.08 * y * (shop == "b"), 0.15), 0.01, 0.99).round(2)
    columns = {
        "model": rng.choice(["m", "n"], size),
        "version": np.where(days > 6, "v2", "v1"),
        "actual": np.where(rng.random(size) < 0.1, None, np.where(y, "1", "0")),
        "predicted": np.where(score >= 0.5, "1", "0"),
    }
    return pd.DataFrame({"day": days, "shop": shop, "score": score, "weight": np.where(y, 1, 2.5), **columns})


@pytest.fixture
def counted(project, log):
    project.log("logs/a.csv", log.assign(day=log["day"].map(day)).fillna("").to_dict("records"))
    roles = {name: name for name in ("model", "version", "actual", "predicted", "score", "weight")}
    project.configure(columns={"time": "day", "segments": ["shop"], **roles}, goal={"recall": 0.95})
    project.run(12)
    return project


def test_the_rules_say_the_same_of_stored_counts_and_of_built_ones(counted, log):
    counts, settings = stored_counts(counted, 12)
    built = found(assessed(log, goal={"recall": 0.95}, source={"name": "pay"}))
    assert {"goal_missed", "weak_spot", "model_comparison", "labels_pending"} <= {each.kind for each in built}
    assert [each.message for each in found(assess(counts, settings)[0])] == [each.message for each in built]


def test_unlabelled_rows_are_read_by_slice_prediction_day_and_score(counted, log):
    counts, _ = stored_counts(counted, 12)
    want = log[log["actual"].isna()]
    slices = counts.slices[counts.slices["actual"].isna() & (counts.slices["segment"] == "shop")]
    scores = counts.scores[counts.scores["actual"].isna()]
    for table, key, column in ((slices, "value", "shop"), (scores, "edge", "score")):
        got = table.groupby([table["day"].dt.day, "model", "predicted", key])["n"].sum()
        assert got.to_dict() == want.groupby(["day", "model", "predicted", column]).size().to_dict()


def test_the_config_names_a_class_in_any_spelling(project):
    project.log("logs/a.csv", rows(1, SOUND, labels=("Billing", "other")))
    goals = {"billing": {"recall": 0.99}, "OTHER": {"recall": 0.999}}
    project.configure(class_goals=goals, acknowledge=[{"kind": "goal_missed", "class": "Other"}])
    missed = of_kind(project.run(1), "goal_missed")
    assert [(each.class_, each.level) for each in missed] == [("Billing", "alert"), ("other", "note")]


def test_summed_costs_and_advice_reach_the_summary(project):
    scores = {(1, 1): 0.9, (0, 1): 0.6, (1, 0): 0.4, (0, 0): 0.1}
    log = [row | {"s": scores[row["truth"], row["said"]], "amount": 30} for row in rows(1, SOUND)]
    project.log("logs/a.csv", log)
    project.configure(columns={**COLUMNS, "score": "s"}, costs={"fp": 2, "fn": "amount"})
    report = project.run(1)
    whole = slice_of(report)
    assert cells_of(report) == SOUND and whole["metrics"]["cost"]["value"] == (4 * 2 + 10 * 30) / 500
    assert whole["thresholds"]["lowest_cost"] == {"threshold": 0.4, "tp": 50, "fp": 4, "fn": 0, "tn": 446}


def test_each_source_is_read_with_its_own_names(project):
    project.log("a.csv", rows(1, SOUND, "first", "x", ("yes", "no")))
    project.log("b.csv", rows(1, BLIND, "second", "y", ("cat", "dog")))
    project.configure({"sources": {name: {"path": f"{name}.csv", "columns": COLUMNS} for name in "ab"}})
    report = project.run(1)
    assert (cells_of(report, "first", "shop", "x"), cells_of(report, "second", "shop", "y")) == (SOUND, BLIND)


def test_a_failed_source_resolves_nothing(project):
    project.log("logs/a.csv", rows(1, BLIND))
    project.configure()
    project.run(1)
    project.configure(path="elsewhere/*")
    findings = project.night(2).report.findings
    assert [(f.kind, f.status) for f in findings] == [("source_failed", "new"), ("hidden_class", "ongoing")]
