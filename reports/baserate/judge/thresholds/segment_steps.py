"""The next step of a finding about one value of a segment, as far as that value's scores can tell."""

from collections.abc import Callable
from typing import NamedTuple

from baserate import formatting as fmt
from baserate.data.curves import OperatingPoint
from baserate.data.keys import SliceKey
from baserate.data.source_counts import SourceCounts
from baserate.judge.thresholds import advice, sentences
from baserate.judge.thresholds.scores import ModelScores
from baserate.judge.thresholds.segments import ValueScores, of_value
from baserate.judge.thresholds.steps import RANKS_WELL
from baserate.measure.slices import METRICS


class Step(NamedTuple):
    """A next step, and the value's own threshold if it recommends one."""

    text: str
    threshold: float | None = None

    @property
    def details(self) -> dict[str, float]:
        """What it adds to a finding's details."""
        return {} if self.threshold is None else {"recommended_threshold": self.threshold}


class _Aim(NamedTuple):
    """What would end a finding."""

    room: Callable[[OperatingPoint], float]  # negative where it is not met
    least: OperatingPoint | None  # the highest threshold that meets it, if any does
    words: str  # they follow "would"


def for_misses(counts: SourceCounts, key: SliceKey, model: ModelScores, usual: str) -> Step:
    """For a value in which most of the positive cases are missed. `usual` is the step without scores."""

    def aim(own: ValueScores) -> _Aim:
        return _Aim(lambda point: point.tp - point.fn, own.curve.finding(0.5), "find half")

    return _step(counts, key, model, usual, aim)


def for_goal(counts: SourceCounts, key: SliceKey, model: ModelScores, name: str, usual: str) -> Step:
    """For a value that misses its entry `name` of `segment_goals`."""

    def aim(own: ValueScores) -> _Aim | None:
        choice = own.choice
        if name not in (each.name for each in choice.goals):
            return None
        goal = "every goal" if len(choice.goals) > 1 else "the goal"
        return _Aim(choice.room, choice.least_for_goals, f"meet {goal}")

    return Step(usual) if METRICS[name].needs == "score" else _step(counts, key, model, usual, aim)


def _step(
    counts: SourceCounts,
    key: SliceKey,
    model: ModelScores,
    usual: str,
    aim_of: Callable[[ValueScores], _Aim | None],
) -> Step:
    if model.recommendation.reason in ("lacks_labels", "wrong_scores"):
        return Step(usual)
    if (own := of_value(counts, key, model)) is None:
        return Step(f"{usual} For threshold advice, add {fmt.name(key.segment)} to `segment_scores`.")
    if (share := own.unscored_share) > 0.5:
        return Step(f"Find out why {fmt.percent(share, 0)} of the missed cases there have no score.")
    if not advice.has_enough(own.curve):
        return Step(f"{usual} {sentences.TOO_FEW}")
    aim = aim_of(own)
    return _for_aim(own, aim, usual, counts.source.dated) if aim else Step(usual)


def _for_aim(own: ValueScores, aim: _Aim, usual: str, dated: bool) -> Step:
    curve, model, (in_use, is_new) = own.curve, own.model, own.in_use
    if aim.room(curve.today) >= 0:
        if not is_new:  # the finding is only held open, or rests on days or rows that have no bins
            return Step(usual)
        return Step(
            f"Today's threshold of {fmt.threshold(in_use)} should fix it: it would {aim.words} there. "
            "Wait for the days before it to leave the window."
        )
    if (point := model.recommendation.point) and aim.room(own.at_models_advice) >= 0:
        found = fmt.percent(own.at_models_advice.recall)
        return Step(sentences.move(model, point, dated, f"There it would find at least {found}."))
    if (point := own.recommended) and aim.room(point) > aim.room(curve.today):
        step = f"Use a threshold of {fmt.threshold(point.threshold)}{own.key.where}."
        effect = f"It would find {fmt.percent(point.recall)} there{sentences.price(point, curve, dated)}."
        rest = "" if aim.room(point) >= 0 else f" That does not {aim.words}, so improve the model there too."
        return Step(f"{step} {effect}{rest}", point.threshold)
    return Step(f"{usual} {_why_no_threshold(own, aim, dated)}")


def _why_no_threshold(own: ValueScores, aim: _Aim, dated: bool) -> str:
    lowest_auc, highest_auc = own.curve.auc_bounds
    auc = f"ROC AUC {fmt.decimal((lowest_auc + highest_auc) / 2)}"
    if aim.least is None:
        return f"No threshold would reliably {aim.words} there ({auc})."
    price = sentences.price(aim.least, own.curve, dated)
    effect = f"threshold of {fmt.threshold(aim.least.threshold)} would {aim.words} there{price}"
    if highest_auc < RANKS_WELL:
        return f"Its scores there rank poorly ({auc}): only a {effect}."
    return f"A {effect}, but {_objection(own, aim.least)}."


def _objection(own: ValueScores, point: OperatingPoint) -> str:
    """Why a threshold that would end the finding is not recommended."""
    if point.flagged > own.choice.capacity:
        return "that is over `review_capacity`"
    if own.would_be_undone(point):
        return "the whole model would then do worse by its objectives"
    if own.choice.goals:
        return "it is not clearly nearer than today's"
    return (
        f"it is no clear gain by {'`costs`' if own.model.objectives.costs else sentences.f_score(own.model)}"
    )
