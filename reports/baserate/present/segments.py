"""Picks the segment values to show: the worst few of each segment, within the page's budget."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from baserate.judge.assessment import Assessment
from baserate.judge.finding import SEVERITY, Finding
from baserate.measure.arrays import Floats

MOST_MODELS = 24  # shown in full; any more get a row in the overview
HEAT_DAYS = 60
_MOST_VALUES = 12
_HEAT_CELLS = 9_000  # keeps the page well under 2 MB


@dataclass(frozen=True)
class WorstValues:
    segment: str
    slices: list[int]  # worst first
    left_out: int


def models_worst_first(a: Assessment, findings: Sequence[Finding]) -> list[str]:
    """By their gravest open finding, then by the lead metric."""
    gravest: dict[str | None, int] = {}
    for finding in findings:
        if finding.is_loud:
            gravest[finding.model] = max(gravest.get(finding.model, 0), SEVERITY[finding.level])
    badness = _badness(a)
    return sorted(a.models, key=lambda model: (-gravest.get(model, 0), -badness[a.models[model]]))


def worst_segments(a: Assessment, findings: Sequence[Finding]) -> dict[str, list[WorstValues]]:
    """By model. A value with a few unlucky rows must not crowd out one that is surely bad, so the values are
    chosen by the kind end of their interval, and then shown in the order of their figure."""
    models = models_worst_first(a, findings)[:MOST_MODELS]
    keys = a.slices.keys[a.in_period("window") & ~a.is_whole]
    groups = keys[keys["model"].isin(models)].groupby(["model", "segment"]).groups
    most = int(
        np.clip(
            _HEAT_CELLS // max(len(groups) * (min(len(a.window.days), HEAT_DAYS) + 8), 1), 3, _MOST_VALUES
        )
    )
    order = [*a.source.columns.crossed, *a.source.columns.separate_segments]
    badness, surely = _badness(a), _badness(a, kindly=True)
    alerts = np.zeros(len(a.slices.keys), bool)
    named = [("window", each.model, each.segment, each.value) for each in findings if each.is_loud]
    alerts[[a.slices.index[key] for key in named if key in a.slices.index]] = True
    found: dict[str, list[WorstValues]] = {model: [] for model in models}
    for model in models:
        for segment in order:
            members = np.asarray(groups.get((model, segment), []), int)
            chosen = members[np.lexsort((-surely[members], ~alerts[members]))][:most]
            if len(chosen):
                shown = chosen[np.argsort(-badness[chosen], kind="stable")].tolist()
                found[model].append(WorstValues(segment, shown, len(members) - len(shown)))
    return found


def _badness(a: Assessment, kindly: bool = False) -> Floats:
    """Higher is worse, and an undefined figure comes last."""
    estimate, sign = a.slices[a.lead.name], 1 if a.lead.lower_is_better else -1
    end = estimate.low if a.lead.lower_is_better else estimate.high
    figure = np.where(np.isnan(end), estimate.value, end) if kindly else estimate.value
    return np.nan_to_num(sign * figure, nan=-np.inf)
