"""Splits a table by its column `target`, into one binary problem for each tag or class."""

import json
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from baserate.data.keys import TAGGED, UNTAGGED
from baserate.measure import tables
from baserate.measure.metrics.tags import with_any_tag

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


def as_models(table: pd.DataFrame) -> pd.DataFrame:
    """The tags' rows, with each pair of a model and a tag as a model. They can then be measured at once."""
    table = tables.where(table, ~tables.equals(table["target"], None))
    keys, number = tables.distinct(table, ["model", "target"])
    names = pd.Index([json.dumps(key) for key in keys.to_numpy().tolist()])
    model = pd.Categorical.from_codes(number, names).reorder_categories(names.sort_values())
    return table.drop(columns="target").assign(model=model)


def from_models(table: pd.DataFrame) -> pd.DataFrame:
    """Undoes `as_models`, in a table that was made from its result."""
    pairs = [json.loads(name) for name in table["model"]]
    return table.assign(model=[model for model, _ in pairs], target=[target for _, target in pairs])


def _renamed(table: pd.DataFrame, positive: str, negative: str) -> pd.DataFrame:
    names, columns = pd.CategoricalDtype(sorted([positive, negative])), {}
    for name in filter(table.__contains__, _OF_CLASSES):
        old = pd.Categorical(table[name])
        new = np.append((old.categories == TAGGED) != (positive < negative), -1)  # the last is for a null
        columns[name] = pd.Categorical.from_codes(new[old.codes], dtype=names)
    return table.assign(**columns)
