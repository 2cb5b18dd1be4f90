"""The rules, which turn an `Assessment` into findings. `run`, `report` and `backtest` apply this one list.

A rule is one function with `@rule`, in the module for its subject. Importing a module here registers it.
"""

from baserate.judge import status
from baserate.judge.assessment import Assessment
from baserate.judge.finding import Finding, worst_first
from baserate.judge.rules import (
    biased_labels,
    comparisons,
    counting,
    goals,
    labels,
    regressions,
    rows,
    scores,
    shifts,
    verdicts,
    weak_spots,
)
from baserate.judge.rules.registry import RULES, apply_rules

__all__ = [
    "RULES",
    "biased_labels",
    "comparisons",
    "counting",
    "findings_of",
    "goals",
    "labels",
    "regressions",
    "rows",
    "scores",
    "shifts",
    "verdicts",
    "weak_spots",
]


def findings_of(a: Assessment) -> list[Finding]:
    """What every rule finds, worst first. Those that are explained or acknowledged have become notes."""
    findings = verdicts.demote_explained(apply_rules(a))
    return worst_first(status.acknowledged(findings, a.alerts.acknowledge, a.window.date))
