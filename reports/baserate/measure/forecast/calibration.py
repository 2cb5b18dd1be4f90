"""Confidence-based estimation: each row is positive as often as mature rows with its score were."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from baserate.data.source_counts import SourceInfo
from baserate.measure import tables
from baserate.measure.arrays import Flags, Floats, Ints, ratio, sums
from baserate.measure.forecast import cells
from baserate.measure.forecast.cells import OTHER, POSITIVE, RIGHT, UNBOUNDED, WRONG, Expected

_LEAST_SCORED = 0.95  # of a day's rows
_MOST_CHANGE, _FEWEST_POSITIVES = 4, 10  # in the prevalence that a day's scores imply; and to tell


@dataclass(frozen=True)
class ScoreBins:
    """One model's rows by day and score bin, in the order of their days. Days are numbered from 0."""

    starts: Ints  # the position of each day's first entry, and then the end
    bin: Ints
    side: Ints
    volume: Floats
    squares: Floats
    labelled: Floats
    positives: Floats
    matured: Floats  # by day: the cells of its labelled rows
    is_scored: Flags  # by day

    @classmethod
    def of(
        cls, scores: pd.DataFrame, whole: pd.DataFrame, start: date, days: int, source: SourceInfo
    ) -> "ScoreBins":
        """From one model's `SourceCounts.scores` and whole `slices`, with no day before `start`."""
        positive, unknown = source.positive, source.unknown_answers
        scores = scores.take(np.argsort(tables.days(scores, start), kind="stable"))
        day, weight = tables.days(scores, start), tables.floats(scores["weight"])
        labelled, scored = tables.labelled(whole), sums(day, scores["n"], days)
        outcomes = cells.sides(labelled, positive, unknown), cells.outcomes(labelled, positive)
        return cls(
            starts=np.searchsorted(day, np.arange(days + 1)),
            bin=tables.codes(scores["edge"]),
            side=cells.sides(scores, positive, unknown),
            volume=tables.floats(scores["volume"]),
            squares=tables.floats(scores["volume_squares"]),
            labelled=weight * tables.is_labelled(scores),
            positives=weight * tables.equals(scores["actual"], positive),
            matured=cells.summed(
                tables.days(labelled, start), *outcomes, tables.floats(labelled["weight"]), days
            ),
            is_scored=scored
            >= np.maximum(_LEAST_SCORED * sums(tables.days(whole, start), whole["n"], days), 1),
        )

    def expected(self, days: Ints, learn: Ints) -> Expected:
        """Some days' cells, by the calibration of the days in `learn`.

        Scores that imply a very different prevalence have more likely changed their meaning, and give none.
        """
        first, end = int(days.min()), int(days.max()) + 1
        rows = slice(self.starts[first], self.starts[end])
        chance = self._calibration(learn)[self.bin[rows]]
        place = np.repeat(np.arange(end - first), np.diff(self.starts[first : end + 1])) * 3 + self.side[rows]
        total, positives, spread = (
            sums(place, each, (end - first) * 3).reshape(-1, 3)[days - first]
            for each in (
                self.volume[rows],
                self.volume[rows] * chance,
                self.squares[rows] * chance * (1 - chance),
            )
        )
        # With more classes, the other rows are confused among themselves as often as they were.
        before = self.matured[learn].sum(0)
        confused = np.ones(3)  # an unknown answer is set apart, and is always wrong
        confused[OTHER] = ratio(before[OTHER, WRONG], before[OTHER, RIGHT] + before[OTHER, WRONG], 0)
        mean, variance = np.zeros((2, len(days), 3, 3))
        mean[..., POSITIVE], variance[..., POSITIVE] = positives, spread
        mean[..., WRONG] = variance[..., WRONG] = (total - positives) * confused
        mean[..., RIGHT] = (total - positives) * (1 - confused)
        variance[:, :OTHER, WRONG] = variance[:, OTHER, RIGHT] = UNBOUNDED
        fewer, more = np.sort(
            [positives.sum(1), total.sum(1) * ratio(before[:, POSITIVE].sum(), before.sum())], 0
        )
        is_usable = self.is_scored[days] & ((more < _FEWEST_POSITIVES) | (more <= _MOST_CHANGE * fewer))
        return Expected(np.where(is_usable[:, None, None], mean, np.nan), variance, np.ones(3, bool))

    def _calibration(self, days: Ints) -> Floats:
        """The share of positives in each bin, by isotonic regression. Empty bins are interpolated."""
        from scipy.optimize import isotonic_regression

        rows = np.concatenate([np.arange(self.starts[day], self.starts[day + 1]) for day in days])
        size = int(self.bin.max(initial=0)) + 1
        labelled, positives = (
            sums(self.bin[rows], each[rows], size) for each in (self.labelled, self.positives)
        )
        if not len(seen := np.flatnonzero(labelled)):
            return np.full(size, np.nan)
        fitted = isotonic_regression(positives[seen] / labelled[seen], weights=labelled[seen]).x
        return np.asarray(np.interp(np.arange(size), seen, np.clip(fitted, 0, 1)))
