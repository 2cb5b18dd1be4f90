"""A DataFrame as a log."""

from collections.abc import Collection, Iterator
from datetime import date
from pathlib import Path

import duckdb
import pandas as pd

from baserate.count.plan import Plan
from baserate.count.reading import Rejected
from baserate.sources.cursor import Cursor
from baserate.sources.files.columns.conventions import Conventions
from baserate.sources.files.reader import FileReader
from baserate.sources.location import Batch, Changes, Integrity, Log


class FrameLog(Log):
    """A DataFrame, which is counted whole and once. It remembers nothing."""

    def __init__(self, frame: pd.DataFrame, plan: Plan, db: duckdb.DuckDBPyConnection, scratch: Path) -> None:
        self.cursor = Cursor()
        self._frame = frame
        self._reader = FileReader(db, plan, scratch, Conventions(), Conventions())

    def changes(self) -> Changes:
        """Nothing is known before the count."""
        return Changes()

    def count(self, days: Collection[date]) -> Iterator[Batch]:
        """Counts every row, in one batch."""
        counted = self._reader.count(self._frame)
        yield Batch(counted, frozenset(counted.rows_by_day()), {"": None})

    def integrity(self, batch: Batch) -> dict[date, Integrity]:
        """No day was stored before."""
        return dict.fromkeys(batch.days, Integrity.UNKNOWN)

    def advance(self, batch: Batch, replaced: Collection[date]) -> None:
        """There is no cursor to move."""

    def statement(self) -> str:
        """The counting query, over the registered frame."""
        return self._reader.statement(self._frame)

    def rejected(self, bad_actual: Collection[str], bad_predicted: Collection[str]) -> list[Rejected]:
        """The first rejected rows, by their position in the frame."""
        return self._reader.rejected(bad_actual, bad_predicted)
