"""Checks label files, and joins them to the log."""

from collections.abc import Callable
from dataclasses import dataclass

from baserate import formatting as fmt
from baserate import resources
from baserate.count.faults import FEWEST_REJECTED
from baserate.count.query import Rows
from baserate.count.reading import LabelMatch
from baserate.errors import SourceError
from baserate.sources.files.file_sets import inference
from baserate.sources.files.file_sets.file_set import Fetched, FileSet, fetch
from baserate.sources.files.formats.table import fold


@dataclass(frozen=True)
class LabelledLog:
    """The files that one query reads: the log's, and those of its labels if they are kept apart."""

    log: FileSet
    labels: FileSet | None
    log_ids: str | None = None  # a SELECT from the `IdIndex`, in place of the log's rows

    @property
    def file_sets(self) -> list[FileSet]:
        """The log, and then the labels."""
        return [self.log, self.labels] if self.labels else [self.log]

    @property
    def text_ids(self) -> bool:
        """Whether ids must be compared as text. Where all are whole numbers, those join much faster."""
        return bool(self.log_ids) or not all(
            group.value(role.column).is_whole
            for files in self.file_sets
            for role in files.settings.roles
            if role.kind == "id"
            for group in files.groups()
        )

    def log_rows(self) -> Rows:
        """The log's rows, for the counting query."""
        if self.log_ids:
            return Rows(self.log_ids, True)
        log = self.log
        return Rows(log.rows(self.text_ids), True, log.projection.single_scores(log.groups()))

    def label_rows(self) -> Rows | None:
        """The labels' rows, with ids in the same form as the log's."""
        return Rows(self.labels.rows(self.text_ids), from_files=True) if self.labels else None

    def fetch(self, write_query: Callable[[], str]) -> Fetched:
        """Runs a query that reads both."""
        return fetch(write_query, *self.file_sets)


def match(files: LabelledLog, rows_a_line: int) -> LabelMatch:
    """How the labels meet the log, in which each line stands for so many predictions."""
    assert files.labels

    def query() -> str:
        log, labels = files.log_rows(), files.label_rows()
        return resources.sql("files/match", log=log, labels=labels, is_index=bool(files.log_ids))

    while True:
        [(ids, matched, rows, days, label_id, log_id, undated, feed)] = files.fetch(query)
        if not inference.infer_from_unread_times(files.log, undated or ()):
            break
    by_day = {each["day"]: each["n"] for each in feed or ()} if files.labels.settings.time_column else {}
    met = {each["day"]: each["n"] * rows_a_line for each in days or ()}
    return LabelMatch(ids, matched, rows, frozenset(met), label_id, log_id, by_day, met)


def check_labels(labels: FileSet, max_rejected: float) -> None:
    """Labels that cannot be used are in no count, so they get a note; or an error, past `max_rejected`."""
    found = _count_labels(labels)
    read, no_id, no_time = (sum(row[place] for row in found) for place in (1, 2, 3))
    if read and no_time == read:
        inference.refuse_unread_times(labels)
    malformed = sum(table.malformed.count for table in labels.tables)
    faulty = {number for number, _, without_id, without_time, _ in found if without_id or without_time}
    names = fmt.listing(
        table.name + (f" (line {table.malformed.first[0][0]:,})" if table.malformed.count else "")
        for number, table in enumerate(labels.tables)
        if table.malformed.count or number in faulty
    )
    if lost := malformed + no_id:
        counts = {"malformed": malformed, "without an id": no_id}
        causes = fmt.listing(f"{fmt.count(n)} {cause}" for cause, n in counts.items() if n)
        share = f"{fmt.count(lost)} of {fmt.plural(read + malformed, 'label')}"
        sentence = f"{share} in {names} cannot be used: {causes}."
        is_over = lost > max(1, max_rejected * (read + malformed)) or lost == read + malformed
        if is_over or _has_bad_file(labels, found, max_rejected):
            raise SourceError(
                f"{sentence} Fix the rows, or raise `max_rejected`.", key=labels.settings.place_key
            )
        labels.notes.append(sentence)
    if no_time:
        labels.notes.append(
            f"No usable time is given for {fmt.plural(no_time, 'label')} in {names}. Any other label "
            "for the same id goes before such a one."
        )


def _has_bad_file(labels: FileSet, found: Fetched, max_rejected: float) -> bool:
    """Whether one file is over the limit by itself, which a long history of good ones would hide."""
    by_number = {number: (read, no_id) for number, read, no_id, *_ in found}
    for number, table in enumerate(labels.tables):
        read, no_id = by_number.get(number, (0, 0))
        malformed = table.malformed.count
        if no_id + malformed >= FEWEST_REJECTED and no_id + malformed > max_rejected * (read + malformed):
            return True
    return False


def disagreements(labels: FileSet, changed: list[int]) -> list[str]:
    """A note on the ids to which files give different labels, where one of those files has changed."""
    found = fetch(lambda: resources.sql("files/disagreements", labels=labels.rows(), changed=changed), labels)
    return [
        f"The label files disagree on {fmt.plural(n, 'id')}, such as {fmt.quoted(example)}, for which "
        f"{labels.tables[winner].name} overrules {labels.tables[loser].name}. Without `labels.time`, the "
        "file that was modified last wins."
        for n, example, winner, loser in found
    ]


def _count_labels(labels: FileSet) -> Fetched:
    """The result of `look.labels`, once blank rows and repeated headers are gone and all times are known."""
    header = fold(labels.settings.roles[0].column)
    while True:
        found = fetch(
            lambda: resources.named_sql("files/look.labels", rows=labels.rows(), header=header), labels
        )
        cleaned = labels.clean(number for number, _, no_id, _, headers in found if no_id or headers)
        undated = [number for number, _, _, no_time, _ in found if no_time]
        if not inference.infer_from_unread_times(labels, undated) and not cleaned:
            return found
