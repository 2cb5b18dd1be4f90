"""Follows a path into a column's cells, in the database."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from baserate.sources.database.column_types import ColumnType
from baserate.sources.database.connection import Database
from baserate.sources.database.values import bind
from baserate.sources.paths import ColumnPath

_SAMPLED_ROWS = 1000
_SHOWN_VALUES = 100


@dataclass(frozen=True)
class Cells:
    """A path into one column of a relation.

    A string inside JSON may be JSON again, which an engine must parse anew. So the path is followed in *legs*
    from one text to the next, each given by its number of steps. The rows show where these end.
    """

    database: Database
    relation: str
    path: ColumnPath
    type: ColumnType  # of the column as it is stored
    key: str

    def find_legs(self) -> list[int]:
        """The legs as far as any row has a value. The first rows decide, unless they have none at the end."""
        legs = self._explore(_SAMPLED_ROWS)
        if sum(legs) == len(self.path.steps):
            return legs
        return whole if self.values(whole := self.completed(legs), 1) else self._explore(None)

    def completed(self, legs: Sequence[int]) -> list[int]:
        """The legs, with the last one taken to the end of the path."""
        return [*legs[:-1], len(self.path.steps) - sum(legs[:-1])]

    def sql(self, legs: Sequence[int]) -> str:
        """The text at the end of these legs; null where there is none."""
        value, steps = self._column, self.path.steps
        kind = {"json": "json", "other": "other", "list": "other"}.get(self.type, "text")
        for leg in legs:
            value, steps, kind = self.database.d.at_path(value, kind, steps[:leg], bind), steps[leg:], "text"
        return value

    def values(self, legs: Sequence[int], most: int = _SHOWN_VALUES) -> list[str]:
        """A few of the values at the end of these legs."""
        return [str(value) for (value,) in self._fetch("values", most, column=self.sql(legs))]

    def _explore(self, rows: int | None) -> list[int]:
        legs: list[int] = []
        while left := len(self.path.steps) - sum(legs):
            ends = [self.sql([*legs, steps]) for steps in range(1, left + 1)]
            [counts] = self._fetch("filled", 1, column=self._column, ends=ends, rows=rows)
            longest = max((steps for steps, n in enumerate(counts, 1) if n), default=0)
            # A first leg without steps opens a cell that is one JSON string.
            if not longest and (legs or self.type not in ("json", "other", "list")):
                break
            legs.append(longest)
        return legs

    @property
    def _column(self) -> str:
        return str(self.database.d.name(self.path.column))

    def _fetch(self, name: str, most: int, **values: object) -> list[tuple[Any, ...]]:
        statement = self.database.sql(name, relation=self.relation, **values)
        return self.database.fetch(statement, most, self.key).rows
