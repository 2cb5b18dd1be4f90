"""The open files of a log or of its labels, and how queries on them are run."""

from collections.abc import Callable, Collection, Iterable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from typing import Any

import duckdb

from baserate import formatting as fmt
from baserate import resources
from baserate.count.memory import beyond_budget
from baserate.sources.files.columns import numbers, times
from baserate.sources.files.columns.column_uses import ColumnUse
from baserate.sources.files.columns.conventions import Conventions
from baserate.sources.files.columns.expressions import Expression
from baserate.sources.files.columns.projection import Projection
from baserate.sources.files.columns.scan_groups import Notation, ScanGroup, group_tables, union
from baserate.sources.files.columns.settings import ReadSettings
from baserate.sources.files.columns.times import TimeFormats
from baserate.sources.files.formats import cut_lines, decimals, scans
from baserate.sources.files.formats.opener import Opener
from baserate.sources.files.formats.table import Table
from baserate.sources.files.messages import explaining_errors

Fetched = list[tuple[Any, ...]]

_FAILURES = (duckdb.ProgrammingError, duckdb.DataError, *scans.BAD_INPUT)


@dataclass
class Inferred:
    """What the values have shown so far about how the files are written. Files go by their numbers."""

    time_examples: list[str] = field(default_factory=list)
    time_formats: TimeFormats = field(default_factory=TimeFormats)
    day_first: dict[int, bool] = field(default_factory=dict)
    decimal_marks: dict[tuple[int, str], str | None] = field(default_factory=dict)  # by file and column
    use_types: dict[ColumnUse, str] = field(default_factory=dict)
    derived_types: dict[str, dict[int, str]] = field(default_factory=dict)  # by column and file
    # Of paths and derived columns, by file and column.
    first_values: dict[tuple[int, str], list[str]] = field(default_factory=dict)
    is_revised: bool = False  # later rows showed times or numbers that the first ones did not


class FileSet:
    """Tables that are read with the same settings. A table's place in `tables` is its file's number."""

    def __init__(
        self, opener: Opener, tables: list[Table], settings: ReadSettings, conventions: Conventions
    ) -> None:
        self.opener, self.tables, self.settings, self.conventions = opener, tables, settings, conventions
        self.inferred = Inferred()
        self.notes: list[str] = []
        self.is_large = False  # it is queried without DuckDB's budget of memory
        self._untried_repairs = [opener.skip_cut_lines, opener.check]  # the quicker first

    @property
    def with_rows(self) -> dict[int, Table]:
        """The tables that are not empty, by their numbers."""
        return {number: table for number, table in enumerate(self.tables) if not table.is_empty}

    @property
    def projection(self) -> Projection:
        """How to select the roles, by what is known so far."""
        inferred = self.inferred
        years = times.likely_years(inferred.time_examples) if self.settings.timezone != "UTC" else range(0)
        return Projection(self.settings, years, inferred.use_types)

    @property
    def number_columns(self) -> list[str]:
        """The columns that are read as numbers, for a role or in the user's SQL."""
        roles = [role.column for role in self.settings.roles if role.kind in ("number", "score")]
        types = self.inferred.use_types
        compared = [use.column for use, kind in types.items() if kind in ("number", "truncated")]
        return list(dict.fromkeys([*roles, *compared]))

    def is_repaired(self, number: int) -> bool:
        """Whether reading a file took more than a view could do, which goes by its first rows.

        A last line that is still being written does not count.
        """
        table = self.tables[number]
        if not table.layout.is_json:  # a view skips a CSV file's cut lines by itself
            table = cut_lines.with_cut_lines(table)
        is_copied = table.stored != table.path and not (table.is_unfinished or table.is_empty)
        return is_copied or (table.layout.is_json and table.layout.is_tolerant) or self.inferred.is_revised

    def names(self, most: int) -> str:
        """The first few files, for a message."""
        return fmt.listing((table.name for table in self.with_rows.values()), most)

    def groups(self, only: Collection[int] | None = None) -> list[ScanGroup]:
        """The scans that read all the files, or only these."""
        inferred, columns = self.inferred, self.number_columns
        tables = {number: table for number, table in self.with_rows.items() if only is None or number in only}
        formats = {order: inferred.time_formats.ordered(order) for order in (True, False)}
        notations = {
            number: Notation(
                formats[inferred.day_first.get(number, True)],
                tuple((column, inferred.decimal_marks.get((number, column))) for column in columns),
            )
            for number in tables
        }
        return [self.with_derived(each) for each in group_tables(tables, self.settings.columns, notations)]

    def with_derived(self, group: ScanGroup) -> ScanGroup:
        """The group with the derived columns whose types are known so far."""
        for name, types in self.inferred.derived_types.items():
            sql = self.projection.formula(group, self.settings.derived[name])
            group = replace(group, derived={**group.derived, name: Expression(sql, types[min(group.tables)])})
        return group

    def rows(self, text_ids: bool = True) -> str:
        """The SELECT of all the rows, with a column for each role."""
        return self.projection.rows(self.groups(), text_ids)

    def numbered_rows(self, only: Iterable[int], text_ids: bool) -> str:
        """The same for some of the files, with each row's `line`, and its times and numbers as written."""
        groups = [replace(group, numbered=True) for number in only for group in self.groups([number])]
        return self.projection.rows(groups, text_ids, with_text=True)

    def column_text(self, name: str) -> str:
        """A SELECT of `file`, and of one column's text as `value`, before `where`."""
        groups = self.groups() if self.settings.derived_path(name) else group_tables(self.with_rows, [name])
        return union((group, {"file": group.file, "value": group.text(name)}) for group in groups)

    def clean(self, files: Iterable[int]) -> bool:
        """Applies `Opener.clean` to these files, and says whether that changed any."""
        return self._replace({number: self.opener.clean(self.tables[number]) for number in files})

    def repair_files(self) -> bool:
        """Applies the next repairs to every file, until one changes some file. Says whether one did."""
        while self._untried_repairs:
            repair = self._untried_repairs.pop(0)
            if self._replace({number: repair(table) for number, table in self.with_rows.items()}):
                return True
        return False

    def infer_decimal_marks(self) -> bool:
        """Looks through all the numbers for their decimal marks, and says whether it found any new."""
        found = {}
        for column in self.number_columns if self.with_rows else ():
            query = resources.named_sql(
                "files/look.numbers", rows=self.column_text(column), decimals=decimals
            )
            # A derived column may fail by itself, or until the marks of those that it uses are known.
            with suppress(*_FAILURES if self.settings.derived_path(column) else ()):
                found[column] = self.opener.db.execute(query).fetchall()
        keys = {role.column: role.key for role in self.settings.roles}
        inferred = numbers.infer_marks(self.tables, found, keys, self.conventions)
        is_new = not inferred.items() <= self.inferred.decimal_marks.items()
        self.inferred.decimal_marks.update(inferred)
        self.inferred.is_revised |= is_new
        return is_new

    def check_formulas(self) -> None:
        """Raises a UsageError if it is the user's SQL that fails, and not the columns that it reads."""
        for formula in [*self.settings.derived.values(), *self.settings.conditions]:
            if not all(use in self.inferred.use_types for use in formula.uses):
                return
            for group in self.groups():
                value = self.projection.formula(group, formula)
                cause = self._failure(
                    "formula", value=value, scan=group.scan, is_condition=formula.is_condition
                )
                inputs = (self.column_text(use.column) for use in formula.uses)
                if cause and not any(self._failure("every_value", rows=rows) for rows in inputs):
                    raise formula.refusal(cause)

    def _failure(self, statement: str, **values: object) -> str | None:
        try:
            self.opener.db.execute(resources.named_sql(f"files/look.{statement}", **values)).fetchall()
        except _FAILURES as error:
            return str(error)
        return None

    def _replace(self, tables: dict[int, Table]) -> bool:
        changed = {number: table for number, table in tables.items() if table is not self.tables[number]}
        for number, table in changed.items():
            self.tables[number] = table
        return bool(changed)


def fetch(write_query: Callable[[], str], *file_sets: FileSet) -> Fetched:
    """Runs a query on these files.

    A query assumes that the files are clean, and stops at a malformed line or an ambiguous number such as
    1,234. The files are then repaired or examined, which changes their SQL, so it is written and run again.
    """
    db, is_large = file_sets[0].opener.db, any(each.is_large for each in file_sets)
    while True:
        paths = {stored: path for each in file_sets for t in each.tables for stored, path in t.paths.items()}
        with explaining_errors(paths), beyond_budget(db) if is_large else nullcontext():
            try:
                return db.execute(write_query()).fetchall()
            except (duckdb.InterruptException, duckdb.OutOfMemoryException):
                raise
            except duckdb.Error as error:
                if not _recover(error, file_sets):
                    raise


def _recover(error: duckdb.Error, file_sets: Collection[FileSet]) -> bool:
    """Looks for the cause of an error, and says whether another try would go differently."""
    if isinstance(error, scans.BAD_INPUT):
        if any(each.repair_files() for each in file_sets):
            return True
        if any(each.infer_decimal_marks() for each in file_sets):
            return True
    for each in file_sets:
        each.check_formulas()
    return False
