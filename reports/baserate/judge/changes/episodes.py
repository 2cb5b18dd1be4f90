"""The life of a drop in one series, replayed from the counts: when it opened, and when it was over.

All series are tested on all days at once. Those that fire get their first episode, lose its days, and are
tested again, so the work grows with the number of episodes and not with the number of nights.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from baserate.judge.changes import drops, strays
from baserate.judge.changes.series import Pooled, Series, deviance
from baserate.measure.arrays import Floats, Ints, sums

RECOVERY_DAYS, RECOVERY_SUPPORT = 3, 30
LAPSE_DAYS = 28  # a series without rows for this long is gone, and its episode with it
_CELLS_AT_ONCE = 100_000  # series × days; small enough to stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Episode:
    row: int
    baseline_days: Ints
    window_days: Ints
    before: Pooled
    during: Pooled  # over the window that opened it
    closed: int  # the first day on which it is no longer open; the series' length while it lasts

    @property
    def began(self) -> int:
        return int(self.window_days[0])

    @property
    def opened(self) -> int:
        return int(self.window_days[-1])

    @property
    def drop(self) -> float:
        return self.before.recall - self.during.recall

    @property
    def extra_misses(self) -> float:
        return self.drop * self.during.support


def replay(series: Series, min_drop: float) -> list[Episode]:
    """Every episode of every series, in the order in which they opened."""
    limit = drops.limits(np.bincount(series.day, minlength=series.length))
    pieces = np.array(list(_pieces(series)), dtype=np.int64).reshape(-1, 3)
    if not len(pieces):
        return []
    typical = strays.typical_noise(series)
    at_once = max(1, _CELLS_AT_ONCE // max(1, series.length))
    found: list[Episode] = []
    for first in range(0, len(pieces), at_once):
        found += _replay_pieces(series, pieces[first : first + at_once], limit, typical, min_drop)
    return sorted(found, key=lambda episode: (episode.opened, episode.row))


def follow(series: Series, row: int, baseline_days: Ints, window_days: Ints) -> Episode:
    """The episode that opens from this window."""
    end = min((day for day in series.restarts.get(row, ()) if day > window_days[-1]), default=series.length)
    hits, support = series.daily(row)
    before, during = (
        Pooled(float(hits[days].sum()), float(support[days].sum())) for days in (baseline_days, window_days)
    )
    episode = Episode(row, baseline_days, window_days, before, during, end)
    later, worth = slice(episode.opened, end), series.worth[row]
    line = before.recall - episode.drop / 4
    return replace(episode, closed=episode.opened + _over(hits[later] * worth, support[later] * worth, line))


def _pieces(series: Series) -> Iterator[tuple[int, int, int]]:
    """(series, first day, end) for each unbroken history that is long enough to hold a test."""
    days = np.bincount(series.row, minlength=len(series.keys))
    support = sums(series.row, series.support, len(series.keys)) * series.worth
    testable = (days > drops.FEWEST_DAYS) & (support >= drops.FEWEST_BEFORE + drops.FEWEST_NOW)
    for row in np.flatnonzero(testable).tolist():
        cuts = sorted(set(series.restarts.get(row, ())))
        for first, end in zip([0, *cuts], [*cuts, series.length], strict=True):
            yield row, first, end


def _replay_pieces(
    series: Series, pieces: Ints, limit: Floats, typical: Floats, min_drop: float
) -> Iterator[Episode]:
    rows, firsts, ends = pieces.T
    every_day = np.arange(series.length)
    all_hits, all_support = (each * series.worth[rows, None] for each in series.grid(rows))
    kept = (every_day >= firsts[:, None]) & (every_day < ends[:, None])
    tested_from = firsts.copy()
    live = np.arange(len(rows))
    while len(live):
        # The days that are left close ranks, so a baseline reaches back across an earlier episode.
        days = np.argsort(~kept[live], axis=1, kind="stable")
        real = kept[live[:, None], days]
        hits, support = all_hits[live[:, None], days] * real, all_support[live[:, None], days] * real
        limits = limit[days] * (real & (days >= tested_from[live, None]))
        widths = drops.firing_widths(hits, support, limits, typical[days], min_drop)
        fired = np.flatnonzero(widths.any(axis=1))
        for at, piece in zip(fired, live[fired], strict=True):
            last = int(np.argmax(widths[at] > 0))
            baseline, window = _split(hits[at], support[at], last, int(widths[at, last]))
            episode = follow(series, int(rows[piece]), days[at, baseline], days[at, window])
            kept[piece, episode.began : episode.closed + 1] = False
            tested_from[piece] = episode.closed + 1
            yield episode
        live = live[fired]
        live = live[tested_from[live] < ends[live]]


def _split(hits: Floats, support: Floats, last: int, width: int) -> tuple[slice, slice]:
    """The baseline, and the window from the day on which the drop most likely began."""
    first = last + 1 - width
    baseline = slice(max(0, first - drops.BASELINE_DAYS), first)
    h0, n0 = hits[baseline].sum(), support[baseline].sum()
    h1, n1 = (np.cumsum(each[first : last + 1][::-1]) for each in (hits, support))
    shorter = int(np.argmax(deviance(h0, n0, h1, n1) * (h1 * n0 < h0 * n1)))
    return baseline, slice(last - shorter, last + 1)


def _over(hits: Floats, support: Floats, line: float) -> int:
    """The first of these days on which the latest ones pool to the line or above; else their number."""
    days = np.flatnonzero(support)
    found, held = (np.concatenate([[0], np.cumsum(each[days])]) for each in (hits, support))
    ends = np.arange(1, len(days) + 1)
    starts = np.minimum(
        ends - RECOVERY_DAYS, np.searchsorted(held, held[ends] - RECOVERY_SUPPORT, "right") - 1
    )
    first = np.maximum(starts, 0)
    back = (starts >= 0) & (found[ends] - found[first] >= line * (held[ends] - held[first]) - 1e-9)
    silent = np.diff(days, append=len(support)) > LAPSE_DAYS
    return int(min([*days[back][:1], *(days[silent][:1] + LAPSE_DAYS), len(support)]))
