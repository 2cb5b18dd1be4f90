"""The verdict on accuracy: a function of one confusion matrix, computed for all slices at once."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from baserate.judge.finding import SEVERITY, Level
from baserate.measure.arrays import Flags, Floats, Ints, first_of_each, ratio
from baserate.measure.confusion import ConfusionMatrices
from baserate.measure.distributions import binomial_is_low, normal_quantile
from baserate.measure.intervals import effective_sizes

ALPHA = 0.05
ENOUGH_ROWS = 10
SKILL_MARGIN = 0.05  # how far balanced accuracy must be above chance
FLATTERING_MARGIN = 0.10  # how far accuracy must be above balanced accuracy

# Each verdict with the level of its finding. The first whose condition holds is a slice's verdict.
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
    """The verdicts of many slices, in columns."""

    number: Ints  # each slice's position in VERDICTS
    holds: Flags  # for each verdict and slice, whether its condition holds; the first that does is chosen
    worst_class: Ints  # the entry of `matrices.classes` that the verdict is about
    largest_class: Ints
    imbalanced: Flags  # some class has at most half the rows of the largest
    withheld: Flags  # the slices whose labels allow no verdict

    @cached_property
    def names(self) -> list[str | None]:
        """Each slice's verdict; None where it is withheld."""
        return list(np.where(self.withheld, np.array(None), np.array(list(VERDICTS), object)[self.number]))

    @property
    def severity(self) -> Ints:
        """The SEVERITY of each verdict's level; 0 for ok, and where it is withheld."""
        levels = np.array([SEVERITY[level] if level else 0 for level in VERDICTS.values()])
        return np.where(self.withheld, 0, levels[self.number])


def verdicts(
    matrices: ConfusionMatrices, alpha: Floats | float = ALPHA, withheld: Flags | bool = False
) -> Verdicts:
    """Judges each matrix, with one-sided tests at level `alpha`."""
    m = _Tests(matrices, np.broadcast_to(alpha, matrices.size))
    hidden, weak = m.missed(m.rare), m.missed(m.true)
    conditions = {
        "one_class": m.classes <= 1,
        "hidden_class": (m.accuracy >= 0.5) & m.any(hidden),
        "no_skill": m.no_skill(),
        "flattering": m.flattering(),
        "below_baseline": m.below_baseline(),
        "weak_class": m.any(weak),
        "too_few": m.too_few(),
        "ok": np.ones(matrices.size, bool),
    }
    holds = np.array([conditions[name] for name in VERDICTS])
    number = holds.argmax(axis=0)
    name = np.array(list(VERDICTS))[number][m.of]
    candidates = np.select(
        [name == "hidden_class", name == "weak_class", m.any(m.rare)[m.of]], [hidden, weak, m.rare], m.true
    )
    worst_class = first_of_each(m.of, np.where(candidates, m.smoothed, np.inf), matrices.size)
    return Verdicts(
        number, holds, worst_class, m.largest_class, m.any(m.rare), np.broadcast_to(withheld, len(number))
    )


class _Tests:
    """The verdicts' conditions. Shares use the weights, and tests use effective sample sizes."""

    def __init__(self, matrices: ConfusionMatrices, alpha: Floats) -> None:
        k = matrices.classes
        self.matrices, self.alpha, self.of = matrices, alpha, k.slice
        self.z = -normal_quantile(alpha)
        self.sum = matrices.over_classes
        self.true = k.support.weight > 0
        self.classes = self.sum(self.true)
        self.share = ratio(k.support.weight, matrices.all.weight[self.of], 0)
        self.largest_class = first_of_each(self.of, -k.support.weight, matrices.size)
        self.rare = self.true & (2 * k.support.weight <= k.support.weight[self.largest_class][self.of])
        self.accuracy = ratio(self.sum(k.tp.weight), matrices.all.weight, 0)
        self.recall = ratio(k.tp.weight, k.support.weight, 0)
        self.balanced = ratio(self.sum(self.recall), self.classes, 0)
        self.chance = ratio(1, self.classes, 1)
        # Every test asks whether a recall is low, which the high end of its interval decides.
        for_low_end, self.support = effective_sizes(k.tp, k.fn)
        self.hits = k.tp.weight * ratio(self.support, k.support.weight, 0)
        self.smoothed = (self.hits + 1) / (self.support + 2)
        self.variance = self.true * self.smoothed * (1 - self.smoothed) / (self.support + 2)
        self.rare_rows = self.sum(np.minimum(for_low_end, self.support) * self.rare).round(6)

    def any(self, flags: Flags) -> Flags:
        """For each slice, whether it is true of any of its classes."""
        return self.sum(flags) > 0

    def missed(self, group: Flags) -> Flags:
        """The classes of the group whose recall is under half the accuracy.

        An exact binomial test, with a Bonferroni correction for the number of classes in the group.
        """
        alpha = ratio(self.alpha, self.sum(group), 0)[self.of]
        return binomial_is_low(self.hits, self.support * group, self.accuracy[self.of] / 2, alpha)

    def no_skill(self) -> Flags:
        """A z-test that balanced accuracy is under chance plus the margin, on Laplace-smoothed recalls."""
        at_best = self.sum(self.smoothed * self.true) + self.z * np.sqrt(self.sum(self.variance))
        return at_best * self.chance < self.chance + SKILL_MARGIN

    def flattering(self) -> Flags:
        """A z-test that accuracy is over balanced accuracy by the margin."""
        noise = np.sqrt(self.sum((self.share - self.chance[self.of]) ** 2 * self.variance))
        return (self.rare_rows >= ENOUGH_ROWS) & (
            self.accuracy - self.balanced - self.z * noise >= FLATTERING_MARGIN
        )

    def below_baseline(self) -> Flags:
        """McNemar's exact test of the model against always predicting the largest class."""
        c, k = self.matrices, self.matrices.classes
        in_largest, right = k.of_actual == self.largest_class[c.slice], c.actual == c.predicted
        gained, lost = c.tally(right & ~in_largest), c.tally(~right & in_largest)
        gained, lost = (replace(each, unit=each.scale) for each in (gained, lost))
        trials = effective_sizes(gained, lost)[1] * self.any(self.rare)
        gains = gained.weight * ratio(trials, gained.weight + lost.weight, 0)
        return binomial_is_low(gains, trials, np.full(c.size, 0.5), self.alpha)

    def too_few(self) -> Flags:
        """There are few rows, or a figure looks bad though no test above is significant."""
        return (
            (self.matrices.all.effective.round(6) < ENOUGH_ROWS)
            | (self.balanced < self.chance + SKILL_MARGIN)
            | (self.any(self.rare) & (self.rare_rows < ENOUGH_ROWS))
            | self.any(self.true & (self.recall < self.accuracy[self.of] / 2))
        )
