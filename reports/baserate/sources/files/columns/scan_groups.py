"""Groups the files that one scan can read, and names their columns in SQL."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from baserate import resources
from baserate.sources.files.columns import cells, expressions
from baserate.sources.files.columns.expressions import Expression, macro
from baserate.sources.files.columns.formulas import derived_path
from baserate.sources.files.columns.times import TimeFormats
from baserate.sources.files.formats import scans
from baserate.sources.files.formats.table import Table
from baserate.sources.files.log_file import escape_glob


@dataclass(frozen=True)
class Notation:
    """How one file writes its times and numbers."""

    times: TimeFormats = field(default_factory=TimeFormats)
    decimal_marks: tuple[tuple[str, str | None], ...] = ()  # by column


@dataclass(frozen=True)
class ScanGroup:
    """Files with one layout and one notation, by their numbers."""

    tables: dict[int, Table]
    names: Collection[str]  # the columns that may be asked for
    notation: Notation = field(default_factory=Notation)
    numbered: bool = False  # whether the scan has `line`, which needs a group of one file
    view_paths: list[str] | None = None  # for a view: the paths or globs to scan in place of the files
    derived: Mapping[str, Expression] = field(default_factory=dict)  # each after those that it uses

    @property
    def first(self) -> Table:
        """A table that stands for them all."""
        return next(iter(self.tables.values()))

    @property
    def file(self) -> str:
        """The expression for the number of a row's file."""
        numbers = list(self.tables)
        if len(numbers) > 1 and numbers[-1] - numbers[0] == len(numbers) - 1:
            return f"cast(file_index as integer) + {numbers[0]}"
        return macro("by_file", numbers)

    @property
    def scan(self) -> str:
        """The FROM clause. It works out each path and each derived column once."""
        first = self.first
        columns = list(dict.fromkeys(column for name in self.names for column in first.columns_for(name)))
        paths = self.view_paths or [escape_glob(t.stored) for t in self.tables.values() if t.stored]
        scan = scans.scan(first.layout, paths, columns, self.numbered, in_view=bool(self.view_paths))
        added = {f"path_{i}": each.sql for i, each in enumerate(self._paths.values())}
        added |= {f"derived_{i}": each.sql for i, each in enumerate(self.derived.values())}
        if not added:
            return scan
        hidden = ["filename"] * bool(self.view_paths) + ["file_index"] * (len(self.tables) > 1)
        return resources.named_sql("files/rows.extended", scan=scan, added=added, hidden=hidden)

    def with_names(self, names: Iterable[str]) -> "ScanGroup":
        """The same files, of which these columns may be asked for too."""
        return replace(self, names=[*self.names, *names])

    def value(self, name: str) -> Expression:
        """A column as the files hold it, a path's value or a derived column; or the value that a `key=value`
        folder gives it; or null."""
        if found := self.first.find(name):
            return Expression(found[0].sql, found[0].type)
        if path := derived_path(name, self.derived):
            place = list(self.derived).index(path.column)
            return cells.follow(Expression(f"derived_{place}", self.derived[path.column].type), path.steps)
        if name in self._paths:
            return Expression(f"path_{list(self._paths).index(name)}", self._paths[name].type)
        if self.view_paths and (key := self.first.folder_key(name)):
            return Expression(macro("folder_value", key))
        values = [table.folder_values.get(table.folder_key(name) or "") for table in self.tables.values()]
        return Expression(f"cast({macro('by_file', values)} as varchar)")

    def text(self, name: str) -> str:
        """A column as text."""
        return expressions.text(self.value(name))

    def number(self, name: str, single: bool = False) -> str:
        """A column as a double. With `single`, a 32-bit float stays one."""
        return expressions.number(self.value(name), dict(self.notation.decimal_marks).get(name), single)

    @cached_property
    def _paths(self) -> dict[str, Expression]:
        """What each of the names that are paths leads to."""
        found = {}
        for name in self.names:
            if path := self.first.inner_path(name):
                held = [Expression(column.sql, column.type) for column in self.first.columns_for(name)]
                item = cells.follow(held[0], path.steps)
                found[name] = item if self.first.find(path.column) else cells.of_dense_vector(item, held[1])
        return found


def group_tables(
    tables: Mapping[int, Table], names: Collection[str], notations: Mapping[int, Notation] | None = None
) -> list[ScanGroup]:
    """The fewest groups that hold these tables."""
    found: dict[object, ScanGroup] = {}
    for number, table in tables.items():
        notation = notations[number] if notations else Notation()
        found.setdefault((table.layout, notation), ScanGroup({}, names, notation)).tables[number] = table
    return list(found.values())


def union(selects: Iterable[tuple[ScanGroup, Mapping[str, str]]]) -> str:
    """One SELECT of several groups, given the expressions to take from each, by name."""
    return resources.named_sql(
        "files/rows.union", parts=[(columns, group.scan) for group, columns in selects]
    )
