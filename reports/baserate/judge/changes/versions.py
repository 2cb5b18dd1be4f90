"""Each version of a model against the one before it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise

import pandas as pd

from baserate.judge.changes import comparison
from baserate.judge.changes.comparison import Comparison, Referee
from baserate.store.window import Window

MOST_A_MODEL = 5
FEWEST_DAYS = 28  # that a version is judged on, if it has them; more when the window is longer
ENOUGH_SETTLED_DAYS = 7  # with fewer, a version is judged by the labels that have come so far


@dataclass(frozen=True)
class Run:
    """The days of one version that are compared."""

    version: str
    first: date
    last: date


@dataclass(frozen=True)
class Match:
    model: str
    old: Run
    new: Run
    label_age: int | None  # None when both are judged on days whose labels are all in


def matches(lives: pd.DataFrame, window: Window, aged: bool) -> list[Match]:
    """The pairs whose newer version ran in the window or after it, newest first.

    `lives` holds each model's versions with their first and last day, oldest first. `aged` says that the
    store knows when each label came.
    """
    night, delay = window.date, (window.date - window.settled).days
    days = max(window.last - window.first, timedelta(FEWEST_DAYS - 1))
    found = []
    for model, rows in lives.groupby("model", sort=True):
        runs = [Run(v, a.date(), b.date()) for v, a, b in rows[["version", "first", "last"]].to_numpy()]
        recent = [(old, new) for old, new in pairwise(runs) if new.last >= window.first]
        for old, new in reversed(recent[-MOST_A_MODEL:]):
            age = _label_age(new, night, delay) if aged else None
            through = night - timedelta(delay if age is None else age)
            if new.first <= through:
                found.append(Match(str(model), _latest(old, through, days), _latest(new, through, days), age))
    return found


def compare(referee: Referee, match: Match, cells: pd.DataFrame, dated: bool) -> Iterator[Comparison]:
    """`cells` are the model's, by day, version, segment, value, actual and predicted."""
    old, new = (
        cells[
            (cells["version"] == run.version)
            & cells["day"].between(pd.Timestamp(run.first), pd.Timestamp(run.last))
        ]
        for run in (match.old, match.new)
    )
    shared = comparison.on_shared_days(old, new)
    # The day of a handover holds both versions, but is too little to compare them on.
    side_by_side = 2 * shared["day"].nunique() > new["day"].nunique() and (
        shared["day"].nunique() > 1 or not dated
    )
    both = shared if side_by_side else comparison.sides(old, new)
    overall = both[both["segment"].isna()]
    if figures := referee.apart(overall):
        found = Comparison(
            model=match.model,
            first=match.old.version,
            second=match.new.version,
            lead=figures[0],
            accuracy=figures[1],
            rows=comparison.rows_by_side(overall),
            days=comparison.span(overall) if side_by_side and dated else None,
            of_versions=True,
            one_after_other=not side_by_side,
            label_age=match.label_age,
        )
        yield referee.with_reversal(found, both[both["segment"].notna()])


def _label_age(new: Run, night: date, delay: int) -> int | None:
    """Half the version's age: a longer wait gives more labels a day, but leaves fewer days that old."""
    since_first, since_last = (night - new.first).days, (night - new.last).days
    if since_last >= delay or since_first - delay + 1 >= ENOUGH_SETTLED_DAYS:
        return None
    return min(delay, max(since_first // 2, since_last))


def _latest(run: Run, through: date, days: timedelta) -> Run:
    last = min(run.last, through)
    return Run(run.version, max(run.first, last - days), last)
