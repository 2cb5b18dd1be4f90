"""Which findings a wider one absorbs, so that one cause is one alert or warning."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from baserate.judge.finding import (
    COVERAGE,
    LARGE_SHARE,
    MOVED_THRESHOLD,
    NEED_FAIR_LABELS,
    REGRESSION_KINDS,
    SEVERITY,
    VERDICT_KINDS,
    Finding,
)

_SAME_EVENT_DAYS = 7  # changes that began this close together are taken for one
_SHIFTS = frozenset({"prediction_shift", "volume_shift"})
_WITHHOLDS = {"biased_labels": NEED_FAIR_LABELS, "unknown_answers": VERDICT_KINDS}


def supersede(findings: list[Finding]) -> list[Finding]:
    """The findings, with a note in place of each that an alert or a warning among them absorbs."""
    by_model: dict[str | None, list[Finding]] = defaultdict(list)
    for each in filter(_can_absorb, findings):
        for model in _absorbs_in(each):
            by_model[model].append(each)

    def standing(finding: Finding) -> Finding:
        if finding.level == "note" and finding.period != "day":
            return finding
        wider = wider_than(finding, [each for model in _models(finding) for each in by_model[model]])
        return superseded(finding, wider) if wider else finding

    return [standing(each) for each in findings]


def wider_than(finding: Finding, others: Sequence[Finding]) -> Finding | None:
    """The first of the others that absorbs a finding. If it is about several models, each must have one."""
    absorbing = [each for each in others if each.id != finding.id and _can_absorb(each)]
    found = [
        next((each for each in absorbing if model in _absorbs_in(each) and _absorbs(each, finding)), None)
        for model in _models(finding)
    ]
    return found[0] if all(found) else None


def superseded(finding: Finding, by: Finding) -> Finding:
    """A finding as a note that points to the wider one."""
    noted = replace(finding, level="note", next_step=f"This is part of a wider finding: {by.headline}")
    return noted.with_details(superseded_by=by.id)


def withholder(finding: Finding, raised: Sequence[Finding]) -> Finding | None:
    """The finding that keeps another from being judged, which then neither holds nor is resolved."""
    own = (each for each in raised if each.model == finding.model)
    return next((each for each in own if finding.kind in _WITHHOLDS.get(each.kind, ())), None)


def _models(finding: Finding) -> list[str | None]:
    return list(finding.details.get("models", [finding.model]))


def _absorbs_in(wider: Finding) -> list[str | None]:
    return _models(wider) if wider.kind in _SHIFTS else [wider.model]


def _can_absorb(finding: Finding) -> bool:
    """A moved threshold is a note when it was meant, and it still explains the predictions."""
    is_wide = finding.kind in REGRESSION_KINDS | _SHIFTS or finding.segment is None
    return (finding.level != "note" and is_wide) or _is_moved_threshold(finding)


def _absorbs(wider: Finding, finding: Finding) -> bool:
    """For two findings about one model."""
    is_of_coverage = COVERAGE in (wider.details.get("topic"), finding.details.get("topic"))
    return (_coverage_absorbs if is_of_coverage else _absorbs_among_answers)(wider, finding)


def _absorbs_among_answers(wider: Finding, finding: Finding) -> bool:
    if _is_value_shift(wider):
        return _value_absorbs(wider, finding)
    if _is_moved_threshold(wider):
        if _is_value_shift(finding) and _value_absorbs(finding, wider):
            return False
        return finding.kind == "prediction_shift" and _began_with(wider, finding)
    if SEVERITY[wider.level] < SEVERITY[finding.level] or _is_moved_threshold(finding):
        return False
    if _is_value_shift(finding):
        return _absorbs_value_shift(wider, finding)
    if finding.kind in VERDICT_KINDS:
        return _absorbs_verdict(wider, finding)
    if finding.kind in REGRESSION_KINDS | {"early_regression"}:
        return _absorbs_drop(wider, finding)
    if (days := _days_after(wider, finding)) is None or abs(days) > _SAME_EVENT_DAYS:
        return False
    if finding.kind == "volume_shift":
        return wider.kind == "mix_shift" and _is_up(finding)
    return finding.kind in ("score_regression", "prediction_shift") and wider.kind in REGRESSION_KINDS


def _coverage_absorbs(wider: Finding, finding: Finding) -> bool:
    """A model that abstains more predicts every class less. No other finding absorbs one on coverage."""
    are_shifts = wider.kind == finding.kind == "prediction_shift" and not _is_moved_threshold(finding)
    return are_shifts and finding.details.get("topic") != COVERAGE and _began_with(wider, finding)


def _absorbs_drop(wider: Finding, drop: Finding) -> bool:
    """A drop that began much later than the wider one has a cause of its own."""
    if wider.kind not in REGRESSION_KINDS or wider.class_ != drop.class_:
        return False
    if drop.kind == "early_regression":  # it is the same drop if it is measured from before that
        return str(wider.since) > str(drop.details["baseline_from"])
    is_wider = wider.kind == "regression" and wider.segment is None
    return is_wider and (_days_after(wider, drop) or 0) <= _SAME_EVENT_DAYS


def _absorbs_verdict(wider: Finding, verdict: Finding) -> bool:
    """A sharp drop also spoils the verdict on its last day, and in time the verdict on its segment value."""
    if wider.kind in VERDICT_KINDS:
        return verdict.segment is not None and verdict.period == wider.period and wider.kind != "too_few"
    same_place = (wider.segment, wider.value) == (verdict.segment, verdict.value)
    overlaps = same_place or None in (wider.segment, verdict.segment)
    near = overlaps if verdict.period == "day" else same_place and verdict.segment is not None
    return wider.kind in REGRESSION_KINDS and near and verdict.class_ in (None, wider.class_)


def _value_absorbs(shift: Finding, finding: Finding) -> bool:
    """A shift in one value also shows in the whole model, and in the values that share its rows."""
    if finding.kind not in _SHIFTS:
        return False
    is_same_event = abs(_days_after(shift, finding) or 0) <= _SAME_EVENT_DAYS
    if finding.kind != shift.kind:
        is_large = shift.kind == "volume_shift" and shift.details["share"] >= LARGE_SHARE
        is_of_mix = finding.segment != shift.segment and not _is_moved_threshold(finding)
        return is_large and is_of_mix and is_same_event
    if _is_moved_threshold(finding):  # decisions that stop in one value contradict every threshold
        return finding.details.get("after") is None and is_same_event
    if finding.segment is None:
        return "is_from_values" in finding.details
    return {"segment": finding.segment, "value": finding.value} in shift.details["also_shifted"]


def _absorbs_value_shift(wider: Finding, shift: Finding) -> bool:
    """A regression is dated from its first day, so it matches however late its labels came."""
    if wider.kind == shift.kind:  # the whole model moved first, and not because of its values
        days = _days_after(wider, shift) or 0
        is_same_way = _is_up(wider) == _is_up(shift)
        return is_same_way and 0 <= days <= _SAME_EVENT_DAYS and "is_from_values" not in wider.details
    if shift.kind != "prediction_shift" or wider.kind not in REGRESSION_KINDS:
        return False
    # A class is predicted less when its own recall falls, and more when another's does.
    if wider.class_ == shift.class_ and _is_up(shift):
        return False
    if wider.segment == shift.segment:
        return wider.value == shift.value
    return _began_with(wider, shift)


def _began_with(wider: Finding, shift: Finding) -> bool:
    """A small value can take a week longer to show a change."""
    latest = _SAME_EVENT_DAYS * (2 if _is_value_shift(shift) else 1)
    return -_SAME_EVENT_DAYS <= (_days_after(wider, shift) or 0) <= latest


def _is_value_shift(finding: Finding) -> bool:
    return finding.kind in _SHIFTS and finding.segment is not None


def _is_up(shift: Finding) -> bool:
    return bool(shift.details["now"] > shift.details["usual"])


def _is_moved_threshold(finding: Finding) -> bool:
    return finding.kind == "prediction_shift" and finding.details.get("topic") == MOVED_THRESHOLD


def _days_after(wider: Finding, finding: Finding) -> int | None:
    """How much later a finding began than a wider one; None unless both are dated."""
    return (finding.since - wider.since).days if finding.since and wider.since else None
