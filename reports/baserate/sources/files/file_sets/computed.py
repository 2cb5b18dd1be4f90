"""Looks at the columns that only a query can show: paths into cells, and derived columns."""

from baserate import formatting as fmt
from baserate import resources
from baserate.sources import paths
from baserate.sources.files.columns import cells
from baserate.sources.files.columns.scan_groups import union
from baserate.sources.files.file_sets.file_set import Fetched, FileSet, fetch
from baserate.sources.files.formats.table import HEAD_ROWS
from baserate.sources.paths import ColumnPath


def first_values(files: FileSet, name: str) -> dict[int, list[str]]:
    """The first values of any column that are not blank, by the number of their file."""
    found, known = {}, files.inferred.first_values
    alike: dict[int, int] = {}  # files of one layout may share one file's first rows
    for number, table in files.with_rows.items():
        if not (files.settings.derived_path(name) or table.inner_path(name)):
            found[number] = table.values(name)
            continue
        example = alike.setdefault(id(table.head), number)
        if (example, name) not in known:
            known[example, name] = _read_first_values(files, example, name)
        found[number] = known[example, name]
    return found


def derived_types(files: FileSet, name: str) -> dict[int, str]:
    """A derived column's type in each file. It needs those of the derived columns before it."""
    formula = files.settings.derived[name]

    def type_in(number: int) -> str:
        def query() -> str:
            [group] = files.groups([number])
            value = files.projection.formula(group, formula)
            return resources.named_sql("files/look.type", value=value, scan=group.scan)

        return str(fetch(query, files)[0][1])

    types = [(group.tables, type_in(min(group.tables))) for group in files.groups()]
    return {number: kind for numbers, kind in types for number in numbers}


def check_path(files: FileSet, name: str, key: str) -> None:
    """Refuses a path that finds nothing in these files, unless it has found something in earlier ones."""
    of_files = (table.inner_path(name) for table in files.with_rows.values())
    path = files.settings.derived_path(name) or next(filter(None, of_files), None)
    if not (path and path.steps and files.with_rows):
        return
    seen = files.conventions.seen_columns
    if _some_cells(files, name):
        seen.add(name)
        return
    if name not in seen and (cause := _dead_end(files, name, path)):
        raise paths.no_match(name, files.names(2), cause, key)
    files.notes.append(f"{fmt.quoted(name)} finds nothing in {files.names(5)}, so it is empty in those rows.")


def _dead_end(files: FileSet, name: str, path: ColumnPath) -> str | None:
    """Why the path goes no further than it does. None if what it leads to is there, but empty."""
    for steps in reversed(range(len(path.steps))):
        reached = path.shortened(steps)
        if found := _some_cells(files, str(reached)):
            columns = next(iter(files.with_rows.values())).names
            return paths.dead_end(name, reached, found, path.steps[steps], columns)
    return None


def _some_cells(files: FileSet, name: str) -> list[str]:
    """The first values in any of the files, with lists and objects as JSON."""

    def query() -> str:
        groups = [group.with_names([name]) for group in files.groups()]
        return _first(union((group, {"value": cells.as_json(group.value(name))}) for group in groups))

    return _values(fetch(query, files))


def _read_first_values(files: FileSet, number: int, name: str) -> list[str]:
    def query() -> str:
        groups = files.groups([number])
        return _first(union((group, {"value": group.text(name)}) for group in groups))

    return _values(fetch(query, files))


def _first(rows: str) -> str:
    return resources.named_sql("files/look.first_values", scan=f"({rows})", column="value", most=HEAD_ROWS)


def _values(found: Fetched) -> list[str]:
    return [value for (value,) in found]
