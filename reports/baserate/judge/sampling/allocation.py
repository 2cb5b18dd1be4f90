"""How many rows to label in each stratum, so that recall is estimated best. It is Neyman's allocation.

A stratum's share is N √(c (1 - c)) g. It has N rows, of which a share c are expected to be positive, and g is
how much one more positive there would move recall. With no positive class, c is the share of errors, and g is
the same everywhere.
"""

import numpy as np
import pandas as pd

from baserate.measure import tables
from baserate.measure.arrays import Floats, Ints, ratio, sums

STRATUM = ["model", "predicted", "stratum"]
EVEN_SHARE = 0.2  # of the labels are split evenly between the sides, in case the scores are blind somewhere
FEWEST_LABELS = 2  # in each stratum
_GOLDEN_RATIO = (5**0.5 - 1) / 2


def allocate(days: pd.DataFrame, room: Floats, size: int, positive: str | None) -> Ints:
    """How many more rows to label for each row of `days`, which has `room` left. Labels so far count.

    `days` has a row for each `day` and `STRATUM`, with its rows `n`, their `volume`, its `labels`, the
    positives or errors among those (`cases`), and its `score_sum` over the weight `scored`.
    """
    strata = tables.Groups.of(days, STRATUM)
    shares, labels, space = _shares(days, strata, positive), strata.sum(days["labels"]), strata.sum(room)
    taken = _apportion(size, shares, labels, np.clip(FEWEST_LABELS - labels, 0, space))
    taken += _apportion(size - int(taken.sum()), shares, labels + taken, space - taken)
    # Each day rounds differently, so that a stratum with fewer labels than days has them spread out.
    rounding = tables.days(days, days["day"].min().date()) * _GOLDEN_RATIO % 1
    volume, labelled = tables.floats(days["volume"]), tables.floats(days["labels"])
    found = np.zeros(len(days), np.int64)
    for stratum in np.flatnonzero(taken):
        own = strata.number == stratum
        found[own] = _apportion(int(taken[stratum]), volume[own], labelled[own], room[own], rounding[own])
    return found


def _shares(days: pd.DataFrame, strata: tables.Groups, positive: str | None) -> Floats:
    """Each stratum's share of its model's labels."""
    keys = days.take(strata.member)
    is_flagged = tables.equals(keys["predicted"], positive)
    model = tables.Groups.of(keys, ["model"]).number
    side = tables.Groups.of_codes(
        [model, tables.codes(keys["predicted"]) if positive is None else is_flagged * 1]
    ).number

    def of_model(values: Floats) -> Floats:
        return sums(model, values, 0)[model]

    volume = strata.sum(days["volume"])
    # Until labels say otherwise, a score that is a probability is believed. Without one, half the flagged
    # rows are taken to be positive, and a third as many of the passed; or a tenth of all rows to be wrong.
    score = ratio(strata.sum(days["score_sum"]), strata.sum(days["scored"]))
    missed = ratio(of_model(volume * is_flagged) / 6, of_model(volume * ~is_flagged), 0.5)
    guess = np.full(len(volume), 0.1) if positive is None else np.where(is_flagged, 0.5, missed)
    are_probabilities = of_model(((score < 0) | (score > 1)) * 1.0) == 0
    guess = np.clip(np.where(are_probabilities & ~np.isnan(score), score, guess), 1e-6, 0.9)
    expected = (strata.sum(days["cases"]) + 1) / (strata.sum(days["labels"]) + 1 / guess)
    recall = np.clip(
        ratio(of_model(volume * expected * is_flagged), of_model(volume * expected), 0.5), 0.1, 0.9
    )
    neyman = volume * np.sqrt(expected * (1 - expected)) * np.where(is_flagged, 1 - recall, recall)
    even = ratio(volume, sums(side, volume, 0)[side], 0)
    return (1 - EVEN_SHARE) * ratio(neyman, of_model(neyman), 0) + EVEN_SHARE * ratio(even, of_model(even), 0)


def _apportion(size: int, shares: Floats, have: Floats, room: Floats, rounding: Floats | float = 0.5) -> Ints:
    """Hands out `size` more, so that each entry's total is as near to its share as its `room` allows.

    It is a divisor method, Webster's by default. The divisor is found by bisection.
    """
    room, shares = np.where(shares > 0, room, 0), np.maximum(shares, 1e-300)

    def taken(scale: float) -> Ints:
        return np.asarray(np.clip(np.floor(scale * shares + rounding) - have, 0, room), np.int64)

    low, high = 0.0, float(np.max((have + room + 1) / shares, where=room > 0, initial=0))
    for _ in range(100):
        middle = (low + high) / 2
        low, high = (middle, high) if taken(middle).sum() <= size else (low, middle)
    found = taken(low)
    # Entries that tie for the last few get them in order.
    tied = taken(high) - found
    return np.asarray(found + np.diff(np.minimum(np.cumsum(tied), size - found.sum()), prepend=0))
