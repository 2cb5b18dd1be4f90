"""Reads a source's history from the store, and hands it to the judges of change."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import pairwise

import numpy as np

from baserate.judge.assessment import Assessment
from baserate.judge.changes import (
    Changes,
    comparison,
    gaps,
    shift_findings,
    shifts,
    usual,
    versions,
    weak_spots,
)
from baserate.judge.changes.comparison import Comparison, Referee
from baserate.judge.changes.regressions import Regressions
from baserate.judge.changes.series import Series
from baserate.judge.changes.weak_spots import Cells, Spot
from baserate.judge.finding import Finding
from baserate.measure.arrays import Flags
from baserate.measure.slices import Scheme
from baserate.pipeline.stored_source import StoredSource
from baserate.store.history import History
from baserate.store.labels import Vocabulary
from baserate.store.window import Window

LONGEST_GAP_DAYS = 90


def history_start(job: StoredSource, last: date) -> date:
    """History begins anew after a long silence. So one row dated 1970 does not make it fifty years long."""
    days = [day for day in job.stored if day <= last] or [last]
    return max([days[0], *(day for before, day in pairwise(days) if (day - before).days > LONGEST_GAP_DAYS)])


class Nights:
    """The findings that come from a source's history, for any night from `first` to that of `last`."""

    def __init__(self, job: StoredSource, vocabulary: Vocabulary, first: Window, last: Window) -> None:
        history, source = History(job.store, job.plan.name), job.source
        accepted = [
            each.model_copy(update={"label": each.label and (vocabulary.name_of(each.label) or each.label)})
            for each in source.accept_changes
        ]
        days = history_start(job, last.last), last.last
        series = Series.from_tables(*history.series(days), *days)
        self.regressions = Regressions(
            job.plan.name, source.model_copy(update={"accept_changes": accepted}), series
        )
        classes = history.classes((max(days[0], first.last - timedelta(usual.HISTORY_DAYS)), last.date))
        self.shifts = shifts.find(classes, job.state.positive, first.last)

    def findings(self, window: Window, early_warnings: bool = True) -> list[Finding]:
        drops = self.regressions.findings(window.last)
        night = window.date if early_warnings else None
        return [
            *drops,
            *shift_findings.findings(self.regressions.name, self.shifts, night, window.last, drops),
        ]


def judge_changes(
    job: StoredSource, a: Assessment, findings: list[Finding], vocabulary: Vocabulary, nightly: bool
) -> Changes:
    """`findings` are the source's others, so that a weak spot which they name is not said twice."""
    history = History(job.store, a.name)
    nights = Nights(job, vocabulary, a.window, a.window) if a.dated else None
    # A file given by hand may well end in the middle of a day.
    moved = nights.findings(a.window, early_warnings=nightly) if nights else []
    spots, rivals = _weak_spots(history, a), [*_models(history, a), *_versions(history, a)]
    return Changes(
        findings=[
            *moved,
            *weak_spots.findings(a.name, spots, [*findings, *moved]),
            *comparison.findings(a.name, rivals),
        ],
        marks=nights.regressions.marks(a.window.first) if nights else [],
        untested=nights.regressions.untested() if nights and nightly else [],
        spots=spots,
        gaps=gaps.find(a.slices, a.in_period("window") & ~a.is_whole & _is_traffic(a)),
        comparisons=rivals,
    )


def _is_traffic(a: Assessment) -> Flags:
    """The version is stored as a segment, but says nothing of who the rows are."""
    return np.asarray(a.slices.keys["segment"] != ("version" if a.source.columns.version else None))


def _weak_spots(history: History, a: Assessment) -> list[Spot]:
    columns, days = a.source.columns, (a.window.first, a.window.last)
    tables = [Cells(history.separate(days, name), [name]) for name in columns.separate_segments]
    if crossed := list(columns.segments):
        tables.append(Cells(history.crossed(days, crossed), crossed))
    return weak_spots.find(tables, a.source.min_drop)


def _referee(a: Assessment) -> Referee:
    return Referee(a.lead.name, Scheme(a.positive, a.source.beta))


def _models(history: History, a: Assessment) -> list[Comparison]:
    if len(a.models) < 2:
        return []
    columns, days = a.source.columns, (a.window.first, a.window.last)
    cells = history.models(days, list(columns.segments))
    if columns.models:
        first = columns.models[0]
        return comparison.by_columns(_referee(a), first, history.pairs(days, first), cells)
    return comparison.by_rows(_referee(a), cells, history.oldest_first(), a.dated)


def _versions(history: History, a: Assessment) -> Iterator[Comparison]:
    source = a.source
    if not source.columns.version:
        return
    aged = bool(source.labels and source.labels.time)
    for match in versions.matches(history.lives(a.window.date), a.window, aged):
        days = min(match.old.first, match.new.first), max(match.old.last, match.new.last)
        if match.label_age is None:
            cells = history.versions(days, match.model, list(source.columns.segments))
        else:
            cells = history.versions_at_age(days, match.model, match.label_age)
        yield from versions.compare(_referee(a), match, cells, a.dated)
