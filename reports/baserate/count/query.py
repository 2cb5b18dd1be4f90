"""Builds the counting query from a plan. Every engine runs this one template, with its own macros."""

from collections.abc import Callable
from dataclasses import dataclass

from baserate import resources
from baserate.count.dialect import macros
from baserate.count.plan import Plan

# The columns of the temporary table `counted`, besides one of text for each segment.
COUNTED_COLUMNS = {
    "grain": "varchar",  # cells, separate_N, scores, pairs, ages or label_files
    "day": "date",
    "file": "bigint",
    "model": "varchar",
    "problem": "varchar",  # duplicate, count or weight; null for a sound row
    "eligible": "integer",  # 1 when `labels.missing` may stand in for the row's label
    "actual": "varchar",
    "predicted": "varchar",  # 1 or 0 when it comes from a threshold
    "rival": "varchar",  # the first model's prediction for the same rows
    "edge": "double",
    "labelled_on": "date",
    "label_file": "bigint",
    "n": "bigint",
    "weight": "double",
    "weight_squares": "double",
    "fp_cost": "double",
    "fn_cost": "double",
    "uncosted": "bigint",
    "score_sum": "double",  # this and the next are for the grain `scores`
    "score_squares": "double",
    "earliest": "varchar",  # the least id, or else time, by which a renamed file is known again
}


@dataclass(frozen=True)
class Rows:
    """A reader's SELECT: one column a role (see `Role`), after the source's `where`.

    The log's always has `day`, and has `eligible` (1 or 0) when `labels.missing_where` is set. The labels'
    has `day` when they have a time. Rows from files have `file`, the file's number, and always `moment`:
    for labels without a time it is the row's position.
    """

    sql: str
    from_files: bool = False
    single_scores: frozenset[str] = frozenset()  # the score roles that are 32-bit floats


def counting_query(
    plan: Plan,
    log: Rows,
    labels: Rows | None,
    dialect: str = "duckdb",
    bind: Callable[[object], str] = resources.literal,
) -> str:
    """The query whose result fills `counted`. `bind` writes a user's value, or a placeholder for it."""
    grains = {name: [*_shared_keys(plan), *own] for name, own in _grains(plan, log.from_files).items()}
    keys = list(dict.fromkeys(key for own in grains.values() for key in own))
    summed = _summed(plan, log.from_files)
    derived = {"predicted", "rival", "score", "edge", "problem", "frequency"}
    if plan.columns.models:
        derived.add("model")
    return resources.sql(
        "count/counts",
        d=macros(dialect),
        plan=plan,
        log=log,
        labels=labels,
        bind=bind,
        grains=grains,
        keys=keys,
        summed=summed,
        carried=[name for name in [*keys, *summed] if name not in derived],
        text_keys={*plan.segments, *plan.separate, "model", "actual", "predicted", "rival"},
    )


def counted_table(plan: Plan) -> str:
    """The statement that makes `counted`, empty. Fill it with `insert into counted by name`."""
    columns = COUNTED_COLUMNS | dict.fromkeys([*plan.segments, *plan.separate], "varchar")
    return resources.sql("count/counted", columns=columns)


def _shared_keys(plan: Plan) -> list[str]:
    labels = plan.labels
    used: dict[str, object] = {
        "day": True,
        "model": plan.columns.model or bool(plan.columns.models),
        "problem": plan.columns.id or plan.columns.count or plan.columns.weight,
        "eligible": bool(labels and labels.missing_where),
        "actual": True,
        "predicted": True,
    }
    return [key for key, wanted in used.items() if wanted]


def _grains(plan: Plan, from_files: bool) -> dict[str, list[str]]:
    """Each grain's own keys. The last key of every grain but `cells` is in no other, and so marks it."""
    labels = plan.labels
    grains = {"cells": [*plan.segments, *(["file"] if from_files else [])]}
    grains |= {role: [role] for role in plan.separate}
    if plan.columns.score:
        grains["scores"] = ["edge"]
    if len(plan.columns.models) > 1:
        grains["pairs"] = ["rival"]
    if labels and labels.time and plan.columns.version:
        grains["ages"] = [list(plan.segments)[-1], "labelled_on"]
    if labels and from_files:
        grains["label_files"] = ["label_file"]
    return grains


def _summed(plan: Plan, from_files: bool) -> list[str]:
    summed = [name for name in ("frequency", "weight", "fp_cost", "fn_cost") if plan.has(name)]
    first = "id" if plan.columns.id else "moment"
    return [*summed, *(["score"] if plan.columns.score else []), *([first] if from_files else [])]
