"""Writes the SELECT that gives the rows of many files one shape, with a column a role."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from baserate import resources
from baserate.count.plan import UNDATED, Role
from baserate.sources.files import expressions, scans
from baserate.sources.files.conditions import Condition, Use
from baserate.sources.files.expressions import Value, macro
from baserate.sources.files.table import Column, Table
from baserate.sources.files.times import Clock

_LOCAL, _UTC = "baserate_local", "baserate_utc"


@dataclass(frozen=True)
class Spelling:
    """How one file writes its times and numbers."""

    clock: Clock = field(default_factory=Clock)
    marks: tuple[tuple[str, str | None], ...] = ()  # each column's decimal mark


@dataclass
class Batch:
    """Files that one scan reads, by their numbers. It notes the columns that are asked for."""

    tables: dict[int, Table]
    spelling: Spelling
    glob: list[str] | None = None  # in a view, the paths to scan in place of the files
    used: set[Column] = field(default_factory=set)

    @property
    def first(self) -> Table:
        return next(iter(self.tables.values()))

    @property
    def file(self) -> str:
        numbers = list(self.tables)
        if len(numbers) > 1 and numbers[-1] - numbers[0] == len(numbers) - 1:
            return f"cast(file_index as integer) + {numbers[0]}"
        return macro("by_file", numbers)

    @property
    def line(self) -> str:
        if self.first.layout.is_copy:
            return "line"
        return "file_row_number + 1" if self.first.layout.format == "parquet" else "row_number() over ()"

    @property
    def scan(self) -> str:
        if self.glob:
            return scans.scan_paths(self.first.layout, self.glob, self.used, lenient=True)
        return scans.scan(list(self.tables.values()), self.used)

    def value(self, name: str) -> Value:
        if found := self.first.find(name):
            return self.column(found[0])
        if self.glob and (key := self.first.folder_key(name)):
            return Value(macro("folder_value", key))
        values = [table.folder_values.get(table.folder_key(name) or "") for table in self.tables.values()]
        return Value(f"cast({macro('by_file', values)} as varchar)")

    def column(self, column: Column) -> Value:
        self.used.add(column)
        return Value(column.sql, column.type)

    def number(self, name: str, single: bool = False) -> str:
        return expressions.number(self.value(name), dict(self.spelling.marks).get(name), single)


def batches(tables: Mapping[int, Table], spellings: Mapping[int, Spelling]) -> list[Batch]:
    found: dict[object, Batch] = {}
    for number, table in tables.items():
        spelling = spellings.get(number, Spelling())
        found.setdefault((table.layout, spelling), Batch({}, spelling)).tables[number] = table
    return list(found.values())


def union(parts: Iterable[Batch], columns: Callable[[Batch], Mapping[str, str]]) -> str:
    return resources.named_sql("files/rows.union", parts=[(dict(columns(part)), part.scan) for part in parts])


@dataclass(frozen=True)
class Selection:
    """What to take from every file."""

    roles: Sequence[Role]
    timezone: str
    years: range  # those that most rows lie in
    where: Condition | None = None
    eligible: Condition | None = None
    types: Mapping[Use, str] = field(default_factory=dict)  # of the conditions' columns, where they are text
    text_ids: bool = True
    by_position: bool = False  # without a time, a later row is a later moment

    @property
    def time(self) -> Role | None:
        return next((role for role in self.roles if role.kind == "time"), None)

    def single_scores(self, parts: Sequence[Batch]) -> frozenset[str]:
        scores = [role for role in self.roles if role.kind == "score"]
        return frozenset(role.name for role in scores if self._types(parts, role) == {"FLOAT"})

    def rows(self, parts: Sequence[Batch], detailed: bool = False) -> str:
        """With `detailed`, each row also has its `line`, and its times and numbers as `<role>_text`."""
        singles = self.single_scores(parts)
        as_text = {role.name for role in self.roles if not self._is_uniform(parts, role)}

        def columns(part: Batch) -> dict[str, str]:
            found = {"file": part.file} | ({"line": part.line} if detailed else {})
            for role in self.roles:
                if role.kind != "time":
                    found[role.name] = self._role(part, role, role.name in as_text, role.name in singles)
                if detailed and role.kind != "value":
                    found[f"{role.name}_text"] = expressions.text(part.value(role.column))
            if self.eligible:
                found["eligible"] = macro("flag", self.condition(part, self.eligible))
            return found

        return self.timed(parts, columns)

    def timed(self, parts: Sequence[Batch], columns: Callable[[Batch], Mapping[str, str]]) -> str:
        """The given columns of the rows that pass `where`, after `day` and `moment`."""
        return "\nunion all by name\n".join(self._timed(part, columns(part)) for part in parts)

    def condition(self, part: Batch, condition: Condition) -> str:
        return condition.sql(lambda use: self._typed(part, use))

    def _timed(self, part: Batch, columns: Mapping[str, str]) -> str:
        """In three steps, so that no value is parsed twice: parse, check, and derive the day."""
        times = {name: sql for name, sql in zip((_LOCAL, _UTC), self._moments(part), strict=True) if sql}
        figures = [
            role.name for role in self.roles if role.kind in ("number", "score") and role.name in columns
        ]
        checked = {name: macro("plausible", name) for name in times} | {
            name: macro("finite", name) for name in figures
        }
        outer = {"day": resources.literal(UNDATED), "moment": macro("no_time")}
        if self.time:
            outer = self._day_and_moment(*(name if name in times else None for name in (_LOCAL, _UTC)))
        elif self.by_position:
            times, outer["moment"] = {_LOCAL: macro("position", part.file)}, _LOCAL
        return resources.named_sql(
            "files/rows.timed",
            outer=outer,
            shown=list(columns),
            checked=checked,
            columns=times | dict(columns),
            where=self.condition(part, self.where) if self.where else None,
            scan=part.scan,  # last, when it knows the columns that are used
        )

    def _day_and_moment(self, local: str | None, utc: str | None) -> dict[str, str]:
        moment = on_clock = self._as_local(local, utc)
        # Only ids need the rows in order, and the local clock repeats an hour each autumn.
        if any(role.kind == "id" for role in self.roles):
            moment = expressions.first([utc, local and self._shifted(local, to_local=False)])
        return {"day": f"cast({on_clock} as date)", "moment": moment}

    def _moments(self, part: Batch) -> tuple[str | None, str | None]:
        return (
            expressions.moments(part.value(self.time.column), part.spelling.clock)
            if self.time
            else (None, None)
        )

    def _as_local(self, local: str | None, utc: str | None) -> str:
        return expressions.first([local, utc and self._shifted(utc, to_local=True)])

    def _shifted(self, moment: str, to_local: bool) -> str:
        return expressions.shifted(moment, self.timezone, self.years, to_local)

    def _role(self, part: Batch, role: Role, as_text: bool, single: bool) -> str:
        value = part.value(role.column)
        if role.kind == "id":
            return expressions.identity(value) if self.text_ids else value.sql
        if role.kind == "value":
            return expressions.text(value) if as_text else value.sql
        return part.number(role.column, single)

    def _typed(self, part: Batch, use: Use) -> str:
        value, kind = part.value(use.column), self.types[use]
        is_time = self.time is not None and part.value(self.time.column) == value
        is_open = use.implied in (None, "ordered") and kind != "number"
        if is_time and (value.is_time or is_open):
            return self._as_local(*self._moments(part))
        if value.type != "VARCHAR":
            return value.sql
        if kind == "number":
            return macro("number_or_boolean", part.number(use.column), value.sql)
        return macro({"text": "trimmed", "time": "iso_time"}.get(kind, kind), value.sql)

    def _is_uniform(self, parts: Sequence[Batch], role: Role) -> bool:
        """A file's own type groups fastest, but a union would turn true into 1, and 7 into 7.0."""
        types = self._types(parts, role)
        return len(types) == 1 and "BLOB" not in types

    @staticmethod
    def _types(parts: Sequence[Batch], role: Role) -> set[str]:
        return {part.value(role.column).type for part in parts}
