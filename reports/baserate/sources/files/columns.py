"""Checks that the files have the columns that the settings name, and that those can be trusted."""

import re

from baserate import formatting as fmt
from baserate import resources
from baserate.errors import SourceError
from baserate.sources.files import expressions, selecting
from baserate.sources.files.conventions import Conventions
from baserate.sources.files.side import Side
from baserate.sources.files.table import Column, Table

_MAY_LACK = ("columns.segments", "columns.separate_segments", "columns.version")
_ROUNDED_ID = re.compile(r"\d\.\d+[eE]\+(1[1-9]|[2-9]\d)")
_EXACT_UP_TO = {"FLOAT": 2**24, "DOUBLE": 2**53}


def wanted(side: Side) -> dict[str, str]:
    """The setting that names each column. Of several, the one that cannot do without it."""
    named = [(role.column, role.key) for role in side.roles]
    named += [(use.column, condition.key) for condition in side.conditions for use in condition.uses]
    keys: dict[str, str] = {}
    for column, key in sorted(named, key=lambda pair: pair[1] in _MAY_LACK):
        keys.setdefault(column, key)
    return keys


def check(side: Side, conventions: Conventions) -> None:
    keys = wanted(side)
    # A JSON key may first occur far into the file, and a copy has them all.
    side.copy(
        number
        for number, table in side.full.items()
        if table.layout.format != "csv" and not all(map(table.has, keys))
    )
    for column, key in keys.items():
        _check_present(side, column, key, conventions)
    for role in side.roles:
        if role.kind == "id":
            for table in side.full.values():
                _check_ids(table, role.column, role.key)


def check_repeated(side: Side) -> None:
    """Two columns of one name do no harm when they are the same in every row."""
    for name, key in wanted(side).items():
        for number, table in side.full.items():
            if len(found := table.find(name)) > 1 and _differ(side, number, found):
                places = fmt.listing(str(column.position + 1) for column in found)
                raise SourceError(
                    f"{table.name} has more than one column {fmt.quoted(name)} (columns {places}), and "
                    "they differ. Rename or remove all but one.",
                    key=key,
                )


def _differ(side: Side, number: int, columns: list[Column]) -> bool:
    def query() -> str:
        rows = selecting.union(
            selecting.batches({number: side.tables[number]}, {}),
            lambda part: {f"copy_{i}": expressions.text(part.column(each)) for i, each in enumerate(columns)},
        )
        return resources.named_sql("files/look.difference", rows=rows, copies=len(columns))

    return bool(side.fetch(query))


def _check_present(side: Side, column: str, key: str, conventions: Conventions) -> None:
    """A segment that was added one day is missing from the older files, and JSON leaves out what is null."""
    lacking = [table for table in side.full.values() if not table.has(column)]
    was_seen = column in conventions.seen_columns
    is_elsewhere = len(lacking) < len(side.full)
    for table in lacking:
        if key in _MAY_LACK and table.modified <= conventions.lacked_until.get(column, -1):
            continue
        if key in _MAY_LACK and is_elsewhere:
            conventions.lacked_until[column] = table.modified
        elif not (key == "columns.actual" and _is_json(table) and (is_elsewhere or was_seen)):
            raise table.missing(column, key)
    if is_elsewhere and key == "columns.actual":
        conventions.seen_columns.add(column)
    if lacking:
        names = fmt.listing(table.name for table in lacking)
        side.notes.append(
            f"There is no column {fmt.quoted(column)} in {names}, so it is missing in those rows."
        )


def _is_json(table: Table) -> bool:
    return table.layout.format.startswith("json")


def _check_ids(table: Table, name: str, key: str) -> None:
    """Ids that have lost their last digits would count as retries of each other."""
    exact = next((_EXACT_UP_TO.get(column.type) for column in table.find(name)), None)
    for value in table.values(name):
        if exact < abs(float(value)) < float("inf") if exact else _ROUNDED_ID.fullmatch(value):
            raise SourceError(
                f"{table.name} has the id {fmt.quoted(value)} in the column {fmt.quoted(name)}: "
                "as a floating-point number it has lost its last digits. Export the ids again, as text.",
                key=key,
            )
