"""Works out from a file set's values how it writes times and numbers, and the types in its conditions."""

from collections.abc import Collection

import duckdb

from baserate import formatting as fmt
from baserate import resources
from baserate.errors import SourceError, UsageError
from baserate.sources.files import day_order, numbers, times
from baserate.sources.files.file_set import FileSet, fetch

_EXAMPLES = 40  # values from each file
_STRPTIME = 'the codes of strptime, as in "%d/%m/%Y %H:%M"'


def infer(files: FileSet, may_scan: bool = True) -> None:
    """Fills `files.inferred` from the first rows. With `may_scan`, all dates are read for their order."""
    settings, inferred = files.settings, files.inferred
    for condition in settings.conditions:
        for use in condition.uses:
            values = _examples(files, use.column)
            use.check(values, files.names(1), condition.key)
            inferred.condition_types[use] = use.type(values)
    columns = files.number_columns
    counts = {role.column for role in settings.roles if role.name == "frequency"}
    for number, table in files.with_rows.items():
        for column in columns:
            mark = numbers.first_mark(table, column, columns, files.conventions, column in counts)
            inferred.decimal_marks[number, column] = mark
    if settings.time_column:
        _infer_times(files, settings.time_column, _examples(files, settings.time_column), may_scan)


def infer_from_unread_times(files: FileSet, only: Collection[int]) -> bool:
    """Looks at the times in these files that were not read, and says whether some of them can be now."""
    column = files.settings.time_column
    if not column or not only or not _needs_parsing(files, column):
        return False

    def query() -> str:
        rows = files.projection.rows(files.groups(only), with_text=True)
        return resources.named_sql("files/look.unread_times", rows=rows)

    before = files.inferred.time_formats
    _infer_times(files, column, [value for (value,) in fetch(query, files)], may_scan=True)
    return files.inferred.time_formats != before


def refuse_unread_times(files: FileSet) -> None:
    """For files in which no time could be read: raises the error, unless the column is simply empty."""
    settings, examples = files.settings, files.inferred.time_examples
    if not examples:
        return
    given = settings.date_format
    fix = f"`date_format` is {fmt.quoted(given)}; fix it" if given else "Set `date_format`"
    raise SourceError(
        f"no time can be read in the column {fmt.quoted(settings.time_column)}, such as "
        f"{fmt.quoted(examples[0])}, of {files.names(2)}. {fix}, with {_STRPTIME}.",
        key=_format_key(files),
    )


def _examples(files: FileSet, column: str) -> list[str]:
    return [value for table in files.with_rows.values() for value in table.values(column)[:_EXAMPLES]]


def _needs_parsing(files: FileSet, column: str) -> bool:
    return not all(group.value(column).is_time for group in files.groups())


def _format_key(files: FileSet) -> str:
    return f"{files.settings.key_prefix}date_format"


def _infer_times(files: FileSet, column: str, examples: list[str], may_scan: bool) -> None:
    inferred, given, place = files.inferred, files.settings.date_format, files.names(2)
    inferred.time_examples += examples
    if not _needs_parsing(files, column):
        return
    _check_date_format(files)
    inferred.time_formats = times.infer_formats(inferred.time_examples, given, place, _format_key(files))
    note = f"The times in {place} were read as a spreadsheet's days since 1900."
    if inferred.time_formats.serial and not given and note not in files.notes:
        files.notes.append(note)
    if inferred.time_formats.needs_order and not inferred.day_first:
        inferred.day_first = _day_orders(files, column, may_scan)


def _check_date_format(files: FileSet) -> None:
    pattern = times.strptime_pattern(files.settings.date_format)
    try:
        if pattern:
            files.opener.db.execute(resources.named_sql("files/look.date_format", pattern=pattern))
    except duckdb.InvalidInputException as error:
        cause = fmt.name(str(error).partition("\n")[0], 200)
        raise UsageError(
            f'{fmt.quoted(pattern)} is not a format ({cause}). Use {_STRPTIME}, or "epoch".',
            key=_format_key(files),
        ) from None


def _day_orders(files: FileSet, column: str, may_scan: bool) -> dict[int, bool]:
    """Whether the day comes first, in each file."""

    def query() -> str:
        return resources.named_sql("files/look.dates", rows=files.column_text(column), pattern=day_order.DATE)

    names = {number: table.name for number, table in files.with_rows.items()}
    dates = {table.name: list(table.values(column)) for table in files.with_rows.values()}
    for number, value in fetch(query, files) if may_scan else ():
        dates[names[number]].append(value)
    inferred = day_order.infer(dates, files.conventions, _format_key(files))
    return {number: inferred[name] for number, name in names.items()}
