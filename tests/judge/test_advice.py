import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from support import day, of_kind, slice_of


def night(project, separation=3.0, offset=-9.0, size=24_000, **settings):
    """Twelve days of a model whose scores are far too low for the threshold of 0.5."""
    rng = np.random.default_rng(5)
    y = rng.random(size) < 0.03
    scores = expit(rng.normal(size=size) + separation * y + offset).round(7)
    log = pd.DataFrame(
        {
            "at": [day(1 + i % 12) for i in range(size)],
            "y": y.astype(int),
            "s": scores,
            "amount": rng.integers(1, 99, size),
        }
    )
    (project.folder / "logs").mkdir()
    duckdb.from_df(log).write_parquet(str(project.folder / "logs/a.parquet"))
    project.configure(columns={"time": "at", "actual": "y", "score": "s"}, **settings)
    report = project.run(12)
    return log, report, report.sections[0].assessment.scores["pay"]


def test_each_piece_of_advice_has_exact_counts_and_is_the_best(project):
    log, report, _ = night(
        project, costs={"fp": 2, "fn": "amount"}, goal={"recall": 0.8}, review_capacity=40, beta=2
    )
    advice = slice_of(report)["thresholds"]
    assert set(advice) == {"best_f1", "best_f_beta", "lowest_cost", "goal", "capacity"}
    for point in advice.values():
        flagged = log.s >= point["threshold"]
        assert (point["tp"], point["fp"]) == (sum(flagged & (log.y == 1)), sum(flagged & (log.y == 0)))

    def cost(threshold):
        return (
            2 * ((log.s >= threshold) & (log.y == 0)).sum()
            + log.amount[(log.s < threshold) & (log.y == 1)].sum()
        )

    assert cost(advice["lowest_cost"]["threshold"]) <= min(cost(i / 10_000) for i in range(1, 100))
    assert advice["goal"]["tp"] >= 0.8 * log.y.sum()
    assert 0.9 * 40 * 12 < advice["capacity"]["tp"] + advice["capacity"]["fp"] <= 40 * 12
    assert slice_of(report)["metrics"]["cost"]["value"] == pytest.approx(cost(0.5) / len(log))


def test_advice_is_chosen_on_earlier_days_and_shown_on_later_ones(project):
    log, report, scoring = night(project)
    later, result = log[log["at"] >= day(9)], scoring.best.result
    assert result.tp == ((later.s >= result.threshold) & (later.y == 1)).sum()
    assert result.tp + result.fn == later.y.sum()
    [finding] = of_kind(report, "hidden_class")
    assert "would mend it" in finding.message and "instead of 0.5" in finding.message


def test_scores_that_rank_badly_cannot_be_mended(project):
    _, report, scoring = night(project, separation=0.2, goal={"recall": 0.8, "precision": 0.5})
    assert scoring.best is None
    assert "would not mend it" in of_kind(report, "hidden_class")[0].message
    assert "No threshold" in of_kind(report, "goal_missed")[0].message
    assert slice_of(report)["thresholds"]["goal"] is None


def test_a_threshold_that_is_already_near_the_best_gets_no_advice(project):
    assert night(project, offset=-2.45)[2].best is None


def test_too_few_cases_get_no_advice(project):
    _, report, scoring = night(project, size=400)
    assert scoring.best is None
    assert "too few cases" in of_kind(report, "hidden_class")[0].message


def test_advice_that_was_taken_is_not_given_again(project):
    _, _, scoring = night(project, goal={"recall": 0.6})
    taken = scoring.advice[0].overall.threshold / 2
    project.configure(
        columns={"time": "at", "actual": "y", "score": "s"}, goal={"recall": 0.6}, threshold=taken
    )
    report = project.run(12)
    assert all(
        "should mend it" in of_kind(report, kind)[0].message for kind in ("hidden_class", "goal_missed")
    )
