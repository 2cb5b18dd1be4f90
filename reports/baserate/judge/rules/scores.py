"""Findings about a model's scores."""

from collections.abc import Iterator

from baserate import formatting as fmt
from baserate.judge.assessment import Assessment
from baserate.judge.finding import Finding
from baserate.judge.rules.registry import rule


@rule(kinds=["inverted_scores"])
def inverted_scores(a: Assessment) -> Iterator[Finding]:
    """A model that gives its positives the lower scores."""
    for model, scores in a.fair_scores.items():
        if scores.is_inverted:
            yield Finding(
                kind="inverted_scores",
                level="warning",
                source=a.source.name,
                model=model,
                class_=scores.positive,
                metric="roc_auc",
                headline=f"{fmt.name(model)} gives low scores to {fmt.label(scores.positive)} cases.",
                evidence=f"Its ROC AUC is {fmt.decimal(scores.auc)}; with the scores reversed it would be "
                f"{fmt.decimal(1 - scores.auc)}. The score may be that of the other class.",
                next_step="Set `positive` to the class that the score is for, "
                "or log the other class's score.",
            )
