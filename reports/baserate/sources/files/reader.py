"""Counts one source's files."""

from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path

import duckdb

from baserate import formatting as fmt
from baserate import resources
from baserate.count import limits
from baserate.count.counted import Counted
from baserate.count.plan import Plan
from baserate.count.query import Rows, counting_query
from baserate.count.reading import LabelMatch, Rejected
from baserate.errors import BaserateError
from baserate.sources.files import columns, conditions, rejects, view
from baserate.sources.files.conditions import Condition
from baserate.sources.files.conventions import Conventions
from baserate.sources.files.finding import LogFile
from baserate.sources.files.opening import Data, Opener
from baserate.sources.files.side import Side
from baserate.sources.files.table import Table, fold

_SMALL = 2_000_000  # bytes, of which the count itself is as quick as a probe


class FileReader:
    def __init__(
        self,
        db: duckdb.DuckDBPyConnection,
        plan: Plan,
        scratch: Path,
        log_conventions: Conventions,
        label_conventions: Conventions,
    ) -> None:
        """The reader adds to the conventions whatever tonight's files show."""
        self._db, self._plan, self._scratch = db, plan, scratch
        self._log_conventions, self._label_conventions = log_conventions, label_conventions
        self._opened: dict[tuple[bool, tuple[LogFile, ...]], Side] = {}
        self._counted: tuple[Side, Side | None] | None = None

    def count(self, files: Data, label_files: Sequence[LogFile] = ()) -> Counted:
        """Counts the rows of these files, with their labels."""
        log, labels = self._counted = self._open(files, label_files)
        others = [labels] if labels else []
        is_small = (
            sum(file.size for file in files) < _SMALL if isinstance(files, Sequence) else len(files) < 10_000
        )
        if not is_small:
            limits.probe(
                lambda query: log.fetch(
                    lambda: resources.named_sql("files/rows.read", rows=log.rows(), query=query)
                ),
                self._plan,
            )
        while True:
            counted = Counted(self._db, self._plan)
            log.fetch(lambda: f"insert into {Counted.table} by name {self._statement(log, labels)}", *others)
            if not self._improve(log):
                break
        limits.check_counted(counted)
        if malformed := [
            (number, table.malformed) for number, table in enumerate(log.tables) if table.malformed
        ]:
            self._db.execute(resources.named_sql("files/counted.add_malformed", malformed=malformed))
        counted.notes = [*(note for side in (log, *others) for note in _notes(side)), *self._unscored()]
        return counted

    def rejected(self, bad_actual: Collection[str], bad_predicted: Collection[str]) -> list[Rejected]:
        """The first rejected rows of the last count. The two sets hold the spellings that were refused."""
        assert self._counted
        return rejects.listed(self._plan, *self._counted, bad_actual, bad_predicted)

    def has_columns(self, file: LogFile) -> bool:
        """Whether the file has the columns that every file must have. A segment may be absent."""
        [table] = self._opener(is_log=True).peek([file])
        optional = {*self._plan.segments, *self._plan.separate}
        needed = [role.column for role in self._plan.roles if role.name not in optional]
        needed += [use.column for condition in self._conditions if condition for use in condition.uses]
        return table.is_empty or all(map(table.has, needed))

    def match_labels(self, files: Sequence[LogFile], label_files: Sequence[LogFile]) -> LabelMatch:
        log, labels = self._open(files, label_files)
        assert labels
        while True:
            [(ids, matched, rows, days, label_id, log_id, undated, feed)] = log.fetch(
                lambda: resources.sql("files/match", log=log.rows(), labels=labels.rows()), labels
            )
            if not log.learn_unread_times(undated or ()):
                break
        has_time = any(role.kind == "time" for role in labels.roles)
        by_day = {each["day"]: each["n"] for each in feed or ()} if has_time else {}
        return LabelMatch(ids, matched, rows, frozenset(days or ()), label_id, log_id, by_day)

    def statement(self, files: Data, label_files: Sequence[LogFile] = ()) -> str:
        return self._statement(*self._open(files, label_files))

    def rows_view_is_current(self) -> bool:
        """After a count. Making the view anew opens every Parquet file, which a usual night can skip."""
        return view.is_current(self._plan, list(self._tables(is_log=True).values()), self._log_conventions)

    def rows_view(self, files: Sequence[LogFile], ignore: Sequence[Path] = ()) -> str | None:
        """A SELECT of the rows in all the source's files; None if DuckDB alone cannot read them."""
        opener = self._opener(is_log=True)
        known = list(self._tables(is_log=True).values())
        try:
            tables = view.tables(self._plan, opener, files, known, ignore, self._log_conventions)
            if not tables:
                return None
            log = self._side(opener, tables, self._log_conventions.model_copy(deep=True), is_log=True)
            log.learn(scan=False)
            return view.select(self._plan, log, known, self._log_conventions)
        except BaserateError:  # a file that was not counted tonight must not fail the night
            return None

    @cached_property
    def _conditions(self) -> tuple[Condition | None, Condition | None]:
        labels = self._plan.labels
        given = {"where": self._plan.log.where, "labels.missing_where": labels and labels.missing_where}
        where, eligible = (
            conditions.parse(self._db, text, key) if text else None for key, text in given.items()
        )
        return where, eligible

    def _tables(self, is_log: bool) -> dict[LogFile, Table]:
        """The files that are open already: a night may count some of them again, together with others."""
        return {
            file: table
            for (of_log, files), side in self._opened.items()
            if of_log == is_log
            for file, table in zip(files, side.tables, strict=False)
        }

    def _opener(self, is_log: bool) -> Opener:
        plan = self._plan
        if not is_log and plan.labels:
            wanted = {fold(role.column) for role in self._plan.label_roles}
            return Opener(self._db, self._scratch, wanted, plan.labels.sheet, "labels.sheet")
        wanted = {fold(role.column) for role in self._plan.roles}
        wanted |= {fold(use.column) for condition in self._conditions if condition for use in condition.uses}
        return Opener(self._db, self._scratch, wanted, plan.log.sheet)

    def _side(self, opener: Opener, tables: list[Table], conventions: Conventions, is_log: bool) -> Side:
        plan = self._plan
        if not is_log and plan.labels:
            given = plan.labels.date_format, "labels.date_format"
            return Side(opener, tables, plan.label_roles, plan.timezone, given, conventions)
        given = plan.log.date_format, "date_format"
        return Side(opener, tables, plan.roles, plan.timezone, given, conventions, *self._conditions)

    def _open(self, files: Data, label_files: Sequence[LogFile]) -> tuple[Side, Side | None]:
        log = self._open_side(files, is_log=True)
        labels = self._open_side(label_files, is_log=False) if self._plan.labels else None
        sides = [log, labels] if labels else [log]
        # Whole numbers join much faster than their text.
        whole = all(side.has_whole_ids() for side in sides)
        for side in sides:
            side.text_ids = not whole
        return log, labels

    def _open_side(self, data: Data, is_log: bool) -> Side:
        key = (is_log, tuple(data) if isinstance(data, Sequence) else ())
        if not key[1] or key not in self._opened:
            opener = self._opener(is_log)
            conventions = self._log_conventions if is_log else self._label_conventions
            side = self._side(opener, opener.open(data, self._tables(is_log)), conventions, is_log)
            columns.check(side, conventions)
            columns.check_repeated(side)
            side.learn()
            if not is_log:
                rejects.check_labels(side, self._plan.max_rejected)
            self._opened[key] = side
        return self._opened[key]

    def _statement(self, log: Side, labels: Side | None) -> str:
        rows = Rows(log.rows(), True, log.selection.single_scores(log.batches()))
        return counting_query(self._plan, rows, Rows(labels.rows(), True) if labels else None)

    def _unscored(self) -> list[str]:
        """A row with a prediction is counted without its score, and so is not among the rejected."""
        if self._plan.threshold is not None or not self._plan.columns.score:
            return []
        [(rows,)] = self._db.execute(resources.named_sql("files/counted.unscored")).fetchall()
        said = f"{fmt.plural(rows, 'prediction')} without a usable score: left out of the figures on scores."
        return [said] if rows else []

    def _improve(self, log: Side) -> bool:
        """Look into the rows that the count could not use, and say whether another count would do better."""
        names = {fold(name) for table in {t.layout: t for t in log.tables}.values() for name in table.names}
        found = self._db.execute(
            resources.named_sql("files/counted.doubts", plan=self._plan, names=["", *sorted(names)])
        ).fetchall()
        copied = log.copy(number for number, _, _, may_be_no_row in found if may_be_no_row)
        if log.learn_unread_times([number for number, _, undated, _ in found if undated]) or copied:
            return True
        if found and not any(dated for _, dated, _, _ in found) and (error := log.unread_times()):
            raise error
        return False


def _notes(side: Side) -> list[str]:
    empty = [table.name for table in side.tables if table.is_empty]
    skipped = [f"Skipped {fmt.listing(empty)}: no rows."] if empty else []
    own = [note for table in side.tables for note in table.notes]
    more = [f"There are notes like these on {fmt.plural(len(own) - 5, 'more file')}."] if own[5:] else []
    return [*skipped, *own[:5], *more, *side.notes]
