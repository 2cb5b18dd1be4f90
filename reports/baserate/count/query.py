"""Builds the counting query, and those that list its rows. Each engine adds only its macros."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date

from baserate import resources
from baserate.count import tags
from baserate.count.dialect import macros
from baserate.count.grains import GRAINS
from baserate.count.plan import Plan
from baserate.count.strata import SCORE_BANDS

# With more `retry_days`, repeating each row for each of them costs more than sorting the whole log.
_MOST_DAYS_REPEATED = 3


@dataclass(frozen=True)
class Rows:
    """A location's SELECT: one column a role (see `Role`), after the source's `where`.

    The log's always has `day`, and has `eligible` (1 or 0) when `labels.missing_where` is set. The labels'
    has `day` when they have a time. Rows from files have `file`, the file's number, and always `moment`:
    for labels without a time it is the row's position. For `candidates_query`, a database's log also has
    `shown`, its id as text.
    """

    sql: str
    from_files: bool = False
    single_scores: frozenset[str] = frozenset()  # the score roles that are 32-bit floats


@dataclass(frozen=True)
class Listing:
    """A SELECT with one row for each prediction that is counted, as the log spells it."""

    sql: str
    own: Mapping[str, str]  # the names of the log's own columns, by their names in it


@dataclass
class _GroupBy:
    """One GROUP BY as the template takes it: all its keys, and the sums that some grain reads from it."""

    keys: list[str]
    sums: set[str] = field(default_factory=set)
    is_expanded: bool = False


def counting_query(
    plan: Plan,
    log: Rows,
    labels: Rows | None,
    dialect: str = "duckdb",
    bind: Callable[[object], str] = resources.literal,
) -> str:
    """The query whose result fills a `Counted`. `bind` writes a user's value, or a placeholder for it."""
    groupings = _groupings(plan, log, labels)
    of_rows = {name: each for name, each in groupings.items() if not each.is_expanded}
    keys, summed = _keys_of(of_rows), _summed_columns(plan, log.from_files)
    scores = [f"target_score_{i}" for i in plan.scored_targets]
    return resources.sql(
        "count/counts",
        **_step_values(plan, log, labels, keys, [*summed, *scores]),
        d=macros(dialect),
        bind=bind,
        groupings=of_rows,
        expanded={name: each for name, each in groupings.items() if each.is_expanded},
        target_scores=scores,
        all_keys=_keys_of(groupings),
        own_keys=[key for key in keys if key not in _shared_keys(plan)],
        summed=summed,
    )


def candidates_query(
    plan: Plan,
    log: Rows,
    labels: Rows | None,
    most: Mapping[date, int],
    dialect: str = "duckdb",
    bind: Callable[[object], str] = resources.literal,
) -> str:
    """The query for a random few rows of each group: at most so many a group, for each of these days.

    Its result fills a `Counted`, in which `n` is the number of models that predicted the row.
    """
    d, keys = macros(dialect), _shared_keys(plan)
    ids = ["id"] if log.from_files else ["id", "shown"]
    return resources.sql(
        "count/candidates",
        **_step_values(plan, log, labels, keys, ids),
        d=d,
        bind=bind,
        most=most,
        shown_id=d.text("id") if log.from_files else "shown",
    )


def listing_query(plan: Plan, log: Rows, labels: Rows | None, own: Mapping[str, str]) -> Listing:
    """The rows that the counting query would sum, for DuckDB. `log` also has the columns of `own`."""
    more = [*plan.segments, *plan.separate, *own]
    more += ["labelled_on"] if plan.labels and plan.labels.time else []
    if plan.columns.id and plan.retry_days <= _MOST_DAYS_REPEATED:
        log = replace(log, sql=resources.named_sql("count/listed.by_day", log=log, days=plan.retry_days))
        more.append("listed_day")
    values = _step_values(plan, log, labels, _shared_keys(plan), more)
    sql = resources.named_sql(
        "count/listed.predictions", **values, d=macros("duckdb"), bind=resources.literal
    )
    return Listing(sql, own)


def _step_values(
    plan: Plan, log: Rows, labels: Rows | None, keys: list[str], more: list[str]
) -> dict[str, object]:
    """What `count/steps.sql` needs to give each prediction with these keys and further columns."""
    edges = (key for key in keys if key.endswith("edge"))
    derived = {"predicted", "rival", "score", *edges, "problem", "frequency", *plan.strata}
    if plan.columns.models:
        derived.add("model")
    if plan.labels_have_weights:
        derived.add("weight")
    return {
        "plan": plan,
        "log": log,
        "labels": labels,
        "keys": keys,
        "carried": [name for name in [*keys, *more] if name not in derived],
        "text_keys": {*plan.segments, *plan.separate, *plan.strata, "model", "actual", "predicted", "rival"},
        "score_bands": SCORE_BANDS,
        "tags": tags,
    }


def _keys_of(groupings: Mapping[str, _GroupBy]) -> list[str]:
    return list(dict.fromkeys(key for grouping in groupings.values() for key in grouping.keys))


def _shared_keys(plan: Plan) -> list[str]:
    columns = plan.columns
    used: dict[str, object] = {
        "day": True,
        "model": columns.model or columns.models,
        "problem": columns.id or columns.count or columns.weight or plan.tasks.targets,
        "eligible": plan.labels and plan.labels.missing_where,
        "actual": True,
        "predicted": True,
    }
    return [*(key for key, wanted in used.items() if wanted), *plan.strata]


def _groupings(plan: Plan, log: Rows, labels: Rows | None) -> dict[str, _GroupBy]:
    """The GROUP BYs that the grains need, and those that tell which file each row and label came from."""
    shared = _shared_keys(plan)
    found: dict[str, _GroupBy] = {}
    for grain in GRAINS.values():
        for rollup in grain.rollups(plan):
            own = rollup.grouping
            group_by = found.setdefault(own.name, _GroupBy([*shared, *own.keys], is_expanded=own.is_expanded))
            group_by.sums.update(grain.sums)
    if log.from_files:
        found["cells"].keys.append("file")
        found["cells"].sums.add("earliest")
    if labels and labels.from_files:
        found["label_files"] = _GroupBy([*shared, "label_file"], {"earliest"})
    return found


def _summed_columns(plan: Plan, from_files: bool) -> list[str]:
    summed = [name for name in ("frequency", "weight", "fp_cost", "fn_cost") if plan.has(name)]
    if plan.labels_have_weights:
        summed.append("weight")
    if plan.columns.scored:
        summed.append("score")
    if from_files:
        summed.append("id" if plan.columns.id else "moment")
    return summed
