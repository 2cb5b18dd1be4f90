"""Says in words what `forget` erased, what else that cost, and where the rows still are."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from baserate import formatting as fmt
from baserate.dates import date_ranges
from baserate.pipeline.forget.job import Forgotten
from baserate.pipeline.forget.logs import Comeback
from baserate.store.forget.erase import ErasedSource

_GRAINS = {
    "scores": "the score bins (curves, calibration and threshold advice)",
    "segment_scores": "the other segments' score bins (their threshold advice)",
    "class_scores": "the scores of each class",
    "pairs": "the paired comparison of models",
    "ages": "the counts by label age",
    "cells": "the crossing of segments",
}


def lines(done: Forgotten) -> Iterator[str]:
    """The command's output."""
    target, erasure = done.target, done.erasure
    yield f"{'Erased' if done.is_done else 'This would erase'} {target} from the store:"
    for source in erasure.sources:
        yield f"  {source.name}: {_amounts(source)}."
        yield from (f"    {line}" for line in _side_effects(done, source))
    if not target.is_whole_source:
        yield "Past findings that do not name it keep the figures that they reported."
    if erasure.still_named_in:
        yield f"The same text stays in {fmt.listing(erasure.still_named_in)}, in other rows, names or paths."
    if done.reports:
        yield "These written reports still hold it. Delete them, and any copies that were sent:"
        for _, paths in groupby(done.reports, key=lambda path: path.parent):
            yield f"  {', '.join(map(_shown, paths))}"
    paths_by_source = {source.name: source.paths for source in erasure.sources}
    for each in done.comebacks:
        yield from _warning(done, each, paths_by_source[each.source])
    if not done.is_done:
        yield "Nothing was changed. Add --yes to erase it. That cannot be undone."


def _amounts(source: ErasedSource) -> str:
    findings, days = fmt.plural(source.findings, "finding"), source.counts.days
    if not days:
        return findings
    spans = fmt.listing((fmt.days(first, last, year=True) for first, last in date_ranges(days)), most=3)
    return f"the counts of {fmt.plural(source.counts.rows, 'row')} from {spans}, and {findings}"


def _side_effects(done: Forgotten, source: ErasedSource) -> Iterator[str]:
    counts, segment = source.counts, fmt.name(done.target.segment)
    lost = [(_GRAINS.get(name, f"the {name}"), days) for name, days in counts.lost_grains.items()]
    lost += [(f"the slices by {fmt.name(name)}", days) for name, days in counts.lost_segments.items()]
    if counts.uncosted_days:
        lost.append(("the cost in the other segments' slices that had such rows", counts.uncosted_days))
    if lost:
        yield f"These are not kept by {segment}, so the other rows of the same models and days lose them too:"
        yield from (f"  {what}, on {fmt.plural(days, 'day')}" for what, days in lost)
        yield "A recount of those days without the rows restores them, if the log still has the days."
    if counts.unsegmented_days:
        days = fmt.plural(counts.unsegmented_days, "day has", "days have")
        yield f"{days} no counts by {segment}, so any such rows stay in the totals there."
    if any(rows.at_most > rows.erased for rows in counts.days.values()):
        yield f"Duplicates and rejected rows are not kept by {segment}, so their totals are unchanged."
    if source.name in done.unmeasured:
        if error := done.unmeasured[source.name]:
            yield f"The days that change have no daily metrics until this is fixed: {error}"
        else:
            yield "It is not in the config, so the days that change have no daily metrics."


def _warning(done: Forgotten, found: Comeback, erased_paths: list[str]) -> Iterator[str]:
    log = f"the log of {found.source}"
    if done.target.is_whole_source:
        yield f"Warning: the config still has {found.source}, so the next run counts all of its log again."
    elif found.error:
        yield f"Warning: a recount brings the rows back if {log} has them. It was not checked: {found.error}"
    else:
        files = f" ({fmt.listing(found.files)})" if found.files else ""
        when = "the next run" if set(found.files) & set(erased_paths) else "a recount"
        yield f"Warning: {log} still has these rows{files}, so {when} will bring them back."
    delete = "" if done.target.is_whole_source else "delete them from the log, or "
    yield f"  To prevent that, {delete}{found.remedy}."


def _shown(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
