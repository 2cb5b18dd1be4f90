"""Threshold advice for one value of a segment, from a real store, against the rows themselves."""

import re
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from baserate.count import segment_bins
from baserate.sources.database import reader
from support import day, of_kind, slice_of

pytestmark = pytest.mark.slow

COLUMNS = {"time": "at", "actual": "truth", "score": "score", "segments": ["shop"]}
LOGGED = COLUMNS | {"predicted": "said"}
COSTS = {"fp": 1, "fn": 2}


def scored(separation=4.0, offset=-7.0, share=0.15, seed=3):
    """Six days of a model that is sound, but for shop b, whose scores are far too low."""
    rng, size = np.random.default_rng(seed), 18_000
    y, is_b = rng.random(size) < 0.05, rng.random(size) < share
    score = expit(rng.normal(size=size) + np.where(is_b, separation * y + offset, 4 * y - 2.6)).round(6)
    log = {"at": [day(1 + i % 6) for i in range(size)], "shop": np.where(is_b, "b", "a"), "score": score}
    return pd.DataFrame(log | {"truth": y * 1, "said": (score >= 0.5) * 1})


def run(project, log, night=6, **settings):
    log.to_csv(project.folder / "log.csv", index=False)
    project.configure(**{"path": "log.csv", "columns": LOGGED} | settings)
    return project.run(night)


def in_a_database(project, log):
    with closing(sqlite3.connect(project.folder / "a.db")) as database:
        log.astype({"at": str}).to_sql("log", database)
    return {"path": None, "url": "sqlite:///a.db", "table": "log"}


def step_in_b(report, kind="hidden_class"):
    [finding] = [each for each in of_kind(report, kind) if each.value == "b" and each.period == "window"]
    return finding.next_step


def threshold_in_b(report):
    return slice_of(report, segment="shop", value="b")["recommended_threshold"]


def errors(rows, threshold):
    flagged = rows["score"] >= threshold
    return (flagged & (rows["truth"] == 0)).sum(), (~flagged & (rows["truth"] == 1)).sum()


@pytest.mark.parametrize("where", ["file", "database", "separate", "confidence"])
def test_a_blind_value_gets_the_cheapest_of_its_edges(project, where):
    log, settings = scored(), {}
    if where == "database":
        settings = in_a_database(project, log)
    elif where == "separate":
        settings = {
            "columns": LOGGED | {"segments": [], "separate_segments": ["shop"]},
            "segment_scores": "shop",
        }
    elif where == "confidence":
        log["sure"] = np.maximum(log["score"], 1 - log["score"]).round(6)
        settings = {"columns": LOGGED | {"score": None, "confidence": "sure"}}
    report, b = run(project, log, costs=COSTS, **settings), log.query("shop == 'b'")
    threshold = threshold_in_b(report)
    edges = [digit / scale for digit in range(1, 10) for scale in (100, 1000)]
    assert threshold == min(edges, key=lambda edge: np.dot(errors(b, edge), [1, 2]))
    recall = 1 - errors(b, threshold)[1] / b["truth"].sum()
    assert step_in_b(report).startswith(
        f"Use a threshold of {threshold} in shop b. It would find {recall:.1%}"
    )
    assert slice_of(report, segment="shop", value="a")["recommended_threshold"] is None


@pytest.mark.parametrize("settings", [{}, {"costs": COSTS}, {"threshold": 0.5}, {"goal": {"recall": 0.8}}])
def test_following_it_ends_it(project, settings):
    log = scored(share=0.3)
    threshold = threshold_in_b(run(project, log, **settings))
    later = scored(share=0.3, seed=4).query("at == @day(1)").assign(at=day(7))
    later["said"] = (later["score"] >= np.where(later["shop"] == "b", threshold, 0.5)) * 1
    report = run(project, pd.concat([log, later]), 7, **settings)
    assert threshold_in_b(report) is None and slice_of(report)["recommended_threshold"] is None
    assert step_in_b(report).startswith(f"Today's threshold of {threshold} should fix it")


def test_a_derived_prediction_can_follow_it(project):
    threshold = threshold_in_b(run(project, scored(), columns=COLUMNS))
    flag = f"(score >= case when shop = 'b' then {threshold} else 0.5 end)::int"
    report = run(project, scored(), columns=COLUMNS | {"predicted": "flag"}, derived={"flag": flag})
    assert not of_kind(report, "hidden_class") and threshold_in_b(report) is None


def test_scores_that_rank_poorly_get_no_threshold(project):
    log = scored(separation=0.3)
    report, b = run(project, log), log.query("shop == 'b'")
    auc = re.search(r"Its scores there rank poorly \(ROC AUC (.*)\)", step_in_b(report))[1]
    assert float(auc) == pytest.approx(roc_auc_score(b["truth"], b["score"]), abs=0.01)
    assert threshold_in_b(report) is None


def test_a_segments_goal_is_met_by_its_own_threshold(project):
    log = scored()
    report = run(project, log, segment_goals={"shop": {"recall": 0.85}}, costs=COSTS)
    b, threshold = log.query("shop == 'b'"), threshold_in_b(report)
    assert errors(b, threshold)[1] / b["truth"].sum() < 0.15
    assert step_in_b(report, "goal_missed").startswith(f"Use a threshold of {threshold} in shop b.")


def test_it_stays_within_the_capacity_that_the_rest_leaves(project):
    log = scored()
    capacity = log["said"].sum() / 6 + 3
    report = run(project, log, review_capacity=capacity, costs={"fp": 1, "fn": 40})
    b = log.query("shop == 'b'")
    assert (b["score"] >= (threshold_in_b(report) or 0.5)).sum() / 6 <= 3
    assert "find half" in step_in_b(report)


def test_the_models_own_advice_comes_first(project):
    log = scored(offset=-4.6)
    log["score"] /= 1.5
    report = run(project, log, columns=COLUMNS, costs={"fp": 1, "fn": 300})
    whole = slice_of(report)["recommended_threshold"]
    assert step_in_b(report).startswith(f"Lower the threshold to {whole}.") and threshold_in_b(report) is None


def test_a_weighted_sample_gets_the_same_advice(project):
    log = scored()
    whole = threshold_in_b(run(project, log, costs=COSTS))
    is_easy = (log["truth"] == 0) & (log["score"] < 0.005)
    sample = log.assign(w=np.where(is_easy, 3, 1))[~is_easy | (log.index // 6 % 3 == 0)]
    assert threshold_in_b(run(project, sample, columns=LOGGED | {"weight": "w"}, costs=COSTS)) == whole


def test_missed_cases_without_a_score_are_the_cause(project):
    log = scored()
    log.loc[(log["shop"] == "b") & (log.index % 5 < 2), "score"] = None
    share = log.query("shop == 'b' and truth == 1")["score"].isna().mean()
    assert step_in_b(run(project, log)) == f"Find out why {share:.0%} of the cases there have no score."


def test_without_bins_the_step_names_the_setting(project):
    report = run(project, scored(), segment_scores="none")
    assert step_in_b(report).endswith(f"have shop in `segment_scores`, and run with `--since {day(1)}`.")


def test_a_segment_with_many_values_has_no_bins_by_default(project):
    run(
        project,
        scored().assign(till=lambda log: log.index % 300),
        columns=LOGGED | {"segments": ["till", "shop"]},
    )
    assert project.sql("select distinct segment from kept.segment_scores") == [("shop",)]


def test_a_name_that_is_no_segment_is_refused(project):
    project.configure(columns=LOGGED, segment_scores=["shpo"])
    assert 'Did you mean "shop"?' in project.cli("run", code=2).stderr


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_ROWS"])
def test_a_large_count_has_bins_only_if_they_are_asked_for(project, monkeypatch, limit):
    monkeypatch.setattr(segment_bins, limit, 17_999)
    settings = in_a_database(project, scored()) if limit == "MOST_ROWS" else {}
    assert threshold_in_b(run(project, scored(), **settings)) is None
    project.configure(**{"path": "log.csv", "columns": LOGGED, "segment_scores": "shop"} | settings)
    assert threshold_in_b(project.run(6, since=1))


def test_a_count_that_is_too_large_with_bins_goes_on_without(project, monkeypatch):
    log = scored().assign(score=lambda log: log["score"].round(1))
    monkeypatch.setattr(reader, "MOST_GROUPS", 190)
    report = run(project, log, **in_a_database(project, log))
    assert slice_of(report)["n"] == len(log)
    assert "Scores by segment were not kept" in of_kind(report, "skipped_input")[0].message


def test_forgetting_a_value_takes_its_bins_and_leaves_the_others(project):
    log = scored()
    run(project, log)
    project.cli("forget", "--segment", "shop=b", "--yes")
    kept = project.sql("select value, sum(n) from kept.segment_scores group by all")
    assert kept == [("a", (log["shop"] == "a").sum())]


def advice_of(report):
    slices = (each for each in report.to_dict()["sources"][0]["slices"] if each["period"] == "window")
    return {each["value"]: each["recommended_threshold"] for each in slices if each["recommended_threshold"]}


def following(log, advice):
    cuts = log["shop"].map(advice).fillna(advice.get(None, 0.5))
    return log.assign(said=(log["score"] >= cuts) * 1)


def test_two_blind_values_share_the_capacity_and_the_advice_ends(project):
    log = scored(share=0.3)
    log["shop"] = log["shop"].mask((log["shop"] == "b") & (log.index // 6 % 2 == 0), "c")
    settings = {"review_capacity": log["said"].sum() / 6 + 38, "costs": {"fp": 1, "fn": 3}}
    advice = advice_of(run(project, log, **settings))
    after = following(log, advice)
    assert advice.keys() == {"b", "c"} and after["said"].sum() / 6 <= settings["review_capacity"]
    assert None not in advice_of(run(project, after, **settings))


def test_a_values_threshold_that_meets_the_models_goal_is_the_only_advice(project):
    settings = {"goal": {"recall": 0.85}, "threshold": 0.5}
    report = run(project, scored(), **settings)
    [(value, threshold)] = advice_of(report).items()
    step = f"Use a threshold of {threshold} in shop b, and keep today's threshold of 0.5 elsewhere."
    assert value == "b" and of_kind(report, "goal_missed")[0].next_step == step
    report = run(project, following(scored(), {"b": threshold}), **settings)
    assert advice_of(report) == {} and "the values of shop have their own" in report.to_html()


def test_a_values_threshold_gives_up_no_goal_of_the_model(project):
    log = scored(separation=3, share=0.3)
    bound = round(log.query("said == 1")["truth"].mean() - 0.06, 2)
    settings = {"goal": {"precision": bound}, "segment_goals": {"shop": {"recall": 0.9}}}
    after = following(log, advice_of(run(project, log, **settings)))
    assert after["said"].sum() > log["said"].sum() and after.query("said == 1")["truth"].mean() >= bound


def test_days_decided_by_a_merged_models_threshold_are_not_todays(project):
    log = scored(share=0).assign(model=lambda log: np.where(log["at"] <= day(3), "old", "new"))
    settings = {"columns": COLUMNS | {"model": "model"}, "threshold": {"old": 0.95, "new": 0.6}}
    run(project, log, **settings)
    report = run(project, log, **settings | {"model_map": {"old": "new"}, "threshold": {"new": 0.6}})
    assert "not decided by today" in report.to_html()


def test_the_first_days_of_a_values_own_threshold_stop_the_models_advice(project):
    month = pd.concat([scored(seed=n) for n in range(4)]).assign(at=[day(1 + i % 24) for i in range(72_000)])
    log = pd.concat([month[month["at"] < day(23)], following(month[month["at"] >= day(23)], {"b": 0.02})])
    report = run(project, log, 24, goal={"recall": 0.85})
    assert advice_of(report) == {} and "should fix it" in step_in_b(report)
