"""Findings about how a run made its counts. They find nothing on a night that is only replayed."""

from collections.abc import Iterator
from functools import partial

from baserate import formatting as fmt
from baserate.judge.assessment import Assessment
from baserate.judge.finding import Finding
from baserate.judge.rules.registry import rule
from baserate.judge.rules.wording import listed_days

_MOST_NAMED = 5
_MANY_DUPLICATES = 0.2  # of the rows: more than retries explain
_WHY_HELD = {
    "gone": "A file that {day} was counted from is gone, and its rows or labels are in no other. "
    "So later changes to that day are left out.",
    "copied": "A file that {day} was counted from is gone, and the rows that are left look like its own. "
    "If it was a copy of them, the day has {after} rows, and not {before}.",
    "shrunk": "{day} was counted from {before} rows or labels, and {after} are left.",
    "unread": "Rows or labels of {day} were set aside, and have left the log without being counted.",
    "expired": "The log of {day} was deleted while it awaited labels, and some labels now match no row. "
    "Keep logs for longer than `label_delay_days`.",
}
_note = partial(Finding, level="note")


@rule(kinds=["recount_held"])
def recount_held(a: Assessment) -> Iterator[Finding]:
    """Days whose stored counts may be wrong, until they and the night that held them leave the window."""
    held = (
        [each for each in a.counts.run.held if max(each.day, each.run_date) >= a.window.first]
        if a.counts.run
        else []
    )
    if not held:
        return
    days, newest = [each.day for each in held], max(held, key=lambda each: each.run_date)
    sizes = {"before": fmt.count(newest.before), "after": fmt.count(newest.after)}
    yield Finding(
        kind="recount_held",
        level="warning",
        source=a.source.name,
        headline=f"The counts of {listed_days(days)} are kept, but may be wrong.",
        evidence=_WHY_HELD[newest.reason].format(day=fmt.day(newest.day), **sizes),
        next_step="Restore what is missing. "
        f"To count only what is there now, run `baserate run --since {days[0]}`.",
        details={"days": [str(day) for day in days]},
    )


@rule(kinds=["restated"])
def restated(a: Assessment) -> Iterator[Finding]:
    """Finished days whose counts tonight's recount changed."""
    if not (a.counts.run and (changed := a.counts.run.restated)):
        return
    days = sorted({each.day for each in changed})
    before, after = sum(each.before for each in changed), sum(each.after for each in changed)
    change = f"the counted rows went from {fmt.count(before)} to {fmt.count(after)}"
    yield _note(
        kind="restated",
        source=a.source.name,
        headline=f"The figures for {listed_days(days)} have changed.",
        evidence=f"On a recount, {change if before != after else 'some rows changed class'}.",
        next_step="`baserate sql restated_days` lists the changes.",
        details={"days": [str(day) for day in days]},
    )


@rule(kinds=["settings_changed"])
def earlier_settings(a: Assessment) -> Iterator[Finding]:
    """Days counted under other settings: all on the night of the change, and after it those in the window."""
    run = a.counts.run
    days = (
        [day for day in run.under_old_settings if run.settings_changed or day in a.window.days] if run else []
    )
    if days:
        verb = "was" if len(days) == 1 else "were"
        yield _note(
            kind="settings_changed",
            source=a.source.name,
            headline=f"{listed_days(days)} {verb} counted under earlier settings.",
            evidence="The rows can no longer be read in full, so the counts were kept as they were. If the "
            "time zone changed, the hours at their border may be counted twice or not at all.",
            details={"topic": "counting", "days": [str(day) for day in days]},
        )


@rule(kinds=["settings_changed"])
def earlier_threshold(a: Assessment) -> Iterator[Finding]:
    """Days of the report that were decided by another threshold than today's."""
    current, used = a.source.deciding_threshold, a.counts.thresholds
    earlier = [day for day in (*a.window.days, *a.window.provisional) if used[day] not in (None, current)]
    if a.counts.run and earlier and current is not None:
        last = used[earlier[-1]]
        which = f", {fmt.threshold(last)}" if isinstance(last, float) else ""
        yield _note(
            kind="settings_changed",
            source=a.source.name,
            headline=f"Days up to {fmt.day(earlier[-1])} keep their earlier threshold{which}.",
            evidence="A new threshold applies only to the days counted after it was set.",
            next_step="Leave them: their labels were sampled by the predictions of that threshold."
            if "predicted" in a.source.sampled_by
            else f"To apply it to them too, run `baserate run --since {earlier[0]}`.",
            details={"topic": "threshold"},
        )


@rule(kinds=["settings_changed"])
def left_behind(a: Assessment) -> Iterator[Finding]:
    """Sources whose history is in the store, though the config no longer names them."""
    if a.counts.run and (names := a.counts.run.left_behind):
        yield _note(
            kind="settings_changed",
            source=a.source.name,
            headline=f"The store holds {fmt.listing(names)}, which the config no longer names.",
            next_step=f"If it was renamed, add `renamed_from: {names[0]}` to its successor. "
            f"To erase it, run `baserate forget --source {names[0]}`.",
            details={"topic": "sources", "sources": list(names)},
        )


@rule(kinds=["merged_labels"])
def merged_labels(a: Assessment) -> Iterator[Finding]:
    """Classes that the log spells in several ways."""
    if not (a.counts.run and (merged := a.counts.run.merged_labels)):
        return
    parts = [f"{fmt.listing(map(fmt.quoted, texts))} as {fmt.label(name)}" for name, texts in merged.items()]
    more = [f"and {len(parts) - _MOST_NAMED:,} more"] if len(parts) > _MOST_NAMED else []
    yield _note(
        kind="merged_labels",
        source=a.source.name,
        headline="Some labels are spelt in more than one way.",
        evidence=f"Counted together: {'; '.join([*parts[:_MOST_NAMED], *more])}.",
        next_step="If letter case tells classes apart, set `case_sensitive`.",
    )


@rule(kinds=["skipped_input"])
def skipped_input(a: Assessment) -> Iterator[Finding]:
    """The run's notes on its input, all in one finding."""
    if not a.counts.run:
        return
    notes, columns, costs = list(dict.fromkeys(a.counts.run.notes)), a.source.columns, a.objectives.costs
    if (truth := columns.actual) and truth == columns.predicted:
        notes.insert(
            0, f"{fmt.quoted(truth)} is named as both the truth and the prediction, so no row is wrong."
        )
    if unscored := a.source.unscored_classes:
        notes.append(
            f"`class_scores` has no column for {fmt.listing(map(fmt.label, unscored))}. Such rows count as "
            "having a score of 0 for their true class."
        )
    for model, own in a.scoring.classes.items():
        if gaps := [f"{fmt.count(n)} for {fmt.label(label)}" for label, n in own.gaps.items()]:
            notes.append(
                f"Some of {fmt.possessive(model)} rows lack a class's score: {fmt.listing(gaps)}. "
                "That class cannot win there, and counts as scoring 0."
            )
    rows = a.row_totals.to_dict()
    if rows["duplicate"] > _MANY_DUPLICATES * rows["read"]:
        notes.append(
            f"{fmt.count(rows['duplicate'])} of {fmt.plural(rows['read'], 'row')} repeat an id, and were "
            "left out. If they are several models' answers, name the column of the `model`."
        )
    if a.row_totals.uncosted and costs and (isinstance(costs.fp, str) or isinstance(costs.fn, str)):
        notes.append(
            f"{fmt.plural(a.row_totals.uncosted, 'row has', 'rows have')} no amount, and so no cost."
        )
    if notes:
        more = (
            [f"There are {len(notes) - _MOST_NAMED:,} more such notes."] if len(notes) > _MOST_NAMED else []
        )
        headline, *rest = [*map(fmt.one_line, notes[:_MOST_NAMED]), *more]
        yield _note(kind="skipped_input", source=a.source.name, headline=headline, evidence=" ".join(rest))


@rule(kinds=["skipped_input"])
def unused_columns(a: Assessment) -> Iterator[Finding]:
    """Each column that looks as if it had a role, and was not given one."""
    for column, _, meaning, flags in a.counts.run.unused_columns if a.counts.run else ():
        yield _note(
            kind="skipped_input",
            source=a.source.name,
            headline=f"The column {fmt.quoted(column)} looks like {meaning}, and was not used.",
            next_step=f"To use it, add `{fmt.one_line(flags)}`.",
            details={"topic": f"unused {column}", "flags": flags},
        )
