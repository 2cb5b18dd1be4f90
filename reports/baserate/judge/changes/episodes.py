"""An episode is one drop in one series, from the day on which it opened to the day on which it was over.

Episodes are replayed from the counts. All series are tested on all days at once. Those with a significant
drop get their first episode, have its days removed, and are tested again. So the work grows with the number
of episodes, and not with the number of nights.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from baserate.data.figures import RecallCounts
from baserate.judge.changes import drops, noise
from baserate.judge.changes.series import Series
from baserate.measure.arrays import Floats, Ints, sums
from baserate.measure.recall import deviance

RECOVERY_DAYS, RECOVERY_SUPPORT = 3, 30
LAPSE_DAYS = 28  # an episode closes when its series has had no rows for this long
_CELLS_AT_ONCE = 100_000  # series × days; small enough to stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Episode:
    """One drop in the series with the number `row`. Days are numbered as in `Series`."""

    row: int
    baseline_days: Ints
    recent_days: Ints
    before: RecallCounts
    during: RecallCounts  # over the recent days that opened it
    closed: int  # the first day on which it is no longer open; the series' length while it lasts

    @property
    def began(self) -> int:
        """The day on which the drop most likely began."""
        return int(self.recent_days[0])

    @property
    def opened(self) -> int:
        """The day on which the drop became significant."""
        return int(self.recent_days[-1])

    @property
    def drop(self) -> float:
        """How much recall was lost."""
        return self.before.recall - self.during.recall

    @property
    def resolves_at(self) -> float:
        """The recall at which it is over: three quarters of the drop are won back."""
        return self.before.recall - self.drop / 4

    @property
    def extra_misses(self) -> float:
        """The misses of the recent days, beyond those at the baseline's recall."""
        return self.drop * self.during.support


def replay(series: Series, min_drop: float) -> list[Episode]:
    """Every episode of every series, in the order in which they opened."""
    alpha = drops.alphas(np.bincount(series.day, minlength=series.length))
    pieces = np.array(list(_pieces(series)), dtype=np.int64).reshape(-1, 3)
    if not len(pieces):
        return []
    typical = noise.typical_noise(series)
    at_once = max(1, _CELLS_AT_ONCE // max(1, series.length))
    found: list[Episode] = []
    for first in range(0, len(pieces), at_once):
        found += _replay_pieces(series, pieces[first : first + at_once], alpha, typical, min_drop)
    return sorted(found, key=lambda episode: (episode.opened, episode.row))


def episode_from(series: Series, row: int, baseline_days: Ints, recent_days: Ints) -> Episode:
    """The episode that these recent days open, with the day on which it closes."""
    end = min((day for day in series.restarts.get(row, ()) if day > recent_days[-1]), default=series.length)
    hits, support = series.daily(row)
    before, during = (
        RecallCounts(float(hits[days].sum()), float(support[days].sum()))
        for days in (baseline_days, recent_days)
    )
    episode = Episode(row, baseline_days, recent_days, before, during, end)
    hits, support = (each[episode.opened : end] for each in series.tested.daily(row))
    lasts = _days_until_over(hits, support, episode.resolves_at)
    return replace(episode, closed=episode.opened + lasts)


def _pieces(series: Series) -> Iterator[tuple[int, int, int]]:
    """(series, first day, end) for each unbroken history that is long enough to hold a test."""
    days = np.bincount(series.row, minlength=len(series.keys))
    support = sums(series.row, series.tested.support, len(series.keys))
    testable = (days > drops.FEWEST_DAYS) & (
        support >= drops.FEWEST_BASELINE_CASES + drops.FEWEST_RECENT_CASES
    )
    for row in np.flatnonzero(testable).tolist():
        cuts = sorted(set(series.restarts.get(row, ())))
        for first, end in zip([0, *cuts], [*cuts, series.length], strict=True):
            yield row, first, end


def _replay_pieces(
    series: Series, pieces: Ints, alpha: Floats, typical: Floats, min_drop: float
) -> Iterator[Episode]:
    rows, firsts, ends = pieces.T
    every_day = np.arange(series.length)
    all_hits, all_support = series.tested.grid(rows)
    kept = (every_day >= firsts[:, None]) & (every_day < ends[:, None])
    tested_from = firsts.copy()
    remaining = np.arange(len(rows))
    while len(remaining):
        # Remove the days of earlier episodes and shift the rest left, so that a baseline skips them.
        days = np.argsort(~kept[remaining], axis=1, kind="stable")
        real = kept[remaining[:, None], days]
        hits, support = (
            all_hits[remaining[:, None], days] * real,
            all_support[remaining[:, None], days] * real,
        )
        alphas = alpha[days] * (real & (days >= tested_from[remaining, None]))
        widths = drops.significant_widths(hits, support, alphas, typical[days], min_drop)
        dropped = np.flatnonzero(widths.any(axis=1))
        for at, piece in zip(dropped, remaining[dropped], strict=True):
            last = int(np.argmax(widths[at] > 0))
            baseline, recent = _split(hits[at], support[at], last, int(widths[at, last]))
            episode = episode_from(series, int(rows[piece]), days[at, baseline], days[at, recent])
            kept[piece, episode.began : episode.closed + 1] = False
            tested_from[piece] = episode.closed + 1
            yield episode
        remaining = remaining[dropped]
        remaining = remaining[tested_from[remaining] < ends[remaining]]


def _split(hits: Floats, support: Floats, last: int, width: int) -> tuple[slice, slice]:
    """The baseline days and the recent days. These start at the maximum-likelihood change point."""
    first = last + 1 - width
    baseline = slice(max(0, first - drops.BASELINE_DAYS), first)
    base_hits, base = hits[baseline].sum(), support[baseline].sum()
    recent_hits, recent_support = (np.cumsum(each[first : last + 1][::-1]) for each in (hits, support))
    shorter = int(
        np.argmax(
            deviance(base_hits, base, recent_hits, recent_support)
            * (recent_hits * base < base_hits * recent_support)
        )
    )
    return baseline, slice(last - shorter, last + 1)


def _days_until_over(hits: Floats, support: Floats, target: float) -> int:
    """The days until the latest few pool to the target recall, or the series lapses; else all of them."""
    days = np.flatnonzero(support)
    found, cases = (np.concatenate([[0], np.cumsum(each[days])]) for each in (hits, support))
    ends = np.arange(1, len(days) + 1)
    starts = np.minimum(
        ends - RECOVERY_DAYS, np.searchsorted(cases, cases[ends] - RECOVERY_SUPPORT, "right") - 1
    )
    first = np.maximum(starts, 0)
    recovered = (starts >= 0) & (found[ends] - found[first] >= target * (cases[ends] - cases[first]) - 1e-9)
    silent = np.diff(days, append=len(support)) > LAPSE_DAYS
    return int(min([*days[recovered][:1], *(days[silent][:1] + LAPSE_DAYS), len(support)]))
