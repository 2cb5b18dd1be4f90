"""One side of the join, the log or its labels: its open files, and what their values have shown so far."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

import duckdb

from baserate import formatting as fmt
from baserate import resources
from baserate.count.plan import Role
from baserate.errors import SourceError, UsageError
from baserate.sources.files import day_order, expressions, numbers, opening, selecting, times
from baserate.sources.files.conditions import Condition, Use
from baserate.sources.files.conventions import Conventions
from baserate.sources.files.opening import Opener
from baserate.sources.files.selecting import Batch, Selection, Spelling
from baserate.sources.files.table import Table

Fetched = list[tuple[Any, ...]]

_EXAMPLES = 40  # values from each file
_LONG_WHOLE = re.compile(r"-?\d{16,}")


class Side:
    def __init__(
        self,
        opener: Opener,
        tables: list[Table],
        roles: Sequence[Role],
        timezone: str,
        date_format: tuple[str | None, str],
        conventions: Conventions,
        where: Condition | None = None,
        eligible: Condition | None = None,
    ) -> None:
        """`date_format` is the setting's value and its name."""
        self.opener, self.tables, self.roles = opener, tables, roles
        self.where, self.eligible = where, eligible
        self.text_ids = True
        self.notes: list[str] = []
        self._timezone, self._conventions = timezone, conventions
        self._format, self._format_key = date_format
        self._time = next((role.column for role in roles if role.kind == "time"), None)
        self._clock = times.Clock()
        self._times: list[str] = []
        self._day_first: dict[int, bool] = {}
        self._types: dict[Use, str] = {}
        self._marks: dict[tuple[int, str], str | None] = {}
        self._stumbles = 0

    @property
    def full(self) -> dict[int, Table]:
        """The tables that have rows, by their numbers."""
        return {number: table for number, table in enumerate(self.tables) if not table.is_empty}

    @property
    def is_log(self) -> bool:
        return not any(role.key == "labels.id" for role in self.roles)

    @property
    def conditions(self) -> list[Condition]:
        return [condition for condition in (self.where, self.eligible) if condition]

    @property
    def selection(self) -> Selection:
        years = times.years(self._times) if self._timezone != "UTC" else range(0)
        by_position = not self.is_log
        return Selection(
            self.roles,
            self._timezone,
            years,
            self.where,
            self.eligible,
            self._types,
            self.text_ids,
            by_position,
        )

    def batches(self, only: Collection[int] | None = None) -> list[Batch]:
        tables = {number: table for number, table in self.full.items() if only is None or number in only}
        clocks = {order: self._clock.ordered(order) for order in (True, False)}
        columns = self._number_columns()
        spellings = {
            number: Spelling(
                clocks[self._day_first.get(number, True)],
                tuple((column, self._marks[number, column]) for column in columns),
            )
            for number in tables
        }
        return selecting.batches(tables, spellings)

    def rows(self, only: Collection[int] | None = None, detailed: bool = False) -> str:
        parts = self.batches(only)
        if not parts:
            return resources.named_sql("files/rows.none", roles=self.roles, text_ids=self.text_ids)
        return self.selection.rows(parts, detailed)

    def values(self, column: str) -> list[str]:
        """Some of the column's first values, from every file."""
        return [value for table in self.full.values() for value in table.values(column)[:_EXAMPLES]]

    def has_whole_ids(self) -> bool:
        ids = [role.column for role in self.roles if role.kind == "id"]
        return all(part.value(name).is_whole for part in selecting.batches(self.full, {}) for name in ids)

    def learn(self, scan: bool = True) -> None:
        """Work the spellings out from the first rows. With `scan`, from all rows where those cannot tell."""
        for condition in self.conditions:
            for use in condition.uses:
                values = self.values(use.column)
                use.check(values, fmt.listing((table.name for table in self.full.values()), 1), condition.key)
                kind = use.type(values)
                self._types[use] = (
                    "whole" if kind == "number" and any(map(_LONG_WHOLE.fullmatch, values)) else kind
                )
        columns = self._number_columns()
        for number, table in self.full.items():
            for column in columns:
                is_count = any(role.column == column and role.name == "frequency" for role in self.roles)
                self._marks[number, column] = numbers.first_mark(
                    table, column, columns, self._conventions, is_count
                )
        if self._time:
            self._learn_times(self.values(self._time), scan)

    def learn_unread_times(self, files: Collection[int]) -> bool:
        """Look at the times that were not read, and say whether some of them can be now."""
        if not self._time or not files or not self._spelled_times():
            return False
        found = self.fetch(
            lambda: resources.named_sql("files/look.unread_times", rows=self.rows(files, True))
        )
        before = self._clock
        self._learn_times([value for (value,) in found], scan=True)
        return self._clock != before

    def unread_times(self) -> SourceError | None:
        """The error for a log in which no time could be read, if it has any."""
        if not self._time or not self._times:
            return None
        example = f"{fmt.quoted(self._time)}, such as {fmt.quoted(self._times[0])}"
        fix = f"`date_format` is {fmt.quoted(self._format)}; mend it" if self._format else "Set `date_format`"
        return SourceError(
            f"no time can be read in the column {example}, of {self._place()}. {fix}, with the codes of "
            'strptime, as in "%d/%m/%Y %H:%M".',
            key=self._format_key,
        )

    def copy(self, files: Iterable[int]) -> bool:
        """Replace these files by tidy copies, and say whether any was not one yet."""
        wanted = [number for number in files if opening.can_copy(self.tables[number])]
        for number in wanted:
            self.tables[number] = self.opener.copy(self.tables[number])
        return bool(wanted)

    def fetch(self, query: Callable[[], str], *others: "Side") -> Fetched:
        """Run a query on this side, and perhaps others. What stops it is mended, and it is written anew."""
        sides = (self, *others)
        while True:
            try:
                return self.opener.db.execute(query()).fetchall()
            except duckdb.InterruptException:
                raise KeyboardInterrupt from None
            except duckdb.Error as error:
                if not any(side._mend(error) for side in sides):
                    raise self._explain(error, sides) from None

    def spelled(self, column: str) -> str:
        """A SELECT of `file` and of the column's text as `value`, before `where`."""
        return selecting.union(
            selecting.batches(self.full, {}),
            lambda part: {"file": part.file, "value": expressions.text(part.value(column))},
        )

    def _place(self) -> str:
        return fmt.listing((table.name for table in self.full.values()), most=2)

    def _number_columns(self) -> list[str]:
        roles = [role.column for role in self.roles if role.kind in ("number", "score")]
        return list(
            dict.fromkeys([*roles, *(use.column for use, kind in self._types.items() if kind == "number")])
        )

    def _spelled_times(self) -> bool:
        return any(not part.value(self._time or "").is_time for part in selecting.batches(self.full, {}))

    def _learn_times(self, examples: list[str], scan: bool) -> None:
        assert self._time
        self._times += examples
        if not self._spelled_times():
            return
        self._clock = times.learn(self._times, self._format, self._place(), self._format_key)
        if self._clock.serial and not self._format and not self.notes:
            self.notes.append(f"The times in {self._place()} were read as a spreadsheet's days since 1900.")
        if self._clock.needs_order and not self._day_first:
            dates = {number: list(table.values(self._time)) for number, table in self.full.items()}
            for number, value in self._look("dates", self._time, pattern=day_order.DATE) if scan else ():
                dates[number].append(value)
            named = {self.tables[number].name: values for number, values in dates.items()}
            settled = day_order.settle(named, self._conventions, self._format_key)
            self._day_first = {number: settled[self.tables[number].name] for number in dates}

    def _look(self, name: str, column: str, **values: object) -> Fetched:
        return self.fetch(
            lambda: resources.named_sql(f"files/look.{name}", rows=self.spelled(column), **values)
        )

    def _mend(self, error: duckdb.Error) -> bool:
        text = str(error)
        if numbers.ALARM in text.partition("\n")[0]:
            return self._learn_marks()
        named = [number for number, table in self.full.items() if str(table.stored) in text]
        self._stumbles += bool(named)
        # Each stumble starts the scan again, so when many files are at fault it is quicker to copy them all.
        return self.copy(self.full if named and self._stumbles > 5 else named)

    def _learn_marks(self) -> bool:
        before = dict(self._marks)
        found = {column: self._look("numbers", column, numbers=numbers) for column in self._number_columns()}
        keys = {role.column: role.key for role in self.roles}
        self._marks |= numbers.settle(self.tables, found, keys, self._conventions)
        return self._marks != before

    def _explain(self, error: duckdb.Error, sides: Sequence["Side"]) -> Exception:
        cause = fmt.name(str(error).partition("\n")[0], 200)
        for side in sides:
            if side._format and re.search("format specifier|strptime|strftime", cause):
                return UsageError(
                    f"{fmt.quoted(side._format)} is not a format ({cause}). Use the codes of "
                    'strptime, as in "%d/%m/%Y %H:%M", or "epoch".',
                    key=side._format_key,
                )
        read = {
            table.stored: table.path for side in sides for table in side.tables if table.stored and table.path
        }
        is_io = isinstance(error, duckdb.IOException | duckdb.OutOfMemoryException)
        if not is_io and not any(str(stored) in cause for stored in read):
            for condition in self.conditions:
                if self._fails(condition):
                    return condition.refusal(cause)
        return opening.failure(error, read)

    def _fails(self, condition: Condition) -> bool:
        selection = self.selection
        rows = selecting.union(self.batches(), lambda part: {"passes": selection.condition(part, condition)})
        try:
            self.opener.db.execute(resources.named_sql("files/look.passing", rows=rows)).fetchall()
        except duckdb.Error as error:
            return not isinstance(error, duckdb.IOException)
        return False
