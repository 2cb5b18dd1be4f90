"""After counting: settles the days, keeps the daily metrics current, and measures and judges the window."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

import pandas as pd

from baserate.count.plan import for_model
from baserate.judge import accuracy, goals, health, records, scoring
from baserate.judge.advice import Scoring
from baserate.judge.assessment import Assessment
from baserate.judge.finding import Finding
from baserate.judge.verdict import verdicts
from baserate.measure.slices import METRICS, Scheme, histograms, measure
from baserate.pipeline.stored_source import StoredSource
from baserate.store import ingest, reports, views, window
from baserate.store.labels import Vocabulary
from baserate.store.state import State, counting_settings, fingerprint, label_feed, save_state
from baserate.store.window import Window

# Daily metrics are worked out this many stored rows at a time, which bounds the memory of a backfill.
_BATCH_ROWS = 300_000


def settle(job: StoredSource, today: date) -> Vocabulary:
    """Applies tonight's label settings and date to everything stored."""
    state = job.state
    was_settled = state.mature_through
    views.add_metric_columns(job.store, METRICS)
    with job.store.transaction():
        # A run for a past date unsettles nothing, and one for a mistyped future date settles nothing.
        state.newest_date = max(state.newest_date or date.min, min(job.date, today))
        awaits = job.source.label_delay_days or job.source.assumes_labels
        state.mature_through = mature_through(job, state.newest_date) if awaits else None
        vocabulary = ingest.relabel(job.store, job.plan, job.source, state)
        _refresh_daily_metrics(job, vocabulary, was_settled)
        save_state(job.store, job.plan.name, state)
    return vocabulary


def mature_through(job: StoredSource, tonight: date) -> date:
    """While the label feed is stalled, no day matures: silence must not be read as a month without fraud."""
    stalled = job.source.assumes_labels and health.stalled_since(_feed(job), tonight)
    return (stalled or tonight) - timedelta(job.source.label_delay_days)


def assess(job: StoredSource, vocabulary: Vocabulary, window_days: int) -> Assessment:
    store, name, scheme = job.store, job.plan.name, _scheme(job)
    settled = min(mature_through(job, job.date), job.state.mature_through or job.date)
    days = Window.of(list(job.stored), job.date, settled, window_days)
    by = ["period", "model", "segment", "value"]
    slices = measure(window.periods(store, name, days, bool(job.plan.columns.time)), by, scheme)
    shown = [*days.days, *days.provisional]
    daily = measure(window.daily(store, name, shown, with_segments=False), ["model", "day"], scheme)
    fates = window.fates(store, name, days)
    has_gaps = fates.rows["unlabelled"] or job.source.assumes_labels
    return Assessment(
        plan=job.plan,
        source=job.source,
        positive=scheme.positive,
        window=days,
        fates=fates,
        slices=slices,
        verdicts=verdicts(slices.counts),
        daily=daily,
        scores=_scores(job, days) if job.plan.columns.score and scheme.positive is not None else {},
        unlabelled=window.unlabelled(store, name, days, scheme.positive)
        if has_gaps and scheme.positive
        else {},
        class_goals={
            vocabulary.name_of(label) or label: {str(metric): bound for metric, bound in own.items()}
            for label, own in job.source.class_goals.items()
        },
        thresholds={day: job.stored[day].threshold for day in shown},
    )


def findings_of(job: StoredSource, a: Assessment, vocabulary: Vocabulary, nightly: bool) -> list[Finding]:
    store, name, settings = job.store, job.plan.name, counting_settings(job.plan)
    older = [day for day, stored in job.stored.items() if stored.settings != settings]
    noted = records.Records(
        held=window.held(store, name),
        restated=window.restated(store, name, job.date),
        old_settings=older
        if job.updated.settings_changed
        else [day for day in older if day in a.window.days],
        merged=vocabulary.merged(),
        skipped=job.updated.notes,
    )
    return [
        *accuracy.verdict_findings(a),
        *goals.goal_findings(a),
        *scoring.inverted_findings(name, a.positive, a.scores),
        *(health.silence(a, reports.previous_date(store, job.date)) if nightly else []),
        *health.health_findings(a, _feed(job)),
        *records.record_findings(a, noted),
    ]


def _feed(job: StoredSource) -> list[date]:
    labels = job.plan.labels
    return label_feed(job.store, job.plan.name) if labels and labels.time else []


def _scheme(job: StoredSource) -> Scheme:
    return Scheme(job.state.positive, job.source.beta, job.source.costs)


def _scores(job: StoredSource, days: Window) -> dict[str, Scoring]:
    # Days that were counted before the config named a score have none.
    scored = window.scored_days(job.store, job.plan.name, days)
    split = scoring.first_later_day(sorted({day for _, day in scored}))

    def days_of(model: str) -> tuple[int, int]:
        own = [day for name, day in scored if name == model]
        return sum(day < split for day in own), sum(day >= split for day in own)

    def threshold_of(model: str) -> tuple[float | None, bool]:
        # Beside logged predictions a threshold decides nothing, but says where they were cut.
        decides = job.plan.threshold is not None
        now = for_model(job.plan.threshold if decides else job.source.threshold, model)
        return now, decides and any(for_model(job.stored[day].threshold, model) != now for day in days.days)

    bins = window.score_bins(job.store, job.plan.name, days.days, split)
    return scoring.score_models(bins, job.source, _scheme(job), days_of, threshold_of)


def _refresh_daily_metrics(job: StoredSource, vocabulary: Vocabulary, was_settled: date | None) -> None:
    """Measures the days that were recounted or have matured, or all when the classes have a new meaning."""
    store, name, state = job.store, job.plan.name, job.state
    source = job.source
    meaning = fingerprint(
        _scheme(job), list(METRICS), source.classes, source.label_map, source.case_sensitive,
        state.merges_booleans, source.labels and source.labels.missing,
        not source.columns.predicted and len(vocabulary.names),
    )  # fmt: skip
    done = {day for (day,) in store.rows("read.measured_days", source=name)}
    stale = {day for day in done if meaning != state.measured_under or _moved(day, was_settled, state)}
    if stale:
        store.run("ingest.forget_metrics", source=name, days=list(stale))
    state.measured_under = meaning
    for days in _batches(job, [day for day in job.stored if day in stale or day not in done]):
        store.insert_frame("daily_metrics", _daily_metrics(job, days))


def _moved(day: date, was_settled: date | None, state: State) -> bool:
    return (day <= (was_settled or date.max)) != (day <= (state.mature_through or date.max))


def _batches(job: StoredSource, days: list[date]) -> list[list[date]]:
    batches: list[list[date]] = []
    room = 0
    for day, rows in job.store.rows("read.sizes", source=job.plan.name, days=days) if days else ():
        if rows > room:
            batches.append([])
            room = _BATCH_ROWS
        batches[-1].append(day)
        room -= rows
    return batches


def _daily_metrics(job: StoredSource, days: Sequence[date]) -> pd.DataFrame:
    store, name, scheme = job.store, job.plan.name, _scheme(job)
    measured = measure(window.daily(store, name, days, True), ["day", "model", "segment", "value"], scheme)
    counts = measured.counts
    columns: dict[str, Any] = {"source": name, "n": counts.all.rows, "verdict": verdicts(counts).names}
    if scheme.positive is not None:
        columns |= {cell: getattr(counts.binary, cell).weight for cell in ("tp", "fp", "fn", "tn")}
    table = measured.keys.assign(
        **columns, **{each.name: measured[each.name].value for each in measured.metrics}
    )
    if not job.state.scored or scheme.positive is None:
        return table
    keys, histogram = histograms(window.score_bins(store, name, days), ["day", "model"])
    figures = {each.name: each.formula(histogram).value for each in METRICS.values() if each.needs == "score"}
    return table.merge(keys.assign(segment=None, **figures), how="left", on=["day", "model", "segment"])
