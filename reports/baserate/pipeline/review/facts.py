"""A source's inputs, filters and settings, in words.

Whatever may hold a secret is taken from the config as it is written, with ${NAME} in place of each variable.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

from baserate import formatting as fmt
from baserate.config.model import Source
from baserate.count.plan import Threshold, for_model
from baserate.judge.finding import MOVED_THRESHOLD
from baserate.pipeline.review.source import SourcePeriod
from baserate.present.contents.report import Section
from baserate.present.contents.review import Fact
from baserate.present.review.days import named

Written = Mapping[str, Any]  # a source's keys, as the config's file has them

# The keys that are listed as they are, if the config gives them.
PLAIN_SETTINGS = {
    "label_map": "Labels read as",
    "predicted_map": "Answers read as",
    "model_map": "Models renamed",
    "case_sensitive": "Letter case tells classes apart",
    "abstain": "Answers that are abstentions",
    "top_k": "k of top-k accuracy",
    "multi_label": "Labels are lists of tags",
    "tag_separator": "Between tags",
    "empty_tags": "An empty list of true tags means",
    "targets": "Columns of each tag",
    "goal": "Goals",
    "class_goals": "Goals for classes",
    "segment_goals": "Goals for groups",
    "max_gap": "Largest gaps allowed",
    "costs": "Costs of errors",
    "beta": "β of F-beta",
    "review_capacity": "Reviews a day",
    "min_drop": "Smallest drop reported",
    "acknowledge": "Findings acknowledged",
    "accept_changes": "Changes accepted",
}
_PLACE_KEYS = ("path", "table", "query", "sheet", "encoding", "date_format")
_ENGINE = re.compile(r"\s*(\w+)[\w+]*://")


def inputs(source: Source, written: Written) -> list[Fact]:
    """Where the log and its labels are, and which columns are read. Of a URL, only the engine is given."""
    facts = [
        Fact("Log", [*_database(written), *_lines(_part(written, *_PLACE_KEYS))], is_code=True),
        Fact("Columns", _lines(source.columns.model_dump(exclude_defaults=True)), is_code=True),
        Fact("Derived columns", _lines(written.get("derived")), is_code=True),
    ]
    if source.labels:
        own = _part(
            written["labels"], *_PLACE_KEYS, "id", "actual", "time", "weight", "missing", "missing_where"
        )
        facts.append(Fact("Labels", [*_database(written["labels"]), *_lines(own)], is_code=True))
    elif source.columns.actual:
        facts.append(Fact("Labels", [f"The log's column {fmt.quoted(source.columns.actual)}."]))
    return [each for each in facts if each.lines]


def filters(source: Source, written: Written) -> list[Fact]:
    """Which rows are left out."""
    repeats = (
        f"A row is left out if its model writes its id again within {fmt.plural(source.retry_days, 'day')}."
    )
    facts = [
        Fact("Only rows where", _lines(written.get("where")), is_code=True),
        Fact("No day before", [fmt.day(source.start, year=True)] if source.start else []),
        Fact("Only the classes", _lines(source.classes), is_code=True),
        Fact("Duplicates", [repeats] if source.columns.id else []),
    ]
    return [each for each in facts if each.lines] or [
        Fact("Rows", ["No filter: every usable row is counted."])
    ]


def settings(period: SourcePeriod, section: Section) -> list[Fact]:
    """The settings that bear on the figures."""
    source = period.stored.source
    positive = section.figures.positive if section.figures else source.positive
    how = "as the config says" if source.positive else "inferred from the labels"
    which = "None." if positive is None else f"{fmt.label(positive)}, {how}."
    given = source.model_dump(include=set(PLAIN_SETTINGS), exclude_defaults=True, by_alias=True)
    facts = [
        Fact("Positive class", ["Each tag in turn." if source.has_tags else which]),
        Fact("Threshold", list(_thresholds(period, section))),
        Fact("Sampling", list(_sampling(source)) or ["None declared: the labelled rows count as they are."]),
        Fact("Label delay", list(_delay(source))),
        Fact("Time zone", [period.stored.plan.timezone]),
        *(Fact(name, _lines(given.get(key)), is_code=True) for key, name in PLAIN_SETTINGS.items()),
        Fact("Counted under", list(_counted_under(period))),
    ]
    return [each for each in facts if each.lines]


def _thresholds(period: SourcePeriod, section: Section) -> Iterator[str]:
    plan, stored = period.stored.plan, period.stored.days
    used = None
    for used, group in groupby(period.coverage.covered, key=lambda day: stored[day].threshold):
        days = list(group)
        if used is not None:
            yield f"{fmt.days(days[0], days[-1], year=True)}: {_threshold(used)}."
    if plan.threshold is None:
        stated = f" Today's config gives {_threshold(plan.given_threshold)}." if plan.given_threshold else ""
        yield f"None is applied: the log holds the model's answers.{stated}"
    elif any(
        for_model(plan.threshold, name) != for_model(used, name) for name in plan.targets or _models(section)
    ):
        yield f"Today's config gives {_threshold(plan.threshold)}."
    moves = [each for each in section.findings if each.details.get("topic", "").startswith(MOVED_THRESHOLD)]
    yield from (f"By its logged decisions, {each.headline}" for each in moves)


def _models(section: Section) -> list[str]:
    return list(section.figures.row_totals.by_model) if section.figures else []


def _threshold(threshold: Threshold | None) -> str:
    if not isinstance(threshold, dict):
        return fmt.threshold(threshold)
    return ", ".join(f"{fmt.threshold(own)} for {fmt.name(model)}" for model, own in threshold.items())


def _sampling(source: Source) -> Iterator[str]:
    if source.sampled_by:
        keys = fmt.listing(map(fmt.quoted, source.sampled_by), most=len(source.sampled_by))
        yield f"The labelled rows are taken for a random sample within each day and value of {keys}."
    for noun, column in (("row", source.columns.weight), ("label", source.labels and source.labels.weight)):
        if column:
            yield f"Each {noun} stands for as many rows as its {fmt.quoted(column)} says."


def _delay(source: Source) -> Iterator[str]:
    wait = source.label_delay_days
    yield f"A day counts once its labels have had {fmt.plural(wait, 'day')} to come." if wait else "None."
    if source.labels and source.labels.missing is not None:
        yield f"A row that has no label by then is taken for {fmt.label(source.labels.missing)}."
        if source.labels.missing_where:
            yield "That holds only for the rows that meet `missing_where`, under Labels."


def _counted_under(period: SourcePeriod) -> Iterator[str]:
    if not period.coverage.covered:
        return
    whose = "the last run's" if period.lacks_variables else "today's"
    if other := period.under_other_settings:
        yield f"Other settings than {whose}, on {named(other)}."
        yield "The database, columns, filters, sampling or time zone differed. The store does not record how."
    else:
        yield f"{whose.capitalize()} settings, on every covered day."
    if period.lacks_variables:
        yield "Today's config could not be compared, since one of its environment variables is not set."


def _part(written: Written, *keys: str) -> dict[str, object]:
    return {key: written[key] for key in keys if written.get(key)}


def _lines(value: object) -> list[str]:
    """A setting's value, with a line for each of its entries."""
    if isinstance(value, dict):
        return [f"{key}: {_inline(each)}" for key, each in value.items()]
    return (
        [] if value is None else [_inline(each) for each in (value if isinstance(value, list) else [value])]
    )


def _inline(value: object) -> str:
    if isinstance(value, dict):
        is_list = all(key == each for key, each in value.items())  # as segments that keep their names
        return ", ".join(value) if is_list else f"{{{', '.join(_lines(value))}}}"
    if isinstance(value, list):
        return ", ".join(map(_inline, value))
    return f"{value:.11g}" if isinstance(value, float) else "yes" if value is True else str(value).strip()


def _database(written: Written) -> list[str]:
    engine = _ENGINE.match(url := written.get("url") or "")
    return [f"database: {engine[1] if engine else 'named in the environment'}"] if url else []
