"""Where so many answers never occur as a truth that a verdict would be about their wording."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from baserate.measure import tables
from baserate.measure.arrays import Flags, ratio, sums

LEAST_SHARE = 0.05  # of the labelled rows
LEAST_SHARE_OF_A_DAY = 0.25
_FEWEST_ROWS = 5


def labelled_models(slices: pd.DataFrame) -> pd.DataFrame:
    """The labelled rows of whole models, from a table like `SourceCounts.slices`."""
    return tables.where(slices, tables.is_whole(slices) & tables.is_labelled(slices))


def is_unknown(table: pd.DataFrame, unknown: Collection[str]) -> Flags:
    """The rows with one of these answers."""
    return np.asarray(table["predicted"].isin(unknown))


def having_many(
    slices: pd.DataFrame, by: Sequence[str], unknown: Collection[str], least_share: float = LEAST_SHARE
) -> set[tuple[object, ...]]:
    """The keys of the groups that have many unknown answers: in all, or for a class that is never found.

    In a small sample of many classes, some classes are absent by chance. The Good-Turing estimate of their
    share, which is that of the classes seen once, is added to the limit.
    """
    if not unknown or not len(table := labelled_models(slices)):
        return set()
    keys, number = tables.distinct(table, by)
    classes, chosen = tables.Groups.of(table, [*by, "actual"]), is_unknown(table, unknown)
    rows, weight = classes.sum(table["n"]), classes.sum(table["weight"])
    unknown_rows, unknown_weight = classes.sum(table["n"], chosen), classes.sum(table["weight"], chosen)

    def total(of_classes: np.ndarray) -> np.ndarray:
        return sums(number[classes.member], of_classes.astype(float), len(keys))

    limit = least_share + ratio(total(rows == 1), total(rows))
    are_many = (ratio(total(unknown_weight), total(weight)) >= limit) & (total(unknown_rows) >= _FEWEST_ROWS)
    is_never_found = classes.sum(table["n"], tables.is_correct(table)) == 0
    is_hidden = is_never_found & (unknown_rows >= _FEWEST_ROWS) & (unknown_weight >= 2 * least_share * weight)
    return set(map(tuple, keys[are_many | (total(is_hidden) > 0)].to_numpy()))
