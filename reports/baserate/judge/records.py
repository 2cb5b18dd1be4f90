"""Findings about how the counts were made: what the reader needs in order to read the figures right."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial

from baserate import formatting as fmt
from baserate.dates import date_ranges
from baserate.judge.assessment import Assessment
from baserate.judge.finding import Finding
from baserate.judge.scoring import threshold_text
from baserate.store.window import Held, Restated

_MOST_NAMED = 5


@dataclass(frozen=True)
class Records:
    """What the store noted while counting."""

    held: Sequence[Held]
    restated: Sequence[Restated]
    old_settings: Sequence[date]  # the days to mention that were counted under other settings
    merged: Mapping[str, list[str]]
    skipped: Sequence[str]


def record_findings(a: Assessment, records: Records) -> list[Finding]:
    return [
        *_held(a, records.held),
        *_restated(a, records.restated),
        *_old_settings(a, records.old_settings),
        *_old_threshold(a),
        *_merged(a, records.merged),
        *_skipped(a, records.skipped),
    ]


_note = partial(Finding, level="note")


def _held(a: Assessment, every: Sequence[Held]) -> list[Finding]:
    """A deleted file is normal, and said once. One that shrank warns while its day is in the window."""
    held = [
        h for h in every if h.run_date == a.window.date or (h.reason == "shrunk" and h.day >= a.window.first)
    ]
    if not held:
        return []
    days, shrunk = [each.day for each in held], next((each for each in held if each.reason == "shrunk"), None)
    cause = f"A file that {fmt.day(days[0])} was counted from is gone, so changes to that day are left out."
    if shrunk:
        before, after = fmt.count(shrunk.before), fmt.count(shrunk.after)
        cause = f"{fmt.day(shrunk.day)} was counted from {before} rows or labels, and {after} are left."
    return [
        Finding(
            kind="recount_held",
            level="warning" if shrunk else "note",
            source=a.name,
            headline=f"{_spans(days)} could not be recounted without losing rows.",
            evidence=f"{cause} The stored counts stand.",
            next_step=f"To count what is there now, run `baserate run --since {days[0]}`.",
            details={"days": [str(day) for day in days]},
        )
    ]


def _restated(a: Assessment, restated: Sequence[Restated]) -> list[Finding]:
    if not restated:
        return []
    days = sorted({each.day for each in restated})
    before, after = sum(each.before for each in restated), sum(each.after for each in restated)
    change = f"the counted rows went from {fmt.count(before)} to {fmt.count(after)}"
    return [
        _note(
            kind="restated",
            source=a.name,
            headline=f"The figures for {_spans(days)} have changed.",
            evidence=f"On a recount, {change if before != after else 'some rows changed class'}.",
            next_step="`baserate sql restated_days` lists the changes.",
            details={"days": [str(day) for day in days]},
        )
    ]


def _old_settings(a: Assessment, days: Sequence[date]) -> list[Finding]:
    if not days:
        return []
    return [
        _note(
            kind="settings_changed",
            source=a.name,
            headline=f"{_spans(days)} {'was' if len(days) == 1 else 'were'} counted under earlier settings.",
            evidence="The rows can no longer be read in full, so the counts were kept as they were. If the "
            "time zone changed, the hours at their border may be counted twice or not at all.",
            details={"topic": "counting", "days": [str(day) for day in days]},
        )
    ]


def _old_threshold(a: Assessment) -> list[Finding]:
    earlier = [day for day, used in a.thresholds.items() if used not in (None, a.plan.threshold)]
    if not earlier or a.plan.threshold is None:
        return []
    used = a.thresholds[earlier[-1]]
    which = f", {threshold_text(used)}" if isinstance(used, float) else ""
    return [
        _note(
            kind="settings_changed",
            source=a.name,
            headline=f"Days up to {fmt.day(earlier[-1])} keep their earlier threshold{which}.",
            evidence="A new threshold applies only to the days counted after it was set.",
            next_step=f"To apply it to them too, run `baserate run --since {earlier[0]}`.",
            details={"topic": "threshold"},
        )
    ]


def _merged(a: Assessment, merged: Mapping[str, list[str]]) -> list[Finding]:
    if not merged:
        return []
    parts = [f"{fmt.listing(map(fmt.quoted, texts))} as {fmt.label(name)}" for name, texts in merged.items()]
    more = [f"and {len(parts) - _MOST_NAMED:,} more"] if len(parts) > _MOST_NAMED else []
    return [
        _note(
            kind="merged_labels",
            source=a.name,
            headline="Some labels are spelt in more than one way.",
            evidence=f"Counted together: {'; '.join([*parts[:_MOST_NAMED], *more])}.",
            next_step="If letter case tells classes apart, set `case_sensitive`.",
        )
    ]


def _skipped(a: Assessment, skipped: Sequence[str]) -> list[Finding]:
    notes = list(dict.fromkeys(skipped))
    if (truth := a.source.columns.actual) and truth == a.source.columns.predicted:
        notes.insert(0, f"{fmt.quoted(truth)} is named as both the truth and the answer, so no row is wrong.")
    if a.fates.uncosted and (a.plan.has("fp_cost") or a.plan.has("fn_cost")):
        notes.append(f"{fmt.plural(a.fates.uncosted, 'row has', 'rows have')} no amount, and so no cost.")
    if not notes:
        return []
    more = [f"There are {len(notes) - _MOST_NAMED:,} more such notes."] if len(notes) > _MOST_NAMED else []
    headline, *rest = [*map(fmt.one_line, notes[:_MOST_NAMED]), *more]
    return [_note(kind="skipped_input", source=a.name, headline=headline, evidence=" ".join(rest))]


def _spans(days: Sequence[date]) -> str:
    """As in: 1 Mar to 4 Mar and 9 Mar."""
    return fmt.listing((fmt.days(first, last) for first, last in date_ranges(days)), most=3)
