"""Joins the stored stages of each finding into its spans."""

from collections.abc import Iterable

from baserate.data.spans import Span, Stage
from baserate.judge.finding import Finding


def spans_of(stages: Iterable[Stage]) -> list[Span]:
    """The spans, in the order in which they opened. `stages` are oldest first."""
    spans: list[list[Stage]] = []
    latest: dict[str, list[Stage]] = {}
    for stage in stages:
        key = _present_id(stage)
        if key not in latest or not _continues(latest[key][-1], stage):
            latest[key] = []
            spans.append(latest[key])
        latest[key].append(stage)
    return [Span(each) for each in spans]


def _continues(earlier: Stage, stage: Stage) -> bool:
    """A finding outlasts a change of level, a new name for its model or source, and an erased night."""
    return earlier.ending == "level" or (earlier.ending == "dropped" and not stage.is_new)


def _present_id(stage: Stage) -> str:
    """The id that the finding would have under today's names."""
    place = ("kind", "source", "model", "segment", "value", "period", "class_", "metric", "target")
    fields = {name: getattr(stage, name) for name in place}
    return Finding(level="note", headline="", details={"topic": stage.topic}, **fields).id
