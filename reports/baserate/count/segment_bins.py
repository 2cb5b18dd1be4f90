"""Which segments get score bins when `segment_scores` does not say.

Each such segment is one more GROUP BY over every row, and has some 50 groups a day for each model and value.
So by default they are kept only where that is cheap. docs/methods/benchmarks.md has the cost.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from baserate.count.plan import Plan

MOST_SLICES = 250  # the models times the values, over all the segments that get bins
MOST_BYTES, MOST_ROWS = 500_000_000, 2_000_000  # in one count: of files, and of a database
SAMPLED_ROWS = 5_000

# Gives the first `SAMPLED_ROWS` rows of the log, with a value for each of these roles.
Sample = Callable[[list[str]], Sequence[Sequence[object]]]


def affordable(plan: Plan, sample: Sample, is_large: Callable[[], bool]) -> Plan:
    """The plan for one count, with the segments that fit: those with the fewest values."""
    if plan.segment_scores is not None or not plan.binned:
        return plan
    if is_large():
        return without_bins(plan)
    roles = [*plan.binned, *(["model"] if plan.columns.model else [])]
    rows = sample(roles)
    values = {role: len({row[i] for row in rows}) for i, role in enumerate(roles)}
    models = values.pop("model", len(plan.columns.models) or 1)
    chosen, slices = [], 0
    for role in sorted(values, key=values.__getitem__):
        slices += models * values[role]
        if slices <= MOST_SLICES:
            chosen.append(plan.binned[role])
    return replace(plan, segment_scores=tuple(chosen))


def without_bins(plan: Plan) -> Plan:
    """The plan with no score bins for any segment."""
    return replace(plan, segment_scores=())
