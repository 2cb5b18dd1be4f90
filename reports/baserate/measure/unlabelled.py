"""What the rows without a label were predicted to be."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from baserate.measure import tables


@dataclass(frozen=True)
class Unlabelled:
    """One model's rows that got no label."""

    flagged: float  # the weight of those left without one, and predicted positive
    unflagged: float
    flagged_assumed: float  # the flagged rows that took `labels.missing`
    flagged_labelled: float  # for comparison, the flagged rows that got a label of their own
    all_flagged: float  # rows, with a label or not
    all_passed: float


def unlabelled_rows(
    slices: pd.DataFrame, assumed: pd.DataFrame | None, positive: str
) -> dict[str, Unlabelled]:
    """By model, from tables like `SourceCounts.slices` and `SourceCounts.assumed` over the same days."""
    took_missing = {} if assumed is None else _flagged_rows(assumed, positive)
    whole = tables.whole_models(slices)
    models = tables.Groups.of(whole, ["model"])
    labelled, flagged = tables.is_labelled(whole), tables.equals(whole["predicted"], positive)
    columns = (
        models.sum(whole["volume"], ~labelled & flagged),
        models.sum(whole["volume"], ~labelled & ~flagged),
        models.sum(whole["n"], labelled & flagged),
        models.sum(whole["n"], flagged),
        models.sum(whole["n"], ~flagged),
    )
    names = tables.plain(whole["model"], models.member)
    return {
        model: Unlabelled(yes, no, took_missing.get(model, 0), with_label - took_missing.get(model, 0), *rows)
        for model, (yes, no, with_label, *rows) in zip(names, np.transpose(columns).tolist(), strict=True)
    }


def _flagged_rows(table: pd.DataFrame, positive: str) -> dict[str, float]:
    models = tables.Groups.of(table, ["model"])
    rows = models.sum(table["n"], tables.equals(table["predicted"], positive))
    return dict(zip(tables.plain(table["model"], models.member), rows.tolist(), strict=True))
