"""Writes the view that leads an analyst from a count to the rows behind it."""

import glob
import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from baserate import resources
from baserate.count.plan import Plan
from baserate.sources.files import day_order, formats, inference, listing, scans
from baserate.sources.files.compression import compression_of, first_bytes
from baserate.sources.files.conventions import Conventions
from baserate.sources.files.copies import duckdb_can_open
from baserate.sources.files.expressions import macro
from baserate.sources.files.file_set import FileSet
from baserate.sources.files.listing import LogFile
from baserate.sources.files.messages import path_text
from baserate.sources.files.scan_groups import ScanGroup
from baserate.sources.files.signatures import PARQUET, WORKBOOKS
from baserate.sources.files.table import Table, fold

_MOST_SCANS = 20
_JSON_KEY = re.compile(rb'"[^"]*"\s*:')
_WORD = re.compile(rb"[\w\x80-\xff]+")


def rows_view(plan: Plan, counted: FileSet, files: Sequence[LogFile], ignore: Sequence[Path]) -> str | None:
    """The view's SELECT, or None if it would lack some rows. `counted` holds the files of this run."""
    conventions = counted.conventions
    conventions.view_fingerprint = None
    every, _ = listing.find_files(plan.log.path or [file.path for file in files], ignore)
    tables = _tables(counted, every)
    log = FileSet(counted.opener, list(tables), counted.settings, conventions.model_copy(deep=True))
    inference.infer(log, may_scan=False)
    log.tables = tables  # looking at a path or a derived column may have put a copy in a file's place
    groups = [
        replace(group.with_names(group.first.names), view_paths=_paths(group)) for group in log.groups()
    ]
    needed = log.settings.for_days.columns
    has_needed = all(table.has(name) for table in log.with_rows.values() for name in needed)
    if not 0 < len(groups) <= _MOST_SCANS or not has_needed:
        return None
    if len(groups) == 1 and (globs := _globs(plan.log.path or [], log.tables)):
        groups = [replace(groups[0], view_paths=globs)]
        conventions.view_fingerprint = _fingerprint(plan, counted.tables)
    groups = [log.with_derived(group) for group in groups]
    rows = log.projection.dated_rows((group, _columns(plan, group)) for group in groups)
    return resources.named_sql("files/rows.view", rows=rows)


def is_current(plan: Plan, counted: Sequence[Table], conventions: Conventions) -> bool:
    """Whether the stored view reads a glob, and these files are like the ones that it was made for."""
    return conventions.view_fingerprint == _fingerprint(plan, counted)


def _fingerprint(plan: Plan, tables: Sequence[Table]) -> str:
    kinds = {
        repr((table.layout, table.path and table.path.suffix, table.stored == table.path)) for table in tables
    }
    settings = plan.roles, plan.timezone, plan.log.path, plan.log.where, plan.log.date_format
    derived = sorted(plan.log.derived.items())
    return hashlib.sha256(repr((sorted(kinds), settings, *derived)).encode()).hexdigest()


def _tables(counted: FileSet, every: list[LogFile]) -> list[Table]:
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


def _peek_alike(opener: formats.Opener, files: list[LogFile]) -> dict[Path | None, Table]:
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
    return [scans.escape_glob(table.path) for table in group.tables.values() if table.path]


def _globs(patterns: Sequence[Path], tables: Sequence[Table]) -> list[str] | None:
    """The source's own globs, if DuckDB would find just these files with them. They outlast a rotation."""
    globs, reached = [], []
    for pattern in map(listing.absolute, patterns):
        root, rest = listing.split_glob(pattern)
        if root.is_dir() and not rest:
            suffixes = {table.path.suffix for table in tables if table.path}
            rest = f"**/*{suffixes.pop() if len(suffixes) == 1 else ''}"
        found = glob.glob(rest, root_dir=root, recursive=True, include_hidden=True) if rest else [""]  # noqa: PTH207
        if found := [name for name in found if (root / name).is_file()]:
            globs.append(str(Path(scans.escape_glob(root), rest)))
            reached += [root / name for name in found]
    has_empty_parquet = any(table.is_empty and table.layout.format == "parquet" for table in tables)
    return globs if sorted(reached) == [table.path for table in tables] and not has_empty_parquet else None


def _columns(plan: Plan, group: ScanGroup) -> dict[str, str]:
    """The columns that the counts have first, then all the others, with numbers as numbers."""
    roles = {role.name: role.column for role in plan.roles}
    segments = {**plan.segments, **plan.separate}
    labels = {"actual": "actual"} | ({} if plan.columns.models else {"predicted_0": "predicted"})
    found = {} if plan.columns.models else {"model": resources.literal(plan.name)}
    for role, name in {"model": "model", **segments}.items():
        if role in roles:
            found[name] = macro("trimmed", group.text(roles[role]))
    found |= {name: group.text(roles[role]) for role, name in labels.items() if role in roles}
    found["file"] = "filename"
    taken = {"day", "moment", *map(fold, found)}
    shown = {(fold(column), fold((segments | labels).get(role, role))) for role, column in roles.items()}
    numeric = {fold(role.column): role.column for role in plan.roles if role.kind in ("number", "score")}
    paths = [column for column in roles.values() if group.first.inner_path(column)]
    for name in [*group.first.names, *paths, *group.derived]:
        if fold(name) in taken and (fold(name), fold(name)) in shown:
            continue
        value = group.value(name)
        needs_parsing = fold(name) in numeric and value.type == "VARCHAR"
        found[f"log_{name}" if fold(name) in taken else name] = (
            group.number(numeric[fold(name)]) if needs_parsing else value.sql
        )
    return found
