"""Decay in a model's ranking or calibration, found by the tests for a drop in recall.

Those tests take a share of some rows, and ROC AUC is one. A calibration error becomes the share whose
log-odds are minus its size, of as many rows as would give it its variance.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from baserate.config.alerts import AlertSettings
from baserate.data.keys import SliceKey
from baserate.judge.changes import episodes
from baserate.judge.changes.accepted import for_any_class, with_restarts
from baserate.judge.changes.episodes import Episode
from baserate.judge.changes.series import Series, SeriesKey
from baserate.measure import tables
from baserate.measure.arrays import Floats, Ints, ratio

SHORTEST_DAYS = 7  # one day's calibration follows that day's prevalence, and says little of the model
LEAST_AUC_DROP = 0.005
_SLOPES = (0.05, 20)  # a day's calibration slope is kept within these
_LEVEL_UNIT = 2  # in log-odds; so the mean score must be off by a factor of about 1.65 to count


def _ranking(days: pd.DataFrame) -> tuple[Floats, Floats]:
    """ROC AUC, which is about as precise as a share of the harmonic mean of the two classes' rows."""
    positives, negatives = tables.floats(days["positives"]), tables.floats(days["negatives"])
    return tables.floats(days["roc_auc"]), ratio(2 * positives * negatives, positives + negatives)


def _spread(days: pd.DataFrame) -> tuple[Floats, Floats]:
    """The logarithm of the calibration slope."""
    slope = np.clip(tables.floats(days["slope"]), *_SLOPES)
    return _as_share(np.log(slope), tables.floats(days["slope_variance"]) / np.maximum(slope, 1) ** 2)


def _level(days: pd.DataFrame) -> tuple[Floats, Floats]:
    """Calibration in the large: the log-odds of the prevalence, less those of the mean score."""
    seen, expected = (
        np.clip(tables.floats(days[name]), 1e-9, 1 - 1e-9) for name in ("prevalence", "mean_score")
    )
    error = np.log(seen / (1 - seen) * (1 - expected) / expected)
    return _as_share(error / _LEVEL_UNIT, ratio(2, _ranking(days)[1]) / _LEVEL_UNIT**2)


def _as_share(error: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """The variance is taken off the squared error, so that a thin day does not look less calibrated."""
    return 1 / (1 + np.exp(np.sqrt(np.maximum(0, error**2 - variance)))), ratio(4, variance)


# What can decay. Each gives a share and its rows for each day, and is the label of a series.
ASPECTS: dict[str, Callable[[pd.DataFrame], tuple[Floats, Floats]]] = {
    "ranking": _ranking,
    "spread": _spread,
    "level": _level,
}


@dataclass(frozen=True)
class ScoreDrops:
    """A series for each model and aspect, and their episodes, oldest first."""

    series: Series
    episodes: list[Episode]
    days: pd.DataFrame  # `SourceCounts.score_days`, on the days of `series`

    @classmethod
    def of(
        cls, days: pd.DataFrame, start: date, last: date, alerts: AlertSettings, level: float
    ) -> "ScoreDrops":
        """Replays the days from `start` to `last`. A day with only one class is left out."""
        days = tables.between(days, start, last)
        days = tables.where(days, ~np.isnan(tables.floats(days["roc_auc"])))
        series = with_restarts(_series(days, start, last), for_any_class(alerts.accept_changes))
        is_ranking = np.array([key.label == "ranking" for key in series.keys], bool)
        min_drop = is_ranking * max(alerts.min_drop or 0, LEAST_AUC_DROP)
        return cls(series, episodes.replay(series, min_drop, SHORTEST_DAYS, level), days)

    def open_on(self, day: int) -> Iterator[tuple[SeriesKey, Episode]]:
        """The episodes that are open on a day."""
        return (
            (self.series.keys[each.row], each) for each in self.episodes if each.opened <= day < each.closed
        )

    def mean(self, row: int, column: str, days: Ints) -> float:
        """The mean of one of `days`' columns over some days of a series, weighted as the test weighs them."""
        day = tables.days(self.days, self.series.start)
        is_own = tables.equals(self.days["model"], self.series.keys[row].slice.model)
        weights = self.series.daily(row)[1][day] * (is_own & np.isin(day, days))
        return float(ratio(np.nansum(tables.floats(self.days[column]) * weights), weights.sum()))


def _series(days: pd.DataFrame, start: date, last: date) -> Series:
    models, length = tables.Groups.of(days, ["model"]), max(0, (last - start).days + 1)
    hits, support = np.zeros((2, len(ASPECTS), len(models.member), length))
    for at, aspect in enumerate(ASPECTS.values()):
        share, rows = aspect(days)
        place, is_known = (at, models.number, tables.days(days, start)), ~np.isnan(share * rows)
        hits[place], support[place] = np.where(is_known, [share * rows, rows], 0)
    keys = [
        SeriesKey(SliceKey(model), aspect)
        for aspect in ASPECTS
        for model in tables.plain(days["model"], models.member)
    ]
    return Series.from_grid(keys, start, hits.reshape(len(keys), length), support.reshape(len(keys), length))
