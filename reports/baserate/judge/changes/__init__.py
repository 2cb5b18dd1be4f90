"""What changed, where and why: regressions, shifts, weak spots, gaps and comparisons.

A regression goes through the modules in this order: series, drops (with strays), episodes, causes (with
breakdown), regressions.
"""

from dataclasses import dataclass
from datetime import date

from baserate.judge.changes.comparison import Comparison
from baserate.judge.changes.gaps import Gap
from baserate.judge.changes.series import Key
from baserate.judge.changes.weak_spots import Spot
from baserate.judge.finding import Finding


@dataclass(frozen=True)
class Changes:
    findings: list[Finding]
    marks: list[tuple[str, date, str]]  # for the trend chart: the model, the day a drop began, and what fell
    untested: list[Key]  # the classes with too little history to test
    spots: list[Spot]
    gaps: list[Gap]
    comparisons: list[Comparison]
