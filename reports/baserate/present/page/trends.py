"""Draws any trends on one chart, with the figures that show on hover, tap and keyboard."""

import math
from collections.abc import Mapping, Sequence
from datetime import date

import numpy as np

from baserate import formatting as fmt
from baserate.data.figures import Floats
from baserate.present.contents.trend import Baseline, Mark, Trend
from baserate.present.page import charts
from baserate.present.page.charts import XY, Axis, Chart

_MOST_POINTS_WITH_A_BAND = 92
_LEAST_SPAN = 0.05  # of a close-up, so that noise does not fill it


def chart(
    title: str,
    lines: Sequence[tuple[str, Trend]],
    *,
    last: date | None = None,
    mature_through: date | None = None,
    baseline: Baseline | None = None,
    banded: Sequence[str] = (),
    bottom: int = Chart.bottom,
    is_close_up: bool = False,
) -> Chart:
    """Each trend in its style; the first sets the scale. The styles in `banded` get their intervals.

    The axis goes on to `last`, and is shaded after `mature_through`. A close-up's axis need not start
    at 0, so that a difference of a few points shows.
    """
    trends = [trend for _, trend in lines]
    first = min(each.calendar.first for each in trends)
    last = max(last or first, *(each.calendar.last for each in trends))
    y = _axis(trends, [baseline.value] if baseline else [], is_close_up)
    drawn = Chart(f"{title} by {trends[0].calendar.unit}", charts.days(first, last), y, bottom=bottom)
    if mature_through is not None and mature_through < last:
        drawn.shaded_from = drawn.across(mature_through.toordinal() + 0.5)
    if baseline and not math.isnan(baseline.value):
        level = [(drawn.x.low, baseline.value), (drawn.x.high, baseline.value)]
        drawn.line("level", level, f"{baseline.title} {trends[0].show(baseline.value)}")
    for style, trend in lines:
        if style in banded and len(trend.calendar.lengths) <= _MOST_POINTS_WITH_A_BAND:
            drawn.band(style, _points(trend, trend.figures.low), _points(trend, trend.figures.high))
        drawn.line(style, _points(trend, trend.figures.value))
    drawn.readout = readout(trends, first, last)
    return drawn


def with_marks(drawn: Chart, marks: Sequence[Mark]) -> Chart:
    """Adds a vertical line where each day starts."""
    within = (each for each in marks if drawn.x.low < each.day.toordinal() < drawn.x.high)
    drawn.markers += [
        (drawn.across(day.toordinal() - 0.5), f"{fmt.day(day)}: {text}") for day, text in within
    ]
    return drawn


def readout(trends: Sequence[Trend], first: date, last: date) -> dict[str, object]:
    """The words for each span of each trend, on an axis from `first` to `last`."""
    return {
        "first": first.isoformat(),
        "days": (last - first).days + 1,
        "series": [_series(each, (each.calendar.first - first).days) for each in trends],
    }


def _series(trend: Trend, start: int) -> Mapping[str, object]:
    values = trend.figures.value.tolist()
    found = {"name": trend.title, "start": start, "figures": [trend.show(each) for each in values]}
    if max(trend.calendar.lengths) > 1:
        found["lengths"] = trend.calendar.lengths
    if counts := trend.counts:
        pairs = zip(counts.parts.tolist(), counts.wholes.tolist(), strict=True)
        texts = [fmt.part_of(part, whole, counts.is_estimate) if whole > 0 else "" for part, whole in pairs]
        return found | {"counts": texts, "noun": counts.noun}
    return found


def _points(trend: Trend, values: Floats) -> list[XY]:
    """Each is in the middle of its span."""
    days = trend.calendar
    middles = days.first.toordinal() + np.array(days.starts) + (np.array(days.lengths) - 1) / 2
    return list(zip(middles.tolist(), values.tolist(), strict=True))


def _axis(trends: Sequence[Trend], more: Sequence[float], is_close_up: bool) -> Axis:
    scale, values = trends[0].scale, np.concatenate([more, *(each.figures.value for each in trends)])
    values = values[~np.isnan(values)]
    if scale == "share" and not (is_close_up and len(values)):
        return charts.shares()
    if scale == "share":
        low = max(min(float(values.min()), float(values.max()) - _LEAST_SPAN), 0)
        return charts.numbers(low, max(float(values.max()), low + _LEAST_SPAN), show=charts.percent_tick)
    if scale == "number" and is_close_up and len(values) and values.min() > 0:
        high = float(values.max())
        return charts.numbers(min(float(values.min()), high * (1 - _LEAST_SPAN)), high, show=_short)
    low, high = float(values.min(initial=0)), float(values.max(initial=0))
    if scale == "rate":
        return charts.numbers(low, high or 0.01, show=charts.percent_tick)
    return charts.numbers(low, high or 1, show=_short)


def _short(number: float) -> str:
    size, suffix = next((each for each in ((1e9, "B"), (1e6, "M"), (1e3, "k")) if number >= each[0]), (1, ""))
    return f"{number / size:.3g}{suffix}"
