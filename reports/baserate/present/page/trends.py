"""Charts by day: a model's figures, and a source's share of labelled rows."""

import math
from collections.abc import Callable, Iterable, Mapping
from datetime import date

from baserate import formatting as fmt
from baserate.data.figures import Figure
from baserate.data.forecasts import Method
from baserate.present.contents.model import Daily, ModelDetail
from baserate.present.contents.pending import Pending, Traffic
from baserate.present.contents.source import SourceFigures
from baserate.present.page import charts
from baserate.present.page.charts import XY, Chart
from baserate.present.pending import share_title

_MOST_DAYS_IN_DETAIL = 62  # with interval bands and tooltips
_SCORE_CHARTS = {"Ranking by day": ("roc_auc", "average_precision"), "Calibration by day": ("brier", "ece")}


def model_trends(source: SourceFigures, detail: ModelDetail, pending: Pending | None) -> list[Chart]:
    """Accuracy beside its baseline, then the metrics that accuracy can hide. Each goes on as an estimate."""
    days = source.trend_days
    if len(days) < 2 or not detail.daily.days:
        return []
    overall = _chart(source, "Accuracy by day")
    styles = {"baseline_accuracy": "guide", "accuracy": "second", "balanced_accuracy": "main"}
    lines = _lines(source, detail.daily, styles)
    for style, (title, line) in zip(styles.values(), lines.items(), strict=True):
        overall.line(style, line, title.removesuffix(" accuracy"))
    overall.legend.reverse()
    _add_tips(overall, dict(reversed(lines.items())))
    others = ("recall", "precision") if source.positive is not None else ("f1_macro",)
    found = [overall, *(_with_band(source, detail.daily, name) for name in others)]
    for name, chart in zip(("accuracy", *others), found, strict=True):
        _add_estimates(source, chart, pending.outlook.by_day(name) if pending else {})
    marks = [(day, text) for day, text in detail.marks if days[0] <= day <= days[-1]]
    for chart in found:
        chart.markers += [(chart.across(day.toordinal()), f"{fmt.day(day)}: {text}") for day, text in marks]
    return found


def traffic(source: SourceFigures, pending: Pending) -> list[Chart]:
    """The rows, and the share of them that were flagged."""
    if len(pending.daily) < 2:
        return []
    nothing = Traffic(math.nan, math.nan)
    rows, shares = zip(*(pending.daily.get(day, nothing) for day in source.trend_days), strict=True)
    found = []
    for name, values, show, tick in (
        ("Rows", rows, fmt.count, _short),
        (share_title(source, pending), shares, fmt.percent, _percent),
    ):
        highest = max((each for each in values if not math.isnan(each)), default=0)
        chart, line = (
            _chart(source, f"{name} by day", charts.numbers(0, highest or 1, show=tick)),
            _by_day(source, values),
        )
        chart.line("main", line)
        _add_tips(chart, {name: line}, show)
        found.append(chart)
    return found


def score_trends(source: SourceFigures, daily: Daily) -> list[Chart]:
    """Ranking and calibration, where they are defined."""
    found = []
    for title, names in _SCORE_CHARTS.items():
        lines = _lines(source, daily, names)
        if known := [y for line in lines.values() for _, y in line if not math.isnan(y)]:
            chart = _chart(source, title, charts.numbers(0, 1 if "roc_auc" in names else max(known) or 1))
            for style, (name, line) in zip(("main", "second"), lines.items(), strict=True):
                chart.line(style, line, name)
            _add_tips(chart, lines, fmt.decimal)
            found.append(chart)
    return found


def coverage(source: SourceFigures) -> Chart | None:
    """The share of each day's rows that have a label, when some mature ones do not."""
    rows = [(each["counted"], each["unlabelled"]) for each in map(source.row_totals.on, source.trend_days)]
    if len(rows) < 2 or not source.row_totals.rows["unlabelled"]:
        return None
    line = _by_day(source, (have / (have + lack) if have + lack else math.nan for have, lack in rows))
    chart = _chart(source, "Rows with a label, by day")
    chart.line("main", line)
    _add_tips(chart, {"Labelled": line})
    return chart


def _lines(source: SourceFigures, daily: Daily, names: Iterable[str]) -> dict[str, list[XY]]:
    """The values of some metrics, by their titles."""
    return {
        source.metrics[name].title: _by_day(
            source, (each.value for each in daily.on(name, source.trend_days))
        )
        for name in names
    }


def _by_day(source: SourceFigures, values: Iterable[float]) -> list[XY]:
    return [(day.toordinal(), value) for day, value in zip(source.trend_days, values, strict=True)]


def _with_band(source: SourceFigures, daily: Daily, name: str) -> Chart:
    metric = source.metrics[name]
    line, lows, highs = (
        _by_day(source, part) for part in zip(*daily.on(name, source.trend_days), strict=True)
    )
    chart = _chart(source, f"{metric.title} by day")
    if len(line) <= _MOST_DAYS_IN_DETAIL:
        chart.band("main", lows, highs)
    if (goal := source.goals.get(name)) is not None:
        chart.line("guide", [(line[0][0], goal), (line[-1][0], goal)], "Goal")
    chart.line("main", line)
    if all(math.isnan(y) for _, y in line):
        chart.caption = f"Undefined: {metric.reason(source.positive)}."
    _add_tips(chart, {metric.title: line})
    return chart


def _add_estimates(source: SourceFigures, chart: Chart, daily: Mapping[date, tuple[Method, Figure]]) -> None:
    if not daily:
        return
    figures = (daily[day][1] if day in daily else Figure() for day in source.trend_days)
    line, lows, highs = (_by_day(source, part) for part in zip(*figures, strict=True))
    chart.band("estimate", lows, highs)
    chart.line("estimate", line, "Estimate")
    _add_tips(chart, {"estimated at": line})


def _short(rows: float) -> str:
    size, suffix = next(
        each for each in ((1e9, "B"), (1e6, "M"), (1e3, "k"), (1, "")) if rows >= each[0] or each[0] == 1
    )
    return f"{rows / size:g}{suffix}"


def _percent(share: float) -> str:
    return f"{100 * share:g}%"


def _chart(source: SourceFigures, title: str, y: charts.Axis | None = None) -> Chart:
    chart = Chart(title, charts.days(source.trend_days[0], source.trend_days[-1]), y or charts.shares())
    if source.window.provisional:
        chart.shaded_from = chart.across(source.window.mature_through.toordinal() + 0.5)
    return chart


def _add_tips(
    chart: Chart, lines: Mapping[str, list[XY]], show: Callable[[float], str] = fmt.percent
) -> None:
    count = len(next(iter(lines.values())))
    width = round((charts.RIGHT - charts.LEFT) / (count - 1), 1)
    for points in zip(*lines.values(), strict=True) if count <= _MOST_DAYS_IN_DETAIL else ():
        figures = [
            f"{name} {show(y)}" for name, (_, y) in zip(lines, points, strict=True) if not math.isnan(y)
        ]
        if figures:
            text = f"{fmt.day(date.fromordinal(int(points[0][0])))}: {', '.join(figures)}"
            chart.tips.append((round(chart.across(points[0][0]) - width / 2, 1), width, text))
