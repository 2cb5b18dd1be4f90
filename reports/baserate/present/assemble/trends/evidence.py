"""The chart under a finding: its own slice and figure, with the baseline and the day on which it began."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd

from baserate import formatting as fmt
from baserate.data.figures import RecallCounts
from baserate.data.keys import TAGGED
from baserate.judge.assessment import Assessment
from baserate.judge.finding import MOVED_THRESHOLD, Finding, few_of_each
from baserate.measure import tables
from baserate.measure.slices import METRICS
from baserate.present.assemble.trends import pooling, series
from baserate.present.assemble.trends.subject import BEGAN, RAISED, Subject
from baserate.present.contents.trend import Baseline, Calendar, Evidence

MOST_FINDINGS = 30  # of one source


def of_findings(parts: Sequence[Assessment], findings: Sequence[Finding]) -> dict[str, Evidence]:
    """By id, for the worst open findings that are about a figure. `parts` are a source's and its tags'."""
    a, by_target = parts[0], {each.source.target: each for each in parts}
    days = [day for day in a.counts.thresholds if day <= a.window.date]
    found: dict[str, Evidence] = {}
    for finding in few_of_each(findings) if days else ():
        if len(found) < MOST_FINDINGS and finding.is_actionable and finding.kind in _BY_KIND:
            draw = _coverage if finding.metric == "coverage" else _BY_KIND[finding.kind]
            evidence = draw(Subject(by_target[finding.target], finding, pooling.first_drawn(days)))
            if evidence and not np.isnan(evidence.trends[0].figures.value).all():
                found[finding.id] = evidence
    return found


def _drop(s: Subject) -> Evidence | None:
    """Recall, or the false-positive rate if it is the recall of the negative class of two."""
    calendar, usual = s.labelled_calendar(s.rows, s.finding.since), _recall_before(s.finding)
    if s.a.is_negative(s.finding.class_):
        return s.evidence(s.metric(s.rows, "fpr", calendar), Baseline("Before", 1 - usual), BEGAN)
    trend = s.metric(s.rows, "recall", calendar, s.finding.class_)
    return s.evidence(trend, Baseline("Before", usual), BEGAN, about=s.of_class)


def _early_drop(s: Subject) -> Evidence | None:
    """Recall among the labels that came within some days, for the days that are that old."""
    if s.a.counts.ages is None:
        return None
    table, age = s.of_model(s.a.counts.ages), s.finding.details["label_age"]
    table = tables.where(table, tables.floats(table["label_age"]) <= age)
    calendar = s.labelled_calendar(table, s.finding.since, s.a.window.date - timedelta(age))
    trend, baseline = s.metric(table, "recall", calendar, s.finding.class_), _recall_before(s.finding)
    return s.evidence(trend, Baseline("Before", baseline), BEGAN, about=f"{s.of_class} among early labels")


def _recall_before(finding: Finding) -> float:
    before = finding.details.get("before")
    return RecallCounts(before["hits"], before["support"]).recall if before else np.nan


def _weak_class(s: Subject) -> Evidence | None:
    """The class's recall: against the model's accuracy, or in a segment value against the other values."""
    a, finding = s.a, s.finding
    trend = s.metric(s.rows, "recall", s.labelled_calendar(s.rows, None), finding.class_)
    if not a.window.days or s.model not in a.models or not a.is_fair(s.model):
        return s.evidence(trend, None, RAISED, about=s.of_class)
    baseline = Baseline("Accuracy", a.figure(s.model, "accuracy").value)
    if finding.segment is not None:
        others = tables.where(s.of_segment, ~tables.equals(s.of_segment["value"], finding.value))
        if rest := s.metric(others, "recall", Calendar(a.window.first, (a.window.length,)), finding.class_):
            baseline = Baseline("Elsewhere", float(rest.figures.value[0]))
    return s.evidence(trend, baseline, RAISED, about=s.of_class)


def _no_skill(s: Subject) -> Evidence | None:
    i = s.a.slices.find(s.finding.slice)
    classes = 0 if i is None else s.a.slices.count_true_classes(i)
    trend = s.metric(s.rows, "balanced_accuracy", s.labelled_calendar(s.rows, None))
    return s.evidence(trend, Baseline("Guessing", 1 / classes) if classes else None, RAISED)


def _against_a_level(s: Subject) -> Evidence | None:
    """The metric of a goal against it; or the ROC AUC of inverted scores against a half."""
    a, finding, name = s.a, s.finding, str(s.finding.metric)
    calendar, trend, is_of_class = s.labelled_calendar(s.rows, None), None, "topic" in finding.details
    of_class = a.scoring.of_class(s.model or "", finding.class_) if is_of_class else None
    if not METRICS[name].is_of_scores:
        trend = s.metric(
            s.of_slice(a.counts.measured), name, calendar, finding.class_ if is_of_class else None
        )
    elif METRICS[name].needs == "class_scores" and s.model in a.scoring.classes:
        trend = series.of_class_scores(a.scoring.classes[s.model].table, calendar, name)
    elif name == "ece" and s.model in a.scoring.confidences:
        trend = series.of_scores(a.scoring.confidences[s.model].table, calendar, TAGGED, a.is_estimated)[name]
    elif scores := of_class or a.fair_scores(s.model or ""):
        trend = series.of_scores(scores.table, calendar, scores.positive, a.is_estimated).get(name)
    goal = finding.details.get("goal")
    baseline = Baseline("Guessing", 0.5) if goal is None else Baseline("Goal", goal)
    return s.evidence(trend, baseline, RAISED, about=s.of_class * is_of_class)


def _coverage(s: Subject) -> Evidence | None:
    """The share of rows that got an answer: of all, or of one class's."""
    if not s.a.source.tasks.abstain:
        return None
    table, label, details = s.of_slice(s.a.counts.measured), s.finding.class_, s.finding.details
    is_shift = s.finding.kind == "prediction_shift"
    calendar = s.calendar(
        s.a.window.last if label else s.a.window.date, s.finding.since if is_shift else None
    )
    table = tables.where(table, tables.equals(table["actual"], label)) if label else table
    trend = series.of_share(
        table, calendar, ~table["abstained"].to_numpy(), "Coverage", "weight" if label else "volume"
    )
    title, level = ("Before", details.get("usual")) if is_shift else ("Goal", details.get("goal"))
    baseline = None if level is None else Baseline(title, level)
    return s.evidence(
        replace(trend, scale="share"), baseline, BEGAN if is_shift else RAISED, about=s.of_class * bool(label)
    )


def _gap(s: Subject) -> Evidence | None:
    """The rate of the lowest group and of the highest."""
    if not s.finding.details:
        return None
    values = [s.finding.details[end]["value"] for end in ("lowest", "highest")]
    calendar = s.labelled_calendar(min(map(s.of_value, values), key=lambda each: each["n"].sum()), None)
    lowest, highest = (s.metric(s.of_value(each), str(s.finding.metric), calendar) for each in values)
    if not (lowest and highest):
        return None
    named = [
        replace(each, title=fmt.name(value, 24))
        for each, value in zip((lowest, highest), values, strict=True)
    ]
    found = s.evidence(named[0], None, RAISED, named[1])
    return found and replace(found, title=f"{lowest.title} across {fmt.name(s.finding.segment)}")


def _score_decay(s: Subject) -> Evidence | None:
    """The daily figure that decayed. A mean score is held against the share of positives."""
    if s.a.counts.score_days is None or not (before := s.finding.details.get("before")):
        return None
    table, calendar = s.of_model(s.a.counts.score_days), s.labelled_calendar(s.rows, s.finding.since)
    if "mean_score" in before:
        titles = {"mean_score": "Mean score", "prevalence": "Share of positives"}
        mean, share = (series.of_mean(table, calendar, *each, "rate") for each in titles.items())
        return s.evidence(mean, None, BEGAN, share)
    [(column, usual)] = before.items()
    title = "ROC AUC" if column == "roc_auc" else "Calibration slope"
    return s.evidence(
        series.of_mean(table, calendar, column, title, "number"), Baseline("Before", usual), BEGAN
    )


def _predictions(s: Subject) -> Evidence | None:
    """The share of rows that got the class."""
    if s.finding.details.get("topic") == MOVED_THRESHOLD:
        return _moved_threshold(s)
    calendar, rows = s.calendar(s.a.window.date, s.finding.since), s.of_slice(s.a.counts.traffic)
    title = f"Predicted {fmt.label(fmt.name(s.finding.class_, 32))}"
    trend = series.of_share(rows, calendar, tables.equals(rows["predicted"], s.finding.class_), title)
    return s.evidence(trend, Baseline("Usual", s.finding.details.get("usual", np.nan)), BEGAN)


def _moved_threshold(s: Subject) -> Evidence | None:
    """The share of decisions that contradict the old threshold, outside the bin that holds it."""
    if s.a.counts.decisions is None:
        return None
    table, cut = s.of_model(s.a.counts.decisions), s.finding.details["before"]
    edge = tables.floats(table["edge"])
    own = edge[edge <= cut].max(initial=-np.inf)
    rows = pd.concat([table.assign(n=table[each]) for each in ("flagged", "passed")])
    calendar, title = s.calendar(s.a.window.date, s.finding.since), f"Decisions against {fmt.threshold(cut)}"
    return s.evidence(
        series.of_share(rows, calendar, np.append(edge < own, edge > own), title, "n"), None, BEGAN
    )


def _unknown_answers(s: Subject) -> Evidence | None:
    chosen = s.rows["predicted"].isin(s.a.source.unknown_answers).to_numpy()
    return s.evidence(
        series.of_share(s.rows, s.calendar(s.a.window.date), chosen, "Unknown answers"), None, RAISED
    )


def _volume(s: Subject) -> Evidence | None:
    """The rows a day, against their mean before it began."""
    since = s.finding.since or s.a.window.date
    calendar = s.calendar(s.a.window.date, since)
    trend, is_before = (
        series.of_rows(s.of_slice(s.a.counts.traffic), calendar),
        np.array(calendar.starts) < (since - calendar.first).days,
    )
    before = trend.figures.value[is_before & (trend.figures.value > 0)]
    return s.evidence(trend, Baseline("Before", float(before.mean())) if len(before) else None, BEGAN)


def _labels(s: Subject) -> Evidence | None:
    """The share of rows that have a label."""
    calendar = s.calendar(s.a.window.date, s.finding.since)
    trend = series.of_share(s.rows, calendar, tables.is_labelled(s.rows), "Rows with a label", "n")
    return s.evidence(trend, None, RAISED)


_BY_KIND: dict[str, Callable[[Subject], Evidence | None]] = {
    **dict.fromkeys(["regression", "mix_shift"], _drop),
    "early_regression": _early_drop,
    **dict.fromkeys(["hidden_class", "weak_class", "flattering", "below_baseline"], _weak_class),
    **dict.fromkeys(["goal_missed", "inverted_scores"], _against_a_level),
    "prediction_shift": _predictions,
    "unknown_answers": _unknown_answers,
    **dict.fromkeys(["volume_shift", "no_data"], _volume),
    "no_skill": _no_skill,
    "group_gap": _gap,
    "score_regression": _score_decay,
    "labels_stale": _labels,
}
