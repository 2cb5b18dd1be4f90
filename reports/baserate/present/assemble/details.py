"""What a report holds only for its worst models."""

from collections.abc import Sequence

import numpy as np

from baserate.data.segments import Gap
from baserate.judge.assessment import Assessment
from baserate.judge.compare import sentences as comparison_sentences
from baserate.judge.compare.comparison import Comparison
from baserate.judge.finding import Finding
from baserate.judge.segments import gaps
from baserate.judge.thresholds import sentences as threshold_sentences
from baserate.measure.arrays import ratio
from baserate.present.assemble import segments
from baserate.present.assemble.trends import models as trends
from baserate.present.contents.model import (
    ClassFigures,
    ComparisonSummary,
    Confused,
    ModelDetail,
    ScoreFigures,
)

_MOST_ERRORS = 10  # that are listed in place of a matrix
_MOST_MISTAKES = 2  # for each class


def of_models(a: Assessment, models: Sequence[str], findings: Sequence[Finding]) -> dict[str, ModelDetail]:
    """The detail of each of these models."""
    over_time, worst = trends.of_metrics(a, models), segments.worst_values(a, models, findings)
    untested = a.history.regressions.untested() if models and a.counts.nightly and a.source.dated else []
    found, lacking = {}, a.slices.unmeasured
    for model in models:
        confusion, left_out = _confusion(a, a.models[model])
        found[model] = ModelDetail(
            classes=_classes(a, a.models[model]),
            confusion=confusion,
            confusion_left_out=left_out,
            unlabelled_predictions=set(lacking.predicted[lacking.slice == a.models[model]]),
            trends=over_time[model],
            estimates=trends.of_estimates(a, model),
            marks=trends.marks(a, model),
            values=worst[model].shown,
            values_left_out=worst[model].left_out,
            scores=_scores(a, model),
            weak_spots=[spot for spot in a.weak_spots if spot.model == model],
            gaps=_gaps(a, model),
            versions=[summary_of(each) for each in a.comparisons if each.of_versions and each.model == model],
            untested=[key.label for key in untested if key.slice.model == model and a.is_fair(model)],
        )
    return found


def summary_of(comparison: Comparison) -> ComparisonSummary:
    """A comparison in words."""
    headline, evidence = comparison_sentences.headline(comparison), comparison_sentences.evidence(comparison)
    return ComparisonSummary(comparison.sign, headline, evidence)


def _gaps(a: Assessment, model: str) -> list[Gap]:
    """In the usual rates, and any that `max_gap` limits.

    The version is stored as a segment, but is no group.
    """
    columns, limits = a.source.columns, a.objectives.max_gap
    wanted = {
        segment: dict.fromkeys(gaps.ALWAYS_SHOWN)
        for segment in (*columns.segments, *columns.separate_segments)
    }
    found = (
        a.gap(model, segment, metric)
        for segment in sorted({*wanted, *limits})
        for metric in {**wanted.get(segment, {}), **limits.get(segment, {})}
    )
    return [gap for gap in found if gap]


def _classes(a: Assessment, i: int) -> list[ClassFigures]:
    slices, support = a.slices, a.slices.matrices.classes.support.weight
    total = float(slices.matrices.all.weight[i])
    mistakes = slices.commonest_mistakes(i, _MOST_MISTAKES)
    classes = [
        ClassFigures(
            label=slices.label(entry),
            support=float(support[entry]),
            share=float(support[entry]) / total if total else 0,
            metrics={name: slices.of_class(name).at(entry) for name in ("recall", "precision", "f1")},
            mistaken_for=mistakes.get(slices.label(entry), []),
        )
        for entry in slices.classes_of(i)
    ]
    return sorted(classes, key=lambda each: (each.label != a.source.positive, -each.support))


def _confusion(a: Assessment, i: int) -> tuple[list[Confused], int]:
    """The cells to show of slice `i`, and the number of errors that are left out."""
    m = a.slices.matrices
    cells, most = np.flatnonzero(m.slice == i), None
    if len(a.slices.classes_of(i)) > ModelDetail.MOST_IN_A_MATRIX:
        cells, most = cells[m.actual[cells] != m.predicted[cells]], _MOST_ERRORS
    shown = cells[np.argsort(-m.weight[cells], kind="stable")][:most]
    shares = ratio(m.weight[shown], m.classes.support.weight[m.classes.of_actual[shown]])
    return [
        Confused(
            m.labels[m.actual[cell]],
            m.labels[m.predicted[cell]],
            float(m.weight[cell]),
            share,
            bool(m.weight[cell] == m.rows[cell]),
        )
        for cell, share in zip(shown, shares.tolist(), strict=True)
    ], len(cells) - len(shown)


def _scores(a: Assessment, model: str) -> ScoreFigures | None:
    if (policy := a.policy(model)) is None:
        return None
    scores, curve = policy.scores, policy.scores.curve
    return ScoreFigures(
        conclusion=threshold_sentences.conclusion(scores, a.source.dated),
        recommended=scores.recommendation.point,
        grounds=threshold_sentences.grounds(scores),
        threshold=scores.threshold,
        threshold_is_new=scores.threshold_is_new,
        curve=curve,
        days=scores.days,
        is_binary=len(scores.classes) <= 2,
        auc_binning_error=scores.auc_binning_error,
        base_rate_brier=curve.prevalence * (1 - curve.prevalence),
        reliability=scores.reliability,
    )
