"""Counts a range of days of one source, in its database."""

from datetime import date, timedelta

import duckdb

from baserate.count.database.clock import FIRST_DAY, LAST_DAY, Clock
from baserate.count.database.connection import Database
from baserate.count.database.counted import add_to_counted
from baserate.count.database.relation import Relation
from baserate.count.database.selection import Selection, agree_on_ids
from baserate.count.database.values import bind
from baserate.count.plan import Plan
from baserate.count.query import Rows, counting_query
from baserate.errors import SourceError, UsageError

MOST_GROUPS = 2_000_000  # in one query's result, which passes through Python


class Reader:
    """Making one checks the tables, their columns and the conditions, and reads no more than a sample."""

    def __init__(self, plan: Plan, database: Database, today: date) -> None:
        source = plan.source
        self.plan, self.database, self.today = plan, database, today
        self.start = max(source.start or FIRST_DAY, FIRST_DAY)
        relation = Relation(database, source.table, source.query)
        self.log = Selection(relation, plan.roles, plan.timezone, source.where)
        if self.log.clock is None:
            raise UsageError(
                "a log in a database is counted day by day. Name its time column.", "columns.time"
            )
        self.clock: Clock = self.log.clock
        if source.where:
            relation.try_condition(source.where, "where")
        self.labels: Selection | None = None
        if labels := source.labels:
            given = Relation(database, labels.table, labels.query, "labels.")
            self.labels = Selection(given, plan.label_roles, plan.timezone)
            agree_on_ids(self.log, self.labels)
            if labels.missing_where:
                relation.try_condition(labels.missing_where, "labels.missing_where")

    @property
    def retry_days(self) -> timedelta:
        """How far ahead a later write can make a row a duplicate."""
        return timedelta(self.plan.source.retry_days if self.plan.has("id") else 0)

    def statement(self, first: date, last: date) -> str:
        """The query that counts these days. Its result may hold parts of the days around them."""
        last += self.retry_days
        times = {"day": self.clock.day(first, last), "moment": self.clock.moment()}
        return self._counting(times, self.clock.within(first, last), first)

    def count(self, db: duckdb.DuckDBPyConnection, first: date, last: date) -> None:
        """Adds the counts of these days to `counted`."""
        self._add(db, self.statement(first, last), first, last)

    def count_undated(self, db: duckdb.DuckDBPyConnection) -> None:
        """Adds the rows whose time is null or unusable, with a null day."""
        no_day = self.database.d.date("null")
        self._add(db, self._counting({"day": no_day, "moment": no_day}, self.clock.unusable(), self.today))

    def next_day(self, since: date) -> date | None:
        """A day from `since` on, with no rows between the two; None when no rows are left."""
        found = first_day_of(self.log, self.clock, since) if since <= LAST_DAY else None
        return found and max(found, since)

    def _counting(self, times: dict[str, str], condition: str, first: date) -> str:
        columns = times | self.log.expressions()
        labels = self.plan.source.labels
        if labels and labels.missing_where:
            columns["eligible"] = f"case when ({labels.missing_where}\n) then 1 else 0 end"
        log = Rows(self.log.select(columns, [condition]), single_scores=self.log.single_scores)
        return counting_query(self.plan, log, self._labels(condition, first), self.database.dialect, bind)

    def _labels(self, log_condition: str, first: date) -> Rows | None:
        """Only the labels of the rows being counted, so that the cost does not grow with the table."""
        if self.labels is None:
            return None
        columns = self.labels.checked_times(first, self.today) | self.labels.expressions()
        return Rows(self.labels.select(columns, [self.labels.among(self.log, [log_condition])]))

    def _add(
        self,
        db: duckdb.DuckDBPyConnection,
        statement: str,
        first: date | None = None,
        last: date | None = None,
    ) -> None:
        result = self.database.fetch(statement, MOST_GROUPS + 1, self.log.relation.key)
        if len(result.rows) > MOST_GROUPS:
            raise SourceError(
                f"one query's counts have over {MOST_GROUPS:,} groups. Lower `chunk_days`, move a segment with "
                "many values to `separate_segments`, and check that no label column holds a score or an id.",
                key="columns",
            )
        add_to_counted(db, result, first, last)


def first_day_of(selection: Selection, clock: Clock, since: date) -> date | None:
    """The earliest day on which rows from `since` on can fall: one look into the time index."""
    rows = selection.select({"moment": clock.column}, [clock.within(since, LAST_DAY), clock.usable()])
    ((earliest,),) = clock.database.fetch(
        clock.database.sql("earliest", rows=rows), 1, selection.relation.key
    ).rows
    return None if earliest is None else clock.earliest_day(earliest)
