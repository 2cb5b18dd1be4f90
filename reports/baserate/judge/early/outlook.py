"""Each model's estimates for its provisional days, or the reasons why there are none."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property

import numpy as np
import pandas as pd

from baserate import formatting as fmt
from baserate.data.figures import Figure
from baserate.data.forecasts import BASES, Forecast, Method, Outlook
from baserate.data.keys import VERSION
from baserate.data.source_counts import SourceCounts
from baserate.judge.early.methods import ByArrival, ByScores, Calendar, Estimator
from baserate.judge.early.record import FEWEST_DAYS, Errors, Replay
from baserate.judge.label_feed import fault_in_times, silent_days, stalled_since
from baserate.measure import tables
from baserate.measure.arrays import Floats, Ints
from baserate.measure.distributions import Z
from baserate.measure.forecast.calibration import ScoreBins
from baserate.measure.forecast.cells import Expected, metrics_for
from baserate.measure.forecast.chain_ladder import Triangle

_LEAST_OF_A_VERSION = 0.05  # of the newest day's rows, for a version to matter
_LASTING_ERROR = 0.5  # the share of a day's extra variance that does not average out over many days
_UNUSABLE: dict[Method, str] = {
    "arrival": "Too few of the labels have come.",
    "scores": "The scores are missing, or far from those of the mature days.",
}
_LATE = "`label_delay_days` is too short, so the mature days that it would learn from still lack labels."
_UNFAIR = "Its mature labels are not a fair sample."


def outlooks(counts: SourceCounts, unfair: Collection[str], is_late: bool = False) -> dict[str, Outlook]:
    """For each model that has rows on the window's provisional days, of which there must be some.

    The mature labels cannot be learnt from if a model's are `unfair`, or the source's delay is too short.
    """
    window = counts.window
    found = {}
    scores = None if counts.scores is None else pd.concat([counts.earlier_scores, counts.scores])
    is_wanted = tables.is_whole(counts.slices) | tables.equals(counts.slices["segment"], VERSION)
    ages_of, scores_of = (
        {} if each is None else dict(tables.by_model(each)) for each in (counts.ages, scores)
    )
    for model, slices in tables.by_model(tables.where(counts.slices, is_wanted)):
        if not tables.is_between(slices, window.provisional[0], window.date).any():
            continue
        if counts.source.is_of_all_tags:  # each tag has its own
            found[model] = Outlook()
        elif is_late or model in unfair:
            reasons = (_LATE if is_late else _UNFAIR,)
            found[model] = Outlook(withheld=dict.fromkeys(metrics_for(counts.source.positive), reasons))
        else:
            found[model] = _Model(counts, slices, ages_of.get(model), scores_of.get(model)).outlook()
    return found


@dataclass(frozen=True)
class _Model:
    """One model's counts. Days are numbered from `start`."""

    counts: SourceCounts
    slices: pd.DataFrame  # whole, and by version
    ages: pd.DataFrame | None
    scores: pd.DataFrame | None

    def outlook(self) -> Outlook:
        source = self.counts.source
        forecasts, reasons = defaultdict[str, list[Forecast]](list), defaultdict[str, list[str]](list)
        for metric, result in self._results():
            if isinstance(result, Forecast):
                forecasts[metric].append(result)
            elif result not in reasons[metric]:
                reasons[metric].append(result)
        lacking = [f"An estimate needs a score{'' if source.is_sampled else ', or `labels.time`'}."]
        withheld = (each for each in metrics_for(source.positive) if each not in forecasts)
        return Outlook(dict(forecasts), {each: reasons[each] or lacking for each in withheld})

    def _results(self) -> Iterator[tuple[str, Forecast | str]]:
        """For each method and metric, the better method first: a forecast, or why there is none."""
        source, methods = self.counts.source, dict[Method, Estimator | str]()
        if self.counts.ages is not None:
            methods["arrival"] = self._by_arrival()
        if source.has_scores and source.positive is not None:
            methods["scores"] = self._by_scores()
        for name, method in methods.items():
            if isinstance(method, str):
                yield from ((metric, method) for metric in metrics_for(source.positive))
                continue
            replay, expected = Replay.of(method), method.tonight()
            for metric in metrics_for(source.positive):
                yield metric, self._forecast(name, method.calendar, expected, metric, replay.errors(metric))

    def _by_arrival(self) -> Estimator | str:
        if last := stalled_since(self.counts.label_feed, self.counts.window.date):
            return f"No label has come since {fmt.day(last)}."
        if self.ages is None:
            return _too_young(0)
        ages, feed = tables.between(self.ages, self.start, self.counts.window.date), self.counts.label_feed
        if fault := fault_in_times(ages):
            return fault
        calendar = self._calendar(ages)
        is_silent = silent_days(feed, self.start, calendar.night + 1)
        # A day that matured while the feed was down did not yet have its labels.
        calendar = replace(calendar, mature=calendar.mature[~is_silent[calendar.mature + calendar.delay]])
        if len(calendar.mature) < FEWEST_DAYS:
            return _too_young(len(calendar.mature))
        triangle = Triangle.of(ages, self.start, is_silent, calendar.delay, self.counts.source.positive)
        return ByArrival(calendar, triangle, np.array([(day - self.start).days for day in feed], int))

    def _by_scores(self) -> Estimator | str:
        if self.scores is None:
            return "Its rows have no scores."
        scores, whole = (
            tables.between(each, self.start, self.counts.window.date)
            for each in (self.scores, tables.whole_models(self.slices))
        )
        calendar = self._calendar(scores)
        if len(calendar.mature) < FEWEST_DAYS:
            return _too_young(len(calendar.mature))
        if self.counts.source.columns.version:
            newest, days = self._days_like_the_newest()
            mature, provisional = (
                np.intersect1d(each, days) for each in (calendar.mature, calendar.provisional)
            )
            calendar = replace(calendar, mature=mature, provisional=provisional)
            if len(calendar.mature) < FEWEST_DAYS or not len(calendar.provisional):
                return f"Version {fmt.name(newest)} is too new for its scores to have been checked."
        return ByScores(
            calendar, ScoreBins.of(scores, whole, self.start, calendar.night + 1, self.counts.source)
        )

    def _forecast(
        self, name: Method, calendar: Calendar, expected: Expected, metric: str, errors: Errors
    ) -> Forecast | str:
        if errors.days < FEWEST_DAYS:
            return "Too few matured days had that figure, or enough labels in time, to check an estimate on."
        record = errors.record
        if errors.is_poor:
            unchanged = f"{100 * record.unchanged_error:.1f}"
            return f"An estimate from {BASES[name]} was {record}, and assuming no change by {unchanged}."
        days, (value, variance) = calendar.provisional, expected.of(metric)
        extra = errors.extra_variance[np.minimum(calendar.night - days, len(errors.extra_variance) - 1)]
        if not (shown := np.isfinite(value + variance + extra)).any():
            return _UNUSABLE[name]
        figures = zip(days[shown].tolist(), value[shown], (variance + extra)[shown], strict=True)
        daily = {self.start + timedelta(day): _figure(*each) for day, *each in figures}
        overall, counting = expected.pooled(metric, shown)
        return Forecast(name, daily, _figure(overall, counting + _pooled_extra(extra[shown])), record)

    @cached_property
    def start(self) -> date:
        return self.counts.window.estimated_from

    def _calendar(self, table: pd.DataFrame) -> Calendar:
        window, day = self.counts.window, tables.days(table, self.start)
        night, delay = (window.date - self.start).days, (window.date - window.mature_through).days
        has_labels = tables.is_labelled(table) & (tables.floats(table["n"]) > 0)
        mature = np.unique(day[has_labels & (day <= night - delay)])
        return Calendar(mature, np.unique(day[day > night - delay]), night, delay)

    def _days_like_the_newest(self) -> tuple[str | None, Ints]:
        """The youngest of the newest day's versions, and the days on which just those versions ran."""
        table = tables.between(self.slices, self.start, self.counts.window.date)
        rows = tables.sum_by(tables.where(table, ~tables.is_whole(table)), ["day", "value"], ["n"])
        rows = rows[rows["n"] >= _LEAST_OF_A_VERSION * rows.groupby("day")["n"].transform("sum")]
        running: dict[int, set[str | None]] = defaultdict(set)
        versions = tables.plain(rows["value"], np.arange(len(rows))).tolist()
        for day, version in zip(tables.days(rows, self.start).tolist(), versions, strict=True):
            running[day].add(version)
        newest = running[max(running, default=0)]
        youngest = max(newest, key=versions.index, default=None)
        return youngest, np.array([day for day, own in running.items() if own == newest], int)


def _too_young(days: int) -> str:
    return f"An estimate must first be checked on {FEWEST_DAYS} matured days, and it has {days or 'none'}."


def _pooled_extra(extra: Floats) -> float:
    """The variance that the days' unexplained errors leave in their mean."""
    return float(
        _LASTING_ERROR * np.sqrt(extra).mean() ** 2 + (1 - _LASTING_ERROR) * extra.mean() / len(extra)
    )


def _figure(value: float, variance: float) -> Figure:
    margin = Z * float(np.sqrt(variance))
    return Figure(float(value), max(float(value) - margin, 0), min(float(value) + margin, 1))
