"""An episode is one drop in one series, from the day on which it opened to the day on which it was over.

Episodes are replayed from the counts. All series are tested on all days at once. Those with a significant
drop get their first episode, have its days removed, and are tested again. So the work grows with the number
of episodes, and not with the number of nights.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from baserate.data.figures import RecallCounts
from baserate.judge.changes import baseline, candidates, collapse, lasting, noise, recovery, sudden
from baserate.judge.changes.baseline import Baseline
from baserate.judge.changes.series import Series, trailing
from baserate.measure.arrays import Flags, Floats, Ints, ratio, sums
from baserate.measure.recall import deviance

_CELLS_AT_ONCE = 100_000  # series × days; small enough to stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Episode:
    """One drop in the series with the number `row`. Days are numbered as in `Series`."""

    row: int
    baseline_days: Ints
    recent_days: Ints
    width: int  # the days that the test took; it takes as many, up to a week, to be over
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

    def in_series(self, series: Series, row: int) -> "Episode":
        """The episode that the same days would open in another series."""
        return _episode(series, row, self.baseline_days, self.recent_days, self.width)


def replay(series: Series, min_drop: float | Floats, shortest: int = 1, level: float = 1) -> list[Episode]:
    """Every episode of every series, in the order in which they opened.

    `min_drop` may be one for each series. No test is of under `shortest` days. `level` scales the
    significance level of every test.
    """
    min_drop = np.broadcast_to(min_drop, len(series.keys))
    pieces = np.array(list(_pieces(series)), dtype=np.int64).reshape(-1, 3)
    tests, at_once = (
        _Tests(series, min_drop, shortest, level),
        max(1, _CELLS_AT_ONCE // max(1, series.length)),
    )
    found: list[Episode] = []
    for first in range(0, len(pieces), at_once):
        found += tests.replay(pieces[first : first + at_once])
    return sorted(found, key=lambda episode: (episode.opened, episode.row))


def of_at_least(series: Series, min_drop: float, level: float = 1) -> list[Episode]:
    """The same as `replay`, with the slides that pass `min_drop` only after they became significant.

    By then a moving baseline holds much of the slide, so they are measured from the one that was frozen.
    """
    found = replay(series, min_drop, level=level)
    width = max(lasting.WIDTHS)
    for small in replay(series, 0, level=level) if min_drop else ():
        hits, support = (trailing(each[None], width)[0] for each in series.daily(small.row))
        days = np.arange(max(small.began + width - 1, small.opened), small.closed)
        for day in days[hits[days] < (small.before.recall - min_drop) * support[days]][:1].tolist():
            if not any(each.row == small.row and each.opened <= day < each.closed for each in found):
                found.append(
                    _episode(
                        series, small.row, small.baseline_days, np.arange(day + 1 - width, day + 1), width
                    )
                )
    return sorted(found, key=lambda episode: (episode.opened, episode.row))


def _episode(series: Series, row: int, baseline_days: Ints, recent_days: Ints, width: int) -> Episode:
    """The episode that these recent days open, with the day on which it closes."""
    end = min((day for day in series.restarts.get(row, ()) if day > recent_days[-1]), default=series.length)
    hits, support = series.daily(row)
    before, during = (
        RecallCounts(float(hits[days].sum()), float(support[days].sum()))
        for days in (baseline_days, recent_days)
    )
    episode = Episode(row, baseline_days, recent_days, width, before, during, end)
    if episode.drop <= 0:
        return replace(episode, closed=episode.opened)
    hits, support = series.tested.daily(row)
    usual = Baseline.of(hits[None, baseline_days], support[None, baseline_days])
    halfway, later = usual.at(before.recall - episode.drop / 2), slice(episode.opened, end)
    lasts = recovery.days_until_over(hits[later], support[later], halfway, episode.resolves_at, width)
    return replace(
        episode,
        closed=episode.opened + min(lasts, recovery.days_until_gone(support[later], series.is_active[later])),
    )


def _pieces(series: Series) -> Iterator[tuple[int, int, int]]:
    """(series, first day, end) for each unbroken history that is long enough to hold a test."""
    days = np.bincount(series.row, minlength=len(series.keys))
    support = sums(series.row, series.tested.support, len(series.keys))
    fewest_cases = candidates.FEWEST_BASELINE_CASES + candidates.FEWEST_RECENT_CASES
    for row in np.flatnonzero((days > sudden.FEWEST_DAYS) & (support >= fewest_cases)).tolist():
        cuts = sorted(set(series.restarts.get(row, ())))
        for first, end in zip([0, *cuts], [*cuts, series.length], strict=True):
            yield row, first, end


@dataclass(frozen=True)
class _Tests:
    """The tests for collapses, sudden drops and lasting drops, as they apply to one source."""

    series: Series
    min_drop: Floats  # by series
    shortest: int
    level: float

    @cached_property
    def shares(self) -> Floats:
        """For each day, the part of a night's level that one segment value gets, and one whole model.

        It is a weighted Bonferroni correction. The whole models share half, however many values there are.
        """
        series, is_whole = self.series, self.series.is_whole[self.series.row]
        counts = [np.bincount(series.day[own], minlength=series.length) for own in (~is_whole, is_whole)]
        return ratio(self.level, np.multiply(counts, np.count_nonzero(counts, axis=0)), 0)

    @cached_property
    def typical_noise(self) -> Floats:
        """For each day, the median of the series' day noise."""
        return noise.typical_noise(self.series)

    def replay(self, pieces: Ints) -> Iterator[Episode]:
        """The episodes of some of the `_pieces`."""
        series, (rows, firsts, ends) = self.series, pieces.T
        every_day = np.arange(series.length)
        all_hits, all_support = series.tested.grid(rows)
        kept = (every_day >= firsts[:, None]) & (every_day < ends[:, None])
        tested_from, remaining = firsts.copy(), np.arange(len(rows))
        while len(remaining):
            # Remove the days of earlier episodes and shift the rest left, so that a baseline skips them.
            days = np.argsort(~kept[remaining], axis=1, kind="stable")
            real = kept[remaining[:, None], days]
            hits, support = (each[remaining[:, None], days] * real for each in (all_hits, all_support))
            share = self.shares[series.is_whole[rows[remaining], None].astype(int), days]
            share *= real & (days >= tested_from[remaining, None])
            widths, is_sudden = self._widths(hits, support, share, days, rows[remaining])
            dropped = np.flatnonzero(widths.any(axis=1))
            for at, piece in zip(dropped, remaining[dropped], strict=True):
                last = int(np.argmax(widths[at] > 0))
                width = int(widths[at, last])
                before, recent = _split(hits[at], support[at], last, width, bool(is_sudden[at, last]))
                episode = _episode(series, int(rows[piece]), days[at, before], days[at, recent], width)
                kept[piece, episode.began : episode.closed + 1] = False
                tested_from[piece] = episode.closed + 1
                yield episode
            remaining = remaining[dropped]
            remaining = remaining[tested_from[remaining] < ends[remaining]]

    def _widths(
        self, hits: Floats, support: Floats, share: Floats, days: Ints, rows: Ints
    ) -> tuple[Ints, Flags]:
        """For each series and day, the width of a significant drop or 0, and whether the drop is sudden."""
        typical, min_drop = self.typical_noise[days], self.min_drop[rows]
        at_once = sudden.significant_widths(hits, support, share, typical, min_drop, self.shortest)
        if self.shortest == 1:
            at_once[collapse.significant_days(hits, support, share, typical, min_drop)] = 1
        slowly = lasting.significant_widths(hits, support, share, min_drop)
        return np.where(at_once, at_once, slowly), at_once > 0


def _split(hits: Floats, support: Floats, last: int, width: int, is_sudden: bool) -> tuple[slice, slice]:
    """The baseline days and the recent days. These start at the maximum-likelihood change point."""
    first = last + 1 - width
    before = slice(max(0, first - (sudden.BASELINE_DAYS if is_sudden else baseline.DAYS)), first)
    base_hits, base = hits[before].sum(), support[before].sum()
    recent_hits, recent = (np.cumsum(each[first : last + 1][::-1]) for each in (hits, support))
    fit = deviance(base_hits, base, recent_hits, recent) * (recent_hits * base < base_hits * recent)
    fit[: 0 if is_sudden else lasting.FEWEST_RECENT_DAYS - 1] = 0
    return before, slice(last - int(np.argmax(fit)), last + 1)
