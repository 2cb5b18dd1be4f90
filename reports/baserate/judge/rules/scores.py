"""Findings about a model's scores."""

from collections.abc import Iterator

from baserate import formatting as fmt
from baserate.judge.assessment import Assessment
from baserate.judge.finding import Finding, Sentences
from baserate.judge.rules.registry import recheck, rule, unseen
from baserate.judge.thresholds.scores import ModelScores


@rule(kinds=["inverted_scores"])
def inverted_scores(a: Assessment) -> Iterator[Finding]:
    """A model that gives its positives the lower scores, or whose score is really a confidence."""
    for model in a.models:
        # Measuring the window's scores is slow, and in a backtest nothing else needs them.
        ranks_well = a.history.ranks_well_daily(model, a.window)
        scores = None if ranks_well and a.counts.is_replay else a.fair_scores(model)
        if scores and (_is_confidence(a, scores) or (not ranks_well and scores.is_inverted)):
            yield _finding(a, model, scores)


@recheck(kinds=["inverted_scores"])
def still_inverted(a: Assessment, earlier: Finding) -> Finding | None:
    """It is over once ROC AUC is back at a half; it opens under 0.4."""
    if (scores := a.fair_scores(str(earlier.model))) is None:
        return unseen(a, earlier) if a.source.has_scores else None
    return _finding(a, str(earlier.model), scores) if scores.auc < 0.5 else None


def _is_confidence(a: Assessment, scores: ModelScores) -> bool:
    return bool(a.source.columns.score and a.source.columns.predicted) and scores.look_like_confidences


def _finding(a: Assessment, model: str, scores: ModelScores) -> Finding:
    headline, evidence, next_step = (
        Sentences(
            f"{fmt.name(model)}'s score looks like that of whichever class it predicted.",
            f"None is under 0.5, and rows that it did not call {fmt.label(scores.positive)} score as high as "
            f"those that it did. Its ROC AUC of {fmt.decimal(scores.auc)} then means nothing.",
            "Give the column as `confidence` (--confidence), in place of `score`.",
        )
        if _is_confidence(a, scores)
        else Sentences(
            f"{fmt.name(model)} gives low scores to {fmt.label(scores.positive)} cases.",
            f"Its ROC AUC is {fmt.decimal(scores.auc)}; with the scores reversed it would be "
            f"{fmt.decimal(1 - scores.auc)}. The score may be that of the other class.",
            "Set `positive` to the class that the score is for, or log the other class's score.",
        )
    )
    return Finding(
        kind="inverted_scores",
        level="warning",
        source=a.source.name,
        model=model,
        class_=scores.positive,
        metric="roc_auc",
        headline=headline,
        evidence=evidence,
        next_step=next_step,
    )
