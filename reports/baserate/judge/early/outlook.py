"""Each model's estimates for its provisional days, or the reasons why there are none."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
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
from baserate.judge.label_feed import stalled_since
from baserate.measure import tables
from baserate.measure.arrays import Floats
from baserate.measure.distributions import Z
from baserate.measure.forecast.calibration import ScoreBins
from baserate.measure.forecast.cells import Expected, metrics_for
from baserate.measure.forecast.chain_ladder import Triangle

_LEAST_OF_A_VERSION = 0.05  # of the newest day's rows, for a version to matter
_LASTING_ERROR = 0.5  # the share of a day's extra variance that does not average out over many days
_UNFAIR = "Its mature labels are not a fair sample."


def outlooks(counts: SourceCounts, unfair: set[str]) -> dict[str, Outlook]:
    """For each model that has provisional rows. The `unfair` ones have labels that cannot be learnt from."""
    window = counts.window
    if not window.provisional:
        return {}
    found = {}
    scores = None if counts.scores is None else pd.concat([counts.earlier_scores, counts.scores])
    is_wanted = tables.is_whole(counts.slices) | tables.equals(counts.slices["segment"], VERSION)
    ages_of, scores_of = (
        {} if each is None else dict(tables.by_model(each)) for each in (counts.ages, scores)
    )
    for model, slices in tables.by_model(tables.where(counts.slices, is_wanted)):
        if not tables.is_between(slices, window.provisional[0], window.date).any():
            continue
        if model in unfair:
            found[model] = Outlook(withheld=dict.fromkeys(metrics_for(counts.source.positive), (_UNFAIR,)))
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
            methods["scores"] = self._by_scores(source.positive)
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
        ages = tables.between(self.ages, self.start, self.counts.window.date)
        calendar = self._calendar(ages, self.start)
        if len(calendar.mature) < FEWEST_DAYS:
            return _too_young(len(calendar.mature))
        positive = self.counts.source.positive
        triangle = Triangle.of(ages, self.start, calendar.night + 1, calendar.delay, positive)
        return ByArrival(
            calendar, triangle, np.array([(day - self.start).days for day in self.counts.label_feed], int)
        )

    def _by_scores(self, positive: str) -> Estimator | str:
        if self.scores is None:
            return "Its rows have no scores."
        scores, whole = (
            tables.between(each, self.start, self.counts.window.date)
            for each in (self.scores, tables.where(self.slices, tables.is_whole(self.slices)))
        )
        version, since = self._newest_version()
        calendar = self._calendar(scores, max(since, self.start))
        if len(calendar.mature) < FEWEST_DAYS:
            if len(self._calendar(scores, self.start).mature) < FEWEST_DAYS:
                return _too_young(len(calendar.mature))
            return (
                f"Version {fmt.name(version)} began on {fmt.day(since)}, and its scores are not yet checked."
            )
        return ByScores(calendar, ScoreBins.of(scores, whole, self.start, calendar.night + 1, positive))

    def _forecast(
        self, name: Method, calendar: Calendar, expected: Expected, metric: str, errors: Errors
    ) -> Forecast | str:
        if errors.days < FEWEST_DAYS:
            return "Too few matured days have both that figure and an estimate of it."
        record = errors.record
        if errors.is_poor:
            unchanged = f"{100 * record.unchanged_error:.1f}"
            return f"An estimate from {BASES[name]} was {record}, and assuming no change by {unchanged}."
        days, (value, variance) = calendar.provisional, expected.of(metric)
        extra = errors.extra_variance[np.minimum(calendar.night - days, len(errors.extra_variance) - 1)]
        if not (shown := np.isfinite(value + variance + extra)).any():
            return f"There is too little in {BASES[name]} to go by."
        figures = zip(days[shown].tolist(), value[shown], (variance + extra)[shown], strict=True)
        daily = {self.start + timedelta(day): _figure(*each) for day, *each in figures}
        overall, counting = expected.pooled(metric, shown)
        return Forecast(name, daily, _figure(overall, counting + _pooled_extra(extra[shown])), record)

    @cached_property
    def start(self) -> date:
        return self.counts.window.estimated_from

    def _calendar(self, table: pd.DataFrame, since: date) -> Calendar:
        window, day = self.counts.window, tables.days(table, self.start)
        night, delay = (window.date - self.start).days, (window.date - window.mature_through).days
        is_own = day >= (since - self.start).days
        has_labels = tables.is_labelled(table) & (tables.floats(table["n"]) > 0)
        mature = np.unique(day[is_own & has_labels & (day <= night - delay)])
        return Calendar(mature, np.unique(day[is_own & (day > night - delay)]), night, delay)

    def _newest_version(self) -> tuple[str | None, date]:
        """Of the versions that ran on the newest day, the one that began last, and when."""
        versions = tables.where(self.slices, ~tables.is_whole(self.slices))
        if not (self.counts.source.columns.version and len(versions)):
            return None, self.start
        newest = versions[versions["day"] == versions["day"].max()]
        rows = newest.groupby("value", observed=True)["n"].sum()
        running = versions[versions["value"].isin(rows.index[rows >= _LEAST_OF_A_VERSION * rows.sum()])]
        began = running.groupby("value", observed=True)["day"].min()
        return (str(began.idxmax()), began.max().date()) if len(began) else (None, self.start)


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
