"""Findings about the data and not the model: what the reader needs to know to trust the figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from baserate import words
from baserate.judge.assessment import Assessment
from baserate.judge.finding import Finding
from baserate.judge.scoring import threshold_text
from baserate.store.mistakes import reasons

FEED_HISTORY_DAYS = 14
# Of this many flagged rows, fewer than this share having a label suggests that flagging prevents one.
_FLAGGED_ROWS, _FLAGGED_LABELLED = 50, 0.02


@dataclass(frozen=True)
class Records:
    """What the store noted while counting."""

    held: Sequence[tuple[date, date, str, int, int]] = ()  # day, date of the run, reason, rows before, after
    restated: Sequence[tuple[date, str, int, int]] = ()  # day, model, rows before, after
    old_settings: Sequence[date] = ()  # the days to mention that were counted under other settings
    merged: Sequence[tuple[str, list[str]]] = ()
    skipped: Sequence[str] = ()
    stalled_since: date | None = None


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


def health_findings(a: Assessment, records: Records, nightly: bool) -> list[Finding]:
    checks = (
        _stalled,
        _pending,
        _flagged_unlabelled,
        _rejected,
        _held,
        _restated,
        _settings,
        _merged,
        _skipped,
    )
    return [
        *(silence(a) if nightly else []),
        *(each for check in checks for each in check(a, records)),
        *_inverted(a),
    ]


def silence(a: Assessment) -> list[Finding]:
    tonight, models = a.window.date, a.fates.models
    if not models.get(tonight):
        last = max((day for day in models if models[day]), default=None)
        evidence = (
            f"Its newest rows are from {words.day(last, year=True)}." if last else "It has no earlier rows."
        )
        return [
            Finding(
                kind="no_data",
                level="alert",
                source=a.name,
                headline=f"{a.name} has no rows for {words.day(tonight)}.",
                evidence=evidence,
                next_step="Check that the model runs, and that its log is written where the config looks.",
            )
        ]
    return [
        Finding(
            kind="no_data",
            level="warning",
            source=a.name,
            model=model,
            period="day",
            headline=f"{words.name(model)} has no rows for {words.day(tonight)}.",
            evidence="It had rows the day before, and other models still do.",
            next_step="If it was retired, nothing needs doing: this is said only once.",
            details={"once": True},
        )
        for model in sorted(models.get(tonight - timedelta(1), set()) - models[tonight])
    ]


def _stalled(a: Assessment, records: Records) -> list[Finding]:
    if not (last := records.stalled_since):
        return []
    held_back = a.source.labels is not None and a.source.labels.missing is not None
    effect = (
        f" Days after {words.day(a.window.settled)} stay provisional until it resumes." if held_back else ""
    )
    return [
        Finding(
            kind="labels_stale",
            level="alert",
            source=a.name,
            headline=f"No label has come for {a.name} since {words.day(last)}.",
            evidence=f"That is {words.plural((a.window.date - last).days, 'day')}, far longer than usual.{effect}",
            next_step="Check the job that writes the labels.",
        )
    ]


def _pending(a: Assessment, _: Records) -> list[Finding]:
    young, unlabelled = a.window.provisional, a.fates.rows["unlabelled"]
    if not young and not unlabelled:
        return []
    evidence = []
    if young:
        rows = [a.fates.by_day[day] for day in young]
        have, lack = (sum(each[fate] for each in rows) for fate in ("counted", "unlabelled"))
        evidence.append(
            f"{words.count(have)} of their {words.plural(have + lack, 'row')} have one so far. "
            "Early labels are a biased sample, so these days are shown but not judged."
        )
    if unlabelled:
        share = words.percent(unlabelled / (unlabelled + a.fates.rows["counted"]))
        older = (
            f"{words.plural(unlabelled, 'older row')} ({share}) never got one. "
            if young
            else f"That is {share} of the rows. "
        )
        evidence.append(older + "Rows without a label are left out of every figure.")
    headline = (
        f"Labels are still coming for {words.days(young[0], young[-1])}."
        if young
        else f"{words.plural(unlabelled, 'row has', 'rows have')} no label."
    )
    return [
        Finding(
            kind="labels_pending", level="note", source=a.name, headline=headline, evidence=" ".join(evidence)
        )
    ]


def _flagged_unlabelled(a: Assessment, _: Records) -> list[Finding]:
    found = []
    for model, rows in a.unlabelled.items():
        flagged = rows.flagged_assumed + rows.flagged_labelled
        if flagged >= _FLAGGED_ROWS and rows.flagged_labelled < _FLAGGED_LABELLED * flagged:
            found.append(
                Finding(
                    kind="flagged_unlabelled",
                    level="warning",
                    source=a.name,
                    model=model,
                    metric="precision",
                    headline=f"Rows that {words.name(model)} flags almost never get a label.",
                    evidence=f"{words.count(rows.flagged_labelled)} of {words.count(flagged)} did. The rest take "
                    "the `missing` label, so its precision may be far better than it looks.",
                    next_step="If a flagged row is blocked and so cannot get a label, say so in `labels.missing_where`.",
                )
            )
    return found


def _rejected(a: Assessment, _: Records) -> list[Finding]:
    why = dict(a.fates.reasons.most_common())
    if not why:
        return []
    refused = [words.quoted(text) for text, _ in a.fates.refused.most_common()]
    return [
        Finding(
            kind="rejected_rows",
            level="warning",
            source=a.name,
            headline=f"{words.plural(sum(why.values()), 'row')} of {a.name} could not be used.",
            evidence=f"Left out: {reasons(why)}."
            + (f" Those labels: {words.listing(refused)}." if refused else ""),
            next_step="See rejected.csv, beside the report, for each row's file and line."
            if a.source.path
            else "",
            details={"reasons": why},
        )
    ]


def _held(a: Assessment, records: Records) -> list[Finding]:
    """A deleted file is normal, and said once. A file that shrank is a warning while its day is in the window."""
    tonight = a.window.date
    held = [
        row for row in records.held if row[1] == tonight or (row[2] == "shrunk" and row[0] >= a.window.first)
    ]
    if not held:
        return []
    shrunk = [row for row in held if row[2] == "shrunk"]
    day, _, _, before, after = (shrunk or held)[0]
    days = [row[0] for row in held]
    cause = (
        f"{words.day(day)} was counted from {words.count(before)} rows or labels, and only {words.count(after)} are left."
        if shrunk
        else f"A file that {words.day(day)} was counted from is gone, so changes to that day are not taken in."
    )
    return [
        Finding(
            kind="recount_held",
            level="warning" if shrunk else "note",
            source=a.name,
            headline=f"{_spans(days)} {'was' if len(days) == 1 else 'were'} not recounted, as rows would be lost.",
            evidence=f"{cause} The stored counts stand.",
            next_step=f"To count what is there now, run `baserate run --since {days[0]}`.",
            details={"days": [str(each) for each in days]},
        )
    ]


def _restated(a: Assessment, records: Records) -> list[Finding]:
    if not records.restated:
        return []
    days = sorted({row[0] for row in records.restated})
    before, after = (sum(row[column] for row in records.restated) for column in (2, 3))  # type: ignore[misc]
    change = (
        f"went from {words.count(before)} to {words.count(after)}" if before != after else "changed class"
    )
    return [
        Finding(
            kind="restated",
            level="note",
            source=a.name,
            headline=f"The figures for {_spans(days)} have changed.",
            evidence=f"On a recount, the counted rows {change}.",
            next_step="`baserate sql restated_days` lists the changes.",
            details={"days": [str(day) for day in days]},
        )
    ]


def _settings(a: Assessment, records: Records) -> list[Finding]:
    found = []
    if records.old_settings:
        headline = f"{_spans(records.old_settings)}: counted under earlier settings."
        evidence = "Their rows can no longer be read in full, so their counts were kept as they were."
        found.append((headline, evidence, "", "counting"))
    current = a.plan.threshold
    if earlier := [
        day for day, used in a.thresholds.items() if used not in (None, current) and current is not None
    ]:
        used = a.thresholds[earlier[-1]]
        change = f", {threshold_text(used)}" if isinstance(used, float) else ""
        found.append(
            (
                f"Days up to {words.day(earlier[-1])} keep their earlier threshold{change}.",
                "A new threshold applies only to the days counted after it was set.",
                f"To apply it to them too, run `baserate run --since {earlier[0]}`.",
                "threshold",
            )
        )
    return [
        Finding(
            kind="settings_changed",
            level="note",
            source=a.name,
            headline=h,
            evidence=e,
            next_step=n,
            details={"topic": t},
        )
        for h, e, n, t in found
    ]


def _merged(a: Assessment, records: Records) -> list[Finding]:
    if not records.merged:
        return []
    parts = [
        f"{words.listing(map(words.quoted, texts))} as {words.label(name)}" for name, texts in records.merged
    ]
    more = f"; and {len(parts) - 5:,} more" if len(parts) > 5 else ""
    return [
        Finding(
            kind="merged_labels",
            level="note",
            source=a.name,
            headline="Some labels are spelt in more than one way.",
            evidence=f"Counted together: {'; '.join(parts[:5])}{more}.",
            next_step="If letter case tells classes apart, set `case_sensitive`.",
        )
    ]


def _skipped(a: Assessment, records: Records) -> list[Finding]:
    notes = list(dict.fromkeys(records.skipped))
    if a.fates.uncosted:
        notes.append(f"{words.plural(a.fates.uncosted, 'row has', 'rows have')} no amount, and so no cost.")
    if not notes:
        return []
    more = [f"There are {len(notes) - 5:,} more such notes."] if len(notes) > 5 else []
    headline, *rest = [*map(words.one_line, notes[:5]), *more]
    return [
        Finding(kind="skipped_input", level="note", source=a.name, headline=headline, evidence=" ".join(rest))
    ]


def _inverted(a: Assessment) -> list[Finding]:
    return [
        Finding(
            kind="inverted_scores",
            level="warning",
            source=a.name,
            model=model,
            class_=a.positive,
            metric="roc_auc",
            headline=f"{words.name(model)} gives low scores to {words.label(a.positive)} cases.",
            evidence=f"Its ROC AUC is {words.decimal(each.auc)}; read the other way round it would be "
            f"{words.decimal(1 - each.auc)}. The score may be that of the other class.",
            next_step="Set `positive` to the class that the score is for, or log the other class's score.",
        )
        for model, each in a.scores.items()
        if each.is_inverted
    ]


def _spans(days: Sequence[date]) -> str:
    """ "1 Mar to 4 Mar and 9 Mar"."""
    spans: list[list[date]] = []
    for day in sorted(days):
        if spans and (day - spans[-1][1]).days == 1:
            spans[-1][1] = day
        else:
            spans.append([day, day])
    return words.listing((words.days(first, last) for first, last in spans), most=3)
