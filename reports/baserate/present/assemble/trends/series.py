"""Measures a table of counts over the spans of a calendar. Counts are summed, and ratios never averaged."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from baserate.data.figures import Estimate, MetricInfo
from baserate.judge.segments.rates import RATES
from baserate.measure import tables
from baserate.measure.arrays import Flags, Floats, Ints, ratio, sums
from baserate.measure.intervals import proportion
from baserate.measure.metrics.class_scores import class_histograms
from baserate.measure.metrics.scores import histograms, score_metrics
from baserate.measure.slices import METRICS, MetricSettings, measure
from baserate.present.assemble.trends.pooling import within
from baserate.present.contents.trend import Calendar, Counts, Scale, Trend

# What each of the `RATES` counts. Any other metric gets the counts of recall or accuracy, named as such.
_NOUNS = {
    "recall": "cases found",
    "fnr": "cases missed",
    "fpr": "other rows flagged",
    "specificity": "other rows passed",
    "precision": "flagged rows right",
    "npv": "passed rows right",
    "selection_rate": "rows flagged",
    "accuracy": "rows right",
}


class Pooled:
    """The confusion matrices of some slices in each span. The columns in `by` name a slice."""

    def __init__(
        self,
        table: pd.DataFrame,
        calendar: Calendar,
        settings: MetricSettings,
        is_estimated: bool,
        by: Sequence[str] = (),
    ) -> None:
        table, span = within(table, calendar)
        self.measured = measure(table.assign(span=span), [*by, "span"], settings)
        self._calendar, self._is_estimated = calendar, is_estimated
        self._tallies = cache(lambda name: RATES[name].tallies(self.measured.matrices))
        self._rows: dict[tuple[object, ...], Ints] = {}
        for i, (*key, number) in enumerate(self.measured.keys.to_numpy().tolist()):
            self._rows.setdefault(tuple(key), np.full(len(calendar.lengths), -1))[number] = i

    def trend(self, name: str, *key: str | None) -> Trend:
        """A metric, or one of the `RATES`, of the slice with this key."""
        rows = self._rows.get(key, np.full(len(self._calendar.lengths), -1))
        counted = (
            name if name in RATES else "accuracy" if self.measured.matrices.positive is None else "recall"
        )
        yes, no = self._tallies(counted)
        parts, others = _taken(yes.weight, rows), _taken(no.weight, rows)
        noun = _NOUNS[counted] if counted == name else f"{_NOUNS[counted]} ({counted})"
        is_apart = name in ("baseline_accuracy", "coverage") or self.measured.tags  # from those counts
        counts = None if is_apart else Counts(parts, parts + others, noun, self._is_estimated)
        if name not in METRICS:
            return Trend(RATES[name].title, self._calendar, _at(proportion(yes, no), rows), "rate", counts)
        figures = _at(self.measured[name], rows)
        return Trend(METRICS[name].title, self._calendar, figures, _scale(METRICS[name]), counts)


def of_scores(table: pd.DataFrame, calendar: Calendar, positive: str, is_estimated: bool) -> dict[str, Trend]:
    """Each metric of one model's part of a table like `SourceCounts.scores`."""
    table, span = within(table, calendar)
    keys, found = histograms(table.assign(span=span), ["span"], positive)
    rows = _by_span(keys, calendar)
    cases, weight = _taken(found.total(found.positives), rows), _taken(found.weight, rows)
    counts = Counts(cases, weight, "rows positive", is_estimated)
    return {
        name: Trend(METRICS[name].title, calendar, _at(figures, rows), "number", counts)
        for name, figures in score_metrics(found).items()
    }


def of_class_scores(table: pd.DataFrame, calendar: Calendar, name: str) -> Trend:
    """A metric of one model's part of a table like `SourceCounts.class_scores`."""
    table, span = within(table, calendar)
    keys, found = class_histograms(table.assign(span=span), ["span"])
    metric = METRICS[name]
    return Trend(metric.title, calendar, _at(metric.formula(found), _by_span(keys, calendar)), _scale(metric))


def of_rows(table: pd.DataFrame, calendar: Calendar) -> Trend:
    """The mean rows a day, with a label or not."""
    rows = _summed(table, calendar, tables.floats(table["n"])) / calendar.lengths
    title = "Rows" if calendar.unit == "day" else "Rows a day"
    return Trend(title, calendar, Estimate.without_interval(rows), "count")


def of_share(
    table: pd.DataFrame, calendar: Calendar, chosen: Flags, title: str, amount: str = "volume"
) -> Trend:
    """The share that some rows have of the column `amount`. It needs no label."""
    amounts = tables.floats(table[amount])
    parts, wholes = _summed(table, calendar, amounts * chosen), _summed(table, calendar, amounts)
    shares = Estimate.without_interval(ratio(parts, wholes))
    return Trend(title, calendar, shares, "rate", Counts(parts, wholes, "rows"))


def of_mean(table: pd.DataFrame, calendar: Calendar, column: str, title: str, scale: Scale) -> Trend:
    """The mean over each span's days of a column of a table like `SourceCounts.score_days`."""
    values = tables.floats(table[column])
    total, days = (
        _summed(table, calendar, each) for each in (np.nan_to_num(values), ~np.isnan(values) * 1.0)
    )
    return Trend(title, calendar, Estimate.without_interval(ratio(total, days)), scale)


def _by_span(keys: pd.DataFrame, calendar: Calendar) -> Ints:
    """Each span's position among some keys; -1 if it has none."""
    rows = np.full(len(calendar.lengths), -1)
    rows[keys["span"].to_numpy(int)] = np.arange(len(keys))
    return rows


def _summed(table: pd.DataFrame, calendar: Calendar, amounts: Floats) -> Floats:
    own, span = within(table[["day"]].assign(amount=amounts), calendar)
    return sums(span, own["amount"], len(calendar.lengths))


def _taken(values: Floats, rows: Ints) -> Floats:
    """NaN for a row of -1."""
    return np.where(rows < 0, np.nan, values[rows] if len(values) else np.nan)


def _at(figures: Estimate, rows: Ints) -> Estimate:
    return Estimate(*(_taken(part, rows) for part in (figures.value, figures.low, figures.high)))


def _scale(metric: MetricInfo) -> Scale:
    return "number" if not metric.is_share else "rate" if metric.lower_is_better else "share"
