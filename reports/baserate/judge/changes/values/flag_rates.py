"""Tests a value's share of one prediction against the rest of its model's on the same days.

Each day is a 2×2 table: the value or the rest, flagged or passed. The baseline gives their usual odds ratio
(Mantel and Haenszel's), so whatever moves all values alike cancels out. The latest days are compared with it
in a G-test that is widened by the baseline's day noise.
"""

import numpy as np

from baserate.judge.changes.series import Series, trailing
from baserate.judge.changes.values.days import BASELINE_DAYS, FEWEST_DAYS, Grid
from baserate.judge.changes.values.odds import (
    Contrast,
    common_odds_ratio,
    contrast_of,
    day_noise,
    seen_and_expected,
)
from baserate.judge.changes.values.replay import Departure, Openings, latest_days
from baserate.judge.finding import CLEAR_NIGHTS
from baserate.measure.arrays import Flags, Floats, ratio, sums
from baserate.measure.recall import log_odds

LEAST_MOVE = float(np.log(2))  # in log-odds: the odds of a flag must double or halve
# The numbers of latest days that are tested, each with a factor for the critical z. Real logs have outlier
# days and slow drift, so the shortest and the longest need more.
WIDTHS = {1: 1.6, 2: 1.3, 3: 1.1, 5: 1.0, 7: 1.0, 10: 1.15, 14: 1.25}
SHORTEST_LEFT_OUT = 0  # every episode is left out of later baselines: see `replay.Test`
_REST_MOVES = 1 / 3  # of the value's move; if the rest moves this much with it, the change is the model's
_BATCH_FACTOR = 1.15  # on the critical z, where batches of rows could be the cause
_CALM = 2  # the dispersion (mean deviance of the baseline) below which one day of fewer flags is enough
# The full test is skipped unless the value's count is off its own baseline by this part of the critical
# deviance, both in rows and by Pearson's statistic.
_SCREEN = 0.4
_FEWEST_FLAGS = 25  # in the baseline and the latest days together
_BACK_WIDTHS = (1, 2, 3, 7, 14)  # the numbers of latest days that are tested for a recovery
_BACK_Z = 2.33  # one-sided, at 1%: for the test that over half of the move is gone
_LEAST_INFORMATION = 2  # one over the variance of a month's move, for it to show that a shift has faded


def worth_testing(series: Series) -> Flags:
    """The series that are large enough to open on any day."""
    return sums(series.row, series.tested.hits, len(series.keys)) >= _FEWEST_FLAGS


def openings(grid: Grid, critical_z: Floats) -> Openings:
    """The days on which a value is far from its baseline, and it was the value that moved."""
    flagged, rows = grid.flagged * grid.unit, grid.rows * grid.unit
    running = [trailing(each, BASELINE_DAYS) for each in (flagged, rows, np.sign(rows * grid.rest_rows))]
    usual, has_baseline = (running[0] + 0.5) / (running[1] + 1), running[2] >= FEWEST_DAYS
    rest = [trailing(each * grid.unit, BASELINE_DAYS) for each in (grid.rest_flagged, grid.rest_rows)]
    found = [np.zeros((3, 0), np.int64)]
    for width, factor in WIDTHS.items():
        count, total = (trailing(each, width)[:, width:] for each in (flagged, rows))
        share = usual[:, :-width]
        gap, least = np.abs(count - total * share), _SCREEN * critical_z[width:] ** 2
        is_off = (gap > least) & (gap**2 > least * total * share * (1 - share))
        is_off &= count + running[0][:, :-width] >= _FEWEST_FLAGS
        row, before = np.nonzero(is_off & has_baseline[:, :-width] & (rows[:, width:] > 0))
        own = _moved(count[row, before], total[row, before], share[row, before])
        latest = grid.ending(row, before + width, width)
        rest_moved = _moved(
            (latest.rest_flagged * latest.unit).sum(1),
            (latest.rest_rows * latest.unit).sum(1),
            (rest[0][row, before] + 0.5) / (rest[1][row, before] + 1),
        )
        kept = _is_own(np.abs(own), np.sign(own) * rest_moved)
        row, before = row[kept], before[kept]
        if len(row):
            day = before + width
            z = _z(grid.ending(row, before, BASELINE_DAYS), latest.at(kept))
            found.append(np.array([row, day, before + 1])[:, z > factor * critical_z[day]])
    return Openings(*np.concatenate(found, axis=1))


def first_day(own: Grid, first: int, opened: int) -> int:
    """The maximum-likelihood change point, among the days from `first` that were tested."""
    baseline = own.at(slice(max(0, first - BASELINE_DAYS), first))
    seen, expected = seen_and_expected(own.at(slice(first, opened + 1)), common_odds_ratio(baseline))
    since = contrast_of(*(np.cumsum(each[:, ::-1], axis=1) for each in (seen, expected)))
    return opened - int(since.deviance.argmax())


def departure(baseline: Grid, days: Grid) -> Departure:
    """How far one value is from its baseline over some days."""
    seen, expected = (each.sum(-1) for each in seen_and_expected(days, common_odds_ratio(baseline)))
    before, now, contrast = baseline.summed(), days.summed(), contrast_of(seen, expected)
    excess = (now.flagged - now.rows * before.flagged / before.rows) / len(days.rows)
    return Departure(float(contrast.move), float(contrast.deviance), abs(float(excess)))


def is_over(baseline: Grid, later: Grid, move: float) -> Flags:
    """For each day after one value opened: whether it is clearly back, or has long been too small to open."""
    odds_ratio, sign = common_odds_ratio(baseline), np.sign(move)
    usual, tables = (
        seen_and_expected(baseline.at(None), odds_ratio[None]),
        seen_and_expected(later, odds_ratio),
    )
    over = np.zeros(len(later.rows), bool)
    for width in _BACK_WIDTHS:
        now = contrast_of(*(latest_days(each, width) for each in tables))
        spread = np.sqrt(1 / now.information + day_noise(*usual, width)[0])
        left = sign * now.move
        over |= (left < max(LEAST_MOVE / 2, min(abs(move) / 4, LEAST_MOVE))) & (
            abs(move) / 2 - left > _BACK_Z * spread
        )
    month = contrast_of(*(latest_days(each, CLEAR_NIGHTS) for each in tables))
    # With no flags in the rest either, the odds ratio says nothing, and only the value's own share can.
    faded = (sign * month.move < LEAST_MOVE) & (month.information > _LEAST_INFORMATION)
    own = latest_days(np.array([later.flagged, later.rows]) * later.unit, CLEAR_NIGHTS)
    before = baseline.summed()
    faded |= sign * _moved(own[0], own[1], (before.flagged + 1e-9) / (before.rows + 2e-9)) < LEAST_MOVE / 2
    closes: Flags = (over | faded) & has_rows(later)
    return closes


def has_rows(grid: Grid) -> Flags:
    """The days that say anything about a value."""
    return grid.rows > 0


def _z(baseline: Grid, latest: Grid) -> Floats:
    """The move over its standard error; 0 where it is small.

    One batch of like rows can raise a share a long way, so the test leaves out the most extreme day and
    allows for overdispersion. A batch cannot take flags away, so a fall in their number needs neither.
    """
    width, odds_ratio = latest.rows.shape[1], common_odds_ratio(baseline)
    usual, tables = seen_and_expected(baseline, odds_ratio), seen_and_expected(latest, odds_ratio)
    noise, dispersion = day_noise(*usual, width)
    now, daily = contrast_of(*(each.sum(-1) for each in tables)), contrast_of(*tables)
    sign = np.sign(now.move)
    others = np.arange(width) != (daily.deviance * np.sign(sign[:, None] * daily.move)).argmax(1)[:, None]
    trimmed = contrast_of(*((each * others).sum(-1) for each in tables))
    lasts = sign * trimmed.move >= LEAST_MOVE
    z = lasts * np.minimum(_widened(trimmed, noise), np.sqrt(trimmed.deviance / dispersion)) / _BATCH_FACTOR
    flags, usual_flags = (ratio(each.flagged.sum(1), has_rows(each).sum(1)) for each in (latest, baseline))
    are_fewer = (sign < 0) & (flags < usual_flags / 2) & (lasts if width > 1 else dispersion < _CALM)
    z = np.where(are_fewer, _widened(now, noise), z)
    # What the baseline's last two weeks had already moved does not count, so slow drift is no shift.
    lately = contrast_of(*(each[..., -FEWEST_DAYS:].sum(-1) for each in usual))
    step = np.abs(now.move) - np.maximum(sign * lately.move, 0)
    z *= np.sqrt(np.maximum(ratio(step, np.abs(now.move), 0), 0))
    # A young baseline has not yet shown how far the value varies, so z shrinks with the part that it lacks.
    z *= np.logical_or.accumulate(has_rows(baseline), axis=1).mean(1) ** 0.25
    flagged, rows = (each.sum(1) for each in (baseline.flagged, baseline.rows))
    is_same_way = sign * (ratio(latest.flagged.sum(1), latest.rows.sum(1)) - ratio(flagged, rows)) > 0
    return np.where((step >= LEAST_MOVE) & is_same_way, z, 0)


def _is_own(own: Floats, rest: Floats) -> Flags:
    """Whether it was the value that moved: the rest did not go with it, nor further the other way."""
    is_own: Flags = (own >= LEAST_MOVE) & (rest < np.minimum(_REST_MOVES * own, LEAST_MOVE)) & (-rest < own)
    return is_own


def _widened(contrast: Contrast, noise: Floats) -> Floats:
    """A z with day noise added to Miettinen's test-based variance, which stays sound when a count is 0."""
    z: Floats = np.abs(contrast.move) / np.sqrt(ratio(contrast.move**2, contrast.deviance, np.inf) + noise)
    return z


def _moved(count: Floats, total: Floats, usual: Floats) -> Floats:
    """From the usual share, in log-odds."""
    return log_odds(count, total) - log_odds(total * usual, total)
