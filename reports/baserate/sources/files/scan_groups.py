"""Groups the files that one scan can read, and names their columns in SQL."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from baserate import resources
from baserate.sources.files import expressions, scans
from baserate.sources.files.expressions import Expression, macro
from baserate.sources.files.table import Table
from baserate.sources.files.times import TimeFormats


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
        """The FROM clause."""
        columns = list(dict.fromkeys(column for name in self.names for column in self.first.find(name)))
        paths = self.view_paths or [scans.escape_glob(t.stored) for t in self.tables.values() if t.stored]
        return scans.scan(self.first.layout, paths, columns, self.numbered, in_view=bool(self.view_paths))

    def value(self, name: str) -> Expression:
        """A column as the files hold it; or the value that a `key=value` folder gives it; or null."""
        if found := self.first.find(name):
            return Expression(found[0].sql, found[0].type)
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
