"""The next step of a finding that a threshold bears on."""

import re

import numpy as np
import pandas as pd
import pytest

from baserate.config.columns import Columns
from baserate.judge.thresholds.sentences import conclusion
from judge.builder import assessed, found
from judge.thresholds.logs import counted, night, scored

COSTS = {"fp": 1, "fn": 40}


def step(a, kind, metric=None):
    [finding] = [each for each in found(a, kind) if metric in (None, each.metric)]
    return finding.next_step


def test_the_step_leads_with_the_recommended_threshold_and_a_direct_count():
    a, direct = night(scored(), costs=COSTS), counted(scored())
    cost = direct.fp + 40 * direct.fn
    tp, fp, fn = direct.loc[cost.idxmin()]
    assert step(a, "hidden_class").startswith(
        f"Lower the threshold to {cost.idxmin()}. It would find {tp / (tp + fn):.1%}, "
        f"for {fp / 12:.0f} more false alarms a day, and cost {1 - cost.min() / (40 * (tp + fn)):.0%} less."
    )
    assert "threshold" not in found(a, "hidden_class")[0].message


@pytest.mark.parametrize(
    ("log", "objectives", "kinds"),
    [
        ({}, {"costs": COSTS, "goal": {"recall": 0.7, "precision": 0.5}}, ["hidden_class", "goal_missed"]),
        ({}, {"class_goals": {"1": {"f1": 0.6}}}, ["hidden_class", "goal_missed"]),
        ({"prevalence": 0.5}, {}, ["no_skill"]),
        ({"prevalence": 0.95, "offset": 4}, {}, ["hidden_class"]),
        ({"offset": -2.6}, {"costs": COSTS}, ["flattering"]),
        ({"offset": -1}, {}, ["below_baseline"]),
    ],
)
def test_every_step_names_the_one_threshold_and_setting_it_fixes_the_finding(log, objectives, kinds):
    def steps(a):
        return [each.next_step for kind in kinds for each in found(a, kind) if each.is_actionable]

    a = night(scored(**log), **objectives)
    best = a.scores["m"].recommendation.threshold
    verb = "Lower" if best < 0.5 else "Raise"
    assert len(steps(a)) >= len(kinds)
    assert all(each.startswith(f"{verb} the threshold to {best}. ") for each in steps(a))
    waiting = steps(night(scored(**log), best, **objectives))
    assert len(waiting) == len(steps(a)) and all(f"of {best} should fix it" in each for each in waiting)
    assert steps(night(scored(**log), best, recounted=True, **objectives)) == []


@pytest.mark.parametrize(
    ("log", "threshold", "objectives", "kind", "words"),
    [
        ({"separation": 0.2}, 0.5, {}, "hidden_class", "Retrain it"),
        ({"separation": -2}, 0.5, {}, "hidden_class", "Check the score column"),
        ({"size": 400}, 0.5, {}, "hidden_class", "too few cases"),
        ({}, 0.0033, {"costs": {"fp": 10, "fn": 1}}, "hidden_class", "set a `goal` on recall"),
        ({}, 0.0044, {"review_capacity": 20}, "hidden_class", "raise `review_capacity`"),
        ({}, 0.0015, {"goal": {"f1": 0.95}}, "goal_missed", "No threshold reliably meets the goal"),
        (
            {},
            0.0018,
            {"goal": {"recall": 0.9}, "review_capacity": 50},
            "goal_missed",
            "takes 138 reviews a day",
        ),
    ],
)
def test_where_no_threshold_helps_the_step_says_what_does(log, threshold, objectives, kind, words):
    a = night(scored(**log), threshold, recounted=True, **objectives)
    assert a.scores["m"].recommendation.threshold is None
    assert words in step(a, kind) and "the threshold to" not in step(a, kind)


def test_a_goal_that_the_capacity_will_cost_is_foretold():
    a = night(scored(), 0.0004, recounted=True, goal={"recall": 0.9}, review_capacity=50)
    assert re.fullmatch(
        r"Raise .* `review_capacity`\. .* then miss a goal\.", conclusion(a.scores["m"], True)
    )


def test_with_three_classes_a_threshold_speaks_only_for_the_positive_one():
    log = scored()
    others = np.random.default_rng(0).choice(["0", "2"], (2, len(log)))
    log = log.assign(actual=np.where(log["actual"] == "1", "1", others[0]), predicted=others[1])
    source = {"columns": Columns(time="day", actual="actual", predicted="predicted", score="score")}
    a = assessed(log, source=source, goal={"accuracy": 0.9, "recall": 0.7})
    assert step(a, "goal_missed", "accuracy") == "See which segments and days fall short, or change the goal."
    assert step(a, "goal_missed", "recall").startswith("Flag the rows that score ")
    best = a.scores["m"].recommendation.threshold
    after = assessed(log, source=source | {"threshold": best}, goal={"accuracy": 0.9, "recall": 0.7})
    assert conclusion(after.scores["m"], True).endswith("it meets the goal for recall.")
    alone = assessed(log, source=source, goal={"accuracy": 0.9}).scores["m"]
    assert alone.best_for_aims[0].point is None and "goal" not in conclusion(alone, True)


@pytest.mark.parametrize(("early", "late"), [(3.5, 2), (2, 3.5)])
def test_a_goal_that_only_some_days_allow_gets_one_answer(early, late):
    log = pd.concat([scored(early).query("day <= 8"), scored(late).query("day > 8")])
    a = night(log, goal={"recall": 0.6, "precision": 0.5})
    said = f"{conclusion(a.scores['m'], True)} {step(a, 'goal_missed', 'recall')}"
    assert "That meets the goal." in said and "No threshold" not in said
    assert ("On the last 4 days alone it would miss" in said) == (late < early)
