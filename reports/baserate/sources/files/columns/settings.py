"""The settings that say how to read one set of files: the log's, or the labels'."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import duckdb

from baserate.count.plan import Plan
from baserate.count.roles import Role
from baserate.sources.files.columns import formulas
from baserate.sources.files.columns.formulas import Formula
from baserate.sources.files.formats.table import fold
from baserate.sources.paths import ColumnPath

# The columns that these settings name may be absent from older files.
TARGET_KEYS = ("columns.class_scores", "targets")
OPTIONAL_KEYS = ("columns.segments", "columns.separate_segments", "columns.version", *TARGET_KEYS)


@dataclass(frozen=True)
class ReadSettings:
    """Which columns and rows to read, and what the user has said about how they are written."""

    roles: Sequence[Role]
    timezone: str = "UTC"
    date_format: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    where: Formula | None = None
    missing_where: Formula | None = None
    derived: Mapping[str, Formula] = field(default_factory=dict)  # each after those that it uses
    is_labels: bool = False
    place_key: str = "path"  # the setting that says where the rows are

    @classmethod
    def of_log(cls, db: duckdb.DuckDBPyConnection, plan: Plan) -> "ReadSettings":
        """The settings for a source's log."""
        log = plan.log
        given = {"where": log.where, "labels.missing_where": plan.labels and plan.labels.missing_where}
        where, missing_where = (
            formulas.parse(db, text, key) if text else None for key, text in given.items()
        )
        derived = formulas.parse_derived(db, log.derived)
        return cls(
            plan.roles, plan.timezone, log.date_format, log.sheet, log.encoding, where, missing_where, derived
        )

    @classmethod
    def of_labels(cls, plan: Plan) -> "ReadSettings":
        """The settings for a source's label files."""
        labels = plan.labels
        assert labels
        own = cls(plan.label_roles, plan.timezone, labels.date_format, labels.sheet, labels.encoding)
        return replace(own, is_labels=True, place_key="labels.url" if labels.url else "labels.path")

    @property
    def key_prefix(self) -> str:
        """What comes before `date_format`, `sheet` or `encoding` in an error's key."""
        return "labels." if self.is_labels else ""

    @property
    def conditions(self) -> list[Formula]:
        """The conditions that are set."""
        return [condition for condition in (self.where, self.missing_where) if condition]

    @property
    def time_column(self) -> str | None:
        """The name of the time column, if there is one."""
        return next((role.column for role in self.roles if role.kind == "time"), None)

    @property
    def for_days(self) -> "ReadSettings":
        """The settings that read only what decides a row's day."""
        roles = [role for role in self.roles if role.kind == "time"]
        needed = replace(self, roles=roles, missing_where=None, derived={})
        for name, formula in reversed(list(self.derived.items())):
            if any(formulas.derived_path(each, [name]) for each in needed.names):
                needed = replace(needed, derived={name: formula, **needed.derived})
        return needed

    def derived_path(self, name: str) -> ColumnPath | None:
        """A name as a derived column, or as a path into one."""
        return formulas.derived_path(name, self.derived)

    @property
    def columns(self) -> dict[str, str]:
        """Those of `names` that the files must give."""
        return {name: key for name, key in self.names.items() if not self.derived_path(name)}

    @property
    def names(self) -> dict[str, str]:
        """Each column that is used, with the setting that names it: of several, one that requires it."""
        named = [(role.column, role.key) for role in self.roles]
        every = [*self.conditions, *self.derived.values()]
        named += [(use.column, formula.key) for formula in every for use in formula.uses]
        keys: dict[str, str] = {}
        for column, key in sorted(named, key=lambda pair: pair[1] in OPTIONAL_KEYS):
            keys.setdefault(column, key)
        return keys

    @property
    def folded_columns(self) -> set[str]:
        """The names of those columns, in the form that is compared."""
        return set(map(fold, self.columns))
