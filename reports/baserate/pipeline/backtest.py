"""Replays the stored history: what each night would have said, on the labels that are known today."""

from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple, get_args

from baserate import formatting as fmt
from baserate.config.delivery import When
from baserate.count.plan import Plan
from baserate.dates import today_in
from baserate.deliver.due import nights_due
from baserate.errors import UsageError
from baserate.judge.assessment import assess_each
from baserate.judge.finding import Finding, worst_first
from baserate.judge.history import LONGEST_GAP_DAYS, history_start
from baserate.judge.rules import findings_of
from baserate.measure.slices import METRICS
from baserate.pipeline import job_config
from baserate.pipeline.analysis import daily_metrics
from baserate.pipeline.analysis.stored_source import StoredSource
from baserate.pipeline.counting import renames
from baserate.store import sampling
from baserate.store.file.opening import scratch_copy
from baserate.store.queries.views import add_metric_columns
from baserate.store.state import save_model_names

_NIGHTS_AFTER_LAST_ROWS = 7


class Backtest(NamedTuple):
    """What some nights would have said."""

    nights: dict[date, list[Finding]]  # each one's findings with their status, oldest night first
    emails: dict[str, list[date]]  # for each value of `when`, the nights on which it would have sent one


def backtest(config_path: Path, first: date | None = None, last: date | None = None) -> Backtest:
    """The nights from `first` to `last`. Those before are replayed too, since they decide what is open.

    Every rule is applied. Those about how a run went, such as restated days, find nothing without a run.
    """
    config = job_config.load(config_path, offline=True)
    nights: dict[date, list[Finding]] = {}
    spans = []
    with scratch_copy(config.store) as store:
        add_metric_columns(store, METRICS)
        renames.follow(store, config)
        for name, source in config.sources.items():
            plan = Plan.of(name, source, config.timezone)
            # These two settings may be newer than the last run.
            save_model_names(store, name, plan.model_map)
            sampling.weigh(store, plan)
            if (stored := StoredSource.load(store, plan, source)).days:
                spans.append(span := _span(stored))
                for night, findings in _replay(
                    stored, span[0], min(span[1], last or date.max), config.window_days
                ):
                    nights.setdefault(night, []).extend(findings)
    nights = {night: worst_first(nights[night]) for night in sorted(nights)}
    wanted = {night: findings for night, findings in nights.items() if night >= (first or date.min)}
    if spans and not wanted:
        held = fmt.days(min(each[0] for each in spans), max(each[1] for each in spans), year=True)
        raise UsageError(f"no stored night is in that range. Give --from and --to within {held}.")
    return Backtest(
        wanted, {when: [day for day in nights_due(when, nights) if day in wanted] for when in get_args(When)}
    )


def _replay(
    stored: StoredSource, first: date, last: date, window_days: int
) -> Iterator[tuple[date, list[Finding]]]:
    windows = [stored.window(first + timedelta(day), window_days) for day in range((last - first).days + 1)]
    if not windows:
        return
    if stored.source.has_any_score:  # the daily scores may be from other settings, or an older release
        daily_metrics.refresh(stored, stored.state.mature_through)
    since = min(window.first for window in windows)
    counts = stored.reader.counts(
        stored.days, windows[-1], nightly=True, label_feed=stored.label_feed, since=since
    )
    findings: list[Finding] = []
    for a in assess_each(counts, windows, objectives=stored.settings, alerts=stored.settings):
        findings = findings_of(a, findings)
        yield a.window.date, findings


def _span(stored: StoredSource) -> tuple[date, date]:
    """The first night and the last: the newest whole day that is stored, or the last run's date.

    A lone date far ahead is not history.
    """
    today = today_in(stored.plan.timezone)
    last = stored.state.newest_date or min(stored.days)
    for day in stored.days:
        if day != today and 0 < (day - last).days <= LONGEST_GAP_DAYS:
            last = day
    # A log that ended long ago would add years of nights that all say the same.
    last = min(last, max(stored.days) + timedelta(_NIGHTS_AFTER_LAST_ROWS))
    return history_start(stored.days, last), last
