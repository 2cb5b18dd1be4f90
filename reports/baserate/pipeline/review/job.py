"""Puts a review together: each source's period, and what the nightly job had open in it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from baserate import formatting as fmt
from baserate.config.model import Config
from baserate.config.yaml_text import read_yaml
from baserate.data.caveat import Caveat
from baserate.data.spans import Span
from baserate.dates import today_in
from baserate.errors import BaserateError, UsageError
from baserate.measure.slices import METRICS
from baserate.pipeline import job_config
from baserate.pipeline.analysis.job_record import job_record
from baserate.pipeline.counting import renames
from baserate.pipeline.isolation import failing_alone
from baserate.pipeline.review import facts
from baserate.pipeline.review.source import SourcePeriod
from baserate.present.contents.report import Section
from baserate.present.contents.review import ReviewContents, ReviewedSource
from baserate.present.report import Report
from baserate.present.review import days
from baserate.present.review.formats import Review
from baserate.present.spans import worst_stage
from baserate.store.file.opening import scratch_copy
from baserate.store.queries.views import add_metric_columns
from baserate.store.state import stored_days


def review_of(config: Config, path: Path, first: date, last: date, title: str = "") -> Review:
    """The review of the days from `first` to `last`. `path` is the config's."""
    written = read_yaml(path).values["sources"]
    with scratch_copy(config.store) as store:
        add_metric_columns(store, METRICS)
        left_behind = [
            name
            for name in renames.follow(store, config)
            if any(first <= day <= last for day in stored_days(store, name))
        ]
        periods, sections = [], []
        for plan in job_config.plans(config):
            try:
                with failing_alone():
                    periods.append(SourcePeriod.load(store, plan, config.sources[plan.name], first, last))
                    sections.append(periods[-1].section())
            except BaserateError as error:
                raise BaserateError(job_config.placed(error, path, plan.name)) from None
        record = job_record(store, last)
    if not any(each.coverage.covered for each in periods):
        raise _nothing_to_review(periods, first, last, left_behind)
    spans = [
        span
        for span in record.spans
        if span.opening.source in config.sources and (span.latest.closed or date.max) > first
    ]
    contents = ReviewContents(
        title=fmt.one_line(title).strip() or f"Review of {fmt.listing(config.sources)}",
        first=first,
        last=last,
        made_on=today_in(config.timezone),
        sources=[
            _described(period, section, written[section.name])
            for period, section in zip(periods, sections, strict=True)
        ],
        left_behind=left_behind,
        nights=[night.day for night in record.nights if first <= night.day <= last],
        spans=spans,
    )
    return Review(Report(last, [_with_record(each, spans) for each in sections], config.timezone), contents)


def _described(period: SourcePeriod, section: Section, written: facts.Written) -> ReviewedSource:
    return ReviewedSource(
        name=section.name,
        coverage=period.coverage,
        under_other_settings=period.under_other_settings,
        inputs=facts.inputs(period.stored.source, written),
        filters=facts.filters(period.stored.source, written),
        settings=facts.settings(period, section),
        is_weighted=bool(section.figures and section.figures.weighted),
    )


def _with_record(section: Section, spans: Sequence[Span]) -> Section:
    """A long period can hide a bad fortnight, so what the job raised keeps it from being called well."""
    levels = Counter(worst_stage(span).level for span in spans if span.opening.source == section.name)
    if not levels:
        return section
    counts = fmt.listing(fmt.plural(n, level) for level, n in sorted(levels.items()))
    caveat = Caveat(
        None, "Raised at the time", f"the nightly job had {counts} for {section.name} in this period"
    )
    return replace(section, caveats=[caveat, *section.caveats])


def _nothing_to_review(
    periods: Sequence[SourcePeriod], first: date, last: date, left_behind: Sequence[str]
) -> UsageError:
    lines = [f"no day from --from {first} to --to {last} can be reviewed."]
    for each in periods:
        ready = (
            f"These can be reviewed: {days.named(each.ready, 6)}."
            if each.ready
            else "None can be reviewed yet."
        )
        lines.append(f"{each.stored.plan.name} lacks {'; '.join(days.left_out(each.coverage, 3))}. {ready}")
    if left_behind:
        lines.append(f"The store has that period for {fmt.listing(left_behind)}, which the config lacks.")
    return UsageError(
        "\n".join([*lines, "Choose another period, or bring the store up to date with `baserate run`."])
    )
