"""Opens files for a stored view, which must read them where they lie, with DuckDB alone."""

import glob
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from baserate.sources.files.columns import day_order
from baserate.sources.files.columns.scan_groups import ScanGroup
from baserate.sources.files.content.compression import compression_of, first_bytes
from baserate.sources.files.content.copies import duckdb_can_open
from baserate.sources.files.content.signatures import PARQUET, WORKBOOKS
from baserate.sources.files.file_sets import inference
from baserate.sources.files.file_sets.file_set import FileSet
from baserate.sources.files.formats.opener import Opener
from baserate.sources.files.formats.table import Table
from baserate.sources.files.listing import folders
from baserate.sources.files.log_file import LogFile, escape_glob
from baserate.sources.files.messages import path_text

_MOST_SCANS = 20
_JSON_KEY = re.compile(rb'"[^"]*"\s*:')
_WORD = re.compile(rb"[\w\x80-\xff]+")


def opened(counted: FileSet, every: Sequence[LogFile]) -> FileSet | None:
    """All these files, or None if a view of them would lack some rows. `counted` holds those of this run."""
    tables = _tables(counted, every)
    files = FileSet(counted.opener, list(tables), counted.settings, counted.conventions.model_copy(deep=True))
    inference.infer(files, may_scan=False)
    files.tables = tables  # looking at a path or a derived column may have put a copy in a file's place
    needed = files.settings.for_days.columns
    has_needed = all(table.has(name) for table in files.with_rows.values() for name in needed)
    return files if has_needed and 0 < len(files.groups()) <= _MOST_SCANS else None


def groups_of(files: FileSet, globs: list[str] | None = None) -> list[ScanGroup]:
    """The scans for a view, with every column. They name each file, unless there are `globs` for them all."""
    return [
        files.with_derived(replace(group.with_names(group.first.names), view_paths=globs or _paths(group)))
        for group in files.groups()
    ]


def _tables(counted: FileSet, every: Sequence[LogFile]) -> list[Table]:
    """Every file as its first lines show it; or none, if DuckDB cannot read them all in place."""
    conventions = counted.conventions
    if unviewable := [table for table in counted.with_rows.values() if _needs_python(table)]:
        conventions.unviewable_file = path_text(unviewable[0].path or "")
    if any(path_text(file.path) == conventions.unviewable_file for file in every) or day_order.is_mixed(
        conventions
    ):
        return []
    known = {t.path: t for t in counted.tables if t.stored == t.path and not t.layout.is_tolerant}
    found = _peek_alike(counted.opener, [file for file in every if file.path not in known]) | known
    for file in every:
        table = found[file.path]
        is_in_place = table.stored == file.path and duckdb_can_open(file.path) and not _needs_python(table)
        if not (table.is_empty or is_in_place):
            return []
    return [_decompressed_by_name(found[file.path], file.path) for file in every]


def _needs_python(table: Table) -> bool:
    return table.is_workbook or table.is_irregular or bool(table.text and not table.text.is_plain)


def _peek_alike(opener: Opener, files: list[LogFile]) -> dict[Path | None, Table]:
    """A run must not parse a year of files, so of those that start alike only one is parsed."""
    signatures = {file: _signature(file.path) for file in files}
    examples = {signature: file for file, signature in signatures.items()}
    tables = dict(zip(examples, opener.peek(list(examples.values())), strict=True))
    # Under titles that are alike, the headers may differ.
    found = {
        file.path: opener.peek([file])[0] if tables[signature].layout.skip else tables[signature]
        for file, signature in signatures.items()
    }
    return {
        path: table if table.path == path else replace(table, path=path, stored=path)
        for path, table in found.items()
    }


def _signature(path: Path) -> object:
    """What text files have in common when they have one layout: their names, and their first row's shape."""
    start = first_bytes(path)
    first, second = [*start.split(b"\n", 2), b""][:2]
    if start.startswith((PARQUET, *WORKBOOKS)) or not second:
        return path
    if first.startswith(b'{"'):
        first, second = b"".join(_JSON_KEY.findall(first)), first
    return compression_of(path), first, _WORD.sub(b"a", second)


def _decompressed_by_name(table: Table, path: Path) -> Table:
    """If the suffix tells the compression, DuckDB may go by it. One glob then fits old and new files."""
    if table.layout.compression != {".gz": "gz", ".zst": "zst"}.get(path.suffix):
        return table
    return replace(table, layout=replace(table.layout, compression="by name"))


def _paths(group: ScanGroup) -> list[str]:
    return [escape_glob(table.path) for table in group.tables.values() if table.path]


def globs_of(patterns: Sequence[Path], tables: Sequence[Table]) -> list[str] | None:
    """The source's own globs, if DuckDB would find just these files with them. They outlast a rotation."""
    if any(table.table_columns for table in tables):  # a glob would later find its deleted rows too
        return None
    globs, reached = [], []
    for pattern in map(folders.absolute, patterns):
        root, rest = folders.split_glob(pattern)
        if root.is_dir() and not rest:
            suffixes = {table.path.suffix for table in tables if table.path}
            rest = f"**/*{suffixes.pop() if len(suffixes) == 1 else ''}"
        found = glob.glob(rest, root_dir=root, recursive=True, include_hidden=True) if rest else [""]  # noqa: PTH207
        if found := [name for name in found if (root / name).is_file()]:
            globs.append(str(Path(escape_glob(root), rest)))
            reached += [root / name for name in found]
    has_empty_parquet = any(table.is_empty and table.layout.format == "parquet" for table in tables)
    return globs if sorted(reached) == [table.path for table in tables] and not has_empty_parquet else None
