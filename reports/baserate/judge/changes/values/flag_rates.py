"""Tests a value's share of one prediction against the rest of its model's on the same days.

Each day is a 2×2 table: the value or the rest, flagged or passed. The baseline gives their usual odds ratio
(Mantel and Haenszel's), so whatever moves all values alike cancels out. The latest days are compared with it
in a G-test that is widened by the baseline's day noise.
"""

from typing import NamedTuple

import numpy as np

from baserate.judge.changes.series import Series, trailing
from baserate.judge.changes.values.days import BASELINE_DAYS, FEWEST_DAYS, Grid
from baserate.judge.changes.values.replay import Departure, Openings, latest_days
from baserate.judge.finding import CLEAR_NIGHTS
from baserate.measure.arrays import Flags, Floats, ratio, sums
from baserate.measure.recall import log_odds

LEAST_MOVE = float(np.log(2))  # in log-odds
# The numbers of latest days that are tested, each with a factor for the critical z. Real logs have freak days
# and slow drift, so the shortest and the longest need more.
WIDTHS = {1: 1.6, 2: 1.3, 3: 1.1, 5: 1.0, 7: 1.0, 10: 1.15, 14: 1.25}
HABIT_DAYS = 0
_REST_MOVES = 1 / 3  # as much as the value at most, or else the change is the model's
_LEAST_NOISE = 0.1  # a standard deviation in log-odds, for a baseline that happened to be calm
_BATCH_FACTOR = 1.15  # on the critical z, where batches of rows could be the cause
_CALM = 2  # the dispersion below which one day is enough
# The full test is skipped unless the value's count is off its own baseline by this part of the critical
# deviance, both in rows and by Pearson's statistic.
_SCREEN = 0.4
_FEWEST_FLAGS = 25  # in the baseline and the latest days together
_BACK_WIDTHS, _BACK_Z = (1, 2, 3, 7, 14), 2.33
_SIGNS = np.array([1, -1, -1, 1])


class _Contrast(NamedTuple):
    move: Floats  # of the log odds ratio, from the baseline's
    deviance: Floats
    information: Floats  # one over the variance that counting alone gives the move


def worth_testing(series: Series) -> Flags:
    """The series that are large enough to open on any day."""
    return sums(series.row, series.tested.hits, len(series.keys)) >= _FEWEST_FLAGS


def openings(grid: Grid, critical_z: Floats) -> Openings:
    """The days on which a value is far from its baseline, and it was the value that moved."""
    flagged, rows = grid.flagged * grid.unit, grid.rows * grid.unit
    running = [trailing(each, BASELINE_DAYS) for each in (flagged, rows, np.sign(rows * grid.rest_rows))]
    usual, has_baseline = (running[0] + 0.5) / (running[1] + 1), running[2] >= FEWEST_DAYS
    found = [np.zeros((3, 0), np.int64)]
    for width, factor in WIDTHS.items():
        count, total = (trailing(each, width)[:, width:] for each in (flagged, rows))
        share = usual[:, :-width]
        gap, least = np.abs(count - total * share), _SCREEN * critical_z[width:] ** 2
        is_off = (gap > least) & (gap**2 > least * total * share * (1 - share))
        is_off &= count + running[0][:, :-width] >= _FEWEST_FLAGS
        row, before = np.nonzero(is_off & has_baseline[:, :-width] & (rows[:, width:] > 0))
        own = _moved(count[row, before], total[row, before], share[row, before])
        row, before = (each[np.abs(own) >= LEAST_MOVE] for each in (row, before))
        if len(row):
            day = before + width
            z = _z(grid.ending(row, before, BASELINE_DAYS), grid.ending(row, day, width))
            found.append(np.array([row, day, before + 1])[:, z > factor * critical_z[day]])
    return Openings(*np.concatenate(found, axis=1))


def first_day(own: Grid, first: int, opened: int) -> int:
    """The maximum-likelihood change point, among the days from `first` that were tested."""
    baseline = own.at(slice(max(0, first - BASELINE_DAYS), first))
    seen, expected = _tables(own.at(slice(first, opened + 1)), _odds_ratio(baseline))
    since = _contrast(*(np.cumsum(each[:, ::-1], axis=1) for each in (seen, expected)))
    return opened - int(since.deviance.argmax())


def departure(baseline: Grid, days: Grid) -> Departure:
    """How far one value is from its baseline over some days."""
    seen, expected = (each.sum(-1) for each in _tables(days, _odds_ratio(baseline)))
    before, now, contrast = baseline.summed(), days.summed(), _contrast(seen, expected)
    excess = (now.flagged - now.rows * before.flagged / before.rows) / len(days.rows)
    return Departure(float(contrast.move), float(contrast.deviance), abs(float(excess)))


def is_over(baseline: Grid, later: Grid, move: float) -> Flags:
    """For each day after one value opened: whether it is clearly back, or has long been under a shift."""
    odds_ratio, sign = _odds_ratio(baseline), np.sign(move)
    usual, tables = _tables(baseline.at(None), odds_ratio[None]), _tables(later, odds_ratio)
    over = np.zeros(len(later.rows), bool)
    for width in _BACK_WIDTHS:
        now = _contrast(*(latest_days(each, width) for each in tables))
        spread = np.sqrt(1 / now.information + _noise(*usual, width)[0])
        left = sign * now.move
        over |= (left < max(LEAST_MOVE / 2, min(abs(move) / 4, LEAST_MOVE))) & (
            abs(move) / 2 - left > _BACK_Z * spread
        )
    month = _contrast(*(latest_days(each, CLEAR_NIGHTS) for each in tables))
    # With no flags in the rest either, the odds ratio says nothing, and only the value's own share can.
    faded = (sign * month.move < LEAST_MOVE) & (month.information > 2)
    own = latest_days(np.array([later.flagged, later.rows]) * later.unit, CLEAR_NIGHTS)
    before = baseline.summed()
    faded |= sign * _moved(own[0], own[1], (before.flagged + 1e-9) / (before.rows + 2e-9)) < LEAST_MOVE / 2
    return (over | faded) & (later.rows > 0)


def has_rows(grid: Grid) -> Flags:
    """The days that say anything about a value."""
    return grid.rows > 0


def _z(baseline: Grid, latest: Grid) -> Floats:
    """The move over its standard error; 0 where it is small, or is not the value's own.

    One batch of like rows can raise a share a long way, so the test leaves out the most extreme day and
    allows for overdispersion. A batch cannot take flags away, so a fall in their number needs neither.
    """
    width, odds_ratio = latest.rows.shape[1], _odds_ratio(baseline)
    usual, tables = _tables(baseline, odds_ratio), _tables(latest, odds_ratio)
    noise, dispersion = _noise(*usual, width)
    now, daily = _contrast(*(each.sum(-1) for each in tables)), _contrast(*tables)
    sign = np.sign(now.move)
    others = np.arange(width) != (daily.deviance * np.sign(sign[:, None] * daily.move)).argmax(1)[:, None]
    trimmed = _contrast(*((each * others).sum(-1) for each in tables))
    lasts = sign * trimmed.move >= LEAST_MOVE
    z = lasts * np.minimum(_widened(trimmed, noise), np.sqrt(trimmed.deviance / dispersion)) / _BATCH_FACTOR
    flags, usual_flags = (ratio(each.flagged.sum(1), has_rows(each).sum(1)) for each in (latest, baseline))
    are_fewer = (sign < 0) & (flags < usual_flags / 2) & (lasts if width > 1 else dispersion < _CALM)
    z = np.where(are_fewer, _widened(now, noise), z)
    # What the baseline's last two weeks had already moved does not count, so slow drift is no shift.
    lately = _contrast(*(each[..., -FEWEST_DAYS:].sum(-1) for each in usual))
    step = np.abs(now.move) - np.maximum(sign * lately.move, 0)
    z *= np.sqrt(np.maximum(ratio(step, np.abs(now.move), 0), 0))
    return np.where((step >= LEAST_MOVE) & _is_own(usual[0].sum(-1), tables[0].sum(-1), sign), z, 0)


def _is_own(before: Floats, now: Floats, sign: Floats) -> Flags:
    """Whether it was the value that moved: the rest did not go with it, nor further the other way."""
    own, rest = (
        sign * _moved(now[i], now[i] + now[i + 1], (before[i] + 0.5) / (before[i] + before[i + 1] + 1))
        for i in (0, 2)
    )
    is_own: Flags = (own >= LEAST_MOVE) & (rest < np.minimum(_REST_MOVES * own, LEAST_MOVE)) & (-rest < own)
    return is_own


def _widened(contrast: _Contrast, noise: Floats) -> Floats:
    """A z with day noise added to Miettinen's test-based variance, which stays sound when a count is 0."""
    z: Floats = np.abs(contrast.move) / np.sqrt(ratio(contrast.move**2, contrast.deviance, np.inf) + noise)
    return z


def _odds_ratio(baseline: Grid) -> Floats:
    flagged, passed, rest_flagged, rest_passed = cells = _cells(baseline)
    total = cells.sum(0)
    above, below = (ratio(each, total, 0).sum(-1) for each in (flagged * rest_passed, passed * rest_flagged))
    # Half a flag, shared by the two sides' sizes, keeps the ratio finite.
    share = ratio((flagged + passed).sum(-1), total.sum(-1), 0.5)
    prior = np.maximum(share * (1 - share) / 2, 1e-9) + 0.25 * (above * below == 0) * (above + below > 0)
    odds_ratio: Floats = np.asarray((above + prior) / (below + prior))
    return odds_ratio


def _cells(grid: Grid) -> Floats:
    passed, rest_passed = grid.rows - grid.flagged, grid.rest_rows - grid.rest_flagged
    cells: Floats = np.maximum([grid.flagged, passed, grid.rest_flagged, rest_passed], 0) * grid.unit
    return cells


def _tables(grid: Grid, odds_ratio: Floats) -> tuple[Floats, Floats]:
    """Each day's four cells, and those that have the same margins and this odds ratio (Cornfield's)."""
    seen, psi = _cells(grid), odds_ratio[..., None]
    rows, flagged = seen[0] + seen[1], seen[0] + seen[2]
    linear = seen.sum(0) + (psi - 1) * (rows + flagged)
    root = np.sqrt(np.maximum(linear**2 - 4 * psi * (psi - 1) * rows * flagged, 0))
    gap = ratio(2 * psi * rows * flagged, linear + root, 0) - seen[0]
    return seen, np.maximum(seen + np.multiply.outer(_SIGNS, gap), 0)


def _contrast(seen: Floats, expected: Floats) -> _Contrast:
    move = np.tensordot(_SIGNS, np.log((seen + 0.5) / (expected + 0.5)), 1)
    seen, expected = np.maximum(seen, 1e-9), np.maximum(expected, 1e-9)
    return _Contrast(
        move, np.maximum(2 * (seen * np.log(seen / expected)).sum(0), 0), 1 / (1 / expected).sum(0)
    )


def _noise(seen: Floats, expected: Floats, width: int) -> tuple[Floats, Floats]:
    """Two measures of how far so many days stray, from the baseline's overlapping batches.

    The first is the variance of their move beyond counting noise. The second is their mean deviance, which
    also allows for rows that come in batches.
    """
    days = np.maximum(np.count_nonzero(seen[0] + seen[1], axis=-1), 1)
    running = [np.cumsum(np.insert(each, 0, 0, axis=-1), axis=-1) for each in (seen, expected)]

    def of_batches(size: int) -> tuple[Floats, Floats]:
        batch = _contrast(*(each[..., size:] - each[..., :-size] for each in running))
        weight = batch.information / (batch.information + 4)
        excess = batch.move**2 - 1 / (batch.information + 0.5)
        variance, deviance = (
            ratio((by * each).sum(-1), by.sum(-1), 0)
            for by, each in ((weight**2, excess), (weight, batch.deviance))
        )
        return np.maximum(variance, 0), np.maximum(deviance, 1)

    # The baseline's own mean is uncertain, and its batches lie nearer to it than new days do.
    part, young = np.minimum(width / days, 0.5), 1 + FEWEST_DAYS / days
    daily, batches = of_batches(1), of_batches(min(width, seen.shape[-1]))
    variance = np.maximum(daily[0] / width, batches[0] / (1 - part)) * (1 + part) * young
    return variance + _LEAST_NOISE**2, np.maximum(daily[1], batches[1]) * (1 + part)


def _moved(count: Floats, total: Floats, usual: Floats) -> Floats:
    """From the usual share, in log-odds."""
    return log_odds(count, total) - log_odds(total * usual, total)
