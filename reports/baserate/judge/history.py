"""What is worked out once from a source's whole history, however many nights are then assessed."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from itertools import pairwise
from operator import attrgetter

import numpy as np
import pandas as pd

from baserate.config.alerts import AlertSettings
from baserate.config.objectives import Objectives
from baserate.data.keys import VERSION
from baserate.data.row_totals import Outcome
from baserate.data.source_counts import SourceCounts
from baserate.data.window import Window
from baserate.judge.changes import shifts, weekday_baseline
from baserate.judge.changes.coverage import CoverageShifts
from baserate.judge.changes.cuts import Cuts
from baserate.judge.changes.regressions import Regressions
from baserate.judge.changes.score_drops import ScoreDrops
from baserate.judge.changes.series import Series
from baserate.judge.changes.values.watch import ValueShifts
from baserate.judge.compare import models
from baserate.judge.compare.drift import Drift
from baserate.judge.compare.versions import VersionDays
from baserate.judge.early.delay import Delays
from baserate.judge.early.drops import EarlyDrops
from baserate.judge.label_feed import fault_in_times
from baserate.judge.sampling.days import BiasedDays
from baserate.measure import tables
from baserate.measure.arrays import Floats, Ints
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
    objectives: Objectives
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
        source = self.counts.source
        return Regressions.of(series, self.alerts, bool(source.columns.version), 1 / source.tests)

    @cached_property
    def coverage_shifts(self) -> CoverageShifts:
        """Every change in the share of rows that get an answer. Only a source that abstains has them."""
        return CoverageShifts.of(self.counts, self._start_with_provisional, self.alerts)

    @cached_property
    def score_drops(self) -> ScoreDrops | None:
        """Every decay in ranking or calibration on the mature days."""
        if (days := self.counts.score_days) is None:
            return None
        return ScoreDrops.of(
            self.biased_days.removed_from(days),
            self._start,
            self.counts.window.last,
            self.alerts,
            1 / self.counts.source.tests,
        )

    @cached_property
    def early_drops(self) -> EarlyDrops | None:
        """Every drop in recall among the labels that came within a few days."""
        if self._ages is None or not self.counts.source.label_delay_days or fault_in_times(self._ages):
            return None
        return EarlyDrops.of(self._ages, self.counts, self.alerts)

    @cached_property
    def delays(self) -> Delays | None:
        """How long labels take, if any take longer than `label_delay_days`."""
        return None if self._ages is None else Delays.of(self._ages, self.counts)

    def outcomes(self, window: Window) -> list[Outcome]:
        """`counts.outcomes` from a window's first day to its report's date."""
        every, day = self._outcomes, attrgetter("day")
        return every[bisect_left(every, window.first, key=day) : bisect_right(every, window.date, key=day)]

    def ranks_well_daily(self, model: str, window: Window) -> bool:
        """Whether a model's daily ROC AUC averages over a half in a window. A day without one counts as 0."""
        if model not in self._daily_auc:
            return False
        day, auc, rows = self._daily_auc[model]
        rows = rows * ((day >= window.first.toordinal()) & (day <= window.last.toordinal()))
        return bool(np.nansum(auc * rows) > rows.sum() / 2)

    @cached_property
    def cuts(self) -> dict[str, Cuts]:
        """How each threshold fits the decisions, for the models that no one threshold explains."""
        table = self.counts.decisions
        return {} if table is None else {model: Cuts.of(own) for model, own in tables.by_model(table)}

    @cached_property
    def traffic(self) -> dict[str, shifts.ModelDays]:
        """Each model's rows by day and class, from as far back as a shift can look."""
        first = max(self._start, self.judged_from - timedelta(weekday_baseline.HISTORY_DAYS))
        table = tables.between(self._whole_traffic, first, self.counts.window.date)
        # A biased day's labels say nothing of its prevalence, but its predictions still count.
        table = table.assign(actual=table["actual"].mask(self.biased_days.covers(table)))
        positive = self.counts.source.positive
        return {
            model: shifts.ModelDays(model, own, positive, self.judged_from, self.counts.source.tests)
            for model, own in tables.by_model(table)
        }

    @cached_property
    def shifts(self) -> list[shifts.Shift]:
        """The days on which volume, predictions or prevalence were unusual."""
        return [shift for days in self.traffic.values() for shift in days.shifts()]

    @cached_property
    def value_shifts(self) -> ValueShifts:
        """Every change in one segment value's predictions or rows, on mature days or not."""
        counts, start, last = self.counts, self._start_with_provisional, self.counts.window.date
        source, accepted = counts.source, self.alerts.accept_changes
        return ValueShifts.of(counts.traffic, start, last, source.positive, accepted, source.tests)

    @cached_property
    def model_days(self) -> dict[str, list[date]]:
        """Each model's days with rows, in order."""
        found = defaultdict(list)
        for model, day in tables.distinct(self._whole_traffic, ["model", "day"])[0].to_numpy():
            found[model].append(day)
        return dict(found)

    @cached_property
    def models_oldest_first(self) -> list[str]:
        """Every model, by its first day."""
        return models.oldest_first(self._whole_models)

    @cached_property
    def version_days(self) -> VersionDays:
        """Each model's versions, with their days."""
        slices = self.counts.slices
        named = tables.equals(slices["segment"], VERSION) & ~tables.equals(slices["value"], None)
        found: dict[str, dict[str, list[date]]] = defaultdict(lambda: defaultdict(list))
        keys, _ = tables.distinct(tables.where(slices, named), ["model", "value", "day"])
        for model, version, day in keys.to_numpy():
            found[model][version].append(day)
        return found

    @cached_property
    def drift(self) -> Drift:
        """How each model's figures move from period to period."""
        return Drift(self.biased_days.removed_from(self._whole_models), self.comparison_settings)

    @property
    def comparison_settings(self) -> MetricSettings:
        """The settings for comparing models and versions, whose counts hold no costs."""
        return replace(MetricSettings.of(self.counts.source, self.objectives), costs=None)

    @cached_property
    def _daily_auc(self) -> dict[str, tuple[Ints, Floats, Floats]]:
        """For each model: its days as ordinals, their ROC AUC, and their rows."""
        table = self.counts.score_days
        return {
            model: (
                tables.days(own, date.min) + 1,
                tables.floats(own["roc_auc"]),
                np.nansum(own[["positives", "negatives"]], axis=1),
            )
            for model, own in (() if table is None else tables.by_model(table))
        }

    @cached_property
    def _outcomes(self) -> list[Outcome]:
        return sorted(self.counts.outcomes, key=attrgetter("day"))

    @cached_property
    def _start(self) -> date:
        """The first day of the history of mature days."""
        return history_start(self.counts.thresholds, self.counts.window.last)

    @cached_property
    def _start_with_provisional(self) -> date:
        """The first day of the history that runs to the report's date."""
        return history_start(self.counts.thresholds, self.counts.window.date)

    @cached_property
    def _ages(self) -> pd.DataFrame | None:
        if (ages := self.counts.ages) is None:
            return None
        ages = tables.between(ages, self._start_with_provisional, self.counts.window.date)
        return ages if len(ages) else None

    @cached_property
    def _whole_models(self) -> pd.DataFrame:
        return tables.whole_models(self.counts.slices)

    @cached_property
    def _whole_traffic(self) -> pd.DataFrame:
        if (table := self.counts.traffic) is self.counts.slices:
            return self._whole_models
        return tables.whole_models(table)
