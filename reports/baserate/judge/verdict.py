"""The verdict on accuracy: a function of one confusion matrix, computed for all slices at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from baserate.judge.finding import SEVERITY, Level
from baserate.measure.arrays import Flags, Floats, Ints, first_of_each, ratio
from baserate.measure.counts import Counts
from baserate.measure.distributions import binomial_is_low, normal_quantile

ALPHA = 0.05
ENOUGH_ROWS = 10
SKILL_MARGIN = 0.05  # how far balanced accuracy must be above chance
FLATTERY = 0.10  # how far accuracy must be above balanced accuracy

# The first that holds is the verdict.
VERDICTS: dict[str, Level | None] = {
    "one_class": "warning",
    "hidden_class": "alert",
    "no_skill": "alert",
    "flattering": "warning",
    "below_baseline": "warning",
    "weak_class": "warning",
    "too_few": "warning",
    "ok": None,
}


@dataclass(frozen=True)
class Verdicts:
    number: Ints  # each slice's place in VERDICTS
    holds: Flags  # verdict by slice, before the first is chosen
    culprit: Ints  # the entry of `counts.classes` that the verdict is about
    largest: Ints
    imbalanced: Flags

    @cached_property
    def names(self) -> list[str]:
        return list(np.array(list(VERDICTS), object)[self.number])

    @property
    def severity(self) -> Ints:
        return np.array([SEVERITY[level] if level else 0 for level in VERDICTS.values()])[self.number]


def verdicts(counts: Counts, alpha: Floats | float = ALPHA) -> Verdicts:
    m = _Matrices(counts, np.broadcast_to(alpha, counts.size))
    hidden, weak = m.missed(m.rare), m.missed(m.true)
    rules = {
        "one_class": m.classes <= 1,
        "hidden_class": (m.accuracy >= 0.5) & m.any(hidden),
        "no_skill": m.no_skill(),
        "flattering": m.flattering(),
        "below_baseline": m.below_baseline(),
        "weak_class": m.any(weak),
        "too_few": m.too_few(),
        "ok": np.ones(counts.size, bool),
    }
    holds = np.array([rules[name] for name in VERDICTS])
    number = holds.argmax(axis=0)
    name = np.array(list(VERDICTS))[number][m.of]
    suspects = np.select(
        [name == "hidden_class", name == "weak_class", m.any(m.rare)[m.of]], [hidden, weak, m.rare], m.true
    )
    culprit = first_of_each(m.of, np.where(suspects, m.smoothed, np.inf), counts.size)
    return Verdicts(number, holds, culprit, m.largest, m.any(m.rare))


class _Matrices:
    """The terms that the rules share. Shares use the weights; certainty uses effective sample sizes."""

    def __init__(self, counts: Counts, alpha: Floats) -> None:
        k = counts.classes
        self.counts, self.alpha, self.of = counts, alpha, k.slice
        self.z = -normal_quantile(alpha)
        self.sum = counts.over_classes
        self.true = k.support.weight > 0
        self.classes = self.sum(self.true)
        self.share = ratio(k.support.weight, counts.all.weight[self.of], 0)
        self.largest = first_of_each(self.of, -k.support.weight, counts.size)
        self.rare = self.true & (2 * k.support.weight <= k.support.weight[self.largest][self.of])
        self.accuracy = ratio(self.sum(k.tp.weight), counts.all.weight, 0)
        self.recall = ratio(k.tp.weight, k.support.weight, 0)
        self.balanced = ratio(self.sum(self.recall), self.classes, 0)
        self.chance = ratio(1, self.classes, 1)
        self.support = k.support.effective
        self.hits = k.tp.weight * ratio(self.support, k.support.weight, 0)
        self.smoothed = (self.hits + 1) / (self.support + 2)
        self.variance = self.true * self.smoothed * (1 - self.smoothed) / (self.support + 2)
        self.rare_rows = self.sum(self.support * self.rare).round(6)

    def any(self, flags: Flags) -> Flags:
        return self.sum(flags) > 0

    def missed(self, group: Flags) -> Flags:
        """The classes of the group that are surely found less than half as often as accuracy suggests."""
        alpha = ratio(self.alpha, self.sum(group), 0)[self.of]
        return binomial_is_low(self.hits, self.support * group, self.accuracy[self.of] / 2, alpha)

    def no_skill(self) -> Flags:
        at_best = self.sum(self.smoothed * self.true) + self.z * np.sqrt(self.sum(self.variance))
        return at_best * self.chance < self.chance + SKILL_MARGIN

    def flattering(self) -> Flags:
        noise = np.sqrt(self.sum((self.share - self.chance[self.of]) ** 2 * self.variance))
        return (self.rare_rows >= ENOUGH_ROWS) & (self.accuracy - self.balanced - self.z * noise >= FLATTERY)

    def below_baseline(self) -> Flags:
        """A sign test on the rows where the model and always guessing disagree about being right."""
        c, k = self.counts, self.counts.classes
        in_largest, right = k.of_actual == self.largest[c.slice], c.actual == c.predicted
        gained, lost = c.tally(right & ~in_largest), c.tally(~right & in_largest)
        trials = (gained + lost).effective * self.any(self.rare)
        gains = gained.weight * ratio(trials, gained.weight + lost.weight, 0)
        return binomial_is_low(gains, trials, np.full(c.size, 0.5), self.alpha)

    def too_few(self) -> Flags:
        return (
            (self.counts.all.effective.round(6) < ENOUGH_ROWS)
            | (self.balanced < self.chance + SKILL_MARGIN)
            | (self.any(self.rare) & (self.rare_rows < ENOUGH_ROWS))
            | self.any(self.true & (self.recall < self.accuracy[self.of] / 2))
        )
