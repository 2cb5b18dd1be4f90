"""Findings that compare models and versions."""

from collections.abc import Iterator

from baserate import formatting as fmt
from baserate.data.keys import VERSION, SliceKey
from baserate.judge.assessment import Assessment
from baserate.judge.compare import sentences
from baserate.judge.compare.comparison import Comparison
from baserate.judge.finding import Finding, place_of
from baserate.judge.rules.registry import rule

MOST_FINDINGS = 3
_SAME_COVERAGE = 0.02  # a smaller difference is not mentioned


@rule(kinds=["model_comparison"])
def model_comparisons(a: Assessment) -> Iterator[Finding]:
    """The few comparisons that say most: significant ones first, then versions, then the larger gains."""
    ranked = sorted(a.comparisons, key=lambda each: (not each.sign, not each.of_versions, -each.gain))
    for each in ranked[:MOST_FINDINGS]:
        coverage = _unequal_coverage(a, each)
        yield Finding(
            kind="model_comparison",
            level="note",
            source=a.source.name,
            **place_of(_slice_of(each, each.second)),
            metric=each.lead.metric,
            headline=sentences.headline(each, " on the rows that each answered" * bool(coverage)),
            evidence=f"{sentences.evidence(each)} {coverage}".strip(),
            next_step="Compare them on the same traffic before you choose." if each.reversed_in else "",
            details={
                "topic": each.first,
                "against": each.first,
                "verdict": each.verdict,
                "difference": {"value": each.lead.value, "low": each.lead.low, "high": each.lead.high},
                "paired": each.only_right is not None,
                "label_age_days": each.label_age,
                "reversed_in": each.reversed_in,
            },
        )


def _slice_of(c: Comparison, name: str) -> SliceKey:
    """The slice of one of the two models or versions."""
    return SliceKey(c.model, segment=VERSION, value=name) if c.of_versions else SliceKey(name)


def _unequal_coverage(a: Assessment, c: Comparison) -> str:
    """The sentence for two that abstain at different rates; else empty. Passing on hard rows looks better."""
    keys = [_slice_of(c, name) for name in (c.second, c.first)]
    found = [i for key in keys if a.source.tasks.abstain and (i := a.slices.find(key)) is not None]
    shares = [answered / (rows or 1) for answered, rows in map(a.slices.answers_of, found)]
    if len(shares) < 2 or abs(shares[0] - shares[1]) < _SAME_COVERAGE:
        return ""
    return f"But it answers {fmt.percent(shares[0], 0)} of its rows, against {fmt.percent(shares[1], 0)}."
