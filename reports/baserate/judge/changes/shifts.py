"""Days on which a model's traffic, its answers or the truth were far from the usual for such a day."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd

from baserate.judge.changes import drops, usual
from baserate.judge.changes.series import deviance, log_odds
from baserate.measure.arrays import Flags, Floats, ratio
from baserate.measure.distributions import normal_quantile
from baserate.measure.intervals import wilson

VOLUME_FACTOR, SHARE_FACTOR = 2.0, 1.5
_BY_CHANCE = {"volume_shift": 1e-6, "prediction_shift": 1e-5, "prevalence_shift": 1e-3}  # for one model's day
_SUMS = ("support", "support_squares", "hits", "called", "answers", "answer_squares")

# For prevalence, by metric: its figure on a usual day, what the shift alone makes of it, and what it was.
Effects = dict[str, tuple[float, float, float]]


@dataclass(frozen=True)
class Shift:
    kind: str
    model: str
    day: date
    label: str | None  # None for volume
    count: float
    total: float
    usual: float  # a share of the total; for volume, a count
    effects: Effects

    @property
    def now(self) -> float:
        return self.count if self.label is None else self.count / self.total

    @property
    def is_up(self) -> bool:
        return self.now > self.usual


def find(classes: pd.DataFrame, positive: str | None, first: date) -> list[Shift]:
    """The shifts from day `first` on, at most one of a kind for each model and day.

    `classes` has a row for each day, model and label, with the weight of its true rows (`support`), of those
    found (`hits`), of the labelled rows given it (`called`) and of all rows given it (`answers`).
    """
    found = []
    for model, rows in classes.groupby("model", sort=True):
        days = _Days(str(model), rows, positive, first)
        found += [*days.volume(), *days.predictions(), *days.prevalence()]
    return found


class _Days:
    """One model's sums, each with a row for a label and a column for a day."""

    def __init__(self, model: str, rows: pd.DataFrame, positive: str | None, first: date) -> None:
        days = rows["day"].to_numpy("datetime64[D]")
        day = (days - days.min()).astype(int)
        label, labels = pd.factorize(rows["label"], sort=True)
        self.model, self.start, self.labels = model, days.min().item(), [str(each) for each in labels]
        self.wanted = np.arange(day.max() + 1) >= (first - self.start).days
        self.watched = np.flatnonzero([positive in (None, each) for each in self.labels])
        self.sums: dict[str, Floats] = {name: np.zeros((len(labels), day.max() + 1)) for name in _SUMS}
        for name, grid in self.sums.items():
            grid[label, day] = rows[name].to_numpy(float)

    def volume(self) -> Iterator[Shift]:
        total, squares = self.sums["answers"].sum(0), self.sums["answer_squares"].sum(0)
        size = np.log(np.where(total > 0, total, np.nan))
        level = usual.level(size)
        # Twice the root of a count has unit variance. The usual level is a count too, so halve the square.
        z = np.sqrt(2 * ratio(total, squares)) * np.abs(np.exp(size / 2) - np.exp(level / 2))
        far = (np.abs(size - level) >= np.log(VOLUME_FACTOR) - 1e-9) & (z > self._z("volume_shift", 1))
        for day in np.flatnonzero(far & usual.is_news(size, level) & self.wanted).tolist():
            if usual.is_beyond_spread(size, level, day):
                yield self._shift("volume_shift", day, None, total[day], total[day], np.exp(level[day]))

    def predictions(self) -> Iterator[Shift]:
        shares = _Shares(self.sums["answers"], self.sums["answer_squares"], self.watched)
        far = np.abs(shares.odds - shares.level) >= np.log(SHARE_FACTOR)
        for at, day in shares.strongest(far & self.wanted, self._z("prediction_shift", len(self.watched))):
            if usual.is_beyond_spread(shares.odds[at], shares.level[at], day):
                yield self._shift("prediction_shift", day, self.watched[at], *shares.figures(at, day))

    def prevalence(self) -> Iterator[Shift]:
        shares = _Shares(self.sums["support"], self.sums["support_squares"], self.watched)
        low, high = wilson(ratio(shares.count, shares.total), shares.effective)
        far = (low > shares.usual * SHARE_FACTOR) | (high < shares.usual / SHARE_FACTOR)
        for at, day in shares.strongest(far & self.wanted, self._z("prevalence_shift", len(self.watched))):
            label = self.watched[at]
            effects = self._effects(label, day, float(shares.usual[at, day]))
            yield self._shift("prevalence_shift", day, label, *shares.figures(at, day), effects)

    def _effects(self, label: int, day: int, usual_share: float) -> Effects:
        """What the class's share alone does to a model whose error rates stay as they were."""
        before = slice(max(0, day - drops.BASELINE_DAYS), day)
        support, hits, called = (self.sums[name][:, before].sum(1) for name in ("support", "hits", "called"))
        rest = support.sum() - support[label]
        recall, right = ratio(hits[label], support[label]), ratio(hits.sum() - hits[label], rest)
        false_alarms = ratio(called[label] - hits[label], rest)
        support, hits, called = (self.sums[name][:, day] for name in ("support", "hits", "called"))
        share = np.array([usual_share, support[label] / support.sum()])
        precision = ratio(share * recall, share * recall + (1 - share) * false_alarms)
        figures = {
            "precision": (*precision, ratio(hits[label], called[label])),
            "accuracy": (*(share * recall + (1 - share) * right), hits.sum() / support.sum()),
        }
        return {
            name: (float(a), float(b), float(c))
            for name, (a, b, c) in figures.items()
            if np.isfinite(a + b + c)
        }

    def _shift(
        self,
        kind: str,
        day: int,
        label: int | None,
        count: float,
        total: float,
        level: float,
        effects: Effects | None = None,
    ) -> Shift:
        name = None if label is None else self.labels[label]
        when = self.start + timedelta(day)
        return Shift(kind, self.model, when, name, float(count), float(total), float(level), effects or {})

    @staticmethod
    def _z(kind: str, tried: int) -> float:
        return -float(normal_quantile(_BY_CHANCE[kind] / 2 / max(tried, 1)))


class _Shares:
    """The watched labels' shares of each day, beside the usual ones."""

    def __init__(self, counts: Floats, squares: Floats, watched: np.ndarray) -> None:
        self.count, self.total = counts[watched], counts.sum(0)
        self.effective = ratio(self.total**2, squares.sum(0))
        share = ratio(self.count, self.total)
        self.odds = log_odds(share * self.effective, self.effective)
        self.level, self.usual = usual.level(self.odds), usual.level(share)
        before = np.nansum(usual.weeks_before(self.effective), axis=0)
        self.strength = deviance(self.usual * before, before, share * self.effective, self.effective)

    def strongest(self, far: Flags, z: float) -> Iterator[tuple[int, int]]:
        """(label, day) for each day on which a label is far off, beyond counting noise."""
        strength = np.where(far & usual.is_news(self.odds, self.level), self.strength, 0)
        for day in np.flatnonzero((strength > z**2).any(axis=0)).tolist():
            yield int(np.nanargmax(strength[:, day])), day

    def figures(self, at: int, day: int) -> tuple[float, float, float]:
        return self.count[at, day], self.total[day], self.usual[at, day]
