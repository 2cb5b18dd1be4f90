"""The user's table or query: how to select from it, and what its columns hold."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from baserate import formatting as fmt
from baserate.errors import SourceError, UsageError, suggest
from baserate.sources import derived, paths
from baserate.sources.database import column_types, user_sql
from baserate.sources.database.cells import Cells
from baserate.sources.database.column_types import ColumnType
from baserate.sources.database.connection import Database, Refused

_SAMPLED_VALUES = 100
_QUERY = "baserate_query"


@dataclass(frozen=True)
class Column:
    """A column of a relation: its name, the SQL that reads it, and its type."""

    name: str
    sql: str
    type: ColumnType
    is_path: bool = False


class Relation:
    """A table or a query, as a FROM clause with known columns."""

    def __init__(self, database: Database, table: str | None, query: str | None, prefix: str = "") -> None:
        """`prefix` leads the names of its settings in an error, as `labels.` does."""
        self.database = database
        self.key = prefix + ("table" if table else "query")
        self.name = f"the table {fmt.quoted(table)}" if table else "the query"
        parts = [database.d.name(part) for part in user_sql.name_parts(table or "")]
        self.derived: list[str] = []  # each after those that it uses
        self._alias = parts[-1] if parts else _QUERY
        self.sql = ".".join(parts) or database.sql(
            "subquery", query=user_sql.statement(query or ""), alias=_QUERY
        )
        try:
            self._types = self._read_types(self.key)
        except Refused as error:
            raise self._unreadable(table, error) from None

    def derive(self, expressions: Mapping[str, str]) -> None:
        """Adds the derived columns, so that any later SQL can use them as it does the others."""
        uses = {
            name: [other for other in user_sql.mentioned(sql, expressions) if other != name]
            for name, sql in expressions.items()
        }
        for name in expressions:
            if taken := self._named(name):
                raise derived.name_taken(name, self.name, taken[0])
        self.derived = derived.in_order(uses)
        for name in self.derived:
            key, sql = derived.key_of(name), user_sql.statement(expressions[name])
            try:
                # In WHERE, every engine refuses whatever looks beyond one row.
                self.try_condition(f"({sql}) is null", key)
                self.sql = self.database.sql(
                    "derived", relation=self.sql, alias=self._alias, name=name, expression=sql
                )
                self._types = self._read_types(key)
            except Refused as error:
                raise UsageError(
                    f"{self.database.name} refused {fmt.quoted(sql)}: {error.reason} Write one expression in "
                    f"the database's own SQL, with text in single quotes. {derived.ONE_ROW}",
                    key=key,
                ) from None

    def column(self, wanted: str, key: str) -> Column:
        """The column of that name, or else the value that it leads to as a path."""
        for path in paths.readings(wanted) if wanted not in self._types else [paths.ColumnPath(wanted)]:
            if len(found := self._named(path.column)) == 1:
                return (
                    self._inside(replace(path, column=found[0]), key)
                    if path.steps
                    else self._column(found[0])
                )
        hint = paths.suggest_column(wanted, self._types)
        raise UsageError(f"{self.name} has no column {fmt.quoted(wanted)}. {hint}", key=key)

    def values(self, column: Column) -> list[Any]:
        """A few of the column's values, none of them null."""
        statement = self.database.sql("values", relation=self.sql, column=column.sql)
        return [value for (value,) in self.database.fetch(statement, _SAMPLED_VALUES, self.key).rows]

    def with_sampled_type(self, column: Column) -> Column:
        """The column with the type that most of its values have."""
        types = Counter(map(column_types.of_value, self.values(column)))
        found = types.most_common(1)[0][0] if types else "text"
        return replace(column, type="other" if (column.type, found) == ("other", "text") else found)

    def collation(self, column: Column) -> str | None:
        """A text column's collation, on the engines that refuse to compare text in two of them."""
        if not self.database.d.has_strict_collations:
            return None
        statement = self.database.sql("collation", relation=self.sql, column=column.sql)
        name: str | None = self.database.fetch(statement, 1, self.key).rows[0][0]
        return name

    def try_condition(self, condition: str, key: str) -> None:
        """Fails under the condition's own key, where the counting query could only blame itself."""
        self.database.fetch(self.database.sql("columns", relation=self.sql, condition=condition), 1, key)

    def _read_types(self, key: str) -> dict[str, ColumnType]:
        found = self.database.fetch(self.database.sql("columns", relation=self.sql), 1, key)
        types = (column_types.declared(self.database.dialect, code) for code in found.type_codes)
        return dict(zip(found.names, types, strict=True))

    def _named(self, wanted: str) -> list[str]:
        """The column of that name, or those that differ from it in case or spaces around it."""
        alike = [name for name in self._types if name.strip().casefold() == wanted.strip().casefold()]
        return [wanted] if wanted in alike else alike

    def _inside(self, path: paths.ColumnPath, key: str) -> Column:
        cells = Cells(self.database, self.sql, path, self._types[path.column], key)
        legs = cells.find_legs()
        if (steps := sum(legs)) < len(path.steps) and (held := cells.values(legs)):
            reached = path.shortened(steps)
            if cause := paths.dead_end(str(path), reached, held, path.steps[steps], self._types):
                raise paths.no_match(str(path), self.name, cause, key)
        return Column(str(path), cells.sql(cells.completed(legs)), "other", is_path=True)

    def _column(self, name: str) -> Column:
        d, kind = self.database.d, self._types[name]
        if kind in column_types.CONVERTED:
            return Column(name, d.readable(d.name(name), kind), column_types.CONVERTED[kind])
        return Column(name, d.name(name), kind)

    def _unreadable(self, table: str | None, error: Refused) -> UsageError | SourceError:
        if table and "." not in table and table not in (known := self.database.tables()):
            hint = suggest(table, known, "tables") if known else "This login sees no tables there."
            return UsageError(
                f"{self.database.name} has no table {fmt.quoted(table)}. {hint} "
                "One in another schema is written schema.table.",
                key=self.key,
            )
        return SourceError(f"cannot read {self.name}: {error}", key=self.key)
