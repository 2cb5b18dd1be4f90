"""A model's figures by day, and a source's label coverage."""

import math
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from itertools import pairwise

from baserate import formatting as fmt
from baserate.count.plan import for_model
from baserate.judge.assessment import Assessment
from baserate.judge.scoring import threshold_text
from baserate.measure.slices import METRICS
from baserate.present import charts
from baserate.present.charts import Chart, Spot
from baserate.present.report import Section

_MOST_DAYS = 366
_MOST_DAYS_IN_DETAIL = 62  # with interval bands and tooltips


def calendar(a: Assessment, most: int = _MOST_DAYS, provisional: bool = True) -> list[date]:
    """Every day to be drawn, those without rows too, so that a gap stays a gap."""
    days = [*a.window.days, *(a.window.provisional if provisional else ())]
    return [days[0] + timedelta(i) for i in range((days[-1] - days[0]).days + 1)][-most:] if days else []


def series(a: Assessment, model: str, name: str, days: Sequence[date], part: str = "value") -> list[Spot]:
    figures, index = getattr(a.daily[name], part), a.daily.index
    return [
        (day.toordinal(), float(figures[index[model, day]]) if (model, day) in index else math.nan)
        for day in days
    ]


def model_trends(section: Section, a: Assessment, model: str) -> list[Chart]:
    days = calendar(a)
    if len(days) < 2:
        return []
    overall = _dated(a, "Accuracy by day", days)
    names = {"guide": "baseline_accuracy", "second": "accuracy", "main": "balanced_accuracy"}
    values = {name: series(a, model, name, days) for name in names.values()}
    for style, name in names.items():
        overall.line(style, values[name], METRICS[name].title.removesuffix(" accuracy"))
    overall.legend.reverse()
    _add_tips(overall, {METRICS[name].title: values[name] for name in reversed(values)})
    others = ("recall", "precision") if a.positive is not None else ("f1_macro",)
    found = [overall, *(_with_band(a, model, name, days) for name in others)]
    marks = [
        *_threshold_changes(a, model),
        *((day, text) for who, day, text in section.marks if who == model),
    ]
    marks = [(day, text) for day, text in marks if days[0] <= day <= days[-1]]
    for chart in found:
        chart.rules += [(chart.across(day.toordinal()), f"{fmt.day(day)}: {text}") for day, text in marks]
    return found


def score_trends(section: Section, a: Assessment, model: str) -> list[Chart]:
    days = calendar(a)
    found = []
    for title, names in (
        ("Ranking by day", ("roc_auc", "average_precision")),
        ("Calibration by day", ("brier", "ece")),
    ):
        lines = {}
        for name in names:
            figures = [section.daily_scores.get((model, day), {}).get(name) for day in days]
            lines[METRICS[name].title] = [
                (d.toordinal() * 1.0, math.nan if f is None else f)
                for d, f in zip(days, figures, strict=True)
            ]
        known = [y for spots in lines.values() for _, y in spots if not math.isnan(y)]
        if len(days) > 1 and known:
            chart = _dated(a, title, days, charts.numbers(0, 1 if "roc_auc" in names else max(known) or 1))
            for style, (name, spots) in zip(("main", "second"), lines.items(), strict=True):
                chart.line(style, spots, name)
            _add_tips(chart, lines, fmt.decimal)
            found.append(chart)
    return found


def coverage(a: Assessment) -> Chart | None:
    """The share of each day's rows that have a label, when some do not."""
    days = calendar(a)
    rows = [a.fates.by_day[day] for day in days]
    pairs = [(each["counted"], each["unlabelled"]) for each in rows]
    if len(days) < 2 or not any(lack for _, lack in pairs):
        return None
    spots = [
        (d.toordinal() * 1.0, have / (have + lack) if have + lack else math.nan)
        for d, (have, lack) in zip(days, pairs, strict=True)
    ]
    chart = _dated(a, "Rows with a label, by day", days)
    chart.line("main", spots)
    _add_tips(chart, {"Labelled": spots})
    return chart


def _with_band(a: Assessment, model: str, name: str, days: list[date]) -> Chart:
    metric, spots = METRICS[name], series(a, model, name, days)
    chart = _dated(a, f"{metric.title} by day", days)
    if len(days) <= _MOST_DAYS_IN_DETAIL:
        chart.band("main", series(a, model, name, days, "low"), series(a, model, name, days, "high"))
    if (goal := a.source.goal.get(name)) is not None:
        chart.line("guide", [(spots[0][0], goal), (spots[-1][0], goal)], "Goal")
    chart.line("main", spots)
    if all(math.isnan(y) for _, y in spots):
        chart.caption = f"Undefined: {metric.reason(a.positive)}."
    _add_tips(chart, {metric.title: spots})
    return chart


def _dated(a: Assessment, title: str, days: list[date], y: charts.Axis | None = None) -> Chart:
    chart = Chart(title, charts.days(days[0], days[-1]), y or charts.shares())
    if a.window.provisional:
        chart.shaded_from = chart.across(a.window.settled.toordinal() + 0.5)
    return chart


def _add_tips(chart: Chart, lines: dict[str, list[Spot]], show: Callable[[float], str] = fmt.percent) -> None:
    count = len(next(iter(lines.values())))
    width = round((charts.RIGHT - charts.LEFT) / (count - 1), 1)
    for spots in zip(*lines.values(), strict=True) if count <= _MOST_DAYS_IN_DETAIL else ():
        figures = [
            f"{name} {show(y)}" for name, (_, y) in zip(lines, spots, strict=True) if not math.isnan(y)
        ]
        if figures:
            text = f"{fmt.day(date.fromordinal(int(spots[0][0])))}: {', '.join(figures)}"
            chart.tips.append((round(chart.across(spots[0][0]) - width / 2, 1), width, text))


def _threshold_changes(a: Assessment, model: str) -> list[tuple[date, str]]:
    used = [(day, for_model(each, model)) for day, each in a.thresholds.items()]
    return [
        (day, f"threshold {threshold_text(old)} → {threshold_text(new)}")
        for (_, old), (day, new) in pairwise(used)
        if None not in (old, new) and old != new
    ]
