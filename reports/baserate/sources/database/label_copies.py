"""Labels in a database, for a log in files: each day's labels are copied to a Parquet file in the cache.

The copies are then read like any label files. An older day is fetched again only if its number of labels, or
the time of its last one, has changed. Labels with no usable time are fetched on every run.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd

from baserate.count.plan import Plan
from baserate.count.roles import Role
from baserate.count.values import FIRST_DAY
from baserate.errors import BaserateError, SourceError
from baserate.sources.database.column_types import NUMBERS
from baserate.sources.database.connect import open_database
from baserate.sources.database.counted import text
from baserate.sources.database.labels import Arrivals, arrivals_since, as_day, came_on
from baserate.sources.database.relation import Relation
from baserate.sources.database.table_columns import TableColumns
from baserate.sources.files.listing.cache import write_whole
from baserate.sources.files.log_file import LogFile, copy_path, digest, version_number
from baserate.sources.location import Request

ROWS_AT_ONCE = 200_000  # in one query's result, unless a single day has more
MOST_ROWS = 5_000_000  # on one day, or with no time
_DAYS_AT_ONCE = 100  # each may be a condition of its own

Row = tuple[Any, ...]  # `day` and `moment`, and then each role but the time


def copy_labels(plan: Plan, request: Request, cache: Path) -> list[LogFile]:
    """Brings the copies in the folder `cache` up to date, and lists them."""
    labels = plan.labels
    assert labels and labels.url
    url, today = labels.url.get_secret_value(), max(request.date, date.today())
    with _blaming_the_labels(), open_database(url, request.folder, plan.log.timeout_seconds) as database:
        relation = Relation(database, labels.table, labels.query, "labels.")
        settings = digest(database.name, relation.sql, plan.label_roles, plan.timezone)
        name = re.sub(r"\W+", "_", labels.table or "query")
        copier = _Copier(TableColumns(relation, plan.label_roles, plan), today, cache, name, settings)
        dated = copier.dated(timedelta.max if request.since else timedelta(plan.log.recount_days))
        return [*dated, *copier.undated(even_if_empty=not dated)]


class _Copier:
    """Writes the copies of one table's labels. `settings` is a digest of all that decides their content."""

    def __init__(self, labels: TableColumns, today: date, cache: Path, name: str, settings: str) -> None:
        self._labels, self._today = labels, today
        self._cache, self._name, self._settings = cache, name, settings
        self._roles = [role for role in labels.roles if role.kind != "time"]
        self._time = next((role.column for role in labels.roles if role.kind == "time"), None)

    def dated(self, recent: timedelta) -> list[LogFile]:
        """A file for each day on which labels came. Those `recent` to the newest are fetched in any case."""
        arrivals = dict(sorted(arrivals_since(self._labels, FIRST_DAY, self._today).items()))
        paths = {day: self._path(str(day), each.mark) for day, each in arrivals.items()}
        newest = max((day for day in arrivals if day <= self._today), default=self._today)
        wanted = {
            day: each for day, each in arrivals.items() if newest - day <= recent or not paths[day].exists()
        }
        for days in _chunks(wanted):
            by_day = defaultdict(list)
            for row in self._fetch(came_on(self._labels, days)):
                by_day[as_day(row[0])].append(row)
            for day in days:
                write_whole(paths[day], partial(self._write, by_day[day]), _midnight(day))
        return [self._listed(path, day) for day, path in paths.items()]

    def undated(self, even_if_empty: bool) -> list[LogFile]:
        """A file of the other labels, if there are any."""
        rows = self._fetch([self._labels.time.unusable()] if self._labels.time else [])
        if not (rows or even_if_empty):
            return []
        write_whole(path := self._path("undated", ""), partial(self._write, rows), _midnight(FIRST_DAY))
        return [self._listed(path, FIRST_DAY)]

    def _path(self, part: str, mark: str) -> Path:
        return copy_path(self._cache, Path(self._name, part), mark, self._settings)

    def _listed(self, path: Path, day: date) -> LogFile:
        """Its version is its content, so a day that is fetched again and is the same causes no recount."""
        with path.open("rb") as file:
            version = version_number(hashlib.file_digest(file, "sha256").digest())
        columns = tuple(role.column for role in self._labels.roles)
        return LogFile(path, path.stat().st_size, _midnight(day), version, table_columns=columns)

    def _fetch(self, conditions: Sequence[str]) -> list[Row]:
        labels, key = self._labels, self._labels.relation.key
        columns = labels.checked_times(FIRST_DAY, self._today) or {"day": "null", "moment": "null"}
        columns |= {role.name: self._as_in_a_file(role) for role in self._roles}
        rows = labels.relation.database.fetch(labels.select(columns, conditions), MOST_ROWS + 1, key).rows
        if len(rows) > MOST_ROWS:
            raise SourceError(
                f"over {MOST_ROWS:,} labels came on one day, or have no time, which is the limit. Name their "
                "time in `labels.time`, or leave the old ones out with `labels.query`.",
                key=key,
            )
        return rows

    def _as_in_a_file(self, role: Role) -> str:
        """Ids and tags are left as they are written, for the reader of files to clean."""
        if role.kind == "id" and self._labels.columns["id"].type not in NUMBERS:
            return self._labels.expression("id", "shown")
        return self._labels.expression(role.name, "value" if role.kind == "flag" else None)

    def _write(self, rows: Sequence[Row], target: Path) -> None:
        columns = {
            role.column: pd.Series([text(row[place]) for row in rows], dtype="string")
            for place, role in enumerate(self._roles, 2)
        }
        if self._time:
            columns[self._time] = pd.Series(_times(rows), dtype="datetime64[us]")
        try:
            with duckdb.connect() as db:
                db.from_df(pd.DataFrame(columns)).order("all").write_parquet(str(target))
        except duckdb.IOException as error:
            raise OSError(str(error)) from None


def _midnight(day: date) -> int:
    return int(datetime.combine(day, time(), UTC).timestamp()) * 10**9


def _times(rows: Sequence[Row]) -> list[datetime | None]:
    """Local times with the rows' days, and in their order. Each engine has its own form for a `moment`."""
    ranks = {moment: rank for rank, moment in enumerate(sorted({row[1] for row in rows if row[0]}))}
    return [
        datetime.combine(as_day(day), time(12)) + timedelta(microseconds=ranks[moment]) if day else None
        for day, moment, *_ in rows
    ]


def _chunks(arrivals: Mapping[date, Arrivals]) -> Iterator[list[date]]:
    days: list[date] = []
    rows = 0
    for day, each in arrivals.items():
        if days and (rows + each.n > ROWS_AT_ONCE or len(days) == _DAYS_AT_ONCE):
            yield days
            days, rows = [], 0
        days, rows = [*days, day], rows + each.n
    yield from [days] if days else []


@contextmanager
def _blaming_the_labels() -> Iterator[None]:
    try:
        yield
    except BaserateError as error:
        error.key = "labels.url" if error.key == "url" else error.key
        raise
