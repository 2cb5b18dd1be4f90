import pandas as pd
import pytest

import baserate
from baserate.config.columns import Columns
from baserate.data.run_record import RunRecord
from baserate.judge.thresholds.sentences import grounds
from judge.builder import assessed, found
from judge.thresholds.logs import counted, night, scored
from support import slice_of

COSTS = {"fp": 1, "fn": 40}


def recommendation(log, threshold=0.5, **options):
    return night(log, threshold, **options).scores["m"].recommendation


def test_the_best_for_each_aim_has_exact_counts():
    log = scored()
    a = night(log, costs={"fp": 2, "fn": "amount"}, goal={"recall": 0.8}, review_capacity=40, beta=2)
    advice, positive = {each.aim: each.point for each in a.scores["m"].best_for_aims}, log["actual"] == "1"
    assert list(advice) == ["goal", "lowest_cost", "capacity", "best_f_beta", "best_f1"]
    for point in advice.values():
        flagged = log["score"] >= point.threshold
        assert (point.tp, point.fp) == (sum(flagged & positive), sum(flagged & ~positive))

    def cost(threshold):
        flagged = log["score"] >= threshold
        return 2 * (flagged & ~positive).sum() + log["fn_cost"][~flagged & positive].sum()

    assert advice["lowest_cost"].cost == min(map(cost, log["score"].unique()))
    assert advice["goal"].recall >= 0.8
    assert 0.9 * 40 * 12 < advice["capacity"].flagged <= 40 * 12
    assert a.figure("m", "cost").value == pytest.approx(cost(0.5) / len(log))


@pytest.mark.parametrize(
    ("objectives", "worth"),
    [
        ({}, lambda c: c.tp / (2 * c.tp + c.fp + c.fn)),
        ({"beta": 2}, lambda c: c.tp / (5 * c.tp + c.fp + 4 * c.fn)),
        ({"costs": COSTS, "beta": 2}, lambda c: -c.fp - 40 * c.fn),
        ({"costs": COSTS, "review_capacity": 70}, lambda c: (-c.fp - 40 * c.fn)[c.tp + c.fp <= 70 * 12]),
        ({"goal": {"recall": 0.99}, "review_capacity": 90}, lambda c: c.tp[c.tp + c.fp <= 90 * 12]),
        ({"goal": {"recall": 0.99, "precision": 0.99}, "costs": COSTS}, lambda c: -c.fp - 40 * c.fn),
    ],
)
def test_the_recommendation_is_the_best_by_the_owners_objective(objectives, worth):
    log = scored()
    direct, point = counted(log), recommendation(log, **objectives).point
    assert point.threshold == worth(direct).idxmax()
    assert [point.tp, point.fp, point.fn] == direct.loc[point.threshold].tolist()


@pytest.mark.parametrize(
    "goals",
    [
        {"goal": {"precision": 0.6}},
        {"class_goals": {"1": {"precision": 0.6}}},
        {"class_goals": {"0": {"recall": 0.985}}},
    ],
)
def test_the_cheapest_threshold_is_not_recommended_if_it_breaks_a_goal(goals):
    log = scored()
    cheapest, within = (recommendation(log, costs=COSTS, **each).threshold for each in ({}, goals))
    assert found(night(log, cheapest, recounted=True, costs=COSTS, **goals), "goal_missed")
    after = night(log, within, recounted=True, costs=COSTS, **goals)
    assert found(after, "goal_missed") == [] and after.scores["m"].recommendation.point is None


def test_a_goal_that_is_met_is_not_given_up_for_one_that_is_out_of_reach():
    point = recommendation(scored(), 0.01, costs=COSTS, goal={"recall": 0.99, "precision": 0.9}).point
    assert point.precision >= 0.9 and point.threshold < 0.01
    scores = night(scored(), 0.01, costs=COSTS, goal={"recall": 0.99, "precision": 0.9}).scores["m"]
    assert grounds(scores).startswith("The lowest cost that gives up no goal")


def test_goals_that_are_met_end_the_advice_unless_most_cases_are_missed():
    assert recommendation(scored(), 0.0004, goal={"recall": 0.8}).reason == "goal_met"
    assert recommendation(scored(), goal={"accuracy": 0.9}).point.recall > 0.5


def test_a_capacity_that_is_exceeded_comes_before_cost_and_goals():
    reason, point = recommendation(scored(), 0.0004, costs=COSTS, goal={"recall": 0.9}, review_capacity=50)
    assert reason == "over_capacity" and 48 * 12 < point.flagged <= 50 * 12


@pytest.mark.parametrize(
    ("log", "reason"),
    [
        ({"offset": -2.45}, "no_gain"),
        ({"size": 400}, "too_few"),
        ({"separation": 0.2}, "no_skill"),
        ({"separation": -2}, "wrong_scores"),
    ],
)
def test_why_no_threshold_is_recommended(log, reason):
    assert recommendation(scored(**log)) == (reason, None)


@pytest.mark.parametrize("objectives", [{"costs": {"fp": 1, "fn": 60}}, {"goal": {"recall": 0.6}}])
def test_a_threshold_that_suits_the_latest_days_is_kept(objectives):
    log = pd.concat([scored().query("day <= 8"), scored(offset=-2.45).query("day > 8")])
    assert recommendation(log, **objectives).reason == "latest_days"


def logged(log, stated=None):
    columns = Columns(time="day", actual="actual", predicted="predicted", score="score")
    return assessed(log, source={"columns": columns, "threshold": stated}, costs=COSTS).scores["m"]


def test_beside_logged_predictions_the_config_or_the_latest_decisions_end_the_advice():
    log = scored()
    best = logged(log).recommendation.threshold
    assert logged(log, 0.5).recommendation.threshold == best
    assert logged(log, best).recommendation.threshold is None
    log.loc[(log["day"] == 12) & (log["score"] >= best), "predicted"] = "1"
    assert (logged(log).threshold, logged(log).recommendation.threshold) == (best, None)


def test_decisions_that_follow_no_threshold_are_compared_as_they_were():
    log = scored()
    log.loc[::7, "predicted"] = "1"
    scores = logged(log)
    assert scores.threshold is None and scores.curve.today.flagged == len(log[::7])
    assert scores.recommendation.point.cost < scores.curve.today.cost


def evaluated(log, **options):
    options |= {"actual": "actual", "score": "score", "positive": "1", "costs": COSTS}
    return slice_of(baserate.evaluate(log.drop(columns=["day", "predicted"]), **options))


@pytest.mark.parametrize("sample", [{"weight": "w"}, {"sampled_by": "w", "segment": "w"}])
def test_a_sample_without_times_gets_advice_that_suits_all_the_rows(sample):
    log, direct = scored(), counted(scored())
    log["w"] = 1 + 4 * (log["score"] < 0.001)
    log["actual"] = log["actual"].where(log.index % log["w"] == 0)
    best, cost = evaluated(log, **sample)["recommended_threshold"], direct.fp + 40 * direct.fn
    assert cost[best] <= 1.15 * cost.min()
    assert evaluated(log, threshold=best, **sample)["recommended_threshold"] is None


def test_rows_that_never_get_a_label_allow_no_advice():
    log = scored(offset=-1)
    log["actual"] = log["actual"].where(log["predicted"] == "1")
    assert evaluated(log, sampled_by="predicted")["recommended_threshold"] is None


def test_only_a_run_mentions_an_earlier_threshold():
    assert found(night(scored(), 0.1), "settings_changed") == []
    [finding] = found(night(scored(), 0.1, run=RunRecord()), "settings_changed")
    assert finding.headline == "Days up to 12 Jun keep their earlier threshold, 0.5."
    assert "--since" in finding.next_step


def test_a_sample_drawn_by_the_old_predictions_is_not_to_be_recounted():
    [finding] = found(night(scored(), 0.1, sampled_by=["predicted"], run=RunRecord()), "settings_changed")
    assert finding.next_step.startswith("Leave them")


def test_unlabelled_rows_use_up_the_capacity_to_review():
    log = scored()
    doubled = pd.concat([log, log.assign(actual=None)])
    advice = night(doubled, review_capacity=40).scores["m"].best_for_aims[0].point
    assert advice.flagged == 2 * (advice.tp + advice.fp) <= 40 * 12


def test_inverted_scores_are_reported():
    [finding] = found(night(scored(separation=-2)), "inverted_scores")
    assert "low scores" in finding.message
