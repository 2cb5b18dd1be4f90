"""Replays the stored history: what each night would have said, on the labels that are known today."""

from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from baserate.count.plan import Plan
from baserate.dates import today_in
from baserate.judge.assessment import assess_each
from baserate.judge.finding import Finding, worst_first
from baserate.judge.history import LONGEST_GAP_DAYS, history_start
from baserate.judge.rules import findings_of
from baserate.judge.status import Checked, with_status
from baserate.pipeline import job_config
from baserate.pipeline.stored_source import StoredSource
from baserate.store import sampling
from baserate.store.file import scratch_copy

_NIGHTS_AFTER_LAST_ROWS = 7


def backtest(config_path: Path) -> dict[date, list[Finding]]:
    """Each night's findings with their status, oldest night first.

    Every rule is applied. Those about how a run went, such as restated days, find nothing without a run.
    """
    config = job_config.load(config_path)
    nights: dict[date, list[Finding]] = {}
    with scratch_copy(config.store) as store:
        for name, source in config.sources.items():
            plan = Plan.of(name, source, config.timezone)
            sampling.weigh(store, plan)  # `sampled_by` may be newer than the last run
            stored = StoredSource.load(store, plan, source)
            for night, findings in _replay(stored, config.window_days) if stored.days else ():
                nights.setdefault(night, []).extend(findings)
    return {night: worst_first(nights[night]) for night in sorted(nights)}


def _replay(stored: StoredSource, window_days: int) -> Iterator[tuple[date, list[Finding]]]:
    last = _last_night(stored)
    first = history_start(stored.days, last)
    windows = [stored.window(first + timedelta(day), window_days) for day in range((last - first).days + 1)]
    since = min(window.first for window in windows)
    counts = stored.reader.counts(
        stored.days, windows[-1], nightly=True, label_feed=stored.label_feed, since=since
    )
    findings: list[Finding] = []
    for a in assess_each(counts, windows, objectives=stored.settings, alerts=stored.settings):
        findings = with_status(findings_of(a), findings, a.window.date, Checked.of(len(a.models)))
        yield a.window.date, findings


def _last_night(stored: StoredSource) -> date:
    """The newest whole day that is stored, or the last run's date. A lone date far ahead is not history."""
    today = today_in(stored.plan.timezone)
    last = stored.state.newest_date or min(stored.days)
    for day in stored.days:
        if day != today and 0 < (day - last).days <= LONGEST_GAP_DAYS:
            last = day
    # A log that ended long ago would add years of nights that all say the same.
    return min(last, max(stored.days) + timedelta(_NIGHTS_AFTER_LAST_ROWS))
