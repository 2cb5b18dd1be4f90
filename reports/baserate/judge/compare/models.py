"""Each of a source's models against one reference model."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from baserate.data.source_counts import SourceCounts
from baserate.judge.compare.comparison import (
    Comparator,
    Comparison,
    Names,
    count_days,
    on_shared_days,
    two_sides,
)
from baserate.measure import tables


def compare(
    comparator: Comparator, counts: SourceCounts, slices: pd.DataFrame, by_age: Sequence[str]
) -> list[Comparison]:
    """`slices` is `counts.slices` over the window, and `by_age` lists the models, oldest first."""
    source, window = counts.source, counts.window
    crossed = tables.is_whole(slices) | slices["segment"].isin(list(source.columns.segments)).to_numpy()
    table = tables.where(slices, crossed & tables.is_labelled(slices))
    if counts.pairs is None:
        found = _on_their_own_rows(comparator, table, by_age, source.dated)
    else:
        pairs = tables.between(counts.pairs, window.first, window.last)
        found = _on_the_same_rows(comparator, table, pairs, source.columns.models[0])
    return [each for each in found if each]


def oldest_first(whole_models: pd.DataFrame) -> list[str]:
    """The models of a table by their first day. Of two that began together, the one with more rows then."""
    first_days = tables.sum_by(whole_models, ["model", "day"]).drop_duplicates("model")
    return list(first_days.sort_values(["day", "n", "model"], ascending=[True, False, True])["model"])


def _on_their_own_rows(
    comparator: Comparator, table: pd.DataFrame, by_age: Sequence[str], dated: bool
) -> Iterator[Comparison | None]:
    """The reference is the oldest of the models that ran on most days. Only days that both ran count."""
    rows = tables.rows_by_model(table)
    first, *others = sorted(
        (model for model in by_age if model in rows), key=lambda model: -count_days(table, rows[model])
    )
    for second in others:
        sides = two_sides(table, *on_shared_days(table, rows[first], rows[second]))
        yield comparator.unpaired(Names(second, first, second), sides, with_days=dated)


def _on_the_same_rows(
    comparator: Comparator, table: pd.DataFrame, pairs: pd.DataFrame, first: str
) -> Iterator[Comparison | None]:
    """With one column per model, the reference is the first, and the comparison is paired."""
    usable = tables.is_labelled(pairs) & (tables.floats(pairs["weight"]) > 0)
    rows, none = tables.rows_by_model(table), np.zeros(0, np.int64)
    for second, own in tables.by_model(tables.where(pairs, usable)):
        sides = two_sides(table, rows.get(first, none), rows.get(second, none))
        yield comparator.paired(Names(second, first, second), own, sides)
