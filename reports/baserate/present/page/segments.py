"""A model's table of segment values, the worst of them with a strip that is shaded over time."""

import math
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass

from baserate import formatting as fmt
from baserate.judge.finding import KINDS, Finding, is_of_one_value
from baserate.present.contents.model import ModelDetail, ValueFigures
from baserate.present.contents.source import SourceFigures
from baserate.present.contents.trend import Trend
from baserate.present.page import anchors, trends

# How far below the model's own figure a span must be for each darker shade.
_SHADES = (0.03, 0.08, 0.15, 0.3)


@dataclass(frozen=True)
class Strip:
    """One value's lead metric over time."""

    squares: list[tuple[str, int]]  # shade, days
    readout: dict[str, object]


@dataclass(frozen=True)
class SegmentRow:
    """One value of a segment, in words."""

    anchor: str
    segment: str
    value: str
    counts: list[str]  # its rows; then its cases, with a positive class
    figures: list[tuple[str, str]]  # each with its interval
    is_thin: bool
    finding: tuple[str, str, str] | None  # the worst that is open: its anchor, level and kind
    strip: Strip | None


@dataclass(frozen=True)
class SegmentTable:
    """The values of all of a model's segments."""

    counts: list[str]  # the titles of the columns
    metrics: list[str]
    rows: list[SegmentRow]
    left_out: int
    period: str  # that the strips cover; empty without any
    unit: str  # of their squares


def segment_table(
    source: SourceFigures, model: str, detail: ModelDetail, findings: Sequence[Finding]
) -> SegmentTable | None:
    """None if the model has no segment to show. `findings` are its open ones, worst first."""
    if not detail.values:
        return None
    of_values = [each for each in findings if is_of_one_value(each)]
    worst = {(each.segment, each.value): each for each in reversed(of_values)}
    days = detail.values[0].trend and detail.values[0].trend.calendar
    cases = "Unweighted cases" if source.weighted else "Cases"
    counts = ["Labels", "Labelled cases"] if source.is_estimated else ["Rows", cases]
    titles = {"balanced_accuracy": "Mean recall", "precision_macro": "Mean precision"}
    return SegmentTable(
        counts=counts[: 1 + (source.positive is not None)],
        metrics=[
            titles[name] if name in titles and source.positive is None else source.metrics[name].title
            for name in source.segment_metrics
        ],
        rows=[_row(source, model, each, worst.get((each.segment, each.value))) for each in detail.values],
        left_out=detail.values_left_out,
        period=fmt.days(days.first, days.last) if days else "",
        unit=days.unit if days else "",
    )


def _row(source: SourceFigures, model: str, figures: ValueFigures, finding: Finding | None) -> SegmentRow:
    return SegmentRow(
        anchor=anchors.of_model(source.name, model, source.target, figures.segment, figures.value),
        segment=fmt.name(figures.segment),
        value=fmt.name(figures.value),
        counts=[fmt.count(each) for each in (figures.rows, figures.cases) if each is not None],
        figures=[
            (source.metrics[name].show(each.value), source.metrics[name].show_interval(each))
            for name, each in figures.metrics.items()
        ],
        is_thin=figures.is_thin,
        finding=(anchors.of_finding(finding.id), finding.level, KINDS[finding.kind]) if finding else None,
        strip=_strip(figures.trend, figures.shortfalls) if figures.trend else None,
    )


def _strip(trend: Trend, shortfalls: Sequence[float]) -> Strip:
    days = trend.calendar
    shades = (
        "none" if math.isnan(value) else f"h{bisect(_SHADES, shortfall)}"
        for value, shortfall in zip(trend.figures.value.tolist(), shortfalls, strict=True)
    )
    return Strip(list(zip(shades, days.lengths, strict=True)), trends.readout([trend], days.first, days.last))
