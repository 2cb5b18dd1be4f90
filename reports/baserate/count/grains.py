"""The grains of counts. Each is declared once, here, as a function of the plan.

A declaration drives the counting query's GROUP BYs, the store's table, how that table is filled and erased,
and its `clean_` view. Every grain is also keyed by day, model, actual and predicted label, by the
stratum that `sampled_by` gives it, and in a multi-label source by the tag, as `target`.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from baserate.count.plan import Plan
from baserate.resources import literal

# The columns that a grouping can use, with their types, besides one of text for each segment.
# sql/count/ works each out for every prediction.
KEY_TYPES = {
    "day": "date",
    "model": "varchar",
    "actual": "varchar",
    "predicted": "varchar",  # 1 or 0 when it comes from a threshold
    "problem": "varchar",  # why the row is not counted, such as duplicate; null for a valid row
    "eligible": "integer",  # 1 when `labels.missing` may stand in for the row's label
    "rival": "varchar",  # the first model's prediction for the same row
    "target": "integer",  # the number of one of the plan's `targets`
    # 1 or 0 for whether the truth, and the answer, is that target. Null where `actual` or `predicted` says.
    "is_actual": "integer",
    "is_predicted": "integer",
    "edge": "double",  # the lower edge of the score's bin
    "complement_edge": "double",  # for a confidence: that of the bin of 1 minus it
    "coarse_edge": "double",  # the same two for the wider bins of a segment's values
    "coarse_complement_edge": "double",
    "labelled_on": "date",
    "file": "bigint",  # the number of the row's file
    "label_file": "bigint",
}

# The sums that a grain can keep, with their types. sql/count/grouped.sql defines them.
SUM_TYPES = {
    "n": "bigint",
    "weight": "double",
    "weight_squares": "double",
    "fp_cost": "double",
    "fn_cost": "double",
    "uncosted": "bigint",  # rows that have no amount in a cost column
    "score_sum": "double",
    "score_squares": "double",
    # These two are of a class's scores, and have a meaning only on the rows that are truly of that class.
    "log_losses": "double",
    "in_top_k": "double",
}
_ROWS = ("n", "weight", "weight_squares")
_COSTS = ("fp_cost", "fn_cost")
_OF_A_TARGET = ("target", "is_actual", "is_predicted", "edge")
_HAS_A_SCORE = "problem is null and edge is not null"


@dataclass(frozen=True)
class Grouping:
    """One GROUP BY of the counting query. Its groups have `name` in their column `grain`."""

    name: str
    keys: tuple[str, ...]

    @property
    def is_expanded(self) -> bool:
        """Whether each row is counted once for every target that has a score."""
        return "target" in self.keys


@dataclass(frozen=True)
class Rollup:
    """Some of a grain's rows: the groups of one grouping, summed by `keys`. All SQL here is DuckDB's."""

    grouping: Grouping
    keys: tuple[str, ...]
    values: Mapping[str, str] = field(default_factory=dict)  # SQL for the grain's keys that `keys` lacks
    where: str = "problem is null"


@dataclass(frozen=True)
class Grain:
    """One table of counts in the store, `kept.<name>`."""

    name: str
    keys: Mapping[str, str]  # its own, with their types
    sums: tuple[str, ...]
    rollups: Callable[[Plan], Iterable[Rollup]]  # none when the source does not have this grain
    label_keys: tuple[str, ...] = ()  # the keys that hold a label's spelling, as `predicted` does

    @property
    def model_keys(self) -> tuple[str, ...]:
        """Its own keys that hold a model's name."""
        return tuple(key for key in self.keys if key.endswith("_model"))

    @property
    def columns(self) -> dict[str, str]:
        """The table's columns and their types."""
        shared = {key: KEY_TYPES[key] for key in ("day", "model", "actual", "predicted")}
        sums = {name: SUM_TYPES[name] for name in self.sums}
        return {"source": "varchar", **shared, **self.keys, **sums, "stratum": "varchar", "target": "varchar"}


GRAINS: dict[str, Grain] = {}


def grain(
    keys: Mapping[str, str], sums: tuple[str, ...] = _ROWS, label_keys: tuple[str, ...] = ()
) -> Callable[[Callable[[Plan], Iterable[Rollup]]], Grain]:
    """Declares a grain, named after the function that gives its rollups."""

    def declare(rollups: Callable[[Plan], Iterable[Rollup]]) -> Grain:
        GRAINS[rollups.__name__] = Grain(rollups.__name__, keys, sums, rollups, label_keys)
        return GRAINS[rollups.__name__]

    return declare


def crossed(plan: Plan) -> Grouping:
    """The grouping by every crossed segment at once. Every source has it."""
    return Grouping("cells", tuple(plan.segments))


@grain({"segments": "map(varchar, varchar)"})
def cells(plan: Plan) -> Iterator[Rollup]:
    """By every crossed segment at once."""
    names, columns = literal(list(plan.segments.values())), ", ".join(plan.segments)
    segments = f"map({names}::varchar[], [{columns}]::varchar[])"
    yield Rollup(crossed(plan), tuple(plan.segments), {"segments": segments})


@grain({"segment": "varchar", "value": "varchar", "problem": "varchar"}, (*_ROWS, *_COSTS, "uncosted"))
def slices(plan: Plan) -> Iterator[Rollup]:
    """By one segment at a time. A null segment is the whole model, and keeps the rows with a problem too."""
    yield Rollup(crossed(plan), ("problem",), where="true")
    for column, name in (plan.segments | plan.separate).items():
        grouping = crossed(plan) if column in plan.segments else Grouping(column, (column,))
        yield Rollup(grouping, (column,), {"segment": literal(name), "value": column})


@grain({"edge": "double", "complement_edge": "double"}, (*_ROWS, *_COSTS, "score_sum", "score_squares"))
def scores(plan: Plan) -> Iterator[Rollup]:
    """By score bin. A confidence is binned both ways, since the positive class is chosen after the count."""
    if plan.columns.scored:
        keys = ("edge", "complement_edge") if plan.columns.confidence else ("edge",)
        yield Rollup(Grouping("scores", keys), keys, where=_HAS_A_SCORE)
    elif plan.tasks.targets and plan.scored_targets:
        yield Rollup(Grouping("scores", _OF_A_TARGET), ("edge",), where=_HAS_A_SCORE)


@grain(
    {"class": "varchar", "edge": "double"},
    (*_ROWS, "score_sum", "score_squares", "log_losses", "in_top_k"),
    label_keys=("class",),
)
def class_scores(plan: Plan) -> Iterator[Rollup]:
    """By the bin of each class's score. A label that is surely another class is stored as `OTHER_CLASS`."""
    if plan.columns.class_scores:
        yield Rollup(Grouping("class_scores", _OF_A_TARGET), ("class", "edge"), where=_HAS_A_SCORE)


@grain(
    {"segment": "varchar", "value": "varchar", "edge": "double", "complement_edge": "double"},
    (*_ROWS, *_COSTS),
)
def segment_scores(plan: Plan) -> Iterator[Rollup]:
    """By coarse score bin, for one segment at a time. A null edge holds the rows that have no score."""
    edges = ("edge", "complement_edge") if plan.columns.confidence else ("edge",)
    coarse = {edge: f"coarse_{edge}" for edge in edges}
    for column, name in plan.binned.items():
        keys = (column, *coarse.values())
        yield Rollup(
            Grouping(f"{column}_scores", keys), keys, {"segment": literal(name), "value": column} | coarse
        )


@grain({"rival_model": "varchar", "rival": "varchar"}, label_keys=("rival",))
def pairs(plan: Plan) -> Iterator[Rollup]:
    """With one column per model: each model's predictions against the first model's, on the same rows."""
    if len(plan.columns.models) > 1:
        first = literal(plan.columns.models[0])
        others = f"problem is null and model <> {first}"
        yield Rollup(Grouping("pairs", ("rival",)), ("rival",), {"rival_model": first}, others)


@grain({"version": "varchar", "labelled_on": "date"})
def ages(plan: Plan) -> Iterator[Rollup]:
    """By the day on which the label came, and by version, to compare days and versions at equal label age."""
    if plan.labels and plan.labels.time:
        version = [
            column for column, name in plan.segments.items() if name == "version" and plan.columns.version
        ]
        keys = (*version, "labelled_on")
        yield Rollup(Grouping("ages", keys), keys, {"version": next(iter(version), "null")})
