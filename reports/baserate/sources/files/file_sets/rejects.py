"""Lists the rows of the last count that could not be used, with their lines."""

from collections.abc import Collection
from datetime import date
from typing import NamedTuple

from baserate import formatting as fmt
from baserate import resources
from baserate.count import tags
from baserate.count.dialect import macros
from baserate.count.plan import UNDATED, Plan
from baserate.count.reading import MOST_LISTED, REASONS, Rejected
from baserate.sources.files.file_sets.labels import LabelledLog
from baserate.sources.files.formats.opener import line_numbers

_FILES_AT_ONCE = 16


class _Fault(NamedTuple):
    file: int
    line: int
    day: date | None
    reason: str
    value: str
    role: str | None = None  # of the column, if it is one tag's: as flag_0 or actual_0


def list_rejected(
    plan: Plan, files: LabelledLog, bad_actual: Collection[str], bad_predicted: Collection[str]
) -> list[Rejected]:
    """The first rejected rows, in the order of their files and lines."""
    tables = files.log.tables
    bad: dict[str, object] = {
        "bad_actual": sorted(filter(None, bad_actual)),
        "bad_predicted": sorted(filter(None, bad_predicted)),
        # An empty answer may also mean no tags, or that the model abstained.
        "lacks_answers": "" in bad_predicted if plan.tasks.has_tags else "" not in plan.tasks.abstain,
    }
    unread = files.log.opener.db.execute(resources.named_sql("files/counted.rejecting", **bad)).fetchall()
    found: list[_Fault] = []
    while unread and len(found) < MOST_LISTED:
        some, unread = unread[:_FILES_AT_ONCE], unread[_FILES_AT_ONCE:]
        faults = _unusable_rows(
            plan, files, [number for number, has_bad_values in some if has_bad_values], bad
        )
        faults += [
            _Fault(number, line, None, "malformed", cause)
            for number, _ in some
            for line, cause in tables[number].malformed.first
        ]
        found += sorted(faults, key=lambda fault: (fault.file, fault.line))
    return [
        Rejected(
            str(tables[fault.file].path or "the DataFrame"),
            fault.line,
            None if fault.day == UNDATED else fault.day,
            _reason(plan, fault),
            fmt.name(fault.value, 200),
        )
        for fault in found[:MOST_LISTED]
    ]


def _reason(plan: Plan, fault: _Fault) -> str:
    """Why a row is rejected, with the setting that names the column if that is one tag's."""
    if fault.role is None:
        return REASONS[fault.reason]
    kind, number = fault.role.split("_")
    key = f"targets.{plan.targets[int(number)]}.{'actual' if kind == 'actual' else 'predicted'}"
    return f"{REASONS[fault.reason]}, in `{key}`"


def _unusable_rows(
    plan: Plan, files: LabelledLog, numbers: list[int], bad: dict[str, object]
) -> list[_Fault]:
    """The first well-formed rows of these files that have a value which cannot be used."""

    def query() -> str:
        log, labels = files.log.numbered_rows(numbers, files.text_ids), files.label_rows()
        truths = [f"actual_{i}" for i in range(len(plan.targets))]
        known = {"d": macros("duckdb"), "tags": tags, "truths": truths, "most": MOST_LISTED}
        return resources.sql("files/rejected", plan=plan, log=log, labels=labels, **known, **bad)

    faults = [_Fault(*row) for row in files.fetch(query)] if numbers else []
    lines = {
        number: line_numbers(
            files.log.tables[number], [fault.line for fault in faults if fault.file == number]
        )
        for number in numbers
    }
    return [fault._replace(line=lines[fault.file][fault.line]) for fault in faults]
