"""What a report holds of a model's scores: its one score, a score for each class, or its confidence."""

from collections.abc import Mapping, Sequence

from baserate import formatting as fmt
from baserate.data.figures import Figure
from baserate.judge.assessment import Assessment
from baserate.judge.thresholds import sentences
from baserate.judge.thresholds.scores import ModelScores
from baserate.present.contents.model import (
    CLASS_SCORE_METRICS,
    ClassScoreFigures,
    ConfidenceFigures,
    ScoreFigures,
)


def of_model(a: Assessment, model: str) -> ScoreFigures | None:
    """A model's score for the positive class. A confidence's calibration is shown apart."""
    if (policy := a.policy(model)) is None:
        return None
    metrics = {name: a.figure(model, name) for name in policy.scores.metrics}
    return _figures(a, policy.scores, metrics | ({"ece": Figure()} if model in a.scoring.confidences else {}))


def of_each_class(a: Assessment, model: str) -> dict[str, ClassScoreFigures]:
    """The figures of every class that has a score. With biased labels, there is no advice."""
    found = {}
    for entry in a.slices.classes_of(a.models[model]) if model in a.scoring.classes else ():
        if scores := a.scoring.classes[model].of(a.slices.label(entry)):
            metrics = {
                name: Figure() if scores.lacks_labels else scores.metrics[name]
                for name in CLASS_SCORE_METRICS
            }
            threshold = scores.recommendation.threshold if a.is_fair(model) else None
            found[scores.positive] = ClassScoreFigures(metrics, threshold)
    return found


def of_classes(a: Assessment, model: str, labels: Sequence[str]) -> list[ScoreFigures]:
    """The curves of those of these classes that have both kinds of row."""
    found = filter(None, (a.scoring.of_class(model, label) for label in labels))
    usable = (
        each for each in found if each.curve.positives and each.curve.negatives and not each.lacks_labels
    )
    return [_figures(a, each, each.metrics) for each in usable]


def of_confidence(a: Assessment, model: str) -> ConfidenceFigures | None:
    """The figures of a model's confidence. None unless it has one, and its labels are a fair sample."""
    if not ((own := a.scoring.fair_confidences(model)) and own.curve.answered[-1]):
        return None
    cut, goal = a.scoring.confidence_cut(model), a.objectives.goal.get("accuracy")
    if goal is None:
        conclusion = "Set a `goal` on accuracy, and the cut that meets it is found."
    elif cut is None:
        conclusion = f"No cut meets the goal of {fmt.percent(goal)} accuracy."
    elif cut.answered == own.curve.answered[-1]:
        conclusion = "It meets its goal on accuracy without a cut."
    else:
        conclusion = sentences.abstain_under(cut, own.curve, a.is_estimated)
    return ConfidenceFigures(curve=own.curve, reliability=own.reliability, conclusion=conclusion)


def _figures(a: Assessment, scores: ModelScores, metrics: Mapping[str, Figure]) -> ScoreFigures:
    curve = scores.curve
    return ScoreFigures(
        positive=scores.positive,
        metrics=metrics,
        best_for_aims=scores.best_for_aims,
        conclusion=sentences.conclusion(scores, a.source.dated),
        recommended=scores.recommendation.point,
        grounds=sentences.grounds(scores),
        threshold=scores.threshold,
        threshold_is_new=scores.threshold_is_new,
        curve=curve,
        days=scores.days,
        is_binary=len(scores.classes) <= 2 and not scores.is_one_of_many,
        auc_binning_error=scores.auc_binning_error,
        base_rate_brier=curve.prevalence * (1 - curve.prevalence),
        reliability=scores.reliability,
    )
