"""What is worked out once from a source's whole history, however many nights are then assessed."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import pairwise

import pandas as pd

from baserate.config.alerts import AlertSettings
from baserate.config.objectives import Objectives
from baserate.data.keys import VERSION
from baserate.data.source_counts import SourceCounts
from baserate.judge.changes import shifts, weekday_baseline
from baserate.judge.changes.regressions import Regressions
from baserate.judge.changes.series import Series
from baserate.judge.compare import models
from baserate.judge.sampling.days import BiasedDays
from baserate.measure import tables
from baserate.measure.slices import MetricSettings

LONGEST_GAP_DAYS = 90


def history_start(stored: Iterable[date], last: date) -> date:
    """History starts again after a long gap, so that one row dated 1970 does not make it fifty years long."""
    days = [day for day in stored if day <= last] or [last]
    return max([days[0], *(day for before, day in pairwise(days) if (day - before).days > LONGEST_GAP_DAYS)])


@dataclass(frozen=True)
class History:
    """A source's past, up to the report's date in `counts`. Each part is computed on first use."""

    counts: SourceCounts
    alerts: AlertSettings
    judged_from: date  # the earliest day that a night will ask about

    @cached_property
    def biased_days(self) -> BiasedDays:
        """The days on which a model's labels were a biased sample."""
        source = self.counts.source
        return BiasedDays.of(self._whole_models, source, MetricSettings.of(source, Objectives()))

    @cached_property
    def regressions(self) -> Regressions:
        """Every drop in recall on the mature days, with its cause."""
        series = Series.of(
            self.biased_days.removed_from(self.counts.slices), self._start, self.counts.window.last
        )
        return Regressions.of(series, self.alerts, has_versions=bool(self.counts.source.columns.version))

    @cached_property
    def shifts(self) -> list[shifts.Shift]:
        """The days on which volume, predictions or prevalence were unusual."""
        first = max(self._start, self.judged_from - timedelta(weekday_baseline.HISTORY_DAYS))
        table = tables.between(self._whole_models, first, self.counts.window.date)
        # A biased day's labels say nothing of its prevalence, but its predictions still count.
        table = table.assign(actual=table["actual"].mask(self.biased_days.covers(table)))
        return shifts.find(table, self.counts.source.positive, self.judged_from)

    @cached_property
    def models_oldest_first(self) -> list[str]:
        """Every model, by its first day."""
        return models.oldest_first(self._whole_models)

    @cached_property
    def version_days(self) -> pd.DataFrame:
        """Each `model`, `value` of the version, and `day` that has rows."""
        slices = self.counts.slices
        named = tables.equals(slices["segment"], VERSION) & ~tables.equals(slices["value"], None)
        return tables.where(slices[["model", "value", "day"]], named).drop_duplicates()

    @cached_property
    def _start(self) -> date:
        return history_start(self.counts.thresholds, self.counts.window.last)

    @cached_property
    def _whole_models(self) -> pd.DataFrame:
        return tables.where(self.counts.slices, tables.is_whole(self.counts.slices))
