"""The rules, which turn an `Assessment` into findings. `run`, `report` and `backtest` apply this one list.

A rule is one function with `@rule`, in the module for its subject. Importing a module here registers it.
"""

from collections.abc import Sequence

from baserate.judge.assessment import Assessment
from baserate.judge.finding import Finding
from baserate.judge.life import Checked, Night
from baserate.judge.rules import (
    answers,
    biased_labels,
    comparisons,
    counting,
    coverage,
    early,
    gaps,
    goals,
    labels,
    regressions,
    rows,
    score_regressions,
    scores,
    shifts,
    thresholds,
    value_shifts,
    verdicts,
    weak_spots,
)
from baserate.judge.rules.registry import RECHECKS, RULES, apply_rules, of_target

__all__ = [
    "RULES",
    "answers",
    "biased_labels",
    "comparisons",
    "counting",
    "coverage",
    "early",
    "findings_of",
    "gaps",
    "goals",
    "labels",
    "regressions",
    "rows",
    "score_regressions",
    "scores",
    "shifts",
    "thresholds",
    "value_shifts",
    "verdicts",
    "weak_spots",
]


def findings_of(a: Assessment, previous: Sequence[Finding] = ()) -> list[Finding]:
    """The night's findings, worst first, each with its status against the `previous` report's."""

    def rechecked(finding: Finding) -> Finding | None:
        function = RECHECKS.get((finding.kind, finding.details.get("topic"))) or RECHECKS.get(
            (finding.kind, None)
        )
        found = function(a, finding) if function else None
        return found and of_target(a, found)

    night = Night(a.window.date, Checked.of(len(a.models)), rechecked, a.alerts.acknowledge)
    return night.follow(apply_rules(a), [each for each in previous if each.target == a.source.target])
