"""A source's whole history of drops in recall, from which each night's regressions are read."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np

from baserate.config.alerts import AlertSettings
from baserate.data.figures import RecallCounts
from baserate.data.keys import VERSION
from baserate.judge.changes import causes, episodes, sudden
from baserate.judge.changes.accepted import with_restarts
from baserate.judge.changes.causes import Cause
from baserate.judge.changes.episodes import Episode
from baserate.judge.changes.series import Series, SeriesKey

_WEEK = 7


@dataclass(frozen=True)
class Regressions:
    """Every series of a source, and the causes of their drops, oldest first."""

    series: Series
    causes: list[Cause]
    version: str | None  # the segment that holds the model's version, if one does

    @classmethod
    def of(cls, series: Series, alerts: AlertSettings, has_versions: bool, level: float) -> "Regressions":
        """Replays the series from their first day. `level` scales the significance level of every test."""
        series = with_restarts(series, alerts.accept_changes)
        version = VERSION if has_versions else None
        return cls(
            series,
            causes.find(series, episodes.of_at_least(series, alerts.min_drop or 0, level), version),
            version,
        )

    @property
    def episodes(self) -> list[Episode]:
        """The causes' episodes."""
        return [cause.episode for cause in self.causes]

    def key(self, cause: Cause) -> SeriesKey:
        """The class and slice that a cause is placed in."""
        return self.series.keys[cause.episode.row]

    def began(self, cause: Cause) -> date:
        """The day on which a cause most likely began."""
        return self.series.date_of(cause.episode.began)

    def so_far(self, cause: Cause, day: int) -> tuple[RecallCounts, date]:
        """A cause's counts from its first day up to `day`, and the last of those days that has rows."""
        began = cause.episode.began
        hits, support = (each[began : day + 1] for each in self.series.daily(cause.episode.row))
        last = self.series.date_of(began + int(np.flatnonzero(support)[-1]))
        return RecallCounts(float(hits.sum()), float(support.sum())), last

    def open_on(self, day: int) -> Iterator[list[Cause]]:
        """The open causes, in groups that one event may be behind: one model's, opened within a week."""
        by_model: dict[str, list[list[Cause]]] = defaultdict(list)
        for cause in self.causes:
            if cause.is_open(day):
                groups = by_model[self.key(cause).slice.model]
                if not groups or cause.opened - groups[-1][0].opened >= _WEEK:
                    groups.append([])
                groups[-1].append(cause)
        for groups in by_model.values():
            yield from groups

    def untested(self) -> list[SeriesKey]:
        """The whole models' classes that had rows in the last week, but too little history for any test."""
        series = self.series
        rows = np.array([row for row, key in enumerate(series.keys) if key.slice.is_whole], dtype=np.int64)
        last = np.arange(max(0, series.length - 2 * sudden.BASELINE_DAYS), series.length)
        support = series.tested.grid(rows, first=int(last[0]))[1]
        for at, row in enumerate(rows.tolist()):
            support[at, last < max(series.restarts.get(row, [0]))] = 0
        tested = np.any([sudden.can_test(support, width)[:, -1] for width in sudden.WIDTHS], axis=0)
        return [series.keys[row] for row in rows[~tested & support[:, -_WEEK:].any(axis=1)]]
