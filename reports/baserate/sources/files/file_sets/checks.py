"""Checks that the files have the columns that the settings name, and that those can be trusted."""

import re

from baserate import formatting as fmt
from baserate import resources
from baserate.count.roles import Role
from baserate.errors import SourceError
from baserate.sources import derived
from baserate.sources.files.columns import expressions
from baserate.sources.files.columns.expressions import Expression
from baserate.sources.files.columns.scan_groups import ScanGroup, union
from baserate.sources.files.columns.settings import OPTIONAL_KEYS, TARGET_KEYS
from baserate.sources.files.file_sets import computed
from baserate.sources.files.file_sets.file_set import FileSet, fetch
from baserate.sources.files.formats.table import Table

_ROUNDED_ID = re.compile(r"\d\.\d+[eE]\+(1[1-9]|[2-9]\d)")
_EXACT_UP_TO = {"FLOAT": 2**24, "DOUBLE": 2**53}


def check_columns(files: FileSet) -> None:
    """Refuses a missing column, two columns of one name that differ, and a derived one with a taken name."""
    keys = files.settings.columns
    files.clean(
        n for n, table in files.with_rows.items() if any(_may_come_later(table, each) for each in keys)
    )
    for table in files.with_rows.values() if files.settings.derived else ():
        for column in table.names:
            if path := files.settings.derived_path(column):
                raise derived.name_taken(path.column, table.name, column)
    for column, key in keys.items():
        _check_present(files, column, key)
    for number, table in files.with_rows.items():
        for name, key in keys.items():
            column = path.column if (path := table.inner_path(name)) else name
            if len(table.find(column)) > 1:
                _check_copies_agree(files, number, column, key)


def check_values(files: FileSet) -> None:
    """Once the types are known: refuses a path that finds nothing, and ids that have lost digits."""
    for name, key in files.settings.names.items():
        computed.check_path(files, name, key)
    for role in files.settings.roles:
        if role.kind == "id":
            values = computed.first_values(files, role.column)
            for group in files.groups():
                for number, table in group.tables.items():
                    _check_ids(table, role, group.value(role.column).type, values[number])


def _may_come_later(table: Table, name: str) -> bool:
    """A JSON key may first occur far into the file, also under one that is null until then."""
    if not table.layout.is_json:
        return False
    path = table.inner_path(name)
    return not any(map(table.head.get, table.columns_for(name))) if path else not table.has(name)


def _check_present(files: FileSet, column: str, key: str) -> None:
    """A segment that was added one day is missing from the older files, and JSON leaves out what is null."""
    conventions = files.conventions
    lacking = [table for table in files.with_rows.values() if not table.has(column)]
    was_seen = column in conventions.seen_columns
    is_elsewhere = len(lacking) < len(files.with_rows)
    for table in lacking:
        if key in TARGET_KEYS:
            _check_has_some(files, table, column, key, was_seen or is_elsewhere)
            continue
        if key in OPTIONAL_KEYS and table.modified <= conventions.lacked_until.get(column, -1):
            continue
        if key in OPTIONAL_KEYS and is_elsewhere:
            conventions.lacked_until[column] = table.modified
        elif not (key == "columns.actual" and table.layout.is_json and (is_elsewhere or was_seen)):
            raise table.missing(column, key, files.settings.derived)
    if is_elsewhere and key in ("columns.actual", *TARGET_KEYS):
        conventions.seen_columns.add(column)
    if lacking:
        names = fmt.listing(table.name for table in lacking)
        files.notes.append(
            f"There is no column {fmt.quoted(column)} in {names}, so it is missing in those rows."
        )


def _check_has_some(files: FileSet, table: Table, column: str, key: str, exists: bool) -> None:
    """A class or a tag may come and go. But some file must have its column, and each file some of them."""
    others = (name for name, own in files.settings.columns.items() if own == key)
    if not (exists and any(map(table.has, others))):
        raise table.missing(column, key, files.settings.derived)


def _check_ids(table: Table, role: Role, kind: str, values: list[str]) -> None:
    """Ids that have lost their last digits would count as retries of each other."""
    exact = _EXACT_UP_TO.get(kind)
    for value in values:
        if exact < abs(float(value)) < float("inf") if exact else _ROUNDED_ID.fullmatch(value):
            raise SourceError(
                f"{table.name} has the id {fmt.quoted(value)} in the column {fmt.quoted(role.column)}: "
                "as a floating-point number it has lost its last digits. Export the ids again, as text.",
                key=role.key,
            )


def _check_copies_agree(files: FileSet, number: int, name: str, key: str) -> None:
    """Two columns of one name do no harm when they are the same in every row."""

    def query() -> str:
        table = files.tables[number]
        copies = [expressions.text(Expression(column.sql, column.type)) for column in table.find(name)]
        rows = union(
            [(ScanGroup({number: table}, [name]), {f"copy_{i}": sql for i, sql in enumerate(copies)})]
        )
        return resources.named_sql("files/look.difference", rows=rows, copies=len(copies))

    if fetch(query, files):
        table = files.tables[number]
        places = fmt.listing(str(column.position + 1) for column in table.find(name))
        raise SourceError(
            f"{table.name} has more than one column {fmt.quoted(name)} (columns {places}), and "
            "they differ. Rename or remove all but one.",
            key=key,
        )
