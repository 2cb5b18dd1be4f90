"""A review: a report on a past period, with what an auditor needs to check it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from baserate.data.period_days import PeriodDays
from baserate.data.spans import Span


class Fact(NamedTuple):
    """One input, filter or setting, with a line for each of its values."""

    name: str
    lines: Sequence[str]
    is_code: bool = False


@dataclass(frozen=True, kw_only=True)
class ReviewedSource:
    """What a review says of one source, besides its figures and findings."""

    name: str
    coverage: PeriodDays
    under_other_settings: Sequence[date]  # the covered days that were not counted as today's config would
    inputs: Sequence[Fact]
    filters: Sequence[Fact]
    settings: Sequence[Fact]
    is_weighted: bool


@dataclass(frozen=True, kw_only=True)
class ReviewContents:
    """All that a review adds to its report."""

    title: str
    first: date
    last: date
    made_on: date
    sources: Sequence[ReviewedSource]
    left_behind: Sequence[str]  # the stored sources that have days in the period, and have left the config
    nights: Sequence[date]  # those in the period that the job reported on
    spans: Sequence[Span]  # what it had open in the period, as that stood at the period's end
