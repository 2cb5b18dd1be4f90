"""Findings about whether the rows and their labels are arriving."""

from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np

from baserate import formatting as fmt
from baserate.judge.assessment import Assessment
from baserate.judge.finding import Finding
from baserate.store.checks import reasons

FEED_HISTORY_DAYS = 14
# Of this many flagged rows, fewer than this share having a label suggests that flagging prevents one.
_FLAGGED_ROWS, _FLAGGED_LABELLED = 50, 0.02


def stalled_since(feed: Sequence[date], tonight: date) -> date | None:
    """The last day on which labels came, if the silence since is over twice the feed's usual longest gap."""
    days = [day for day in feed if day <= tonight]
    if len(days) < 2 or (days[-1] - days[0]).days + 1 < FEED_HISTORY_DAYS:
        return None
    usual = np.quantile(np.diff([day.toordinal() for day in days[-60:]]), 0.95, method="higher")
    return days[-1] if (tonight - days[-1]).days > max(2 * usual, 3) else None


def source_failed(source: str, error: str) -> Finding:
    return Finding(
        kind="source_failed",
        level="alert",
        source=source,
        headline=f"{source} could not be counted.",
        evidence=error,
        next_step="Mend it and run again. The stored counts are as they were, and missed days will catch up.",
    )


def health_findings(a: Assessment, feed: Sequence[date]) -> list[Finding]:
    return [*_stalled(a, feed), *_pending(a), *_flagged_unlabelled(a), *_rejected(a)]


def silence(a: Assessment, last_report: date | None = None) -> list[Finding]:
    """A model that stopped on a night without a report is told of in the next."""
    tonight, models = a.window.date, a.fates.models
    if not models.get(tonight):
        return [_no_rows(a)]
    since = last_report or tonight - timedelta(1)
    recent = {model for day, names in models.items() if day >= since for model in names}
    return [
        Finding(
            kind="no_data",
            level="warning",
            source=a.name,
            model=model,
            period="day",
            headline=f"{fmt.name(model)} has no rows for {fmt.day(tonight)}.",
            evidence="It had rows until lately, and other models still do.",
            next_step="If it was retired, nothing needs doing: this is said only once.",
            details={"once": True},
        )
        for model in sorted(recent - models[tonight])
    ]


def _no_rows(a: Assessment) -> Finding:
    tonight = a.window.date
    last = max((day for day, models in a.fates.models.items() if models), default=None)
    filters = fmt.listing([f"`{key}`" for key in ("where", "start") if getattr(a.source, key)], last="or")
    evidence = "It has none before that either" + (f": {filters} may leave them all out." if filters else ".")
    other_year = last is not None and last.year != tonight.year
    return Finding(
        kind="no_data",
        level="alert",
        source=a.name,
        headline=f"{a.name} has no rows for {fmt.day(tonight, other_year)}.",
        evidence=f"Its newest rows are from {fmt.day(last, other_year)}." if last else evidence,
        next_step="Check that the model runs, and that its log is written where the config looks.",
    )


def _stalled(a: Assessment, feed: Sequence[date]) -> list[Finding]:
    if not (last := stalled_since(feed, a.window.date)):
        return []
    evidence = f"That is {fmt.plural((a.window.date - last).days, 'day')}, far longer than usual."
    if a.source.assumes_labels:
        evidence += f" Days after {fmt.day(a.window.settled)} stay provisional until it resumes."
    return [
        Finding(
            kind="labels_stale",
            level="alert",
            source=a.name,
            headline=f"No label has come for {a.name} since {fmt.day(last)}.",
            evidence=evidence,
            next_step="Check the job that writes the labels.",
        )
    ]


def _pending(a: Assessment) -> list[Finding]:
    young, unlabelled = a.window.provisional, a.fates.rows["unlabelled"]
    sentences = []
    if young:
        have, lack = (sum(a.fates.by_day[day][fate] for day in young) for fate in ("counted", "unlabelled"))
        sentences += [
            f"Labels are still coming for {fmt.days(young[0], young[-1])}.",
            f"So far {fmt.count(have)} of {fmt.plural(have + lack, 'row')} have one.",
            "Early labels are a biased sample, so these days are shown but not judged.",
        ]
    if unlabelled:
        rows = fmt.plural(unlabelled, "older row" if young else "row")
        share = fmt.percent(unlabelled / (unlabelled + a.fates.rows["counted"]))
        sentences += [
            f"{rows} ({share}) {'has' if unlabelled == 1 else 'have'} no label.",
            "Rows without a label are left out of every figure.",
        ]
    if not sentences:
        return []
    headline, evidence = sentences[0], " ".join(sentences[1:])
    return [Finding(kind="labels_pending", level="note", source=a.name, headline=headline, evidence=evidence)]


def _flagged_unlabelled(a: Assessment) -> list[Finding]:
    return [
        Finding(
            kind="flagged_unlabelled",
            level="warning",
            source=a.name,
            model=model,
            metric="precision",
            headline=f"Rows that {fmt.name(model)} flags almost never get a label.",
            evidence=f"{fmt.count(rows.flagged_labelled)} of {fmt.count(flagged)} did. The rest take the "
            "`missing` label, so its precision may be far better than it looks.",
            next_step="If a flagged row is blocked, and so cannot get a label, set `labels.missing_where`.",
        )
        for model, rows in a.unlabelled.items()
        if (flagged := rows.flagged_assumed + rows.flagged_labelled) >= _FLAGGED_ROWS
        and rows.flagged_labelled < _FLAGGED_LABELLED * flagged
    ]


def _rejected(a: Assessment) -> list[Finding]:
    why = dict(a.fates.reasons.most_common())
    if not why:
        return []
    refused = fmt.listing(fmt.quoted(text) for text, _ in a.fates.refused.most_common())
    return [
        Finding(
            kind="rejected_rows",
            level="warning",
            source=a.name,
            headline=f"{fmt.plural(sum(why.values()), 'row')} of {a.name} could not be used.",
            evidence=f"Left out: {reasons(why)}." + (f" Those labels: {refused}." if refused else ""),
            next_step="rejected.csv, beside the report, gives each one's line." if a.source.path else "",
            details={"reasons": why},
        )
    ]
