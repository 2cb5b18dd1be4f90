"""Writes the SELECTs for the views that lead an analyst from a count to the rows behind it."""

import hashlib
from collections.abc import Collection, Sequence

from baserate import resources
from baserate.count.plan import Plan
from baserate.count.query import Listing, Rows, listing_query
from baserate.sources.files import in_place
from baserate.sources.files.columns.expressions import macro
from baserate.sources.files.columns.scan_groups import ScanGroup
from baserate.sources.files.file_sets.file_set import FileSet
from baserate.sources.files.file_sets.labels import LabelledLog
from baserate.sources.files.formats.table import fold
from baserate.sources.files.log_file import LogFile
from baserate.sources.location import RowViews

# The columns that the view of cases has besides the segments. A log's own gets `log_` before such a name.
_OF_CASES = ("model", "actual", "predicted", "n", "provisional", "label_age", "file")


def row_views(
    plan: Plan,
    counted: LabelledLog,
    files: Sequence[LogFile],
    label_files: Sequence[LogFile],
    repaired: Collection[LogFile],
) -> RowViews:
    """The SELECTs of all these files. `counted` holds those that this run has opened.

    The cases must be just those that were counted, so they leave out a log file that had to be `repaired`.
    """
    conventions = counted.log.conventions
    conventions.view_fingerprint = None
    if not (log := in_place.opened(counted.log, files)):
        return RowViews()
    globs = in_place.globs_of(plan.log.path or [], log.tables) if len(log.groups()) == 1 else None
    groups = in_place.groups_of(log, globs)
    rows = log.projection.dated_rows((group, _row_columns(plan, group)) for group in groups)
    if len(plain := [file for file in files if file not in repaired]) < len(files):
        log, globs = in_place.opened(counted.log, plain), None
    labels = counted.labels and in_place.opened(counted.labels, label_files)
    has_labels = not plan.labels or (labels and set(label_files).isdisjoint(repaired))
    can_list = has_labels and not plan.tasks.has_tags  # tags are told apart in Python
    cases = _cases(plan, LabelledLog(log, labels), globs) if log and can_list else None
    conventions.view_fingerprint = _fingerprint(plan, counted.log) if globs else None
    return RowViews(resources.named_sql("files/rows.view", rows=rows), cases)


def is_current(plan: Plan, counted: FileSet) -> bool:
    """Whether the stored views read a glob, and these files are like the ones that they were made for."""
    return counted.conventions.view_fingerprint == _fingerprint(plan, counted)


def _fingerprint(plan: Plan, counted: FileSet) -> str:
    kinds = {
        repr((table.layout, table.path and table.path.suffix, table.stored == table.path))
        for table in counted.tables
    }
    settings = plan.name, plan.roles, plan.timezone, plan.log.path, plan.log.where, plan.log.date_format
    more = (
        plan.targets,
        plan.threshold,
        plan.past_thresholds,
        sorted(plan.log.derived.items()),
        counted.inferred.time_formats,
    )
    return hashlib.sha256(repr((sorted(kinds), settings, more)).encode()).hexdigest()


def _cases(plan: Plan, files: LabelledLog, globs: list[str] | None) -> Listing:
    """Each prediction as the counting query sees it, with its file and the log's own columns."""
    groups = in_place.groups_of(files.log, globs)
    taken = [*_OF_CASES, *plan.segments.values(), *plan.separate.values()]
    own = [{"file": "filename"} | _own_columns(plan, group, taken) for group in groups]
    # They pass through the query by number, since they may have the names of its own columns.
    names = {fold(name): name for columns in own for name in columns}
    numbered = {folded: f"own_{i}" for i, folded in enumerate(names)}
    more = [{numbered[fold(name)]: sql for name, sql in columns.items()} for columns in own]
    projection, labels, text_ids = files.log.projection, files.labels, files.text_ids
    log = Rows(projection.rows(groups, text_ids, more=more), True, projection.single_scores(groups))
    label_rows = Rows(labels.projection.rows(in_place.groups_of(labels), text_ids), True) if labels else None
    return listing_query(plan, log, label_rows, {numbered[folded]: name for folded, name in names.items()})


def _row_columns(plan: Plan, group: ScanGroup) -> dict[str, str]:
    """The columns that the counts have first, as they are logged; then all the others."""
    roles = {role.name: role.column for role in plan.roles}
    found = {} if plan.columns.models else {"model": resources.literal(plan.name)}
    for role, name in {"model": "model", **plan.segments, **plan.separate}.items():
        if role in roles:
            found[name] = macro("trimmed", group.text(roles[role]))
    found |= {name: group.text(roles[role]) for role, name in _label_names(plan).items() if role in roles}
    found["file"] = "filename"
    return found | _own_columns(plan, group, found)


def _label_names(plan: Plan) -> dict[str, str]:
    return {"actual": "actual"} | ({} if plan.columns.models else {"predicted_0": "predicted"})


def _own_columns(plan: Plan, group: ScanGroup, taken: Collection[str]) -> dict[str, str]:
    """The log's columns, with numbers as numbers. One that is shown under its own name is not repeated."""
    names = plan.segments | plan.separate | _label_names(plan) | {"frequency": "n"}
    shown = {(fold(role.column), fold(names.get(role.name, role.name))) for role in plan.roles}
    numeric = {fold(role.column): role.column for role in plan.roles if role.kind in ("number", "score")}
    paths = [role.column for role in plan.roles if group.first.inner_path(role.column)]
    taken, found = {"day", "moment", *map(fold, taken)}, {}
    for name in [*group.first.names, *paths, *group.derived]:
        if fold(name) in taken and (fold(name), fold(name)) in shown:
            continue
        value = group.value(name)
        needs_parsing = fold(name) in numeric and value.type == "VARCHAR"
        found[f"log_{name}" if fold(name) in taken else name] = (
            group.number(numeric[fold(name)]) if needs_parsing else value.sql
        )
    return found
