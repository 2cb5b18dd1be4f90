"""Tests whether a value's rows have stopped, or nearly, while the rest of its model's go on.

A run of low days is compared with the same weekdays of the baseline, in a negative binomial likelihood-ratio
test. A value that has been absent before must stay away much longer than it did then.
"""

import numpy as np

from baserate.judge.changes.series import Series, trailing
from baserate.judge.changes.values.days import BASELINE_DAYS, FEWEST_DAYS, Grid
from baserate.judge.changes.values.replay import Departure, Openings, latest_days
from baserate.judge.finding import CLEAR_NIGHTS
from baserate.measure.arrays import Flags, Floats, Ints, ratio, sums

LOW = 0.1  # a day is low if it has at most this part of the usual rows
SHORTEST_LEFT_OUT = 7  # a shorter absence stays in later baselines: see `replay.Test`
_LONGEST_RUN = 21  # a run of low days is tested for this many days from its first
_FEWEST_MISSING = 15  # rows that the run would have had at the value's usual level
_FEWEST_A_DAY = 3  # rows on average, for a value to be tested
_LEAST_NOISE = 0.2  # a coefficient of variation, for a baseline that happened to be calm
_WORKING_DAY = 3  # rows expected: with fewer, counting noise explains an empty day
_BACK_WIDTHS = (1, 3, 7, 14)  # the numbers of latest days that are tested for a recovery
_FEWEST_BACK = 10  # rows on those days, for a recovery


def worth_testing(series: Series) -> Flags:
    """The series that are large enough to open on any day."""
    return sums(series.row, series.tested.support, len(series.keys)) >= _FEWEST_A_DAY * FEWEST_DAYS


def openings(grid: Grid, critical_z: Floats) -> Openings:
    """The first day of each run of low days on which it is significant."""
    row, first, level = _runs(grid)
    baseline = grid.ending(row, first - 1, BASELINE_DAYS)
    run = grid.ending(row, first + _LONGEST_RUN - 1, _LONGEST_RUN)
    unit = _unit(baseline)[:, None]
    seen, expected = run.rows * unit, expected_rows(baseline, run) * unit
    noise, absent_share, longest = _noise_and_absences(baseline, unit)
    size = 1 / noise[:, None]
    log_ratio = seen * np.log(np.maximum(ratio(seen, expected, 1), 1e-300))
    surprise = log_ratio - (seen + size) * np.log((seen + size) / (expected + size))
    # A day's absence is no more surprising than the value's past absences make it, and less if they
    # came in runs.
    cap = ratio(-np.log(np.maximum(absent_share, 1e-9)), np.sqrt(longest), np.inf)[:, None]
    surprise = np.where(seen < expected, np.minimum(surprise, cap), 0)
    day = first[:, None] + np.arange(_LONGEST_RUN)
    holds = (
        np.logical_and.accumulate(run.rows <= LOW * level[:, None], axis=1)
        & (seen.cumsum(1) <= LOW * expected.cumsum(1))
        & (np.arange(1, _LONGEST_RUN + 1) * level[:, None] * unit >= _FEWEST_MISSING)
        & ((expected >= _WORKING_DAY).cumsum(1) >= 2 * longest[:, None] + (longest[:, None] > 0))
        & (2 * surprise.cumsum(1) > critical_z[np.minimum(day, len(critical_z) - 1)] ** 2)
        & (day < len(critical_z))
    )
    found = holds.any(1)
    return Openings(row[found], (first + holds.argmax(1))[found], first[found])


def first_day(own: Grid, first: int, opened: int) -> int:
    """The run's first day on which rows were missing. It may have started with days off."""
    run = own.at(slice(first, opened + 1))
    missing = expected_rows(own.at(slice(max(0, first - BASELINE_DAYS), first)), run) - run.rows
    return first + int((missing >= LOW * missing.max()).argmax())


def departure(baseline: Grid, days: Grid) -> Departure:
    """How far one value is from its baseline over some days."""
    missing = max(float((expected_rows(baseline, days) - days.rows).sum()), 0)
    rows = missing * float(_unit(baseline))
    share = missing / (missing + float(days.rows.sum())) if missing else 0
    return Departure(-np.inf, 2 * rows * share, missing / len(days.rows))


def is_over(baseline: Grid, later: Grid, move: float) -> Flags:
    """For each day after one value opened: whether half its rows are back, or a quarter for a long time.

    `later` starts on the weekday after the baseline's last.
    """
    counts = np.array([later.rows, expected_rows(baseline, later)]) * _unit(baseline)
    seen, expected = latest_days(counts, CLEAR_NIGHTS)
    over: Flags = (seen >= expected / 4) & (expected >= _FEWEST_BACK)
    for width in _BACK_WIDTHS:
        seen, expected = latest_days(counts, width)
        # Rows on a day that is nearly off could be the trickle of a value that is still gone.
        over |= (seen >= expected / 2) & (seen >= max(_FEWEST_BACK, 2 * LOW * width * counts[1, :7].mean()))
    return over & (later.rows > 0)


def has_rows(grid: Grid) -> Flags:
    """The days that say anything about a value."""
    return grid.rows + grid.rest_rows > 0


def expected_rows(baseline: Grid, later: Grid) -> Floats:
    """For the days that follow a baseline: the weekday's mean, or less if the rest has fewer rows too."""
    own, rest, days = (each[..., np.arange(later.rows.shape[-1]) % 7] for each in _by_weekday(baseline))
    return ratio(own, days, 0) * np.minimum(ratio(later.rest_rows, ratio(rest, days, 0), 0), 1)


def _runs(grid: Grid) -> tuple[Ints, Ints, Floats]:
    """The row and first day of each run of low days that could be significant, and the mean before it."""
    age = np.cumsum(np.logical_or.accumulate(grid.rows > 0, axis=1), axis=1) - 1
    span = np.clip(age, 1, 2 * FEWEST_DAYS)
    level = trailing(grid.rows, 2 * FEWEST_DAYS, skip=1) / span
    is_low = (grid.rows <= LOW * level) & (age >= FEWEST_DAYS)
    is_low[:, 1:] &= ~is_low[:, :-1]
    effective = trailing(grid.rows * grid.unit, 2 * FEWEST_DAYS, skip=1) / span
    row, first = np.nonzero(is_low & (effective >= _FEWEST_A_DAY))
    # Most runs of a small value end before enough rows can be missing.
    soon = np.minimum(first + (_FEWEST_MISSING / 2 / effective[row, first]).astype(int), is_low.shape[1] - 1)
    lasts = grid.rows[row, soon] <= LOW * level[row, first]
    return row[lasts], first[lasts], level[row, first][lasts]


def _known_days(baseline: Grid) -> Flags:
    """The days since the value's first rows on which the model had any."""
    known: Flags = np.logical_or.accumulate(baseline.rows > 0, axis=-1) & has_rows(baseline)
    return known


def _by_weekday(baseline: Grid) -> Floats:
    """The value's rows, the rest's and the number of days, from the weekday after the baseline's last."""
    known, length = _known_days(baseline), baseline.rows.shape[-1]
    weekday = np.eye(7)[np.arange(-length, 0) % 7]
    totals: Floats = np.array([baseline.rows, baseline.rest_rows * known, known]) @ weekday
    return totals


def _unit(baseline: Grid) -> Floats:
    return ratio((baseline.rows * baseline.unit).sum(-1), baseline.rows.sum(-1), 1)


def _noise_and_absences(baseline: Grid, unit: Floats) -> tuple[Floats, Floats, Ints]:
    """The day noise; the share of working days on which the value was absent; and their longest run."""
    own, rest, days = np.tile(_by_weekday(baseline), BASELINE_DAYS // 7)
    seen = baseline.rows * unit
    expected = ratio(own, own + rest, 0) * (baseline.rows + baseline.rest_rows) * unit * _known_days(baseline)
    excess = (seen - expected) ** 2 * ratio(days, days - 1, 0) - expected
    noise = np.maximum(ratio(excess.sum(1), (expected**2).sum(1), 0), 0) + _LEAST_NOISE**2
    working = expected >= _WORKING_DAY
    is_absent = working & (seen <= LOW * expected)
    absences = is_absent.cumsum(1)
    runs = absences - np.maximum.accumulate(absences * (working & ~is_absent), axis=1)
    return noise, ratio(absences[:, -1], working.sum(1), 0), runs.max(1, initial=0)
