"""The checks on a source's goals that take knowledge of the metrics."""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from baserate.config.model import Source
from baserate.errors import UsageError
from baserate.judge.finding import KINDS

if TYPE_CHECKING:
    from baserate.measure.metrics.registry import Metric


def _metrics() -> "dict[str, Metric]":
    """Loaded on demand: a config without goals can start counting before NumPy is imported."""
    from baserate.measure.slices import METRICS

    return METRICS


def _rates() -> Collection[str]:
    from baserate.judge.segments.rates import RATES

    return RATES


# The names that a config may use, for its validation.
KNOWN = {"metrics": _metrics, "rates": _rates, "kinds of finding": KINDS.keys}


def check_objectives(source: Source) -> None:
    """Raises if a goal or a limit cannot be measured on this source, or cannot be met."""
    _check_goals(source, source.goal, "goal")
    for label, own in source.class_goals.items():
        _check_goals(source, {str(name): bound for name, bound in own.items()}, f"class_goals.{label}")
    for segment, goals in source.segment_goals.items():
        _check_segment(source, segment, "segment_goals")
        _check_goals(source, goals, f"segment_goals.{segment}")
        if of_scores := [name for name in goals if _metrics()[name].is_of_scores]:
            raise UsageError(
                f"{of_scores[0]} is measured only for whole models. Move it to `goal`.",
                key=f"segment_goals.{segment}",
            )
    for segment, limits in source.max_gap.items():
        _check_segment(source, segment, "max_gap")
        for name, limit in limits.items():
            _check_share(limit, f"max_gap.{segment}.{name}")


def _check_goals(source: Source, goals: Mapping[str, float], key: str) -> None:
    given = {
        "beta": source.beta,
        "costs": source.costs,
        "score": source.columns.scored or any(each.score for each in source.targets.values()),
        "class_scores": source.columns.class_scores,
        "top_k": source.top_k,
        "abstain": source.abstain,
        "multi_label": source.has_tags,
    }
    for name, bound in goals.items():
        metric = _metrics()[name]
        needs = (
            "top_k" if name == "top_k_accuracy" else "multi_label" if metric.needs == "tags" else metric.needs
        )
        if not given.get(needs, True):
            raise UsageError(f"a goal on {name} needs `{needs}`. Add it, or remove the goal.", key=key)
        if name not in ("cost", "log_loss"):
            _check_share(bound, f"{key}.{name}")


def _check_segment(source: Source, segment: str, key: str) -> None:
    if segment not in source.columns.all_segments:
        raise UsageError(source.columns.no_such_segment(segment), key=key)


def _check_share(bound: float, key: str) -> None:
    if bound > 1:
        raise UsageError(f"{bound:g} is out of reach. Write it as a share of 1, such as 0.8.", key=key)
