"""Findings about a model's scores."""

from collections.abc import Iterator

from baserate import formatting as fmt
from baserate.judge.assessment import Assessment
from baserate.judge.finding import Finding, Sentences
from baserate.judge.rules.registry import recheck, rule, unseen
from baserate.judge.thresholds.scores import ModelScores


@rule(kinds=["inverted_scores"])
def inverted_scores(a: Assessment) -> Iterator[Finding]:
    """A model that gives its positives the lower scores, or whose score and confidence are mistaken."""
    for model in a.models:
        # Measuring the window's scores is slow, and in a backtest nothing else needs them.
        ranks_well = a.history.ranks_well_daily(model, a.window)
        scores = None if ranks_well and a.counts.is_replay else a.fair_scores(model)
        if scores and (
            _is_confidence(a, scores) or _is_score(a, scores) or (not ranks_well and scores.is_inverted)
        ):
            yield _finding(a, model, scores)


@rule(kinds=["inverted_scores"])
def inverted_class_scores(a: Assessment) -> Iterator[Finding]:
    """A model whose columns of class scores seem to be mixed up."""
    for model, own in a.scoring.classes.items():
        over_window = own.inverted
        if a.is_fair(model) and (found := over_window or own.latest.inverted):
            names = fmt.listing(fmt.label(each.positive) for each in found)
            areas = fmt.listing(fmt.decimal(each.auc) for each in found)
            yield Finding(
                kind="inverted_scores",
                level="warning",
                source=a.source.name,
                model=model,
                class_=found[0].positive,
                metric="roc_auc",
                headline=f"{fmt.name(model)} gives {names} cases low scores for their own class.",
                evidence=f"{'The' if over_window else 'In the last week the'} ROC AUC is {areas}, "
                "and guessing gives 0.5.",
                next_step="Check that each class has the right column in `class_scores`.",
                details={"topic": "class"},
            )


@recheck(kinds=["inverted_scores"])
def still_inverted(a: Assessment, earlier: Finding) -> Finding | None:
    """It is over once ROC AUC is back at a half; it opens under 0.4. One of class scores is not held open."""
    if "topic" in earlier.details:
        return None
    if (scores := a.fair_scores(str(earlier.model))) is None:
        return unseen(a, earlier) if a.source.has_scores else None
    return _finding(a, str(earlier.model), scores) if scores.auc < 0.5 else None


def _is_confidence(a: Assessment, scores: ModelScores) -> bool:
    return bool(a.source.columns.score and a.source.columns.predicted) and scores.look_like_confidences


def _is_score(a: Assessment, scores: ModelScores) -> bool:
    return bool(a.source.columns.confidence) and scores.look_like_confidences


def _sentences(a: Assessment, model: str, scores: ModelScores) -> Sentences:
    name, positive, auc = fmt.name(model), fmt.label(scores.positive), fmt.decimal(scores.auc)
    if _is_confidence(a, scores):
        return Sentences(
            f"{fmt.possessive(name)} score looks like that of whichever class it predicted.",
            f"None is under 0.5, and rows that it did not call {positive} score as high as "
            f"those that it did. Its ROC AUC of {auc} then means nothing.",
            "Give the column as `confidence` (--confidence), in place of `score`.",
        )
    if _is_score(a, scores):
        return Sentences(
            f"{fmt.possessive(name)} confidence looks like the score of {positive}.",
            f"It is at least 0.5 on the rows that it called {positive}, and at most 0.5 on all others. "
            f"Its ROC AUC of {auc} then means nothing.",
            "Give the column as `score` (--score), in place of `confidence`.",
        )
    return Sentences(
        f"{name} gives low scores to {positive} cases.",
        f"Its ROC AUC is {auc}; with the scores reversed it would be "
        f"{fmt.decimal(1 - scores.auc)}. The score may be that of the other class.",
        "Set `positive` to the class that the score is for, or log the other class's score.",
    )


def _finding(a: Assessment, model: str, scores: ModelScores) -> Finding:
    headline, evidence, next_step = _sentences(a, model, scores)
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
