"""Days on which a model's volume, its predictions or the prevalence were far from the weekday's baseline."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import pandas as pd

from baserate.judge.changes import sudden, weekday_baseline
from baserate.measure import tables
from baserate.measure.arrays import Flags, Floats, Ints, ratio, sums
from baserate.measure.distributions import normal_quantile
from baserate.measure.intervals import wilson
from baserate.measure.recall import deviance, log_odds

VOLUME_FACTOR, SHARE_FACTOR = 2.0, 1.5
# The two-sided level of the test of one model's day.
_ALPHAS = {"volume_shift": 1e-6, "prediction_shift": 1e-5, "prevalence_shift": 1e-3}


class Effect(NamedTuple):
    """What a shift in prevalence does to one metric."""

    before: float  # at the baseline's prevalence
    expected: float  # at the day's, if the model's error rates are unchanged
    seen: float


@dataclass(frozen=True)
class Shift:
    """One model's unusual day."""

    kind: str
    model: str
    day: date
    label: str | None  # None for volume
    count: float
    total: float
    baseline: float  # a share of the total; for volume, a count
    effects: Mapping[str, Effect] = field(default_factory=dict)  # for prevalence, by metric
    baseline_ends: date | None = None  # when the baseline is that of the weeks before an earlier day

    @property
    def value(self) -> float:
        """The day's figure, in the unit of `baseline`."""
        return self.count if self.label is None else self.count / self.total

    @property
    def is_up(self) -> bool:
        """Whether the figure rose."""
        return self.value > self.baseline

    @property
    def is_halfway_to_a_shift(self) -> bool:
        """Whether it is at least half as far from the baseline as a shift must be, on a log scale."""
        now, usual, factor = self.value, self.baseline, VOLUME_FACTOR
        if self.label is not None:  # the two odds, multiplied out
            now, usual, factor = now * (1 - usual), usual * (1 - now), SHARE_FACTOR
        return bool(max(now, usual) > np.sqrt(factor) * min(now, usual))


class ModelDays:
    """One model's sums, each with a row for a class and a column for a day."""

    def __init__(
        self, model: str, table: pd.DataFrame, positive: str | None, first: date, tests: int
    ) -> None:
        """`tests` is the number of such models that one source is split into."""
        self.tests = tests
        self.model, self.start = model, table["day"].min().date()
        day = tables.days(table, self.start)
        codes, labels = pd.factorize(pd.concat([table["actual"], table["predicted"]]), sort=True)
        actual, predicted = np.split(codes, 2)
        self.labels, length = [str(each) for each in labels], int(day.max()) + 1
        self.wanted = np.arange(length) >= (first - self.start).days
        self.watched = np.flatnonzero([positive in (None, each) for each in self.labels])

        def grid(label: Ints, name: str, rows: Flags) -> Floats:
            cell = label[rows] * length + day[rows]
            return sums(cell, tables.floats(table[name])[rows], len(labels) * length).reshape(-1, length)

        labelled, every = actual >= 0, np.ones(len(table), bool)
        self.support, self.support_squares = (
            grid(actual, name, labelled) for name in ("weight", "weight_squares")
        )
        self.predicted, self.predicted_squares = (
            grid(predicted, name, every) for name in ("volume", "volume_squares")
        )
        self.hits = grid(actual, "weight", actual == predicted)
        self.predicted_labelled = grid(predicted, "weight", labelled)

    def shifts(self) -> list[Shift]:
        """Those from day `first` on, at most one of a kind for each day."""
        return [*self._volume_shifts(), *self._prediction_shifts(), *self._prevalence_shifts()]

    def against_the_weeks_before(self, kind: str, label: str | None, day: date, began: date) -> Shift | None:
        """A day's volume or predictions beside that weekday's before `began`; None if either has no rows."""
        total, at = self.predicted.sum(0), (day - self.start).days
        if not 0 <= at < len(total) or not total[at]:
            return None
        row = self.labels.index(label) if label in self.labels else None
        count = total if label is None else np.zeros(len(total)) if row is None else self.predicted[row]
        before = weekday_baseline.same_weekdays_before(at, (began - self.start).days)
        if not len(before := before[total[before] > 0]):
            return None
        usual = np.median(count[before] / (1 if label is None else total[before]))
        return Shift(
            kind,
            self.model,
            day,
            label,
            float(count[at]),
            float(total[at]),
            float(usual),
            baseline_ends=began,
        )

    def _volume_shifts(self) -> Iterator[Shift]:
        """A z-test on the square root of the count, which stabilises a Poisson count's variance."""
        total, squares = self.predicted.sum(0), self.predicted_squares.sum(0)
        size = np.log(np.where(total > 0, total, np.nan))
        baseline = weekday_baseline.median(size)
        # Twice the root of a count has a variance of 1. The baseline is a count too, which doubles that.
        z = np.sqrt(2 * ratio(total, squares)) * np.abs(np.exp(size / 2) - np.exp(baseline / 2))
        far = (np.abs(size - baseline) >= np.log(VOLUME_FACTOR) - 1e-9) & (z > _critical_z("volume_shift", 1))
        for day in np.flatnonzero(far & weekday_baseline.is_new(size, baseline) & self.wanted).tolist():
            if weekday_baseline.is_outlier(size, baseline, day):
                yield self._shift("volume_shift", day, None, total[day], total[day], np.exp(baseline[day]))

    def _prediction_shifts(self) -> Iterator[Shift]:
        """A G-test on each class's share of all predictions, labelled or not."""
        shares = _Shares(self.predicted, self.predicted_squares, self.watched)
        far = np.abs(shares.log_odds - shares.baseline_log_odds) >= np.log(SHARE_FACTOR)
        for at, day in shares.significant(far & self.wanted, "prediction_shift", self.tests):
            if weekday_baseline.is_outlier(shares.log_odds[at], shares.baseline_log_odds[at], day):
                yield self._shift("prediction_shift", day, self.watched[at], *shares.figures(at, day))

    def _prevalence_shifts(self) -> Iterator[Shift]:
        """A G-test on each class's share of the labelled rows."""
        shares = _Shares(self.support, self.support_squares, self.watched)
        low, high = wilson(ratio(shares.count, shares.total), shares.effective)
        far = (low > shares.baseline * SHARE_FACTOR) | (high < shares.baseline / SHARE_FACTOR)
        for at, day in shares.significant(far & self.wanted, "prevalence_shift", self.tests):
            label = self.watched[at]
            effects = self._effects(label, day, float(shares.baseline[at, day]))
            yield self._shift("prevalence_shift", day, label, *shares.figures(at, day), effects)

    def _effects(self, label: int, day: int, baseline_share: float) -> dict[str, Effect]:
        """By Bayes' rule, what the class's share alone does to a model whose error rates are unchanged."""
        grids = self.support, self.hits, self.predicted_labelled
        support, hits, predicted = (
            each[:, max(0, day - sudden.BASELINE_DAYS) : day].sum(1) for each in grids
        )
        rest = support.sum() - support[label]
        recall, rest_accuracy = ratio(hits[label], support[label]), ratio(hits.sum() - hits[label], rest)
        fpr = ratio(predicted[label] - hits[label], rest)
        support, hits, predicted = (each[:, day] for each in grids)
        share = np.array([baseline_share, support[label] / support.sum()])
        precision = ratio(share * recall, share * recall + (1 - share) * fpr)
        figures = {
            "precision": (*precision, ratio(hits[label], predicted[label])),
            "accuracy": (*(share * recall + (1 - share) * rest_accuracy), hits.sum() / support.sum()),
        }
        return {name: Effect(*map(float, each)) for name, each in figures.items() if np.isfinite(sum(each))}

    def _shift(
        self,
        kind: str,
        day: int,
        label: int | None,
        count: float,
        total: float,
        baseline: float,
        effects: Mapping[str, Effect] | None = None,
    ) -> Shift:
        name = None if label is None else self.labels[label]
        when = self.start + timedelta(day)
        return Shift(kind, self.model, when, name, float(count), float(total), float(baseline), effects or {})


class _Shares:
    """The watched classes' shares of each day, beside their baselines."""

    def __init__(self, counts: Floats, squares: Floats, watched: Ints) -> None:
        self.count, self.total = counts[watched], counts.sum(0)
        self.effective = ratio(self.total**2, squares.sum(0))  # Kish's effective sample size
        share = ratio(self.count, self.total)
        self.log_odds = log_odds(share * self.effective, self.effective)
        self.baseline, self.baseline_log_odds = map(weekday_baseline.median, (share, self.log_odds))
        before = np.nansum(weekday_baseline.weeks_before(self.effective), axis=0)
        self.deviance = deviance(self.baseline * before, before, share * self.effective, self.effective)

    def significant(self, far: Flags, kind: str, tests: int) -> Iterator[tuple[int, int]]:
        """(class, day) for each day on which a class is far off and significant; of several, the most so."""
        g = np.where(far & weekday_baseline.is_new(self.log_odds, self.baseline_log_odds), self.deviance, 0)
        for day in np.flatnonzero((g > _critical_z(kind, tests * len(self.count)) ** 2).any(axis=0)).tolist():
            yield int(np.nanargmax(g[:, day])), day

    def figures(self, at: int, day: int) -> tuple[float, float, float]:
        """A class's count on a day, the day's total, and the baseline's share."""
        return self.count[at, day], self.total[day], self.baseline[at, day]


def _critical_z(kind: str, tests: int) -> float:
    """With a Bonferroni correction for the number of classes that are tested."""
    return -float(normal_quantile(_ALPHAS[kind] / 2 / max(tests, 1)))
