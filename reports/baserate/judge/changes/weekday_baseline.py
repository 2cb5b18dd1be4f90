"""A day's baseline is the median of the same weekday in the weeks before. The arrays' last axis is days."""

import numpy as np

from baserate.measure.arrays import Flags, Floats, Ints

WEEKS = 4
FEWEST_DAYS = 7
SPREAD_DAYS = 56
HISTORY_DAYS = SPREAD_DAYS + 7 * WEEKS  # how far back the test of one day looks
_MEDIAN_DEVIATIONS = 9  # about six standard deviations


def weeks_before(values: Floats) -> Floats:
    """Each day's value one, two, three and four weeks earlier, along a new first axis."""
    length = values.shape[-1]
    padded = np.concatenate([np.full((*values.shape[:-1], 7 * WEEKS), np.nan), values], axis=-1)
    return np.stack([padded[..., start : start + length] for start in range(7 * (WEEKS - 1), -1, -7)])


def same_weekdays_before(day: int, began: int) -> Ints:
    """The last `WEEKS` days before `began` that have the weekday of `day`, newest first."""
    return np.arange(day - 7 * ((day - began) // 7 + 1), -1, -7)[:WEEKS]


def median(values: Floats) -> Floats:
    """Each day's baseline; NaN where none of the earlier weeks had rows on that weekday."""
    ordered = np.sort(weeks_before(values), axis=0)  # NaN sorts last; this is far quicker than nanmedian
    known = np.count_nonzero(~np.isnan(ordered), axis=0)[None]
    low, high = (np.take_along_axis(ordered, at, 0)[0] for at in (np.maximum(known - 1, 0) // 2, known // 2))
    middle: Floats = (low + high) / 2
    return middle


def is_new(values: Floats, baseline: Floats) -> Flags:
    """Whether a day has enough history, and last week was nearer the baseline than it was to this day.

    So a lasting shift is new for one week. A return to the baseline of four weeks ago is not new at all.
    """
    present = ~np.isnan(values)
    last_week = weeks_before(values)[0]
    old = np.abs(last_week - values) < np.abs(last_week - baseline)
    earlier = weeks_before(baseline)[-1]
    old |= np.abs(values - earlier) < np.abs(values - baseline) / 2
    news: Flags = (np.cumsum(present, axis=-1) > FEWEST_DAYS) & present & ~old
    return news


def is_outlier(values: Floats, baseline: Floats, day: int) -> bool:
    """Whether one series is far from its baseline on this day, in recent median absolute deviations."""
    past = slice(max(0, day - SPREAD_DAYS), day)
    known = ~np.isnan(values[past])
    if known.sum() < FEWEST_DAYS:
        return False
    seen, expected = values[past][known], baseline[past][known]
    deviations = np.abs(seen - np.where(np.isnan(expected), np.median(seen), expected))
    return bool(abs(values[day] - baseline[day]) > _MEDIAN_DEVIATIONS * np.median(deviations))
