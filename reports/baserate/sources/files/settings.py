"""The settings that say how to read one set of files: the log's, or the labels'."""

from collections.abc import Sequence
from dataclasses import dataclass

import duckdb

from baserate.count.plan import Plan, Role
from baserate.sources.files.conditions import Condition, parse_condition
from baserate.sources.files.table import fold

# The columns that these settings name may be absent from older files.
OPTIONAL_KEYS = ("columns.segments", "columns.separate_segments", "columns.version")


@dataclass(frozen=True)
class ReadSettings:
    """Which columns and rows to read, and what the user has said about how they are written."""

    roles: Sequence[Role]
    timezone: str = "UTC"
    date_format: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    where: Condition | None = None
    missing_where: Condition | None = None
    is_labels: bool = False

    @classmethod
    def of_log(cls, db: duckdb.DuckDBPyConnection, plan: Plan) -> "ReadSettings":
        """The settings for a source's log."""
        log = plan.log
        given = {"where": log.where, "labels.missing_where": plan.labels and plan.labels.missing_where}
        where, missing_where = (
            parse_condition(db, text, key) if text else None for key, text in given.items()
        )
        return cls(plan.roles, plan.timezone, log.date_format, log.sheet, log.encoding, where, missing_where)

    @classmethod
    def of_labels(cls, plan: Plan) -> "ReadSettings":
        """The settings for a source's label files."""
        labels = plan.labels
        assert labels
        return cls(
            plan.label_roles, plan.timezone, labels.date_format, labels.sheet, labels.encoding, is_labels=True
        )

    @property
    def key_prefix(self) -> str:
        """What comes before `date_format`, `sheet` or `encoding` in an error's key."""
        return "labels." if self.is_labels else ""

    @property
    def conditions(self) -> list[Condition]:
        """The conditions that are set."""
        return [condition for condition in (self.where, self.missing_where) if condition]

    @property
    def time_column(self) -> str | None:
        """The name of the time column, if there is one."""
        return next((role.column for role in self.roles if role.kind == "time"), None)

    @property
    def columns(self) -> dict[str, str]:
        """Each column that is used, with the setting that names it: of several, one that requires it."""
        named = [(role.column, role.key) for role in self.roles]
        named += [(use.column, condition.key) for condition in self.conditions for use in condition.uses]
        keys: dict[str, str] = {}
        for column, key in sorted(named, key=lambda pair: pair[1] in OPTIONAL_KEYS):
            keys.setdefault(column, key)
        return keys

    @property
    def folded_columns(self) -> set[str]:
        """The names of those columns, in the form that is compared."""
        return set(map(fold, self.columns))
