"""Following the recommendation ends it, on seeded models of many shapes and with every kind of objective."""

import os
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from baserate.config.objectives import Objectives
from baserate.judge.thresholds.scores import ModelScores
from baserate.measure import tables
from judge.builder import counts_of
from support import day

SEEDS = int(os.environ.get("BASERATE_SEEDS", "8"))
WINDOW, NIGHTS = 28, range(28, 57, 4)  # the last night shares no day with the first
OBJECTIVES = {
    "F1": {},
    "F2": {"beta": 2},
    "costs": {"costs": {"fp": 1, "fn": 20}},
    "cost column": {"costs": {"fp": 3, "fn": "amount"}},
    "a goal": {"goal": {"recall": 0.8}},
    "two goals": {"goal": {"recall": 0.6, "precision": 0.4}},
    "costs and a goal": {"costs": {"fp": 1, "fn": 40}, "class_goals": {"1": {"precision": 0.5}}},
    "capacity": {"review_capacity": 1},
    "costs and capacity": {"costs": {"fp": 1, "fn": 40}, "review_capacity": 1},
    "all three": {"costs": {"fp": 1, "fn": 5}, "goal": {"recall": 0.8}, "review_capacity": 1},
}


class Model:
    """A steady model with a random size, prevalence, skill, shape of scores, weight and first threshold."""

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        cases, prevalence = 10 ** rng.uniform(0.7, 2.5), 10 ** rng.uniform(-2.3, -0.5)
        shape = [stats.norm, stats.logistic(scale=0.55), stats.t(4), stats.gumbel_r][seed % 4]
        cuts = np.linspace(-3, 8, rng.choice([12, 60, 200]))
        edges = np.round(1 / (1 + np.exp(2.5 - cuts)), 6)
        weight = rng.choice([1, 1, 10])  # of a negative row
        classes = [
            ("1", cases, 1, rng.uniform(1.5, 4), rng.uniform(0.7, 1.5)),
            ("0", cases * (1 / prevalence - 1) / weight, weight, 0, 1),
        ]
        parts = []
        for actual, size, each, mean, spread in classes:
            shares = np.diff([0, *shape.cdf((cuts[1:] - mean) / spread), 1])
            n = rng.poisson(size * shares, (NIGHTS[-1], len(cuts)))
            days, bins = np.nonzero(n)
            columns = {"day": days + 1, "actual": actual, "score": edges[bins], "n": n[days, bins]}
            parts.append(pd.DataFrame(columns).assign(weight=each))
        log = pd.concat(parts, ignore_index=True)
        log["fn_cost"] = rng.gamma(0.7 * log["n"], 80)
        table = counts_of(log.assign(predicted=np.where(log["score"] >= 0.5, "1", "0"))).scores
        self.first = float(rng.choice(edges))
        self.capacity = cases * rng.uniform(0.5, 3)
        self.windows = {night: tables.between(table, day(night - WINDOW + 1), day(night)) for night in NIGHTS}

    def on(self, night, name, threshold, recounted=False):
        """Its scores over one night's window, whose rows keep their decisions unless they are `recounted`."""
        given, table = OBJECTIVES[name], self.windows[night]
        objectives = Objectives(
            **given | ({"review_capacity": self.capacity} if "review_capacity" in given else {})
        )
        if recounted:
            table = table.assign(
                predicted=pd.Categorical.from_codes((table["edge"] >= threshold) * 1, ["0", "1"])
            )
        return ModelScores(table, "1", objectives, threshold, not recounted, False, False)


model_of = cache(Model)


def changes(model, name):
    """The nights on which a user who always follows the advice is told to move."""
    threshold, nights = model.first, []
    for night in NIGHTS:
        before = model.on(night, name, threshold)
        if (point := before.recommendation.point) is None:
            continue
        threshold = point.threshold
        nights.append(night)
        for recounted in (False, True):
            assert model.on(night, name, threshold, recounted).recommendation.threshold is None
        assert point.flagged <= before.choice.capacity
        if not before.choice.is_over_capacity and before.choice.room(before.curve.today) >= 0:
            assert before.choice.room(point) >= 0
    return nights


@pytest.mark.parametrize("name", OBJECTIVES)
def test_following_the_advice_ends_it_that_night_and_nearly_always_for_good(name):
    told = [changes(model_of(seed), name) for seed in range(SEEDS)]
    followed = [nights for nights in told if nights]
    again = sum(len(nights) > 1 for nights in followed)
    print(f"{name}: {len(followed)} of {SEEDS} moved, {again} of them again")
    assert len(followed) >= 0.3 * SEEDS
    assert again <= max(1, 0.1 * SEEDS)
    assert sum(len(nights) > 2 for nights in followed) <= 0.01 * SEEDS


@pytest.mark.parametrize("name", ["F1", "cost column", "a goal", "all three"])
def test_advice_that_is_clearly_needed_is_given_every_night(name):
    for seed in range(3):
        model = model_of(seed)
        assert all(model.on(night, name, 1.0).recommendation.point for night in NIGHTS[::2])
