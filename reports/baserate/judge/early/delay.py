"""How far the labels that come after `label_delay_days` move a day's figures, and what delay would do."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from baserate.data.source_counts import SourceCounts
from baserate.judge.label_feed import silent_days
from baserate.measure import tables
from baserate.measure.arrays import ratio
from baserate.measure.forecast.cells import UNBOUNDED, Expected, metrics_for, value_of
from baserate.measure.forecast.chain_ladder import PACE_DAYS, Triangle

LEAST_SHIFT = 0.02  # in a figure, for the delay to be too short
HARMLESS_SHIFT = LEAST_SHIFT / 2
_LEAST_Z = 4
_FEWEST_LATE = 20
_NEARLY_ALL = 0.9  # of the labels: with so many late, the newest mature days have next to none
_MOST_OF_THE_ROWS = 1.1  # that the ladder may expect a label for
_OLDEST = 365  # days; a label that takes longer is not looked for


class Lateness(NamedTuple):
    """The figure that late labels move most."""

    metric: str
    at_delay: float
    in_the_end: float
    late_share: float  # of the labels
    is_significant: bool
    enough_days: int  # a delay after which no figure moves by `HARMLESS_SHIFT`
    is_settled: bool  # the history is long enough to show that no more labels follow

    @property
    def is_clear(self) -> bool:
        """Whether it is enough to call the delay too short."""
        return self.is_significant and self.matters(LEAST_SHIFT)

    def matters(self, least_shift: float) -> bool:
        """Whether the figure moves this far, or nearly every label is late."""
        return abs(self.in_the_end - self.at_delay) >= least_shift or self.late_share >= _NEARLY_ALL


@dataclass(frozen=True)
class Delays:
    """The labels of all of a source's models, by day and age."""

    triangle: Triangle
    start: date
    delay: int
    metrics: list[str]
    models: int

    @classmethod
    def of(cls, ages: pd.DataFrame, counts: SourceCounts) -> "Delays | None":
        """From the part of `counts.ages` that is to be used. None if no label came after the delay."""
        delay, positive = counts.source.label_delay_days, counts.source.positive
        oldest = min(int(np.nanmax(tables.floats(ages["label_age"]), initial=0)), _OLDEST)
        if oldest <= delay:
            return None
        start = ages["day"].min().date()
        is_silent = silent_days(counts.label_feed, start, (counts.window.date - start).days + 1)
        triangle = Triangle.of(ages, start, is_silent, oldest, positive)
        return cls(triangle, start, delay, metrics_for(positive), ages["model"].nunique())

    def on(self, night: date) -> Lateness | None:
        """As it could be seen on a night, by a chain ladder over the labels of the weeks before."""
        triangle, last = self.triangle, (night - self.start).days
        days = np.arange(max(last - max(PACE_DAYS, triangle.oldest), 0), last + 1)
        if last <= self.delay or not (rows := triangle.rows[days]).any():
            return None
        complete, ages = triangle.completion(np.array([last]))[0], np.minimum(last - days, triangle.oldest)
        # The Cape Cod method: the labels so far, over the rows that they should have covered by now.
        covered = (rows[..., None] * complete[ages]).sum(0)
        seen, total = triangle.arrived[days, ages].sum(0), rows.sum(0)
        final = ratio(seen, covered, 0) * total[:, None]
        if (final.sum(-1) > _MOST_OF_THE_ROWS * total).any():  # as when old labels are stamped again
            return None
        by_age = triangle.with_assumed(final * complete, total)
        figures = np.array([value_of(name, by_age) for name in self.metrics])
        shifts = np.nan_to_num(np.abs(figures - figures[:, -1:]))
        worst, early = int(shifts[:, self.delay].argmax()), complete[self.delay]
        # Each label is early or late by chance, and several models share one label.
        variance = final * early * (1 - early) * triangle.unit[:, None] * self.models
        has_assumed = triangle.assumed is not None
        variance = variance if triangle.assumed is None else np.where(triangle.assumed, UNBOUNDED, variance)
        _, noise = Expected(by_age[self.delay], variance, np.full(3, has_assumed)).of(self.metrics[worst])
        late = (seen - triangle.arrived[days, np.minimum(ages, self.delay)].sum(0)) / triangle.unit[:, None]
        late_shares = ratio((final * (1 - complete)).sum((-2, -1)), final.sum(), 0)
        is_bare = late_shares[self.delay] >= _NEARLY_ALL
        is_too_soon = (shifts.max(0) >= HARMLESS_SHIFT) | (is_bare & (late_shares > 1 - _NEARLY_ALL))
        enough = int(np.flatnonzero(is_too_soon).max(initial=-1)) + 1
        return Lateness(
            metric=self.metrics[worst],
            at_delay=float(figures[worst, self.delay]),
            in_the_end=float(figures[worst, -1]),
            late_share=float(late_shares[self.delay]),
            is_significant=late.sum() >= _FEWEST_LATE * self.models
            and (is_bare or shifts[worst, self.delay] ** 2 > _LEAST_Z**2 * noise),
            enough_days=enough,
            is_settled=2 * enough <= last,
        )
