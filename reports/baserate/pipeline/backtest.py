"""Replays the stored history: what each night would have said, on the labels that are known today."""

from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from baserate.count.plan import Plan
from baserate.dates import today_in
from baserate.judge import accuracy, goals, health, status
from baserate.judge.assessment import Assessment
from baserate.judge.finding import Finding, worst_first
from baserate.pipeline import assess, sources
from baserate.pipeline.changes import LONGEST_GAP_DAYS, Nights, history_start
from baserate.pipeline.stored_source import StoredSource
from baserate.pipeline.updated import Updated
from baserate.present.report import Section
from baserate.store import ingest
from baserate.store.file import scratch_copy

_SILENT_NIGHTS = 7


def backtest(config_path: Path) -> dict[date, list[Finding]]:
    """Each night's findings with their status, oldest night first.

    Weak spots and comparisons are left out: they are notes, which send nothing. So are the findings about
    how a run went, such as rejected rows and restated days.
    """
    config = sources.load(config_path)
    nights: dict[date, list[Finding]] = {}
    with scratch_copy(config.store) as store:
        for name, source in config.sources.items():
            job = StoredSource(store, source, Plan.of(name, source, config.timezone), date.min, Updated())
            for night, findings in _replay(job, config.window_days):
                nights.setdefault(night, []).extend(findings)
    return {night: worst_first(nights[night]) for night in sorted(nights)}


def _last_night(job: StoredSource) -> date:
    """The newest whole day that is stored, or the last run's date. A stray date far ahead is not history."""
    today = today_in(job.plan.timezone)
    last = job.state.newest_date or min(job.stored)
    for day in job.stored:
        if day != today and 0 < (day - last).days <= LONGEST_GAP_DAYS:
            last = day
    # A log that ended long ago would add years of nights that all say the same.
    return min(last, max(job.stored) + timedelta(_SILENT_NIGHTS))


def _replay(job: StoredSource, window_days: int) -> Iterator[tuple[date, list[Finding]]]:
    if not job.stored:
        return
    vocabulary = ingest.vocabulary_of(job.store, job.plan, job.source, job.state)
    last = _last_night(job)
    first = history_start(job, last)

    def assessed(night: date) -> Assessment:
        job.date = night
        return assess.assess(job, vocabulary, window_days)

    history = Nights(job, vocabulary, assessed(first).window, assessed(last).window)
    findings: list[Finding] = []
    for night in (first + timedelta(day) for day in range((last - first).days + 1)):
        a = assessed(night)
        found = [
            *accuracy.verdict_findings(a),
            *goals.goal_findings(a),
            *health.silence(a),
            *history.findings(a.window),
        ]
        found = accuracy.fold_into_drops(found)
        found = status.acknowledged(found, job.source.acknowledge, night, vocabulary.name_of)
        findings = status.with_status(
            found, findings, night, Section(a.name, found, assessment=a).could_not_judge
        )
        yield night, findings
