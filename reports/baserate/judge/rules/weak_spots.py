"""Findings about where a model is weak."""

from collections.abc import Sequence

from baserate import formatting as fmt
from baserate.data.segments import WeakSpot
from baserate.judge.assessment import Assessment
from baserate.judge.finding import VERDICT_KINDS, Finding
from baserate.judge.rules.registry import rule

MOST_FINDINGS = 3


@rule(kinds=["weak_spot"], reads=["regression", *VERDICT_KINDS])
def weak_spots(a: Assessment, others: Sequence[Finding]) -> list[Finding]:
    """The worst weak spots, except those that an alert or a warning already names."""
    new = [spot for spot in a.weak_spots if not any(_names(each, spot) for each in others)]
    return [_finding(a, spot) for spot in new[:MOST_FINDINGS]]


def _names(finding: Finding, spot: WeakSpot) -> bool:
    same_class = (finding.model, finding.class_) == (spot.model, spot.label)
    # A pair is more exact than a verdict on one of its segments, and so is still worth reporting.
    as_exact = len(spot.where) == 1 or finding.kind == "regression"
    return (
        finding.is_actionable and same_class and (finding.segment, finding.value) in spot.where and as_exact
    )


def _finding(a: Assessment, spot: WeakSpot) -> Finding:
    inside, rest = (each.show(a.is_estimated) for each in (spot.inside, spot.rest))
    misses = fmt.plural(fmt.rough(spot.extra_misses, a.is_estimated), "extra miss", "extra misses")
    there = "Leaving out the rows of a weaker spot, there" if spot.is_remainder else "There"
    return Finding(
        kind="weak_spot",
        level="note",
        source=a.source.name,
        headline=f"{fmt.name(spot.model)} is weak on {fmt.label(spot.label)} cases in {spot.place}.",
        evidence=f"{there} it found {inside}; elsewhere, {rest}. "
        f"That is {'about ' * a.is_estimated}{misses}.",
        next_step="Read some of the missed rows there, and check how well the training data covers them.",
        model=spot.model,
        segment=spot.where[0][0],
        value=spot.where[0][1],
        class_=spot.label,
        metric="recall",
        details={
            "where": dict(spot.where),
            "inside": spot.inside._asdict(),
            "rest": spot.rest._asdict(),
            "extra_misses": spot.extra_misses,
            **({"is_remainder": True} if spot.is_remainder else {}),
            **({"topic": list(spot.where[1])} if len(spot.where) > 1 else {}),
        },
    )
