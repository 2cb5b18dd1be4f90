"""Splits a table by its column `target`, into one binary problem for each tag or class."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from baserate.data.keys import TAGGED, UNTAGGED
from baserate.measure import tables
from baserate.measure.tags import with_any_tag

_OF_CLASSES = ["actual", "predicted", "reference", "actual_until_then"]  # the columns that hold a class


def opposite(target: str) -> str:
    """The name of the class of all other rows."""
    return f"not {target}"


def split(table: pd.DataFrame, targets: Sequence[str | None]) -> Iterator[pd.DataFrame]:
    """The rows of each of these targets, as an ordinary table whose positive class is named after it.

    Under None are a multi-label source's rows as wholes. They are `TAGGED` if they have any tag.
    """
    rows, rest = tables.rows_by(table, "target"), table.drop(columns="target")
    for target in targets:
        own = rest.take(rows.get(target, np.zeros(0, int)))
        if target is None:
            yield _renamed(with_any_tag(own), TAGGED, UNTAGGED)
        else:
            yield _renamed(own, target, opposite(target))


def _renamed(table: pd.DataFrame, positive: str, negative: str) -> pd.DataFrame:
    names, columns = pd.CategoricalDtype(sorted([positive, negative])), {}
    for name in table.columns.intersection(_OF_CLASSES):
        is_positive = tables.equals(table[name], TAGGED)
        codes = np.where(tables.equals(table[name], None), -1, is_positive != (positive < negative))
        columns[name] = pd.Categorical.from_codes(codes, dtype=names)
    return table.assign(**columns)
