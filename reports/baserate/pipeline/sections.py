"""One source's part of a report, from its stored counts."""

from baserate.judge import accuracy, status
from baserate.pipeline import assess
from baserate.pipeline.changes import judge_changes
from baserate.pipeline.stored_source import StoredSource
from baserate.present.report import Section
from baserate.present.segments import worst_segments
from baserate.store import window
from baserate.store.labels import Vocabulary


def section(job: StoredSource, vocabulary: Vocabulary, window_days: int, nightly: bool) -> Section:
    """Measures and judges a source that has been counted and settled."""
    store, name = job.store, job.plan.name
    a = assess.assess(job, vocabulary, window_days)
    findings = assess.findings_of(job, a, vocabulary, nightly)
    changes = judge_changes(job, a, findings, vocabulary, nightly)
    findings = accuracy.fold_into_drops([*findings, *changes.findings])
    findings = status.acknowledged(findings, job.source.acknowledge, job.date, vocabulary.name_of)
    worst = worst_segments(a, findings)
    shown = [a.slices.key(i)[1:] for tables in worst.values() for table in tables for i in table.slices]
    return Section(
        name,
        findings,
        assessment=a,
        worst=worst,
        changes=changes,
        heat=window.heat(store, name, a.window, a.lead.name, shown) if len(a.window.days) > 1 else {},
        daily_scores=window.daily_scores(store, name, a.window) if a.scores else {},
        rejected=window.rejected(store, name, a.window) if a.fates.reasons else [],
    )
