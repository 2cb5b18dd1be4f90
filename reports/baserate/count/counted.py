"""The result of a counting query, as a location hands it to the store."""

from datetime import date
from typing import Any

import duckdb

from baserate import resources
from baserate.count.grains import KEY_TYPES, SUM_TYPES
from baserate.count.plan import Plan

# Besides these, there is a column of text for each segment, and for each key of the strata.
COLUMN_TYPES = {
    "grain": "varchar",  # the name of the grouping
    **KEY_TYPES,
    **SUM_TYPES,
    # From files: the least and the greatest id, or else time. They recognise rows that have changed files.
    "earliest": "varchar",
    "latest": "varchar",
    # Only a candidate for labelling, which is a single row, has these. `draw` is its place in a random order.
    "id": "varchar",
    "score": "double",
    "draw": "varchar",
}


class Counted:
    """The groups of a counting query, in a temporary DuckDB table. A new one replaces the connection's last.

    Fill it with `insert into <table> by name`.
    """

    table = "counted"

    def __init__(self, db: duckdb.DuckDBPyConnection, plan: Plan) -> None:
        self.db, self.plan = db, plan
        self.notes: list[str] = []  # for the report, about input that was skipped
        columns = COLUMN_TYPES | dict.fromkeys([*plan.segments, *plan.separate, *plan.strata], "varchar")
        self.fetch("count/counted.create", columns=columns)

    @property
    def in_scope(self) -> str:
        """The SQL condition for the groups that are kept: those with rows, from `start` up to `end`."""
        ends = {">=": self.plan.log.start, "<=": self.plan.end} if self.plan.columns.time else {}
        bounds = (
            f"(day is null or day {sign} {resources.literal(day)})" for sign, day in ends.items() if day
        )
        return " and ".join(["n > 0", *bounds])

    def fetch(self, statement: str, /, **values: object) -> list[tuple[Any, ...]]:
        """Runs a named statement, in which `counted` is this object and `plan` its plan."""
        text = resources.named_sql(statement, counted=self, plan=self.plan, **values)
        return self.db.execute(text).fetchall()

    def rows_by_day(self) -> dict[date, int]:
        """The number of rows on each day that has any."""
        return dict(self.fetch("count/counted.rows_by_day"))
