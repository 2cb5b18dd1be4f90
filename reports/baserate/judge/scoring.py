"""Puts together what each model's scores say, and the sentences about them."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date

import numpy as np
import pandas as pd

from baserate import formatting as fmt
from baserate.config.model import Source
from baserate.judge.advice import ALREADY_MET, ENOUGH_DAYS, RANKS_WELL, Scoring, advise, has_enough
from baserate.judge.finding import Finding
from baserate.measure import scores
from baserate.measure.slices import METRICS, Scheme, histograms
from baserate.measure.thresholds import Curve, Point

_TOO_FEW = "There are too few cases to say whether another threshold would mend it."


def first_later_day(days: Sequence[date]) -> date:
    """Advice is chosen on the days before this one, and shown on the last third."""
    return days[len(days) - len(days) // 3] if len(days) >= ENOUGH_DAYS else date.max


def score_models(
    bins: pd.DataFrame,
    source: Source,
    scheme: Scheme,
    days_of: Callable[[str], tuple[int, int]],
    threshold_of: Callable[[str], tuple[float | None, bool]],
) -> dict[str, Scoring]:
    """`days_of` gives a model's number of earlier and of later days. `threshold_of` gives its threshold, and
    whether that is newer than some of those days."""
    found = {}
    for name, own in bins.groupby("model"):
        model = str(name)
        earlier_days, later_days = days_of(model)
        threshold, is_new = threshold_of(model)
        new = threshold if is_new else None
        curve = Curve(own, scheme, earlier_days + later_days, new)
        if not curve.positives + curve.negatives:
            continue
        earlier, later = (
            Curve(own[~own["later"]], scheme, earlier_days, new),
            Curve(own[own["later"]], scheme, later_days, new),
        )
        if not (has_enough(earlier) and has_enough(later)):
            earlier = later = curve
        _, histogram = histograms(own.groupby(["model", "edge"], as_index=False).sum(), ["model"])
        found[model] = Scoring(
            metrics={
                name: each.formula(histogram) for name, each in METRICS.items() if each.needs == "score"
            },
            curve=curve,
            chosen_on=earlier,
            shown_on=later,
            threshold=threshold,
            auc_doubt=float(scores.auc_doubt(histogram)[0]),
            reliability=_reliability(histogram),
            advice=advise(source, curve, earlier, later),
        )
    return found


def would_a_threshold_mend(scoring: Scoring, for_goal: bool, dated: bool) -> str:
    """The sentence that a hidden class or a missed goal ends with."""
    auc = f"ROC AUC {fmt.decimal(scoring.auc)}"
    if not has_enough(scoring.curve):
        return _TOO_FEW
    if scoring.is_inverted:
        return f"No threshold would mend it: its scores run backwards ({auc})."
    if for_goal:
        return _for_the_goal(scoring, auc, dated)
    if scoring.curve.new_threshold is not None and (scoring.curve.today.recall or 0) >= 0.5:
        return _already_mended(scoring)
    if scoring.auc < RANKS_WELL:
        return f"Another threshold would not mend it: the scores rank poorly ({auc})."
    remedy = what_if(scoring, _finding_most(scoring), dated)
    return f"Another threshold would mend it, as the scores rank well ({auc}): {remedy}."


def would_it_mend_a_slice(scoring: Scoring, cases: float, dated: bool) -> str:
    """Scores are kept only for the whole model. But where it misses under half as many cases as the slice
    has, it must find at least half of the slice's."""
    curve = scoring.curve
    if not has_enough(curve):
        return _TOO_FEW
    sure = curve.point(int(np.argmax(curve.positives - curve.tp <= cases / 2)))
    where = threshold_text(sure.threshold) + _alarms(sure, curve, dated)
    if (sure.precision or 0) >= (curve.today.precision or 0) / 2:
        return f"A lower threshold would mend it: it would find at least half at {where}."
    return f"A threshold is unlikely to mend it: to be sure of half, it must fall to {where}."


def what_if(scoring: Scoring, point: Point, dated: bool) -> str:
    """As in: at 0.2 instead of 0.5 it would find 75%, for 30 more false alarms a day, and cost 40% less."""
    today = scoring.shown_on.today
    instead = "" if scoring.threshold is None else f" instead of {threshold_text(scoring.threshold)}"
    text = f"at {threshold_text(point.threshold)}{instead} it would find {fmt.percent(point.recall, 0)}"
    text += _alarms(point, scoring.shown_on, dated)
    if today.cost and point.cost is not None and point.cost != today.cost:
        share = point.cost / today.cost - 1
        text += f", and cost {share:.0%} more" if share > 0 else f", and cost {fmt.percent(-share, 0)} less"
    return text


def _alarms(point: Point, curve: Curve, dated: bool) -> str:
    alarms = (point.fp - curve.today.fp) / curve.days
    if not alarms:
        return ""
    size = fmt.count(abs(alarms)) if abs(alarms) >= 9.5 or curve.days == 1 else f"{abs(alarms):.2g}"
    change = f"for {size} more" if alarms > 0 else f"with {size} fewer"
    return f", {change} false alarm{'' if size == '1' else 's'}{' a day' if dated else ''}"


def threshold_text(threshold: float | None) -> str:
    """Every digit that matters, since the reader will type it."""
    return fmt.UNDEFINED if threshold is None else f"{max(threshold, -1e10):.11g}"


def _for_the_goal(scoring: Scoring, auc: str, dated: bool) -> str:
    goal = next((each for each in scoring.advice if each.aim == "goal"), None)
    if goal is None or goal.overall is None:
        return f"No threshold would meet the goal: the scores do not rank well enough for it ({auc})."
    if goal.recommended and goal.result:
        return f"Another threshold would mend it: {what_if(scoring, goal.result, dated)}."
    if goal.remark == ALREADY_MET:
        is_new = scoring.curve.new_threshold is not None
        return _already_mended(scoring) if is_new else "On the latest days it meets the goal as it is."
    return f"A threshold of {threshold_text(goal.overall.threshold)} would have met it, but not steadily."


def _already_mended(scoring: Scoring) -> str:
    found, threshold = fmt.percent(scoring.curve.today.recall, 0), threshold_text(scoring.threshold)
    return f"Its new threshold, {threshold}, should mend it: that would have found {found}."


def _finding_most(scoring: Scoring) -> Point:
    """The first recommended threshold that finds half the cases; failing that, the highest that finds 60%."""
    for advice in scoring.advice:
        if advice.recommended and advice.result and (advice.result.recall or 0) >= 0.5:
            return advice.result
    curve = scoring.chosen_on
    return scoring.shown_on.at(float(curve.thresholds[np.argmax(curve.tp >= 0.6 * curve.positives)]))


def _reliability(histogram: scores.Histograms) -> list[tuple[float, float, float]]:
    if not histogram.are_probabilities[0]:
        return []
    rows, summed, positives = (table[0].tolist() for table in scores.calibration(histogram))
    return [(score / n, hits / n, n) for n, score, hits in zip(rows, summed, positives, strict=True) if n]


def inverted_findings(source: str, positive: str | None, scored: Mapping[str, Scoring]) -> list[Finding]:
    return [
        Finding(
            kind="inverted_scores",
            level="warning",
            source=source,
            model=model,
            class_=positive,
            metric="roc_auc",
            headline=f"{fmt.name(model)} gives low scores to {fmt.label(positive)} cases.",
            evidence=f"Its ROC AUC is {fmt.decimal(each.auc)}; read the other way round it would be "
            f"{fmt.decimal(1 - each.auc)}. The score may be that of the other class.",
            next_step="Set `positive` to the class that the score is for, or log the other class's score.",
        )
        for model, each in scored.items()
        if each.is_inverted
    ]
