import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from baserate.config.columns import Columns
from baserate.data.run_record import RunRecord
from judge.builder import assessed, found
from support import day

DECIDED_BY_THRESHOLD = Columns(time="day", actual="actual", score="score")


def scored(separation=3.0, offset=-9.0, size=24_000):
    """Twelve days of a model whose scores are far too low for the threshold of 0.5."""
    rng = np.random.default_rng(5)
    y = rng.random(size) < 0.03
    scores = np.array(
        [float(f"{each:.2g}") for each in expit(rng.normal(size=size) + separation * y + offset)]
    )
    columns = {
        "actual": np.where(y, "1", "0"),
        "predicted": np.where(scores >= 0.5, "1", "0"),
        "score": scores,
    }
    return pd.DataFrame({"day": 1 + np.arange(size) % 12, **columns, "fn_cost": rng.integers(1, 99, size)})


def night(log, threshold=0.5, **options):
    source = {"columns": DECIDED_BY_THRESHOLD, "threshold": threshold}
    return assessed(log, source=source, thresholds={day(n): 0.5 for n in range(1, 13)}, **options)


def test_each_piece_of_advice_has_exact_counts_and_is_the_best():
    log = scored()
    a = night(log, costs={"fp": 2, "fn": "amount"}, goal={"recall": 0.8}, review_capacity=40, beta=2)
    advice, positive = {each.aim: each.overall for each in a.scores["m"].advice}, log["actual"] == "1"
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


def test_advice_is_chosen_on_earlier_days_and_checked_on_later_ones():
    log = scored()
    a, later = night(log), log[(log["day"] >= 9) & (log["actual"] == "1")]
    result = a.scores["m"].recommended.result
    assert (result.tp, result.tp + result.fn) == ((later["score"] >= result.threshold).sum(), len(later))
    [finding] = found(a, "hidden_class")
    assert "would fix it" in finding.message and "instead of 0.5" in finding.message


def test_no_threshold_fixes_scores_that_rank_badly():
    a = night(scored(separation=0.2), goal={"recall": 0.8, "precision": 0.5})
    assert a.scores["m"].recommended is a.scores["m"].advice[0].overall is None
    assert "would not fix it" in found(a, "hidden_class")[0].message
    assert "No threshold" in found(a, "goal_missed")[0].message


def test_a_threshold_that_is_already_near_the_best_gets_no_advice():
    assert night(scored(offset=-2.45)).scores["m"].recommended is None


def test_too_few_cases_get_no_advice():
    a = night(scored(size=400))
    assert a.scores["m"].recommended is None
    assert "too few cases" in found(a, "hidden_class")[0].message


def test_advice_that_was_taken_is_not_given_again():
    taken = night(scored(), goal={"recall": 0.6}).scores["m"].advice[0].overall.threshold / 2
    a = night(scored(), taken, goal={"recall": 0.6})
    assert all("should fix it" in found(a, kind)[0].message for kind in ("hidden_class", "goal_missed"))


def test_only_a_run_mentions_an_earlier_threshold():
    assert found(night(scored(), 0.1), "settings_changed") == []
    [finding] = found(night(scored(), 0.1, run=RunRecord()), "settings_changed")
    assert finding.headline == "Days up to 12 Jun keep their earlier threshold, 0.5."


def test_unlabelled_rows_use_up_the_capacity_to_review():
    log = scored()
    doubled = pd.concat([log, log.assign(actual=None)])
    advice = night(doubled, review_capacity=40).scores["m"].advice[0].overall
    assert advice.flagged == 2 * (advice.tp + advice.fp) <= 40 * 12


def test_inverted_scores_are_reported():
    [finding] = found(night(scored(separation=-2)), "inverted_scores")
    assert "low scores" in finding.message
