"""Erases a target from a working copy of the store: its counts, and then every text that names it."""

import re
from dataclasses import dataclass, field

from baserate.store.catalog import tables_with
from baserate.store.connection import Store
from baserate.store.forget import cursors, findings, weights
from baserate.store.forget.counts import ErasedCounts, erase_counts
from baserate.store.forget.mentions import Mentions, Name
from baserate.store.forget.target import Target, counted_names, own_names, sources_in_scope, sources_with
from baserate.store.queries import row_views, views

# These, and the tables with a model, are amended. Any other loses the rows whose text names the target.
_AMENDED = {"sources", "spellings", "cursors", "days"}
_SQL_STRING = re.compile(r"'((?:[^']|'')*)'")


@dataclass(frozen=True)
class ErasedSource:
    """What one source lost."""

    name: str
    counts: ErasedCounts = field(default_factory=ErasedCounts)
    findings: int = 0
    paths: list[str] = field(default_factory=list)  # of log files, which held the name


@dataclass(frozen=True)
class Erasure:
    """What the store lost."""

    sources: list[ErasedSource]
    mentions: Mentions  # finds the target in a text
    still_named_in: list[str]  # the sources in which the same name stands for something that stays


def erase(store: Store, target: Target) -> Erasure:
    """Erases the target's rows and all that names them. Raises if the store has none.

    The caller measures the affected days again, publishes the views, and rewrites the file.
    """
    having, everyone = sources_with(store, target), sources_in_scope(store, Target())
    others = [source for source in sources_in_scope(store, target) if source not in having]
    own = {name for source in having for name in own_names(store, source, target)}
    erased, vanished = [], set[Name]()
    for source in having:
        result, names = _erase_source(store, source, target)
        erased.append(result)
        vanished |= names
    for source in others:
        if found := _erase_passing_mentions(store, source, own):
            erased.append(ErasedSource(source, findings=found))
    staying = {name for source in everyone for name in counted_names(store, source)}
    findings.erase_headlines(store, Mentions(own | vanished, staying, target.day))
    if target.day and having == everyone:
        # The next night then follows on from the one before.
        store.run("reports.forget_report", date=target.day)
    unique = {name for name in own if name.is_distinctive and name.text not in {n.text for n in staying}}
    _erase_rows_naming(store, "deliveries", ["recipient"], Mentions(unique, staying).are_in, None)
    in_reports = Mentions(
        own, {name for source in having for name in counted_names(store, source)}, target.day
    )
    return Erasure(erased, in_reports, _sources_naming(store, own))


def _erase_source(store: Store, source: str, target: Target) -> tuple[ErasedSource, set[Name]]:
    """Erases the target from one source. Also returns the names that only the erased rows had."""
    own, before = own_names(store, source, target), counted_names(store, source)
    weighing = weights.weighing_of(store, source)
    # Before the counts, whose erasure would take along the findings that the other records refer to.
    found = findings.erase_findings(store, source, names=own, night=target.day, every=target.is_whole_source)
    counts = erase_counts(store, source, target)
    staying = counted_names(store, source)
    names = own | (before - staying)
    if target.is_whole_source:
        views.drop(store, source)
        return ErasedSource(source, counts, len(found)), names
    found |= findings.erase_findings(
        store, source, names=names, mentions=Mentions(names, staying, target.day)
    )
    if weighing:
        weights.weigh_again(store, source, weighing)
    is_named = cursors.path_naming(store, source, Mentions(own, staying))
    amended = _AMENDED | tables_with(store, "source", "model").keys()
    for table, columns in tables_with(store, "source").items():
        if table not in amended:
            _erase_rows_naming(store, table, columns, is_named, source)
    paths = cursors.amend_cursors(store, source, counts.days, is_named)
    _erase_row_views(store, source, is_named)
    return ErasedSource(source, counts, len(found), paths), names


def _erase_passing_mentions(store: Store, source: str, names: set[Name]) -> int:
    """Erases the findings that name the target in a source that has none of its rows."""
    staying = counted_names(store, source)
    taken = {name.text for name in staying} | {source}
    clear = [name for name in names if name.is_distinctive and name.text not in taken]
    return len(findings.erase_findings(store, source, mentions=Mentions(clear, staying)))


def _erase_rows_naming(
    store: Store, table: str, columns: list[str], is_named: cursors.Naming, source: str | None
) -> None:
    place = {"table": table, "columns": columns, "source": source}
    if columns and (texts := [text for (text,) in store.rows("forget.texts", **place) if is_named(text)]):
        store.run("forget.rows_with_texts", texts=texts, **place)


def _erase_row_views(store: Store, source: str, is_named: cursors.Naming) -> None:
    """Drops the views of the log's rows if their SQL names the target, in a file's path or as a model."""
    for ending in row_views.ROW_VIEWS:
        for (text,) in store.rows("forget.view", name=source + ending):
            if any(is_named(each.replace("''", "'")) for each in _SQL_STRING.findall(text)):
                row_views.drop(store, source, [ending])
                cursors.renew_rows_view(store, source)


def _sources_naming(store: Store, names: set[Name]) -> list[str]:
    """The sources that still have one of the names in any table, if only as part of a longer text."""
    found = {
        source
        for name in names
        if name.is_distinctive
        for (source,) in store.rows(
            "forget.sources_with_text", tables=tables_with(store, "source"), text=name.text
        )
    }
    return sorted(found)
