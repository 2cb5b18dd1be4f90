"""Runs the counting query on open files, and repeats it when rejected rows turn out to be readable."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from baserate import formatting as fmt
from baserate import resources
from baserate.count import limits, segment_bins
from baserate.count.counted import Counted
from baserate.count.plan import Plan
from baserate.count.query import counting_query
from baserate.preloading import preloading
from baserate.sources.files.file_sets import inference
from baserate.sources.files.file_sets.file_set import Fetched, FileSet, fetch
from baserate.sources.files.file_sets.labels import LabelledLog
from baserate.sources.files.formats.table import fold
from baserate.sources.files.log_file import LogFile

if TYPE_CHECKING:
    import pandas as pd

# A log below these sizes is counted as quickly as its limits could be checked beforehand.
_SMALL_BYTES, _SMALL_ROWS = 2_000_000, 10_000
_MOST_NOTED_FILES = 5  # whose own notes are shown


def count(plan: Plan, opened: LabelledLog, files: "Sequence[LogFile] | pd.DataFrame") -> Counted:
    """Counts a log, which was `opened` from these files."""
    if not _is_small(files):
        limits.probe(lambda query: _query_rows(opened, query), plan)
    affordable = _affordable(plan, opened, files)
    while True:
        counted = Counted(opened.log.opener.db, plan)
        with preloading():
            opened.fetch(lambda: f"insert into {Counted.table} by name {_query(affordable, opened)}")
        if not _needs_recount(plan, opened.log):
            break
    limits.check_counted(counted)
    malformed = [
        (n, table.malformed.count) for n, table in enumerate(opened.log.tables) if table.malformed.count
    ]
    if malformed:
        counted.fetch("files/counted.add_malformed", malformed=malformed)
    counted.notes = [*(note for each in opened.file_sets for note in _notes(each)), *_score_notes(counted)]
    return counted


def statement(plan: Plan, opened: LabelledLog, files: "Sequence[LogFile] | pd.DataFrame") -> str:
    """The query that `count` would run first."""
    return _query(_affordable(plan, opened, files), opened)


def _query(plan: Plan, opened: LabelledLog) -> str:
    return counting_query(plan, opened.log_rows(), opened.label_rows())


def _is_small(files: "Sequence[LogFile] | pd.DataFrame") -> bool:
    if isinstance(files, Sequence):
        return sum(file.size for file in files) < _SMALL_BYTES
    return len(files) < _SMALL_ROWS


def _affordable(plan: Plan, opened: LabelledLog, files: "Sequence[LogFile] | pd.DataFrame") -> Plan:
    def sample(roles: list[str]) -> Fetched:
        query = resources.named_sql("count/limits.sample", roles=roles, most=segment_bins.SAMPLED_ROWS)
        return _query_rows(opened, query)

    size = sum(file.size for file in files) if isinstance(files, Sequence) else 0
    return segment_bins.affordable(plan, sample, lambda: size > segment_bins.MOST_BYTES)


def _query_rows(opened: LabelledLog, query: str) -> Fetched:
    """Runs a query that reads the log's rows as `baserate_log`."""
    return fetch(
        lambda: resources.named_sql("files/rows.read", rows=opened.log_rows().sql, query=query), opened.log
    )


def _needs_recount(plan: Plan, log: FileSet) -> bool:
    """Looks into the rows that could not be used, and says whether another count would do better."""
    names = {fold(name) for table in {t.layout: t for t in log.tables}.values() for name in table.names}
    query = resources.named_sql("files/counted.unusable", plan=plan, names=["", *sorted(names)])
    found = log.opener.db.execute(query).fetchall()
    cleaned = log.clean(number for number, _, _, may_be_no_data in found if may_be_no_data)
    undated = [number for number, _, has_undated, _ in found if has_undated]
    if inference.infer_from_unread_times(log, undated) or cleaned:
        return True
    if found and not any(has_dated for _, has_dated, _, _ in found):
        inference.refuse_unread_times(log)
    return False


def _notes(files: FileSet) -> list[str]:
    empty = [table.name for table in files.tables if table.is_empty]
    skipped = [f"Skipped {fmt.listing(empty)}: no rows."] if empty else []
    by_file = [own for t in files.tables if (own := [*t.notes, *(t.text.notes if t.text else ())])]
    shown, others = by_file[:_MOST_NOTED_FILES], by_file[_MOST_NOTED_FILES:]
    more = [f"There are notes like these on {fmt.plural(len(others), 'more file')}."] if others else []
    return [*skipped, *(note for own in shown for note in own), *more, *files.notes]


def _score_notes(counted: Counted) -> list[str]:
    """A row with a prediction is counted without its score, and so is not among the rejected."""
    if counted.plan.threshold is not None or not counted.plan.columns.scored:
        return []
    [(rows,)] = counted.fetch("files/counted.unscored")
    note = f"{fmt.plural(rows, 'prediction')} without a usable score: left out of the figures on scores."
    return [note] if rows else []
