"""Writes the SELECT that gives the rows of many files one shape, with a column for each role."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from baserate import resources
from baserate.count.dialect import macros
from baserate.count.plan import UNDATED
from baserate.count.roles import Role
from baserate.count.tags import with_truth
from baserate.sources.files.columns import expressions
from baserate.sources.files.columns.column_uses import ColumnUse
from baserate.sources.files.columns.expressions import macro
from baserate.sources.files.columns.formulas import Formula
from baserate.sources.files.columns.scan_groups import ScanGroup
from baserate.sources.files.columns.settings import ReadSettings
from baserate.sources.files.formats.table import UTC_TIMESTAMP

_LOCAL, _UTC = "baserate_local", "baserate_utc"


@dataclass(frozen=True)
class Projection:
    """What to take from every file, and how to convert it."""

    settings: ReadSettings
    years: range  # those that most rows are in
    use_types: Mapping[ColumnUse, str]  # the type to give a column of text in the user's SQL

    def rows(
        self,
        groups: Sequence[ScanGroup],
        text_ids: bool = True,
        with_text: bool = False,
        more: Sequence[Mapping[str, str]] = (),
    ) -> str:
        """The SELECT that `count.query.Rows` describes.

        With `with_text`, each row also has its times and numbers as they are written, as `<role>_text`.
        `more` gives further columns for each group.
        """
        roles = self.settings.roles
        if not groups:
            return resources.named_sql("files/rows.none", roles=roles, text_ids=text_ids)
        singles = self.single_scores(groups)
        # A file's own type groups fastest, but a union of two types would turn true into 1, and 7 into 7.0.
        as_text = {role.name for role in roles if len(types := _types(groups, role)) > 1 or "BLOB" in types}

        def role_sql(group: ScanGroup, role: Role) -> str:
            value = group.value(role.column)
            if role.kind == "id":
                return expressions.canonical_id(value) if text_ids else value.sql
            if role.lists_tags and value.type.startswith("VARCHAR["):
                return macro("tag_list", value.sql)
            if role.kind == "value":
                return expressions.text(value) if role.name in as_text else value.sql
            if role.kind == "flag":
                return expressions.tag_digit(value)
            return group.number(role.column, role.name in singles)

        def columns(group: ScanGroup) -> dict[str, str]:
            found = {"file": group.file} | ({"line": "line"} if group.numbered else {})
            found |= {role.name: role_sql(group, role) for role in roles if role.kind != "time"}
            found = with_truth(macros("duckdb"), found)
            if with_text:
                found |= {
                    f"{role.name}_text": group.text(role.column) for role in roles if role.kind != "value"
                }
            if self.settings.missing_where:
                found["eligible"] = macro("flag", self.formula(group, self.settings.missing_where))
            return found

        pairs = zip(groups, more or [{}] * len(groups), strict=True)
        return self.dated_rows((group, {**columns(group), **own}) for group, own in pairs)

    def dated_rows(self, selects: Iterable[tuple[ScanGroup, Mapping[str, str]]]) -> str:
        """`day`, `moment` and the given columns, of the rows that pass `where`."""
        return "\nunion all by name\n".join(self._dated_rows(group, columns) for group, columns in selects)

    def single_scores(self, groups: Sequence[ScanGroup]) -> frozenset[str]:
        """The score roles that are 32-bit floats in every file."""
        scores = [role for role in self.settings.roles if role.kind == "score"]
        return frozenset(role.name for role in scores if _types(groups, role) == {"FLOAT"})

    def formula(self, group: ScanGroup, formula: Formula) -> str:
        """The user's SQL, on a group's scan."""
        return formula.sql({use: self._typed(group, use) for use in formula.uses})

    def _dated_rows(self, group: ScanGroup, columns: Mapping[str, str]) -> str:
        """In three nested steps, so that no value is parsed twice: parse, check, and derive the day."""
        settings = self.settings
        times = {name: sql for name, sql in zip((_LOCAL, _UTC), self._times(group), strict=True) if sql}
        numeric = [role.name for role in settings.roles if role.kind in ("number", "score")]
        checked = {name: macro("usable_time", name) for name in times}
        checked |= {name: macro("finite", name) for name in numeric if name in columns}
        outer = {"day": resources.literal(UNDATED), "moment": macro("no_time")}
        if settings.time_column:
            outer = self._day_and_moment(*(name if name in times else None for name in (_LOCAL, _UTC)))
        elif settings.is_labels:  # without a time, the label that comes last is the latest
            times, outer["moment"] = {_LOCAL: macro("position", group.file)}, _LOCAL
        return resources.named_sql(
            "files/rows.dated",
            outer=outer,
            shown=list(columns),
            checked=checked,
            columns=times | dict(columns),
            where=self.formula(group, settings.where) if settings.where else None,
            scan=group.scan,
        )

    def _day_and_moment(self, local: str | None, utc: str | None) -> dict[str, str]:
        moment = local_time = self._as_local(local, utc)
        # Only ids need the rows in order. That takes UTC, since local time repeats an hour each autumn.
        if any(role.kind == "id" for role in self.settings.roles):
            moment = expressions.first_time([utc, local and self._convert_zone(local, to_local=False)])
        return {"day": f"cast({local_time} as date)", "moment": moment}

    def _times(self, group: ScanGroup) -> tuple[str | None, str | None]:
        column = self.settings.time_column
        return (
            expressions.local_and_utc(group.value(column), group.notation.times) if column else (None, None)
        )

    def _as_local(self, local: str | None, utc: str | None) -> str:
        return expressions.first_time([local, utc and self._convert_zone(utc, to_local=True)])

    def _convert_zone(self, moment: str, to_local: bool) -> str:
        return expressions.convert_zone(moment, self.settings.timezone, self.years, to_local)

    def _typed(self, group: ScanGroup, use: ColumnUse) -> str:
        value, kind = group.value(use.column), self.use_types[use]
        time_column = self.settings.time_column
        is_time_column = time_column is not None and group.value(time_column) == value
        may_be_time = use.implied in (None, "ordered") and kind != "number"
        if is_time_column and (value.is_time or may_be_time):
            return self._as_local(*self._times(group))
        if value.type != "VARCHAR":
            loses_zone = value.type == UTC_TIMESTAMP and use.implied == "result"
            return macro("instant", value.sql) if loses_zone else value.sql
        if kind == "truncated":
            return macro("truncated", group.number(use.column))
        if kind == "number":
            return macro("number_or_boolean", group.number(use.column), value.sql)
        return macro({"text": "normalised", "time": "iso_time"}.get(kind, kind), value.sql)


def _types(groups: Sequence[ScanGroup], role: Role) -> set[str]:
    return {group.value(role.column).type for group in groups}
