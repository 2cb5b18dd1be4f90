"""What a report holds only for its worst models."""

from collections.abc import Mapping, Sequence

import numpy as np

from baserate.data.figures import Figure
from baserate.data.segments import Gap
from baserate.judge.assessment import Assessment
from baserate.judge.compare import sentences as comparison_sentences
from baserate.judge.compare.comparison import Comparison
from baserate.judge.finding import Finding
from baserate.judge.segments import gaps
from baserate.measure.arrays import ratio
from baserate.present.assemble import scores, segments
from baserate.present.assemble.trends import models as trends
from baserate.present.contents.model import (
    ClassFigures,
    ClassScoreFigures,
    ComparisonSummary,
    Confused,
    ModelDetail,
)

_MOST_ERRORS = 10  # that are listed in place of a matrix
_MOST_MISTAKES = 2  # for each class
_MOST_CLASS_CURVES = 12  # for all the models together


def of_models(
    a: Assessment,
    models: Sequence[str],
    findings: Sequence[Finding],
    class_scores: Mapping[str, Mapping[str, ClassScoreFigures]],
) -> dict[str, ModelDetail]:
    """The detail of each of these models. `class_scores` are by model."""
    if not models:
        return {}
    over_time, worst = trends.of_metrics(a, models), segments.worst_values(a, models, findings)
    is_watched = a.counts.nightly and a.source.dated and not a.source.is_of_all_tags
    untested = a.history.regressions.untested() if is_watched else []
    found, lacking = {}, a.slices.unmeasured
    for model in models:
        confusion, left_out = _confusion(a, a.models[model])
        classes = _classes(a, a.models[model], class_scores[model])
        weakest = sorted(classes, key=lambda each: np.nan_to_num(each.metrics["recall"].high, nan=np.inf))
        curves = max(_MOST_CLASS_CURVES // len(models), 1)
        found[model] = ModelDetail(
            classes=classes,
            confusion=confusion,
            confusion_left_out=left_out,
            unlabelled_predictions=set(lacking.predicted[lacking.slice == a.models[model]]),
            trends=over_time[model],
            estimates=trends.of_estimates(a, model),
            marks=trends.marks(a, model),
            values=worst[model].shown,
            values_left_out=worst[model].left_out,
            scores=scores.of_model(a, model),
            class_scores=scores.of_classes(a, model, [each.label for each in weakest[:curves]]),
            confidence=scores.of_confidence(a, model),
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
    """A model's gaps between groups, in the usual rates and in any that `max_gap` limits.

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


def _classes(a: Assessment, i: int, scored: Mapping[str, ClassScoreFigures]) -> list[ClassFigures]:
    slices, support = a.slices, a.slices.matrices.classes.support.weight
    total = float(slices.matrices.all.weight[i])
    mistakes = slices.commonest_mistakes(i, _MOST_MISTAKES)
    names = ("recall", "precision", "f1", *(["coverage"] if slices.answers else []))
    of_scores = {label: own.metrics for label, own in scored.items()}
    unscored = dict.fromkeys(next(iter(of_scores.values()), ()), Figure())
    classes = [
        ClassFigures(
            label=slices.label(entry),
            support=float(support[entry]),
            share=float(support[entry]) / total if total else 0,
            metrics={
                **{name: slices.of_class(name).at(entry) for name in names},
                **of_scores.get(slices.label(entry), unscored),
            },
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
