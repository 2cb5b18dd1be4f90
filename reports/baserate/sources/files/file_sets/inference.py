"""Works out from a file set's values how it writes times and numbers, and the types in the user's SQL."""

from collections.abc import Collection

import duckdb

from baserate import formatting as fmt
from baserate import resources
from baserate.errors import SourceError, UsageError
from baserate.sources.files.columns import day_order, numbers, times
from baserate.sources.files.columns.formulas import Formula
from baserate.sources.files.file_sets import computed
from baserate.sources.files.file_sets.file_set import FileSet, fetch

_EXAMPLES = 40  # values from each file
_STRPTIME = 'the codes of strptime, as in "%d/%m/%Y %H:%M"'


def infer(files: FileSet, may_scan: bool = True) -> None:
    """Fills `files.inferred` from the first rows. With `may_scan`, all dates are read for their order."""
    settings, time = files.settings, files.settings.time_column
    derived_time = settings.derived_path(time) if time else None
    # Each step needs only those before it, and SQL that uses the time gets it parsed.
    if time and not derived_time:
        _infer_times(files, time, _examples(files, time), may_scan)
    for name, formula in settings.derived.items():
        _infer_uses(files, formula)
        _infer_marks(files, {use.column for use in formula.uses})
        files.inferred.derived_types[name] = computed.derived_types(files, name)
        if time and derived_time and derived_time.column == name:
            _infer_times(files, time, _examples(files, time), may_scan)
    for condition in settings.conditions:
        _infer_uses(files, condition)
    _infer_marks(files, files.number_columns)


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
    is_new = files.inferred.time_formats != before
    files.inferred.is_revised |= is_new
    return is_new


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


def _infer_uses(files: FileSet, formula: Formula) -> None:
    for use in formula.uses:
        values = _examples(files, use.column)
        types = (group.value(use.column).type for group in files.groups())
        is_text = use.implied == "subscripted" and "VARCHAR" in types
        use.check(values, is_text, files.names(1), formula.key)
        files.inferred.use_types[use] = use.type(values)


def _infer_marks(files: FileSet, among: Collection[str]) -> None:
    """Finds the decimal marks of those of these columns that are read as numbers."""
    values = {name: computed.first_values(files, name) for name in files.number_columns if name in among}
    counts = {role.column for role in files.settings.roles if role.name == "frequency"}
    for number, table in files.with_rows.items():
        own = {name: by_file[number] for name, by_file in values.items()}
        for column in own:
            mark = numbers.first_mark(table, column, own, files.conventions, column in counts)
            files.inferred.decimal_marks[number, column] = mark


def _examples(files: FileSet, column: str) -> list[str]:
    return [value for own in computed.first_values(files, column).values() for value in own[:_EXAMPLES]]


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
    dates = {names[number]: list(own) for number, own in computed.first_values(files, column).items()}
    for number, value in fetch(query, files) if may_scan else ():
        dates[names[number]].append(value)
    inferred = day_order.infer(dates, files.conventions, _format_key(files))
    return {number: inferred[name] for number, name in names.items()}
