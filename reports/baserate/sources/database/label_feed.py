"""Finds the labels that are new since the last run, and the days of the predictions that they are for."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

from baserate.count.reading import LabelMatch
from baserate.dates import date_ranges
from baserate.sources.database.clock import FIRST_DAY, LAST_DAY
from baserate.sources.database.counted import text
from baserate.sources.database.reader import Reader
from baserate.sources.database.selection import Selection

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


class LabelFeed:
    def __init__(self, reader: Reader, labels: Selection) -> None:
        self.reader, self.labels, self.database = reader, labels, reader.database

    def arrivals(self, since: date) -> dict[date, Arrivals]:
        """By the day on which they came, from `since` on. Empty when the labels have no time."""
        if self.labels.clock is None:
            return {}
        times = self.labels.checked_times(since, self.reader.today)
        rows = self.labels.select(times, [self.labels.clock.within(since, LAST_DAY)])
        found = self.database.fetch(self.database.sql("label_feed", labels=rows), _MOST_DAYS, "labels.time")
        by_day = {_day(day): Arrivals(int(n), text(latest)) for day, n, latest in found.rows if day}
        return {day: arrivals for day, arrivals in by_day.items() if day >= since}

    def match(self, came_on: Collection[date] | None, feed: dict[date, int]) -> LabelMatch:
        """How the labels that came on these days, or all of them, meet the log."""
        batch = self._came_on(came_on) if came_on else []
        ids = {"id": self.labels.expression("id"), "shown": self.labels.expression("id", "shown")}
        labels, label_id = self._ids(self.labels.select(ids, batch))
        by_day = self._matched(batch, self.reader.start)
        if sum(by_day.values()) < _FEW_MATCHED * labels and self.reader.start > FIRST_DAY:
            by_day = self._matched(batch, FIRST_DAY)
        log = self.reader.log
        ids = {"id": log.expression("id"), "shown": log.expression("id", "shown")}
        # The check needs to know only whether the log has fewer rows than the batch has labels.
        log_rows, log_id = self._ids(f"{log.select(ids)}\n{self.database.d.limit(min(labels, 100_000) or 1)}")
        matched = min(sum(by_day.values()), labels)
        return LabelMatch(labels, matched, log_rows, frozenset(by_day), label_id, log_id, feed)

    def _came_on(self, days: Collection[date]) -> list[str]:
        clock = self.labels.clock
        assert clock is not None
        return [" or ".join(f"({clock.exactly(first, last)})" for first, last in date_ranges(days))]

    def _ids(self, rows: str) -> tuple[int, str | None]:
        [(n, example)] = self.database.fetch(self.database.sql("ids", rows=rows), 1, "labels.id").rows
        return int(n), text(example)

    def _matched(self, batch: list[str], since: date) -> dict[date, int]:
        log, clock = self.reader.log, self.reader.clock
        columns = {"day": clock.day(since, self.reader.today), "id": log.expression("id")}
        rows = log.select(columns, [clock.within(since, LAST_DAY), log.among(self.labels, batch)])
        found = self.database.fetch(self.database.sql("labelled_days", log=rows), _MOST_DAYS, "labels.id")
        return {_day(day): int(n) for day, n in found.rows if day}


def _day(value: object) -> date:
    return date.fromisoformat(str(value)[:10])
