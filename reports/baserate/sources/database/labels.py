"""Labels in a database: which are new since the last run, and the days of the rows that they label."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from baserate.count.reading import LabelMatch
from baserate.count.values import FIRST_DAY, LAST_DAY
from baserate.dates import date_ranges
from baserate.sources.database.counted import text
from baserate.sources.database.cursors import LabelCursor
from baserate.sources.database.reader import TableReader
from baserate.sources.database.table_columns import TableColumns
from baserate.sources.location import Batch, Changes, Integrity, Location

_MOST_DAYS = (LAST_DAY - FIRST_DAY).days + 10
# With fewer matched than this, labels for rows before `start` may be the cause.
_FEW_MATCHED = 0.05


@dataclass(frozen=True)
class Arrivals:
    """The labels whose own time falls on one day."""

    n: int
    latest: str | None

    @property
    def mark(self) -> str:
        """Changes when a label is added to the day, even one stamped earlier than those already seen."""
        return f"{self.n} {self.latest}"


class TableLabels(Location):
    """Labels in a table or query. New ones are found by their own time."""

    def __init__(self, reader: TableReader, labels: TableColumns, cursor: LabelCursor) -> None:
        self.cursor: LabelCursor = cursor
        self._reader, self._labels, self._database = reader, labels, reader.database
        self._marks = cursor.marks or {}

    def changes(self) -> Changes:
        """The days of the predictions that have had a label since the last run."""
        reader, seen, is_first = self._reader, self._marks, self.cursor.marks is None
        arrivals = arrivals_since(self._labels, min(seen, default=reader.start), reader.today)
        # A label stamped in the future must not carry the watermark there.
        newest = max((day for day in arrivals if day <= reader.today), default=reader.start)
        watched_from = newest - timedelta(reader.plan.log.recount_days)
        watched = {day: each.mark for day, each in arrivals.items() if day >= watched_from}
        if arrivals:
            self._marks = {max(watched_from, min(seen, default=date.min)): "", **watched}
        new = [day for day, each in arrivals.items() if seen.get(day) != each.mark]
        if not (new or is_first):
            return Changes()
        # A first count takes in every label, so a batch of the newest is enough to check the ids.
        match = self._match(
            list(watched) if is_first else new, {day: each.n for day, each in arrivals.items()}
        )
        return Changes(match.days, match)

    def integrity(self, batch: Batch) -> dict[date, Integrity]:
        """A table does not show which labels have left it, so only a day's size can hold it back."""
        return dict.fromkeys(batch.days, Integrity.INTACT)

    def advance(self, batch: Batch, replaced: Collection[date]) -> None:
        """Marks the labels that `changes` found as seen."""
        self.cursor.marks = self._marks

    def _match(self, days: Collection[date], feed: dict[date, int]) -> LabelMatch:
        """How the labels that came on these days, or with no days all of them, meet the log."""
        batch = came_on(self._labels, days) if days else []
        labels, label_id = self._ids(_select_ids(self._labels, batch))
        by_day = self._matched(batch, self._reader.start)
        if sum(by_day.values()) < _FEW_MATCHED * labels and self._reader.start > FIRST_DAY:
            by_day = self._matched(batch, FIRST_DAY)
        # The check needs to know only whether the log has fewer rows than the batch has labels.
        limit = self._database.d.limit(min(labels, 100_000) or 1)
        log_rows, log_id = self._ids(f"{_select_ids(self._reader.log)}\n{limit}")
        matched = min(sum(by_day.values()), labels)
        return LabelMatch(labels, matched, log_rows, frozenset(by_day), label_id, log_id, feed)

    def _ids(self, rows: str) -> tuple[int, str | None]:
        [(n, example)] = self._database.fetch(self._database.sql("ids", rows=rows), 1, "labels.id").rows
        return int(n), text(example)

    def _matched(self, batch: list[str], since: date) -> dict[date, int]:
        log, time = self._reader.log, self._reader.time
        columns = {"day": time.day(since, self._reader.today), "id": log.expression("id")}
        rows = log.select(columns, [time.within(since, LAST_DAY), log.among(self._labels, batch)])
        found = self._database.fetch(self._database.sql("labelled_days", log=rows), _MOST_DAYS, "labels.id")
        return {as_day(day): int(n) for day, n in found.rows if day}


def arrivals_since(labels: TableColumns, since: date, today: date) -> dict[date, Arrivals]:
    """By the day on which they came, from `since` on. Empty when the labels have no time."""
    if labels.time is None:
        return {}
    database = labels.relation.database
    rows = labels.select(labels.checked_times(since, today), [labels.time.within(since, LAST_DAY)])
    found = database.fetch(database.sql("label_feed", labels=rows), _MOST_DAYS, "labels.time")
    by_day = {as_day(day): Arrivals(int(n), text(latest)) for day, n, latest in found.rows if day}
    return {day: arrivals for day, arrivals in by_day.items() if day >= since}


def came_on(labels: TableColumns, days: Collection[date]) -> list[str]:
    """The conditions for the labels that came on these days."""
    time = labels.time
    assert time is not None
    return [" or ".join(f"({time.exactly(first, last)})" for first, last in date_ranges(days))]


def as_day(value: object) -> date:
    """A day as any driver gives it."""
    return date.fromisoformat(str(value)[:10])


def _select_ids(table: TableColumns, conditions: Sequence[str] = ()) -> str:
    """A SELECT of each row's id: as it is compared, and as it is `shown` in a message."""
    return table.select({"id": table.expression("id"), "shown": table.expression("id", "shown")}, conditions)
