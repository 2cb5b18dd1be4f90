"""Finds the rows that cannot be used. Only here are line numbers looked for."""

from collections.abc import Collection
from datetime import date

from baserate import formatting as fmt
from baserate import resources
from baserate.count.dialect import macros
from baserate.count.plan import UNDATED, Plan
from baserate.count.query import Rows
from baserate.count.reading import MOST_LISTED, REASONS, Rejected
from baserate.errors import SourceError
from baserate.sources.files.side import Side
from baserate.sources.files.table import fold

_FILES_AT_ONCE = 16


def listed(
    plan: Plan, log: Side, labels: Side | None, bad_actual: Collection[str], bad_predicted: Collection[str]
) -> list[Rejected]:
    """The first rejected rows, in the order of their files and lines."""
    bad = {
        "bad_actual": sorted(filter(None, bad_actual)),
        "bad_predicted": sorted(filter(None, bad_predicted)),
    }
    query = resources.named_sql("files/counted.rejecting", **bad)
    files = log.opener.db.execute(query).fetchall()
    found: list[Rejected] = []
    while files and len(found) < MOST_LISTED:
        # A copy is slow, so none is made of a file whose rows would not be listed.
        numbers: list[int] = []
        expected = len(found)
        while files and expected < MOST_LISTED and len(numbers) < _FILES_AT_ONCE:
            number, groups = files.pop(0)
            numbers.append(number)
            expected += groups
        found += _of_files(plan, log, labels, numbers, bad)
    return found[:MOST_LISTED]


def _of_files(
    plan: Plan, log: Side, labels: Side | None, numbers: list[int], bad: dict[str, list[str]]
) -> list[Rejected]:
    def query() -> str:
        return resources.sql(
            "files/rejected",
            plan=plan,
            d=macros("duckdb"),
            log=log.rows(numbers, detailed=True),
            labels=Rows(labels.rows(), from_files=True) if labels else None,
            most=MOST_LISTED,
            **bad,
        )

    log.copy(numbers)
    rows: list[tuple[int, int, date | None, str, str]] = []
    if any(number in log.full for number in numbers):
        rows += log.fetch(query, *([labels] if labels else []))
    rows += [
        (number, line, None, "malformed", why)
        for number in numbers
        for line, why in log.tables[number].faults
    ]
    return [
        Rejected(
            str(log.tables[number].path or "the DataFrame"),
            line,
            None if day == UNDATED else day,
            REASONS[reason],
            fmt.name(value, 200),
        )
        for number, line, day, reason, value in sorted(rows, key=lambda row: row[:2])
    ]


def check_labels(labels: Side, most: float) -> None:
    """Labels that cannot be used are in no count, so they get a note; or an error, past the share `most`."""
    header = fold(labels.roles[0].column)
    while True:
        found = labels.fetch(
            lambda: resources.named_sql("files/look.labels", rows=labels.rows(), header=header)
        )
        copied = labels.copy(number for number, _, no_id, _, headers in found if no_id or headers)
        if (
            not labels.learn_unread_times([number for number, _, _, no_time, _ in found if no_time])
            and not copied
        ):
            break
    read, no_id, no_time = (sum(row[place] for row in found) for place in (1, 2, 3))
    if read and no_time == read and (error := labels.unread_times()):
        raise error
    malformed = sum(table.malformed for table in labels.tables)
    faulty = {number for number, _, without_id, without_time, _ in found if without_id or without_time}
    names = fmt.listing(
        table.name + (f" (line {table.faults[0][0]:,})" if table.faults else "")
        for number, table in enumerate(labels.tables)
        if table.malformed or number in faulty
    )
    counts = {"malformed": malformed, "without an id": no_id}
    if lost := malformed + no_id:
        causes = fmt.listing(f"{fmt.count(n)} {why}" for why, n in counts.items() if n)
        share = f"{fmt.count(lost)} of {fmt.plural(read + malformed, 'label')}"
        said = f"{share} in {names} cannot be used: {causes}."
        if lost > max(1, most * (read + malformed)) or lost == read + malformed:
            raise SourceError(f"{said} Mend the rows, or raise `max_rejected`.", key="labels.path")
        labels.notes.append(said)
    if no_time:
        labels.notes.append(
            f"No usable time is given for {fmt.plural(no_time, 'label')} in {names}. Any other label "
            "for the same id goes before such a one."
        )
