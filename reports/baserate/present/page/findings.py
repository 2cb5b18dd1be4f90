"""A finding on the page, with its chart and the links to what it is about."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from baserate import formatting as fmt
from baserate.judge.finding import Finding, is_of_one_value
from baserate.present import overview
from baserate.present.cards import Tile
from baserate.present.contents.report import ReportContents
from baserate.present.contents.trend import Evidence
from baserate.present.page import anchors, trends
from baserate.present.page.charts import Chart

_CHART_BOTTOM = 100
_MOST_MODELS_LINKED = 3
_OF_THRESHOLDS = frozenset({"hidden_class", "goal_missed", "flattering", "below_baseline"})


@dataclass(frozen=True)
class Entry:
    """What the template needs for one finding."""

    item: overview.Item
    anchor: str
    links: list[tuple[str, str]]  # anchor, text
    title: str = ""  # of its evidence
    chart: Chart | None = None
    bars: list[Tile] | None = None  # in place of a chart, for a single day or a log without times


def entry(report: ReportContents, finding: Finding, targets: Collection[str]) -> Entry:
    """One of a report's findings. `targets` are the anchors that the page has."""
    links = [(anchor, text) for anchor, text in _links(finding) if anchor in targets]
    parts = overview.item(report, finding), anchors.of_finding(finding.id), links
    evidence = next(
        (own.evidence[finding.id] for _, own in report.measured if finding.id in own.evidence), None
    )
    if evidence is None:
        return Entry(*parts)
    if len(evidence.trends[0].calendar.lengths) > 1:
        return Entry(*parts, chart=_chart(evidence))
    return Entry(*parts, title=evidence.title, bars=_bars(evidence))


def _links(finding: Finding) -> Iterator[tuple[str, str]]:
    source, models = finding.source, [finding.model] if finding.model else finding.details.get("models", [])
    for model in models[:_MOST_MODELS_LINKED]:
        yield anchors.of_model(source, model), fmt.name(model, 48)
    if finding.target and models:
        yield anchors.of_model(source, models[0], finding.target), fmt.name(finding.target, 48)
    if not models:
        yield anchors.of_source(source), fmt.name(source, 48)
    elif is_of_one_value(finding):
        place = f"{fmt.name(finding.segment, 32)} {fmt.name(finding.value, 32)}"
        yield anchors.of_model(source, models[0], finding.target, finding.segment, finding.value), place
    elif finding.kind in _OF_THRESHOLDS:
        yield anchors.of_thresholds(source, models[0], finding.target), "Thresholds"
    if models and finding.class_ and finding.segment is None:
        yield anchors.of_class_score(source, models[0], finding.class_), "Thresholds"


def _chart(evidence: Evidence) -> Chart:
    lines = list(zip(("main", "second"), evidence.trends, strict=False))
    is_alone = len(lines) == 1
    chart = trends.chart(
        f"{evidence.title},",
        lines,
        baseline=evidence.baseline,
        banded=["main"] * is_alone,
        bottom=_CHART_BOTTOM,
        is_close_up=True,
    )
    chart.legend += [(style, each.title) for style, each in lines if not is_alone]
    if began := evidence.began:
        chart.legend.append(("mark", f"{began.text} {fmt.day(began.day)}"))
    return trends.with_marks(chart, [began] if began else [])


def _bars(evidence: Evidence) -> list[Tile] | None:
    """None for a figure that has nothing beside it."""
    own = evidence.trends[0]
    figures = [(each.title, float(each.figures.value[0])) for each in evidence.trends]
    figures = [each for each in (*figures, *filter(None, [evidence.baseline])) if not math.isnan(each[1])]
    longest = 1 if own.scale == "share" else max(value for _, value in figures) or 1
    bars = [Tile(title, own.show(value), round(100 * max(value, 0) / longest, 1)) for title, value in figures]
    return bars if len(bars) > 1 else None
