"""A multi-label source is judged in parts: its rows as wholes, and then each tag as a binary source.

So every rule serves tags as it stands, and only one tag's models are ever compared.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import pandas as pd

from baserate.config.alerts import AlertSettings, Scope
from baserate.config.objectives import Objectives
from baserate.count.plan import Threshold, for_model
from baserate.data.source_counts import SourceCounts, SourceInfo
from baserate.measure import targets
from baserate.measure.metrics.tags import OF_ALL_TAGS
from baserate.measure.slices import METRICS

Entry = TypeVar("Entry", bound=Scope)


class Problem(NamedTuple):
    """Counts that can be assessed, with the settings for them."""

    counts: SourceCounts
    objectives: Objectives
    alerts: AlertSettings


def problems(counts: SourceCounts, objectives: Objectives, alerts: AlertSettings) -> Iterator[Problem]:
    """The source itself; or if it is multi-label, its rows as wholes and then each tag."""
    if not counts.source.is_of_all_tags:
        yield Problem(counts, objectives, alerts)
        return
    for own in _split(counts):
        source = own.source
        yield Problem(own, _objectives_of(source, objectives), _alerts_of(source.target, alerts))


def _source_of(source: SourceInfo, target: str | None) -> SourceInfo:
    """What one part of a multi-label source's counts mean."""
    if target is None:
        return replace(source, has_scores=False)
    if (own := source.tasks.targets.get(target)) is None:
        return replace(source, target=target, positive=target, has_scores=False)
    columns = source.columns.model_copy(update=own.model_dump(exclude={"threshold"}))
    threshold = own.threshold if own.predicted else for_model(source.threshold, target)
    return replace(
        source,
        target=target,
        positive=target,
        columns=columns,
        has_scores=bool(own.score),
        threshold=threshold,
    )


def _split(counts: SourceCounts) -> Iterator[SourceCounts]:
    names = [None, *counts.source.tags]
    frames = {
        name: targets.split(table, names)
        for name, table in vars(counts).items()
        if isinstance(table, pd.DataFrame) and name != "all_slices"
    }
    outcomes, strata = _by_target(counts.outcomes), _by_target(counts.unmeasured_strata)
    for target in names:
        source, parts = _source_of(counts.source, target), {name: next(each) for name, each in frames.items()}
        unscored = {name: None for name in parts if "score" in name or name == "decisions"}
        classes = {} if target is None else {counts.source.positive: target}
        yield replace(
            counts,
            **(parts if source.has_scores else parts | unscored),
            source=source,
            all_slices=counts.all_slices if target is None else None,
            thresholds={day: _threshold_of(target, each) for day, each in counts.thresholds.items()},
            outcomes=outcomes[target],
            unmeasured_strata=[
                each._replace(predicted=classes.get(each.predicted, targets.opposite(target)))
                if target
                else each
                for each in strata[target]
            ],
        )


def _by_target(items: Sequence[Any]) -> Mapping[str | None, list[Any]]:
    found = defaultdict(list)
    for each in items:
        found[each.target].append(each)
    return found


def _threshold_of(target: str | None, thresholds: Threshold | None) -> Threshold | None:
    return thresholds if target is None else for_model(thresholds, target)


def _objectives_of(source: SourceInfo, given: Objectives) -> Objectives:
    """A goal on a metric of all the tags is the whole model's, and any other is each tag's."""

    def own(goals: Mapping[str, float]) -> dict[str, float]:
        return {
            name: bound
            for name, bound in goals.items()
            if (name in OF_ALL_TAGS) == source.is_of_all_tags
            and (source.has_scores or not METRICS[name].is_of_scores)
        }

    segment_goals = {
        segment: found for segment, goals in given.segment_goals.items() if (found := own(goals))
    }
    if source.target is None:
        # A tag that never occurs has no counts, so the whole model answers for its goals.
        absent = {tag: goals for tag, goals in given.class_goals.items() if tag not in source.tags}
        return Objectives.model_construct(
            goal=own(given.goal), segment_goals=segment_goals, class_goals=absent
        )
    goal = own(given.goal) | {
        str(name): bound for name, bound in given.class_goals.get(source.target, {}).items()
    }
    return given.model_copy(update={"goal": goal, "segment_goals": segment_goals, "class_goals": {}})


def _alerts_of(target: str | None, given: AlertSettings) -> AlertSettings:
    def own(entries: Sequence[Entry]) -> list[Entry]:
        return [each for each in entries if each.target in (None, target)]

    return given.model_copy(
        update={"acknowledge": own(given.acknowledge), "accept_changes": own(given.accept_changes)}
    )
