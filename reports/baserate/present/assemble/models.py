"""One whole model's figures over the window."""

from collections.abc import Mapping

import numpy as np

from baserate.data.keys import SliceKey
from baserate.judge.assessment import Assessment
from baserate.measure.metrics.binary import bounds
from baserate.present.contents.model import Cells, ClassScoreFigures, ModelDetail, ModelFigures


def model_figures(
    a: Assessment,
    name: str,
    detail: ModelDetail | None,
    caveat: str | None,
    class_scores: Mapping[str, ClassScoreFigures],
) -> ModelFigures:
    """The figures of the model with this name. `caveat` is the title of its gravest caveat."""
    slices, i, scores = a.slices, a.models[name], a.scores.get(name)
    metrics = {each.name: slices[each.name].at(i) for each in slices.metrics}
    changes, bias, previous = {}, a.biases.get(name), slices.find(SliceKey(name), "previous")
    was_biased = a.history.biased_days.any_before(name, a.window.first, a.window.length)
    if previous is not None and not (bias or was_biased):
        differences = {
            each: figure.value - slices[each].at(previous).value for each, figure in metrics.items()
        }
        changes = {each: size for each, size in differences.items() if not np.isnan(size)}
    policy = a.policy(name)
    cells, unlabelled, possible = None, a.unlabelled.get(name), {}
    if a.source.positive is not None and not a.source.is_of_all_tags:
        cells = Cells(*(float(getattr(slices.matrices.binary, cell).weight[i]) for cell in Cells._fields))
        if unlabelled and unlabelled.flagged + unlabelled.unflagged and not a.source.is_sampled:
            possible = bounds(cells.tp, cells.fp, cells.fn, unlabelled.flagged, unlabelled.unflagged)
            possible = {
                each: ends for each, ends in possible.items() if not (bias and each in bias.estimates)
            }
    return ModelFigures(
        name=name,
        rows=float(slices.matrices.all.rows[i]),
        all_rows=float(a.row_totals.by_model[name]),
        answers=slices.answers_of(i) if slices.answers else None,
        verdict=a.verdicts.names[i],
        caveat=caveat,
        imbalanced=bool(a.verdicts.imbalanced[i]),
        largest_class=slices.label(int(a.verdicts.largest_class[i])),
        cells=cells,
        metrics=metrics | a.scoring.figures(name),
        changes=changes,
        bounds=possible,
        lacks_labels=bool(slices.lacks_labels()[i]),
        estimates=({} if a.source.is_of_all_tags else bias.estimates) if bias else None,
        labels_to_halve_recall=a.labels_to_halve_recall(name),
        thresholds=[
            each._replace(point=None) if bias else each for each in (scores.best_for_aims if scores else ())
        ],
        recommended_threshold=policy.scores.recommendation.threshold if policy else None,
        own_thresholds={
            (key.segment, key.value): point.threshold
            for key, point in (policy.scores.own_thresholds.items() if policy else ())
        },
        class_scores=class_scores,
        confidence_cut=a.scoring.confidence_cut(name),
        detail=detail,
    )
