"""Says which rows or counts lie behind each kind of finding."""

from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta

from baserate.data.keys import NO_ANSWER
from baserate.data.selection import Days, Outcome, Selection, Shape
from baserate.judge.assessment import Assessment
from baserate.judge.finding import OF_ROWS_OR_TAGS, Finding
from baserate.measure.slices import METRICS

# Is given the finding's own slice, class and days, and says what to show of them.
Show = Callable[[Assessment, Finding, Selection], Selection]

_WEEKS_BEFORE = timedelta(28)  # that a shift's query shows for comparison

# The errors that lower a metric of one class. For any other of its metrics, both kinds do.
_ERRORS: dict[str | None, Outcome] = {
    **dict.fromkeys(("recall", "fnr", "npv"), "missed"),
    **dict.fromkeys(("precision", "fpr", "specificity"), "false_alarm"),
}
_NOT_ABOUT_ERRORS = ("prevalence", "baseline_accuracy", "selection_rate")


def selection_of(a: Assessment, finding: Finding) -> Selection | None:
    """None if SQL has nothing to show, or if the finding's figures are not tonight's."""
    show = _abstentions if finding.metric == "coverage" else SHOWN.get(finding.kind)
    if show is None or finding.status == "resolved" or finding.is_carried_over:
        return None
    window, details = a.window, finding.details
    place = details.get("where") or ({finding.segment: finding.value} if finding.segment else {})
    own = Selection(
        shape="rows",
        days=finding.days or Days(window.last if finding.period == "day" else window.first, window.last),
        models=details.get("models") or ([finding.model] if finding.model else []),
        # Each tag has all the rows, so any one of them shows how many there were.
        targets=[finding.target]
        if finding.target
        else []
        if finding.kind in OF_ROWS_OR_TAGS
        else a.source.tags[:1],
        segments={segment: [value] for segment, value in place.items()},
        classes=[finding.class_] if finding.class_ is not None else [],
    )
    return show(a, finding, own)


def _shown(shape: Shape, outcome: Outcome = "any") -> Show:
    return lambda a, finding, own: replace(own, shape=shape, outcome=outcome)


def _up_to_tonight(shape: Shape) -> Show:
    """By day, over the window and the days after it."""

    def show(a: Assessment, finding: Finding, own: Selection) -> Selection:
        first = a.window.first if a.window.days else min(a.window.provisional, default=a.window.date)
        return replace(own, shape=shape, days=Days(first, a.window.date))

    return show


def _shift(shape: Shape) -> Show:
    """By day, from some weeks before it began."""

    def show(a: Assessment, finding: Finding, own: Selection) -> Selection:
        began, last = finding.since or a.window.last, a.window.date if shape == "traffic" else a.window.last
        note = f"It began on {began}. The days before that are for comparison."
        return replace(own, shape=shape, days=Days(began - _WEEKS_BEFORE, last), note=note)

    return show


def _by_metric(a: Assessment, finding: Finding, own: Selection) -> Selection:
    """The errors that count against the finding's metric."""
    metric = METRICS.get(finding.metric or "")
    if metric and metric.is_of_scores:
        return replace(
            own, shape="thresholds" if a.source.has_scores or a.source.columns.class_scores else "counts"
        )
    if finding.metric in _NOT_ABOUT_ERRORS:
        return replace(own, shape="counts")
    return replace(own, outcome=_ERRORS.get(finding.metric, "either_error") if own.classes else "wrong")


def _abstentions(a: Assessment, finding: Finding, own: Selection) -> Selection:
    """A class's rows that got no answer; or how many of all rows got none, by day."""
    if own.classes:
        return replace(own, outcome="abstained")
    by_day = _shift("traffic") if finding.period == "day" else _shown("traffic")
    return by_day(a, finding, replace(own, classes=[NO_ANSWER]))


def _two_groups(a: Assessment, finding: Finding, own: Selection) -> Selection:
    """The errors of the groups at the two ends of a gap; or every group's counts, if it is not measured."""
    values = [finding.details[end]["value"] for end in ("lowest", "highest") if end in finding.details]
    positive = [] if finding.metric == "accuracy" or a.source.positive is None else [a.source.positive]
    own = replace(own, segments={str(finding.segment): values}, classes=positive)
    return _by_metric(a, finding, own) if values else replace(own, shape="counts")


def _spot_misses(a: Assessment, finding: Finding, own: Selection) -> Selection:
    note = "They include those of a weaker spot, which the finding leaves out."
    return replace(own, outcome="missed", note=note if finding.details.get("is_remainder") else "")


def _early_misses(a: Assessment, finding: Finding, own: Selection) -> Selection:
    return replace(own, outcome="missed", label_age=finding.details["label_age"])


def _flagged(a: Assessment, finding: Finding, own: Selection) -> Selection:
    if a.source.is_of_all_tags:
        return replace(own, shape="counts", targets=[])
    return replace(own, outcome="answered", classes=[str(a.source.positive)])


def _unknown_answers(a: Assessment, finding: Finding, own: Selection) -> Selection:
    """It names the unknown answers or the classes, whichever are fewer."""
    unknown = a.source.unknown_answers
    known = set(a.counts.slices["actual"].cat.categories) - unknown - {NO_ANSWER}
    if len(unknown) <= len(known):
        return replace(own, outcome="answered", classes=sorted(unknown))
    return replace(own, outcome="answered_otherwise", classes=sorted(known))


def _both_sides(a: Assessment, finding: Finding, own: Selection) -> Selection:
    """The counts of the two models, or of the two versions."""
    other = finding.details["against"]
    if finding.segment is None:
        note = "" if finding.details["paired"] else "Only the days on which both have rows are compared."
        return replace(own, shape="counts", models=[other, *own.models], note=note)
    first = a.history.version_days[str(finding.model)][other][0]
    return replace(
        own,
        shape="counts",
        segments={finding.segment: [other, finding.value]},
        days=Days(first, a.window.date),
        note="These are all their days and labels. The finding says which of them are compared.",
    )


_misses, _errors = _shown("rows", "missed"), _shown("rows", "wrong")

# Every kind in `KINDS`. None where the store's views have nothing to show.
SHOWN: dict[str, Show | None] = {
    **dict.fromkeys(("regression", "mix_shift", "hidden_class", "weak_class", "flattering"), _misses),
    "weak_spot": _spot_misses,
    "early_regression": _early_misses,
    **dict.fromkeys(("no_skill", "below_baseline"), _errors),
    **dict.fromkeys(("goal_missed", "score_regression", "inverted_scores"), _by_metric),
    "group_gap": _two_groups,
    "unknown_answers": _unknown_answers,
    "flagged_unlabelled": _flagged,
    **dict.fromkeys(("one_class", "too_few"), _shown("counts")),
    "model_comparison": _both_sides,
    **dict.fromkeys(("prediction_shift", "volume_shift"), _shift("traffic")),
    "prevalence_shift": _shift("prevalence"),
    "no_data": _up_to_tonight("traffic"),
    **dict.fromkeys(("labels_stale", "labels_pending"), _up_to_tonight("labels")),
    "biased_labels": _shown("coverage"),
    "restated": _up_to_tonight("restatements"),
    **dict.fromkeys(("source_failed", "labels_late", "rejected_rows", "recount_held")),
    **dict.fromkeys(("settings_changed", "merged_labels", "skipped_input")),
}
