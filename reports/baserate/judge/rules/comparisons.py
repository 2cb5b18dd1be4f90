"""Findings that compare models and versions."""

from collections.abc import Iterator

from baserate.data.keys import VERSION, SliceKey
from baserate.judge.assessment import Assessment
from baserate.judge.compare import sentences
from baserate.judge.finding import Finding, place_of
from baserate.judge.rules.registry import rule

MOST_FINDINGS = 3


@rule(kinds=["model_comparison"])
def model_comparisons(a: Assessment) -> Iterator[Finding]:
    """The few comparisons that say most: significant ones first, then versions, then the larger gains."""
    ranked = sorted(a.comparisons, key=lambda each: (not each.sign, not each.of_versions, -each.gain))
    for each in ranked[:MOST_FINDINGS]:
        key = (
            SliceKey(each.model, segment=VERSION, value=each.second)
            if each.of_versions
            else SliceKey(each.model)
        )
        yield Finding(
            kind="model_comparison",
            level="note",
            source=a.source.name,
            **place_of(key),
            metric=each.lead.metric,
            headline=sentences.headline(each),
            evidence=sentences.evidence(each),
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
