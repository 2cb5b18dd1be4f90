"""Writes the view that leads an analyst from a count to the rows behind it."""

import glob
import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from baserate import resources
from baserate.count.plan import Plan
from baserate.sources.files import columns, day_order, expressions, finding, opening, packing, scans
from baserate.sources.files.conventions import Conventions
from baserate.sources.files.expressions import macro
from baserate.sources.files.finding import LogFile
from baserate.sources.files.opening import Opener
from baserate.sources.files.selecting import Batch
from baserate.sources.files.side import Side
from baserate.sources.files.table import Table, fold

_MOST_SCANS = 20
_KEY = re.compile(rb'"[^"]*"\s*:')
_WORD = re.compile(rb"[\w\x80-\xff]+")


def tables(
    plan: Plan,
    opener: Opener,
    files: Sequence[LogFile],
    opened: Sequence[Table],
    ignore: Sequence[Path],
    conventions: Conventions,
) -> list[Table]:
    """Every file of the source, as its first lines show it; or none, if the view would lack some rows."""
    conventions.view_fingerprint = None
    if foreign := next(
        (table.path for table in opened if not table.is_empty and not _is_portable(table)), None
    ):
        conventions.unviewable_file = str(foreign)
    every = finding.find_files(plan.log.path or [file.path for file in files], ignore)[0]
    if any(str(file.path) == conventions.unviewable_file for file in every) or day_order.is_mixed(
        conventions
    ):
        return []
    known = {table.path: table for table in opened if table.stored == table.path}
    found = _peek_alike(opener, [file for file in every if file.path not in known]) | known
    shown = [found[file.path] for file in every]
    is_readable = all(table.is_empty or _is_readable(table) for table in shown)
    return list(map(_unpacked_by_name, shown)) if is_readable else []


def is_current(plan: Plan, opened: Sequence[Table], conventions: Conventions) -> bool:
    """Whether the stored view reads a glob that takes these files in, as it took the earlier ones."""
    return conventions.view_fingerprint == _shape(plan, opened)


def select(plan: Plan, log: Side, opened: Sequence[Table], conventions: Conventions) -> str | None:
    parts = log.batches()
    needed = [column for column, key in columns.wanted(log).items() if key in ("columns.time", "where")]
    if not 0 < len(parts) <= _MOST_SCANS or not all(
        t.has(name) for t in log.full.values() for name in needed
    ):
        return None
    for part in parts:
        part.glob = [scans.exactly(table.path) for table in part.tables.values() if table.path]
    if len(parts) == 1 and (globs := _globs(plan.log.path or [], log.tables)):
        parts[0].glob = globs
        conventions.view_fingerprint = _shape(plan, opened)
    rows = log.selection.timed(parts, lambda part: _columns(plan, log, part))
    return resources.named_sql("files/rows.view", rows=rows)


def _shape(plan: Plan, tables: Sequence[Table]) -> str:
    kinds = {
        repr((table.layout, table.path and table.path.suffix, table.stored == table.path)) for table in tables
    }
    settings = plan.roles, plan.timezone, plan.log.path, plan.log.where, plan.log.date_format
    return hashlib.sha256(repr((sorted(kinds), settings)).encode()).hexdigest()


def _peek_alike(opener: Opener, files: list[LogFile]) -> dict[Path | None, Table]:
    """A night must not parse a year of files, so of those that start alike only one is looked into."""
    starts = {file: _start(file.path) for file in files}
    models = {start: file for file, start in starts.items()}
    tables = dict(zip(models, opener.peek(list(models.values())), strict=True))
    # Under titles that are alike, the headers may differ.
    found = {
        file.path: opener.peek([file])[0] if tables[start].layout.skip else tables[start]
        for file, start in starts.items()
    }
    return {
        path: table if table.path == path else replace(table, path=path, stored=path)
        for path, table in found.items()
    }


def _start(path: Path) -> object:
    """What text files have in common when they have one layout: their names, and their first row's shape."""
    start = packing.first_bytes(path)
    first, second = [*start.split(b"\n", 2), b""][:2]
    if start.startswith((b"PAR1", *opening.WORKBOOKS)) or not second:
        return path
    if first.startswith(b'{"'):
        first, second = b"".join(_KEY.findall(first)), first
    return packing.compression(path), first, _WORD.sub(b"a", second)


def _unpacked_by_name(table: Table) -> Table:
    """Then a log's older, compressed files and its newer ones fit one glob."""
    assert table.path
    if table.layout.compression != {".gz": "gzip", ".zst": "zstd"}.get(table.path.suffix, "none"):
        return table
    return replace(table, layout=replace(table.layout, compression="auto"))


def _is_portable(table: Table) -> bool:
    return not table.is_foreign and table.writer != "excel"


def _is_readable(table: Table) -> bool:
    assert table.path
    is_own = table.stored == table.path and _is_portable(table)
    return is_own and opening.is_reachable(table.path, table.layout.compression)


def _globs(patterns: Sequence[Path], tables: Sequence[Table]) -> list[str] | None:
    """The source's own globs, if DuckDB would find just these files with them. They outlast a rotation."""
    globs, reached = [], []
    for pattern in map(finding.absolute, patterns):
        root, rest = finding.split_glob(pattern)
        if root.is_dir() and not rest:
            suffixes = {table.path.suffix for table in tables if table.path}
            rest = f"**/*{suffixes.pop() if len(suffixes) == 1 else ''}"
        found = glob.glob(rest, root_dir=root, recursive=True, include_hidden=True) if rest else [""]  # noqa: PTH207
        if found := [name for name in found if (root / name).is_file()]:
            globs.append(str(Path(scans.exactly(root), rest)))
            reached += [root / name for name in found]
    is_same = sorted(reached) == [table.path for table in tables]
    return (
        globs
        if is_same and not any(table.is_empty and table.layout.format == "parquet" for table in tables)
        else None
    )


def _columns(plan: Plan, log: Side, part: Batch) -> dict[str, str]:
    """The counts' own columns first, then the file's others, with numbers as numbers."""
    roles = {role.name: role.column for role in plan.roles}
    found = {} if plan.columns.models else {"model": resources.literal(plan.name)}
    for role, name in {"model": "model", **plan.segments, **plan.separate}.items():
        if role in roles:
            found[name] = macro("trimmed", expressions.text(part.value(roles[role])))
    spelled = {"actual": "actual"} | ({} if plan.columns.models else {"predicted_0": "predicted"})
    found |= {
        name: expressions.text(part.value(roles[role])) for role, name in spelled.items() if role in roles
    }
    found["file"] = "filename"
    taken = {"day", "moment", *map(fold, found)}
    shown = {
        (fold(column), fold({**plan.segments, **plan.separate, **spelled}.get(role, role)))
        for role, column in roles.items()
    }
    figures = {fold(role.column): role.column for role in plan.roles if role.kind in ("number", "score")}
    for name in part.first.names:
        if fold(name) in taken and (fold(name), fold(name)) in shown:
            continue
        value = part.value(name)
        is_figure = fold(name) in figures and value.type == "VARCHAR"
        found[f"log_{name}" if fold(name) in taken else name] = (
            part.number(figures[fold(name)]) if is_figure else value.sql
        )
    return found
