"""How large a log's parts may be. The limits are above what real logs hold, so passing one is a mistake."""

from collections.abc import Callable
from typing import Any

from baserate import formatting as fmt
from baserate import resources
from baserate.count.counted import Counted
from baserate.count.plan import Plan
from baserate.count.roles import Role
from baserate.count.values import looks_like_score
from baserate.errors import SourceError

MOST_CLASSES = 10_000
MOST_MODELS = 10_000
MOST_SEGMENT_VALUES = 100_000
MOST_CELLS = 2_000_000  # in one day
MOST_COLUMNS = 10_000  # keys in a JSON file
LONGEST_LINE = 2_000_000

# A probe reads more only while most rows still bring something new.
_PROBED_ROWS = (20_000, 400_000, None)
_MOSTLY_NEW = 0.6
_ESTIMATE_ERROR = 1.5


def probe(fetch: Callable[[str], list[tuple[Any, ...]]], plan: Plan) -> None:
    """Refuses a log that is far past a limit, before the count and in bounded memory (by HyperLogLog).

    `fetch` runs a query that reads the log's rows from `baserate_log`.
    """
    roles = [role for role in plan.roles if role.kind == "value"]
    if not roles:  # a log of only ids, times and scores has one cell a day
        return
    names = [role.name for role in roles]
    crossed = [name for name in names if name not in plan.separate]
    for most in _PROBED_ROWS:
        query = resources.named_sql("count/limits.estimate", names=names, crossed=crossed, most=most)
        [(rows, cells, day_cells, sizes, examples)] = fetch(query)
        if not rows:  # `where` leaves none
            return
        for role, size, example in zip(roles, sizes, examples, strict=True):
            _check_values(plan, role, size / _ESTIMATE_ERROR, example)
        _check_cells(plan, (day_cells or 0) / _ESTIMATE_ERROR)
        if most is None or rows < most or max(cells, *sizes) < _MOSTLY_NEW * rows:
            return


def check_counted(counted: Counted) -> None:
    """Refuses counts that are past a limit."""
    plan = counted.plan
    [(groups,)] = counted.fetch("count/limits.groups")
    if groups <= min(MOST_CLASSES, MOST_MODELS):
        return
    for role in [*plan.roles, *plan.label_roles]:
        if role.kind == "value":
            column = "predicted" if role.name.startswith("predicted") else role.name
            _check_values(plan, role, *counted.fetch("count/limits.values", column=column)[0])
    [(cells,)] = counted.fetch("count/limits.cells")
    _check_cells(plan, cells or 0)


def _check_values(plan: Plan, role: Role, size: float, example: str | None) -> None:
    if role.name in plan.segments or role.name in plan.separate:
        most, what = MOST_SEGMENT_VALUES, "values in a segment"
        fix = "An id or an amount cannot be a segment: remove it, or use a column with fewer values."
    elif role.name == "model":
        most, what, fix = MOST_MODELS, "models", "Name the column that holds the model's name."
    elif plan.tasks.has_tags:
        return  # a few tags make many lists. The tags themselves are held to their limit as they are read.
    else:
        most, what, fix = MOST_CLASSES, "classes", "Name the column that holds the labels."
        if role.name != "actual" and looks_like_score(example or ""):
            fix = "If they are scores, give it as `score` (--score), with a `threshold` (--threshold)."
    if size > most:
        raise SourceError(
            f"the column {fmt.quoted(role.column)} has over {fmt.count(most)} different values, such as "
            f"{fmt.quoted(example)}, and that is the limit for {what}. {fix}",
            key=role.key,
        )


def _check_cells(plan: Plan, cells: float) -> None:
    if cells > MOST_CELLS:
        crossed = [
            role.column for role in plan.roles if role.kind == "value" and role.name not in plan.separate
        ]
        raise SourceError(
            f"crossing {fmt.listing(map(fmt.quoted, crossed), most=12)} gives over "
            f"{fmt.count(MOST_CELLS)} cells in a day, the limit. "
            "Move the segments with the most values to `separate_segments`.",
            key="columns.segments",
        )
