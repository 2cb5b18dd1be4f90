"""Finds the models whose labelled rows are a biased sample, and what biases it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise

import numpy as np
import pandas as pd

from baserate import formatting as fmt
from baserate.config.sampling import SCORE
from baserate.count.strata import SCORE_BANDS
from baserate.data.source_counts import SUMS, SourceCounts, SourceInfo
from baserate.data.window import Window
from baserate.judge.sampling import shared_rows
from baserate.judge.sampling.bias import Bias, Cause, LabelShare
from baserate.judge.sampling.evenness import LEAST_MOVE, Stratified, largest_move
from baserate.measure import tables
from baserate.measure.arrays import Flags, Floats, ratio
from baserate.measure.slices import MetricSettings

_MODEL, _ALL = ["model"], slice(None)
# How much of a prediction's rows a score band or a segment value that gets no label must hold, to matter.
_LEAST_BAND, _LEAST_VALUE = 0.02, 0.1


def find(counts: SourceCounts, settings: MetricSettings, least_move: float) -> dict[str, Bias]:
    """The biased models. Days that have no label are in no figure, and so are not looked at."""
    slices, scores, pairs = _by_model(counts, counts.window.first, counts.window.last)
    wholes = {
        model: Stratified(tables.whole_models(table), _MODEL, settings, least_move=least_move)
        for model, table in slices.items()
    }
    follows = shared_rows.deciders(wholes, counts.source)
    found, without_costs = {}, replace(settings, costs=None)
    uncosted = ["model", *([] if counts.answer_scores is None else [SCORE])]  # their counts hold no costs
    for model, whole in wholes.items():
        if weights_stand_for_the_rest(whole, counts.source)[0]:
            continue
        if model in follows:
            found[model] = Bias(_label_shares(whole), whole.plain, whole.corrected, follows=follows[model])
            continue
        causes = _possible_causes(model, counts.source, slices[model], scores.get(model), pairs)
        finer = {
            cause: Stratified(
                own, _MODEL, without_costs if cause.kind in uncosted else settings, "part", least, least_move
            )
            for cause, own, least in causes
        }
        if bias := _bias(whole, finer):
            found[model] = bias
    return found


def uneven_nights(counts: SourceCounts, windows: Sequence[Window], settings: MetricSettings) -> Flags:
    """For many windows at once, whether labels fell unevenly in any way. Only then can `find` find a bias."""
    spans, found = [(each.first, each.last) for each in windows], np.zeros(len(windows), bool)
    slices, scores, pairs = _by_model(counts, min(spans)[0], max(spans)[1])
    for model, own in slices.items():
        finer = (
            table for _, table, _ in _possible_causes(model, counts.source, own, scores.get(model), pairs)
        )
        for table, by in [
            (tables.whole_models(own), None),
            *((each, "part") for each in finer),
        ]:
            daily = tables.sum_by(
                table, ["day", "actual", "predicted", *filter(None, [by])], (*SUMS, "volume")
            )
            rows, night = tables.rows_of_spans(daily, spans)
            each = Stratified(daily.take(rows).assign(night=night), ["night"], settings, by)
            found[night[each.strata.member[each.is_unusual]]] = True
    return found


def _by_model(counts: SourceCounts, first: date, last: date) -> Iterator[dict[str, pd.DataFrame]]:
    """The slices, the scores and the pairs of each model, on those of these days that have labels."""
    scores = counts.scores if counts.answer_scores is None else counts.answer_scores
    for table in (counts.slices, scores, counts.pairs):
        days = (
            None
            if table is None
            else tables.with_labels(tables.between(table, first, last), ["model", "day"])
        )
        yield {} if days is None else dict(tables.by_model(days))


def weights_stand_for_the_rest(whole: Stratified, source: SourceInfo) -> Flags:
    """The groups whose `weight` column already makes the labelled rows stand for the unlabelled ones."""
    if source.is_sampled or not source.columns.weight:
        return whole.in_groups(np.zeros(len(whole.group), bool))
    table, groups = whole.table, tables.Groups.of(whole.table, whole.groups)
    as_rows = replace(whole, table=table.assign(volume=table["n"]))
    stood_for = ratio(groups.sum(table["weight"], tables.is_labelled(table)), groups.sum(table["n"]))
    return (stood_for > 0.5) & (stood_for < 2) & ~as_rows.in_groups(as_rows.is_unusual)


def _possible_causes(
    model: str,
    source: SourceInfo,
    slices: pd.DataFrame,
    scores: pd.DataFrame | None,
    pairs: Mapping[str, pd.DataFrame],
) -> Iterator[tuple[Cause, pd.DataFrame, float]]:
    """Yields each thing that a model's labels may depend on, with what is needed to test it.

    That is the model's counts, with the cause's value in the column `part`, and a `Stratified.least_share`.
    """
    columns = source.columns
    if model in pairs:
        yield Cause("model", columns.models[0]), pairs[model].assign(part=pairs[model]["reference"]), 0
    for other, table in pairs.items() if columns.models[:1] == [model] else ():
        yield (
            Cause("model", other),
            table.assign(model=model, predicted=table["reference"], part=table["predicted"]),
            0,
        )
    if scores is not None and tables.is_labelled(scores).any():
        yield Cause(SCORE), scores.assign(part=_score_ranges(scores)), _LEAST_BAND
    for segment in (*columns.segments, *columns.separate_segments):
        table = tables.where(slices, tables.equals(slices["segment"], segment))
        if tables.is_labelled(table).any():
            yield Cause("segment", segment), table.assign(part=table["value"]), _LEAST_VALUE


def _score_ranges(scores: pd.DataFrame) -> pd.Categorical:
    """Each row's band of scores, split further at each tenth of 1 and each fifth of its prediction's rows."""
    edge, volume = tables.floats(scores["edge"]), tables.floats(scores["volume"])
    sides = tables.Groups.of(scores, ["predicted"])
    cuts = {*map(float, SCORE_BANDS), *(tenth / 10 for tenth in range(10))}
    for own in (sides.number == side for side in np.flatnonzero(sides.sum(volume) > 0)):
        cuts.update(np.quantile(edge[own], [0.2, 0.4, 0.6, 0.8], weights=volume[own], method="inverted_cdf"))
    # All that lies under the lowest label is one range, and so is all above the highest.
    labelled = edge[tables.is_labelled(scores)]
    first, last = np.searchsorted(sorted(cuts), [labelled.min(), labelled.max()], side="right")
    starts = sorted(cuts)[max(first - 1, 0) : last + 1]
    ends = list(map(fmt.threshold, starts))
    names = [f"under {ends[0]}", *(f"{a} to {b}" for a, b in pairwise(ends)), f"from {ends[-1]}"]
    return pd.Categorical(np.array(names)[np.searchsorted(starts, edge, side="right")])


def _bias(whole: Stratified, finer: Mapping[Cause, Stratified]) -> Bias | None:
    """Names the finer cause that adds most to a correction by prediction alone, if any adds enough."""
    # In a declared sample, the store has said which rows nothing stands for.
    is_incomplete = whole.settings.is_sampled and whole.plain.lacks_labels()[0]
    is_biased = is_incomplete or whole.is_biased[0]
    added = {cause: _added(each) for cause, each in finer.items() if each.is_biased[0]}
    cause = max(added, key=added.__getitem__, default=None)
    if cause and is_biased:
        # Where a declared sample lacks some strata, a finer cause mostly repeats that. A segment's says more.
        lacks_strata = is_incomplete and not whole.is_never_labelled.any()
        names_a_value = cause.kind == "segment" and added[cause] == np.inf
        cause = None if added[cause] <= LEAST_MOVE or (lacks_strata and not names_a_value) else cause
    if not (is_biased or cause):
        return None
    best = finer[cause] if cause else whole
    is_only_cause = cause is not None and cause.kind == "segment" and _is_even_within_parts(best)
    return Bias(
        by_prediction=_label_shares(whole),
        cause=cause,
        by_cause=_label_shares(best, _in_most_uneven_prediction(best)) if cause else [],
        plain=best.plain,
        corrected=whole.plain if is_incomplete and not cause else best.corrected,
        fair_segment=cause.name if cause and is_only_cause else None,
    )


def _is_even_within_parts(finer: Stratified) -> bool:
    groups = [*_MODEL, "part"]
    return not Stratified(tables.with_labels(finer.table, groups), groups, finer.settings).is_unusual.any()


def _added(finer: Stratified) -> float:
    """How far a finer cause moves a figure beyond the correction by prediction alone.

    It is infinite if one of its strata never gets a label.
    """
    if finer.is_never_labelled.any():
        return np.inf
    return float(largest_move(replace(finer, by=None).corrected, finer.corrected, finer.settings)[0])


def _in_most_uneven_prediction(finer: Stratified) -> Flags:
    """The unusual strata, and those beside them, of the prediction that has most rows in such strata."""
    telling = finer.is_never_labelled if finer.is_never_labelled.any() else finer.is_unusual
    predicted = tables.codes(finer.table["predicted"])[finer.strata.member]
    rows: Floats = finer.rows[1]
    return np.asarray(predicted == np.bincount(predicted, rows * telling).argmax())


def _label_shares(each: Stratified, strata: Flags | slice = _ALL) -> list[LabelShare]:
    members = each.strata.member[strata]
    parts = tables.plain(each.table[each.by], members) if each.by else [None] * len(members)
    columns = (*(rows[strata].tolist() for rows in each.rows), each.is_never_labelled[strata].tolist())
    found = zip(tables.plain(each.table["predicted"], members), parts, *columns, strict=True)
    return [share for share in (LabelShare(*row) for row in found) if share.rows]
