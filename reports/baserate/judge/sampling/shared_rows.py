"""Models that predict the same rows, so that one of them decides the others' labels.

Another model can be corrected only if its counts are crossed with the decider's predictions. One whose counts
are not is recognised by having the very same labels, and yet a different mix of classes once corrected.
"""

from collections import defaultdict
from collections.abc import Mapping

from baserate.data.source_counts import SourceInfo
from baserate.judge.sampling.evenness import Stratified
from baserate.measure import tables
from baserate.measure.recall import log_likelihood
from baserate.measure.slices import Measured


def deciders(models: Mapping[str, Stratified], source: SourceInfo) -> dict[str, str]:
    """For each model whose labels follow another's predictions, with nothing to correct that: the other."""
    if source.columns.models and not source.sampled_by:
        return {}  # the pairs of models show it
    by_labels: dict[bytes, list[str]] = defaultdict(list)
    for model, whole in models.items():
        labelled = tables.labelled(whole.table)
        by_labels[tables.Groups.of(labelled, ["day", "actual"]).sum(labelled["n"]).tobytes()].append(model)
    found: dict[str, str] = {}
    for names in (each for each in by_labels.values() if len(each) > 1):
        # The one that decides is the one whose predictions best tell which rows have a label.
        decider = max(names, key=lambda name: float(log_likelihood(*models[name].rows).sum()))
        is_crossed = decider in source.columns.models[:1]
        if not is_crossed and (source.is_sampled or models[decider].is_biased[0]):
            found |= {
                name: decider
                for name in names
                if name != decider and not _agrees(models[name], models[decider])
            }
    return found


def _agrees(other: Stratified, decider: Stratified) -> bool:
    """Whether each class's share, as the other model's strata give it, is within the decider's interval."""
    ours, theirs = (_figures(each) for each in (other, decider))
    shares = {ours.label(entry): ours.of_class("prevalence").value[entry] for entry in ours.classes_of(0)}
    expected = theirs.of_class("prevalence")
    return all(
        expected.low[entry] <= shares.get(theirs.label(entry), 0) <= expected.high[entry]
        for entry in theirs.classes_of(0)
    )


def _figures(whole: Stratified) -> Measured:
    return whole.plain if whole.settings.is_sampled else whole.corrected
