"""Each of a source's models against one reference model."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from baserate.data.source_counts import SourceCounts
from baserate.data.window import Window
from baserate.judge.compare.comparator import Comparator, Request
from baserate.judge.compare.comparison import Comparison
from baserate.judge.compare.day_rows import DayRows
from baserate.judge.compare.pairs import Pairs
from baserate.measure import tables
from baserate.measure.slices import MetricSettings


def compare(
    counts: SourceCounts,
    nights: Sequence[tuple[Window, str]],
    settings: MetricSettings,
    by_age: Sequence[str],
) -> list[tuple[int, Comparison]]:
    """The comparisons for each window and lead metric, with its number.

    `by_age` has the oldest model first.
    """
    source, spans = counts.source, [(window.first, window.last) for window, _ in nights]
    span = min(spans)[0], max(last for _, last in spans)
    slices = tables.between(counts.slices, *span)
    crossed = tables.is_whole(slices) | slices["segment"].isin(list(source.columns.segments)).to_numpy()
    table = tables.where(slices, crossed & tables.is_labelled(slices))
    rows = {model: DayRows.of(table, own) for model, own in tables.rows_by(table, "model").items()}
    rivals = () if counts.pairs is None else tables.by_model(tables.between(counts.pairs, *span))
    pairs = {model: Pairs.of_spans(own, spans) for model, own in rivals}
    requests: list[Request] = []
    for night, (window, metric) in enumerate(nights):
        within = {model: rows[model].between(window.first, window.last) for model in by_age if model in rows}
        ran = {model: own for model, own in within.items() if len(own.rows)}
        if counts.pairs is not None:
            requests += _on_the_same_rows(night, metric, ran, pairs, source.columns.models[0])
        elif ran:
            requests += _on_their_own_rows(night, metric, ran, source.dated)
    return Comparator(table, requests, settings).comparisons()


def oldest_first(whole_models: pd.DataFrame) -> list[str]:
    """The models of a table by their first day. Of two that began together, the one with more rows then."""
    first_days = tables.sum_by(whole_models, ["model", "day"]).drop_duplicates("model")
    return list(first_days.sort_values(["day", "n", "model"], ascending=[True, False, True])["model"])


def _on_their_own_rows(
    night: int, metric: str, rows: Mapping[str, DayRows], dated: bool
) -> Iterator[Request]:
    """The reference is the oldest of the models that ran on most days. Only days that both ran count."""
    first, *others = sorted(rows, key=lambda model: -len(rows[model].days))
    for second in others:
        old, new = rows[first].on_shared_days(rows[second])
        yield Request(night, metric, old.rows, new.rows, _names(first, second), on_shared_days=dated)


def _on_the_same_rows(
    night: int, metric: str, rows: Mapping[str, DayRows], pairs: Mapping[str, Mapping[int, Pairs]], first: str
) -> Iterator[Request]:
    """With one column per model, the reference is the first, and the comparison is paired."""
    for second, own in pairs.items():
        if first in rows and second in rows and night in own:
            yield Request(
                night, metric, rows[first].rows, rows[second].rows, _names(first, second), pairs=own[night]
            )


def _names(first: str, second: str) -> dict[str, str]:
    return {"model": second, "first": first, "second": second}
