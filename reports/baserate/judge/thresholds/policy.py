"""One model's advice as a whole: either a new threshold for it, or thresholds of their own for some values.

Never both, since each changes what the other would gain. The values are those of one segment, so that no row
has two thresholds, and each is chosen in the capacity and the room to the goals that those before it leave.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date

from baserate.data.curves import OperatingPoint
from baserate.data.keys import SliceKey
from baserate.data.source_counts import SourceCounts
from baserate.judge.thresholds import advice
from baserate.judge.thresholds.in_use import follows_one
from baserate.judge.thresholds.scores import ModelScores
from baserate.judge.thresholds.segments import ValueScores, score_values
from baserate.measure import tables

_MOST_VALUES = 5  # that are offered a threshold of their own
_LEAST_SHORTFALL = 0.2  # in recall, against the whole model


@dataclass(frozen=True)
class Policy:
    """A model's scores with the advice that holds, and its values' scores."""

    scores: ModelScores
    values: Mapping[SliceKey, ValueScores] = field(default_factory=dict)
    recount_from: date | None = None  # what `--since` must be to recount the window; None in a one-off report


def policy(counts: SourceCounts, name: str, scores: ModelScores) -> Policy:
    """The advice for one model. Without bins by segment, it is that of `scores` alone."""
    days = counts.window.days if counts.nightly else ()
    return replace(_advice(counts, name, scores), recount_from=min(days, default=None))


def _advice(counts: SourceCounts, name: str, scores: ModelScores) -> Policy:
    values = {} if scores.obstacle else score_values(counts, name, scores)
    if segment := _with_own_thresholds(counts, name, scores, values.values()):
        # No one threshold describes today's decisions, so they are taken as they were logged.
        scores = replace(scores, threshold=None, threshold_is_new=False, split_by=segment)
        values = {key: replace(each, model=scores) for key, each in values.items()}
    needy = sorted(filter(_falls_short, values.values()), key=lambda each: -each.curve.today.fn)
    move = scores.recommendation.point
    if not needy or (move and not any(_falls_short(each, move) for each in needy)):
        return Policy(scores, values)
    segment = segment or min(needy, key=lambda each: each.curve.today.recall or 0).key.segment
    own, whole = _own_thresholds(scores, [each for each in needy if each.key.segment == segment])
    with_own = replace(scores.choice, curve=replace(scores.curve, today=whole))
    if move and advice.recommend(with_own, None).point:
        return Policy(scores, values)
    return Policy(replace(scores, own_thresholds=own), values)


def _with_own_thresholds(
    counts: SourceCounts, name: str, scores: ModelScores, values: Iterable[ValueScores]
) -> str | None:
    """The segment whose values' latest logged predictions follow different thresholds."""
    is_plain = scores.threshold is not None and not scores.threshold_is_new
    if is_plain or not scores.has_logged_predictions or counts.scores is None:
        return None
    recent = tables.where(counts.scores, tables.equals(counts.scores["model"], name))
    if follows_one(counts, recent):
        return None
    seen: dict[str | None, float] = {}
    for each in values:
        cut = each.followed.threshold
        if cut is not None and each.tells_apart(cut, seen.setdefault(each.key.segment, cut)):
            return each.key.segment
    return None


def _falls_short(value: ValueScores, move: OperatingPoint | None = None) -> bool:
    """Whether a value misses its goals, or most cases and far more than its model; today or after a move."""
    if value.unscored_share or not advice.has_enough(value.curve):
        return False
    whole = move or value.model.curve.today
    point = value.curve.at(move.threshold) if move and move.threshold is not None else value.curve.today
    recall = point.recall or 0
    return recall < min(0.5, (whole.recall or 0) - _LEAST_SHORTFALL) or value.choice().room(point) < 0


def _own_thresholds(
    scores: ModelScores, values: list[ValueScores]
) -> tuple[dict[SliceKey, OperatingPoint], OperatingPoint]:
    """The values' recommended points, and what the whole model would give with them."""
    found, whole = {}, scores.curve.today
    for value in values[:_MOST_VALUES]:
        if point := _best_allowed(value, whole):
            found[value.key], whole = point, with_point(value, whole, point)
    return found, whole


def _best_allowed(value: ValueScores, whole: OperatingPoint) -> OperatingPoint | None:
    """The value's recommendation, within the model's capacity and without giving up a goal of the model."""
    model, days = value.model, value.curve.days
    spare = model.objectives.review_capacity
    if spare is not None:
        spare += value.curve.today.flagged / days - whole.flagged / model.curve.days
    while True:
        reason, point = advice.recommend(value.choice(spare), None)
        if point is None or reason == "over_capacity":
            return None
        if not model.choice.gives_up_a_goal(whole, with_point(value, whole, point)):
            return point
        if point.flagged <= value.curve.today.flagged:
            return None
        spare = (point.flagged - 0.5) / days


def with_point(value: ValueScores, whole: OperatingPoint, point: OperatingPoint) -> OperatingPoint:
    """The whole model's decisions, with one value's changed from today's to a point."""
    scale = value.model.curve.days / value.curve.days
    return whole.plus(point, scale).plus(value.curve.today, -scale)
