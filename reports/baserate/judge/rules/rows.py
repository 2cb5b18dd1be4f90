"""Findings about whether a source's rows arrive, and can be used."""

import json
from collections.abc import Iterator
from datetime import timedelta
from itertools import takewhile

from baserate import formatting as fmt
from baserate.data.row_totals import RowTotals
from baserate.judge.assessment import Assessment
from baserate.judge.finding import Finding
from baserate.judge.rules.registry import rule
from baserate.judge.rules.wording import listed_days
from baserate.judge.working_week import first_missed_day

_FEWEST_UNANSWERED = 20  # rows, for a tag to count as having stopped


def source_failed(source: str, error: str, was_counted: bool) -> Finding:
    """For a source that failed as a whole. No rule raises it, since such a source has no assessment."""
    return Finding(
        kind="source_failed",
        level="alert",
        source=source,
        headline=f"{source} could not be {'judged' if was_counted else 'counted'}.",
        evidence=error,
        next_step="Fix it and run again. No stored count is lost, and missed days will be caught up.",
    )


@rule(kinds=["source_failed"])
def set_aside(a: Assessment) -> Iterator[Finding]:
    """Each file or day that could not be counted. Its name is the finding's `value`."""
    for each in a.counts.run.set_aside if a.counts.run else ():
        days = sorted(each.days)
        what = fmt.day(days[0]) if each.is_day else fmt.name(each.name, 80)
        lacking = f" The figures leave out {listed_days(days)}, which may be incomplete without it."
        entry = f"{{kind: source_failed, value: {json.dumps(each.known_as, ensure_ascii=False)}}}"
        yield Finding(
            kind="source_failed",
            level="alert",
            source=a.source.name,
            value=each.known_as,
            headline=f"{a.source.name} was counted without {what}.",
            evidence=fmt.one_line(each.cause) + (lacking if days and not each.is_day else ""),
            next_step="It is set aside, and tried again each night. "
            f"If it cannot be repaired, add `{fmt.one_line(entry)}` to `acknowledge`.",
            details={"days": [str(day) for day in days]},
        )


@rule(kinds=["no_data"])
def no_data(a: Assessment) -> Iterator[Finding]:
    """A source that has no rows for a working day, or a model or a tag that has stopped."""
    if a.source.target:
        for model in sorted({each.model for each in a.counts.outcomes if each.outcome == "prediction"}):
            yield from _unanswered_tag(a, model)
        return
    if not a.counts.nightly:
        return
    tonight, models, run = a.window.date, a.row_totals.models, a.counts.run
    if run and any(tonight in each.days for each in run.set_aside):
        return
    if tonight not in models:
        if first_missed_day([day for day in a.counts.thresholds if day != tonight], tonight):
            yield _no_rows(a)
        return
    # A model is missed on a night when the others have rows, so go back to the last such report.
    reported = (run and run.previous_report) or tonight - timedelta(1)
    since = max((day for day in models if day <= reported), default=reported)
    for model, days in a.history.model_days.items():
        missed = None if model in models[tonight] else first_missed_day(days, tonight)
        if missed is None or missed <= since or days[0] > tonight:
            continue
        yield Finding(
            kind="no_data",
            level="warning",
            source=a.source.name,
            model=model,
            period="day",
            headline=f"{fmt.name(model)} has no rows for {fmt.day(tonight)}.",
            evidence="It had rows until recently, and other models still do.",
            next_step="If it was retired, no action is needed: this is reported only once.",
            details={"once": True},
        )


@rule(kinds=["rejected_rows"])
def rejected_rows(a: Assessment) -> Iterator[Finding]:
    """Rows of the report's days that could not be used."""
    totals = a.row_totals
    if totals.reasons:
        refused = fmt.listing(fmt.quoted(text) for text, _ in totals.refused.most_common())
        yield Finding(
            kind="rejected_rows",
            level="warning",
            source=a.source.name,
            headline=f"{fmt.plural(totals.reasons.total(), 'row')} of {a.source.name} could not be used.",
            evidence=f"Left out: {totals.reasons_text}." + (f" Those labels: {refused}." if refused else ""),
            next_step="rejected.csv, beside the report, gives the line of each." if a.source.in_files else "",
            details={"reasons": dict(totals.reasons.most_common())},
        )


def _unanswered_tag(a: Assessment, model: str) -> Iterator[Finding]:
    """A tag that has no answer on most rows of its last day, although other tags do."""
    totals = RowTotals.of((each for each in a.counts.outcomes if each.model == model), a.window, {})
    days = sorted(totals.by_day.items(), reverse=True)
    silent = list(takewhile(lambda each: 2 * each[1]["rejected"] > each[1].total(), days))
    if (rows := sum(own["rejected"] for _, own in silent)) >= _FEWEST_UNANSWERED:
        since = f" since {fmt.day(silent[-1][0])}" if a.source.dated and len(silent) < len(days) else ""
        yield Finding(
            kind="no_data",
            level="warning",
            source=a.source.name,
            model=model,
            headline=f"{fmt.name(model)} has no answer for {fmt.label(a.source.target)} on most rows{since}.",
            evidence=f"Its column is empty or unreadable on {fmt.plural(rows, 'row')}, which are left out.",
            next_step="Check what writes that column. If the tag was retired, remove it from `targets`.",
            since=silent[-1][0] if since else None,
        )


def _no_rows(a: Assessment) -> Finding:
    tonight, last = a.window.date, max(a.row_totals.models, default=None)
    filters = fmt.listing(
        (f"`{key}`" for key in ("where", "start") if getattr(a.source.inputs, key)), last="or"
    )
    evidence = "It has no earlier rows either" + (f": {filters} may leave them all out." if filters else ".")
    other_year = last is not None and last.year != tonight.year
    return Finding(
        kind="no_data",
        level="alert",
        source=a.source.name,
        headline=f"{a.source.name} has no rows for {fmt.day(tonight, other_year)}.",
        evidence=f"Its newest rows are from {fmt.day(last, other_year)}." if last else evidence,
        next_step="Check that the model runs, and that its log is written where the config looks.",
    )
