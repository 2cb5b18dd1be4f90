"""What is known of a model's provisional days."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from baserate.data.forecasts import Outlook
from baserate.present.contents.trend import Trend


class Traffic(NamedTuple):
    """The rows of one day or several, which need no label."""

    rows: float
    share: float  # that were predicted as the watched class; NaN with no weight


@dataclass(frozen=True, kw_only=True)
class Pending:
    """One model's traffic and estimates, while its newest days await labels."""

    name: str
    watched: str  # the positive class, or else the commonest answer
    daily: Mapping[date, Traffic]  # the days with rows, from the window's first on
    days: list[date]  # its provisional ones
    labelled: float  # the rows of those that have a label
    usual: Traffic | None  # the mean of the days in `daily` before the newest
    outlook: Outlook
    trends: tuple[Trend, Trend]  # its rows, and the share of them that were predicted as `watched`

    @property
    def newest(self) -> Traffic:
        """The last day's."""
        return self.daily[self.days[-1]]

    @property
    def rows(self) -> float:
        """Those of all its provisional days."""
        return sum(self.daily[day].rows for day in self.days)
