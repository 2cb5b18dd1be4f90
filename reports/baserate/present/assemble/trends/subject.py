"""The rows and days that a finding is about."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property

import numpy as np
import pandas as pd

from baserate import formatting as fmt
from baserate.judge.assessment import Assessment
from baserate.judge.finding import Finding
from baserate.measure import tables
from baserate.measure.slices import METRICS
from baserate.present.assemble.trends import pooling, series
from baserate.present.contents.trend import Baseline, Calendar, Evidence, Mark, Trend

# What a finding's `since` is: the day on which a change began, or only the night that first reported a state.
BEGAN, RAISED = "Began", "First raised"
_MOST_POINTS = 92
_DAYS_BEFORE = timedelta(28)


@dataclass(frozen=True)
class Subject:
    """What a finding is about. One that an earlier release raised may lack any of today's `details`."""

    a: Assessment
    finding: Finding
    first_stored: date

    @cached_property
    def model(self) -> str | None:
        """The model that its headline names."""
        return self.finding.model or next(iter(self.finding.details.get("models", ())), None)

    @property
    def of_class(self) -> str:
        """Its class, to follow the title of a metric."""
        return f" of {fmt.label(fmt.name(self.finding.class_, 32))}"

    @cached_property
    def rows(self) -> pd.DataFrame:
        """Its slice's part of `SourceCounts.slices`."""
        return self.of_slice(self.a.counts.slices)

    @cached_property
    def of_segment(self) -> pd.DataFrame:
        """Its model's part of `SourceCounts.slices`, for every value of its segment."""
        table = self.of_model(self.a.counts.slices)
        return tables.where(table, tables.equals(table["segment"], self.finding.segment))

    def of_slice(self, table: pd.DataFrame) -> pd.DataFrame:
        """Its slice's part of any table by segment and value."""
        table, key = self.of_model(table), self.finding.slice
        is_own = tables.equals(table["segment"], key.segment) & tables.equals(table["value"], key.value)
        return tables.where(table, is_own)

    def of_value(self, value: str | None) -> pd.DataFrame:
        """The part of `of_segment` that has one value."""
        return tables.where(self.of_segment, tables.equals(self.of_segment["value"], value))

    def of_model(self, table: pd.DataFrame) -> pd.DataFrame:
        """Its model's part of a table; all of it, for a finding about the source."""
        return table if self.model is None else tables.where(table, tables.equals(table["model"], self.model))

    def calendar(self, last: date, began: date | None = None, cases_a_day: float = np.inf) -> Calendar:
        """The window up to `last`, and the four weeks before a change."""
        first = min([self.a.window.first, last, *([began - _DAYS_BEFORE] if began else [])])
        first = min(max(first, self.first_stored), last)
        return pooling.calendar(first, last, _MOST_POINTS, cases_a_day, began)

    def labelled_calendar(
        self, table: pd.DataFrame, began: date | None, last: date | None = None
    ) -> Calendar:
        """The same, pooled if the table has few cases of its class."""
        last = last or self.a.window.last
        recent = tables.between(table, self.calendar(last, began).first, last)
        label = self.finding.class_ or self.a.source.positive
        return self.calendar(last, began, pooling.cases_a_day(recent, label))

    def metric(
        self, table: pd.DataFrame, name: str, calendar: Calendar, label: str | None = None
    ) -> Trend | None:
        """A metric of a table, with `label` as the positive class. Days with biased labels are left out."""
        a, given = self.a, self.a.metric_settings
        # Not every table has the sums of a cost column.
        settings = replace(
            given, positive=label or given.positive, costs=given.costs if name == "cost" else None
        )
        if a.is_fair(self.model or ""):
            table = a.history.biased_days.removed_from(table)
        pooled = series.Pooled(table, calendar, settings, a.is_estimated)
        is_allowed = pooled.measured.has(name) if name in METRICS else settings.positive is not None
        return pooled.trend(name) if is_allowed else None

    def evidence(
        self, trend: Trend | None, baseline: Baseline | None, began: str, *others: Trend, about: str = ""
    ) -> Evidence | None:
        """The finding's chart. `began` is what to call its `since`, and `about` follows the trend's title."""
        if trend is None:
            return None
        since, key, days = self.finding.since, self.finding.slice, trend.calendar
        is_news = began == RAISED and self.finding.status == "new"
        mark = Mark(since, began) if since and days.first < since <= days.last and not is_news else None
        return Evidence(f"{trend.title}{about}{key.where}", [trend, *others], baseline, mark)
