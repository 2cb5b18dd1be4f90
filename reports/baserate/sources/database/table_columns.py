"""The SELECTs that give the counting query its roles, from a log and its labels in a database."""

from collections.abc import Sequence
from datetime import date, timedelta

from baserate.count.plan import Plan
from baserate.count.roles import Role
from baserate.count.tags import with_truth
from baserate.count.values import EMPTY_VALUES
from baserate.errors import UsageError
from baserate.sources import derived
from baserate.sources.database.column_types import NUMBERS
from baserate.sources.database.connection import Refused
from baserate.sources.database.relation import Column, Relation
from baserate.sources.database.time_column import TimeColumn, time_column


class TableColumns:
    """One relation, with a column found for each role."""

    def __init__(self, relation: Relation, roles: list[Role], plan: Plan, where: str | None = None) -> None:
        self.relation = relation
        self.roles = roles
        self.where = where
        self.columns = {role.name: self._column(role) for role in roles}
        self.time: TimeColumn | None = None
        for role in roles:
            if role.kind == "time":
                self.time = time_column(relation, self.columns[role.name], plan.timezone, role.key)
        # Ids that are numbers or UUIDs need no cleaning, unless they meet ids of another type.
        self.id_as_text = "id" in self.columns and self.columns["id"].type not in (*NUMBERS, "opaque")
        self.id_is_comparable = True
        self.id_collation: str | None = None  # set when the other relation's ids have another

    @property
    def single_scores(self) -> frozenset[str]:
        """The roles whose scores are held as 32-bit floats."""
        scores = (role.name for role in self.roles if role.kind == "score")
        return frozenset(name for name in scores if self.columns[name].type == "single")

    @property
    def lookup_id(self) -> str:
        """The id for finding rows by another table's ids: the bare column when it can be, for its index."""
        return self.columns["id"].sql if self.id_is_comparable else self.expression("id")

    def expression(self, name: str, kind: str | None = None) -> str:
        """A role's value, in the form that `Role` describes, or in that of another `kind`."""
        role = next(role for role in self.roles if role.name == name)
        kind = kind or role.kind
        kind = "text_id" if kind == "id" and self.id_as_text else kind
        if kind == "value" and role.lists_tags:
            kind = "tag_list"
        return self.relation.database.sql("role", kind=kind, column=self.columns[name], empty=EMPTY_VALUES)

    def expressions(self) -> dict[str, str]:
        """Every role but the time."""
        found = {role.name: self.expression(role.name) for role in self.roles if role.kind != "time"}
        return with_truth(self.relation.database.d, found)

    def checked_times(self, first: date, today: date) -> dict[str, str]:
        """`day` and `moment` for rows whose time may be unusable."""
        if self.time is None:
            return {}
        parts = {"day": self.time.day(first, today + timedelta(31)), "moment": self.time.moment()}
        usable = self.time.usable()
        return {name: f"case when {usable} then {part} end" for name, part in parts.items()}

    def select(self, columns: dict[str, str], conditions: Sequence[str] = ()) -> str:
        """A SELECT of these expressions, by name, from the rows that meet the conditions and `where`."""
        every = [*conditions, *([self.where] if self.where else [])]
        return self.relation.database.sql(
            "rows", relation=self.relation.sql, columns=columns, conditions=every
        )

    def among(self, other: "TableColumns", conditions: Sequence[str]) -> str:
        """The condition that a row's id is that of one of the other relation's rows."""
        wanted = other.lookup_id
        if self.id_collation:  # this side stays bare, for its index
            wanted = self.relation.database.d.collated(wanted, self.id_collation)
        return f"{self.lookup_id} in ({other.select({'id': wanted}, conditions)})"

    def check_derived(self, condition: str) -> None:
        """After a query has failed on these rows: raises if a derived column is the cause."""
        database = self.relation.database

        def failure(value: str) -> str | None:
            try:
                database.fetch(database.sql("evaluated", rows=self.select({"value": value}, [condition])), 1)
            except Refused as error:
                return error.reason
            return None

        for name in self.relation.derived if self.relation.derived and not failure("1") else ():
            if reason := failure(database.d.name(name)):
                raise UsageError(
                    f"{database.name} cannot work it out for every row: {reason} "
                    "Leave such values out with `case when`, or such rows with `where`.",
                    key=derived.key_of(name),
                )

    def _column(self, role: Role) -> Column:
        column = self.relation.column(role.column, role.key)
        # MySQL's driver gives bytes the type code of text.
        unsure = ("unknown", "text", "other") if role.kind == "id" else ("unknown",)
        if role.kind not in ("value", "time") and column.type in unsure:
            return self.relation.with_sampled_type(column)
        return column


def agree_on_ids(log: TableColumns, labels: TableColumns) -> None:
    """Ids of one type are compared as they are. Others meet as text, so that 7, 7.0 and '7' are one id."""
    types = {each.columns["id"].type for each in (log, labels)}
    if not (types <= set(NUMBERS) or types in ({"text"}, {"opaque"})):
        for each in (log, labels):
            each.id_as_text, each.id_is_comparable = True, False
    elif types == {"text"}:
        of_log, of_labels = (each.relation.collation(each.columns["id"]) for each in (log, labels))
        if of_log != of_labels:
            log.id_collation, labels.id_collation = of_log, of_labels
