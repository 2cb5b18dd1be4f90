"""A model's charts over time: its metrics, its scores and its traffic."""

import numpy as np

from baserate.present.contents.model import ModelDetail
from baserate.present.contents.pending import Pending
from baserate.present.contents.source import SourceFigures
from baserate.present.contents.trend import Baseline, Trend
from baserate.present.page import trends
from baserate.present.page.charts import Chart

_ACCURACIES = {"balanced_accuracy": "main", "accuracy": "second", "baseline_accuracy": "guide"}
_EXACT_MATCHES = {"exact_match": "main", "baseline_accuracy": "guide"}
_SCORE_CHARTS = {"Ranking": ("roc_auc", "average_precision"), "Calibration": ("brier", "ece")}


def of_metrics(source: SourceFigures, detail: ModelDetail) -> list[Chart]:
    """Accuracy beside its baseline, then the metrics that accuracy can hide. Each goes on as an estimate."""
    if not detail.trends:
        return []
    others: tuple[str, ...] = ("recall", "precision") if source.positive is not None else ("f1_macro",)
    first, styles = "accuracy", _ACCURACIES
    if source.is_of_all_tags:
        first, styles, others = "exact_match", _EXACT_MATCHES, ("f1_micro", "f1_macro")
    others += ("coverage",) if "coverage" in detail.trends else ()
    found = [_of_metric(source, detail, first, styles)]
    found += [_of_metric(source, detail, name, {name: "main"}) for name in others]
    return [trends.with_marks(each, detail.marks) for each in found]


def of_scores(source: SourceFigures, detail: ModelDetail) -> list[Chart]:
    """Ranking and calibration, where they are defined."""
    found = []
    for title, names in _SCORE_CHARTS.items():
        if names[0] in detail.trends and _is_defined(detail.trends[names[0]]):
            lines = [
                (style, detail.trends[name]) for style, name in zip(("main", "second"), names, strict=True)
            ]
            found.append(_chart(source, title, lines))
    return found


def of_traffic(source: SourceFigures, pending: Pending) -> list[Chart]:
    """The rows, and the share of them that were flagged."""
    return [alone(source, each) for each in pending.trends if len(pending.daily) > 1]


def alone(source: SourceFigures, trend: Trend) -> Chart:
    """One trend of a source, under its own title."""
    return _chart(source, trend.title, [("main", trend)])


def _of_metric(source: SourceFigures, detail: ModelDetail, name: str, styles: dict[str, str]) -> Chart:
    metric, goal, is_alone = source.metrics[name], source.goals.get(name), len(styles) == 1
    lines = [(style, detail.trends[each]) for each, style in styles.items()]
    estimate = [("estimate", detail.estimates[name])] if name in detail.estimates else []
    baseline = Baseline("Goal", goal) if goal is not None and is_alone else None
    chart = _chart(source, metric.title, lines, estimate, baseline)
    if not _is_defined(detail.trends[name]):
        chart.caption = f"Undefined: {metric.reason(source.positive)}."
    return chart


def _chart(
    source: SourceFigures,
    title: str,
    lines: list[tuple[str, Trend]],
    estimate: list[tuple[str, Trend]] | None = None,
    baseline: Baseline | None = None,
) -> Chart:
    window, is_alone = source.window, len(lines) == 1
    chart = trends.chart(
        title,
        [*lines, *(estimate or ())],
        last=max(window.provisional, default=None),
        mature_through=window.mature_through,
        baseline=baseline,
        banded=("main", "estimate") if is_alone else ("estimate",),
    )
    chart.legend += [(style, each.title.removesuffix(" accuracy")) for style, each in lines if not is_alone]
    chart.legend += [("estimate", "Estimate")] if estimate else []
    return chart


def _is_defined(trend: Trend) -> bool:
    return not np.isnan(trend.figures.value).all()
