"""Writes a `Selection` as a query on the public views, for a person to read and run."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

import duckdb

from baserate import formatting as fmt
from baserate import resources
from baserate.count.plan import Plan
from baserate.data.keys import NO_ANSWER
from baserate.data.selection import Days, Selection
from baserate.store import set_aside
from baserate.store.connection import Store
from baserate.store.queries import row_views
from baserate.store.settings import counting_settings
from baserate.store.state import State, stored_days

_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_UNLISTED = "These are counts: the rows cannot all be read from the log's files."
_ANY_AGE = "They include the labels that came later than those that the finding counts."
_OUTDATED = "Some of these days were counted under earlier settings."
_WEIGHTED = "The finding's figures weigh these rows."


@dataclass(frozen=True)
class QueryWriter:
    """Writes the queries of one source."""

    store: Store
    plan: Plan
    state: State
    _can_read: dict[str, bool] = field(default_factory=dict)  # by view

    def query(self, s: Selection) -> str | None:
        """The SQL; None if no view has what it takes."""
        left_out = frozenset(day for day in s.days.left_out | self._incomplete if _is_in(day, s.days))
        s = replace(s, days=s.days._replace(left_out=left_out))
        notes = [s.note, _OUTDATED * _touches(s.days, self._outdated)]
        if s.shape == "rows" and self._can_list(s):
            return self._text(s, "_cases", [*notes, self._total(s), _WEIGHTED * self.state.has_weights])
        if s.outcome == "abstained":  # no view of counts has their true classes
            return self.query(replace(s, shape="traffic", outcome="any", classes=[NO_ANSWER]))
        if s.shape == "rows":
            notes += [
                _UNLISTED * bool(self.plan.log.path and not self.state.has_tags),
                _ANY_AGE * (s.label_age is not None),
            ]
            s = replace(s, shape="counts", label_age=None)
        ending = self._view_for(s)
        return ending and self._text(s, ending, notes)

    def _view_for(self, s: Selection) -> str | None:
        if s.shape in ("counts", "prevalence", "rows"):
            # Only this view has the separate segments, and tells a missing value from a segment added later.
            return "_segment_counts" if len(s.segments) == 1 else "_counts"
        if s.shape == "thresholds":
            return "_thresholds"
        if s.segments.keys() <= self.plan.columns.crossed.keys():
            return "_predictions"
        return "_cases" if self._can_list(s) else None

    def _can_list(self, s: Selection) -> bool:
        """Whether `<source>_cases` gives just the rows that were counted on these days."""
        return self._has("_cases") and not _touches(s.days, self._unlisted)

    def _total(self, s: Selection) -> str:
        """The files may change after the report. With this, the reader can tell."""
        ending = str(self._view_for(s))
        if s.label_age is not None or s.outcome == "abstained" or not self._has(ending):
            return ""
        [(n,)] = self.store.db.execute(self._text(s, ending, [], "total")).fetchall()
        how = ", as the sum of n" if self.plan.columns.count else ""
        return f"The report counted {fmt.plural(n, 'such row')}{how}."

    def _text(self, s: Selection, ending: str, notes: Sequence[str], part: str | None = None) -> str:
        filters: dict[str, Sequence[str | None]] = {"model": s.models}
        if self.state.has_tags or (self.state.has_class_scores and ending == "_thresholds"):
            filters["target"] = s.targets
        for segment, values in s.segments.items():
            if ending == "_segment_counts":
                filters |= {"segment": [segment], "value": values}
            else:
                is_renamed = ending == "_predictions" and segment.lower() == "labelled"
                filters[self._name(f"{segment} (log)" if is_renamed else segment)] = values
        lists_cases = ending == "_cases" and s.shape == "rows"
        text = resources.named_sql(
            f"store/finding_query.{part or s.shape}",
            s=s,
            source=self.plan.name,
            view=self.plan.name + ending,
            filters=filters,
            keys="".join(f"{column}, " for column, values in filters.items() if len(values) != 1),
            weighted=self.state.has_weights,
            no_answer=NO_ANSWER,
            leaves_out_abstentions=lists_cases and bool(self.plan.tasks.abstain) and s.outcome != "abstained",
            notes=[note for note in notes if note],
        )
        return re.sub(r"\n+", "\n", text).strip()

    def _name(self, column: str) -> str:
        """In quotes only where it needs them, since they get in the way on a command line."""
        is_plain = _PLAIN_NAME.fullmatch(column) and column.lower() not in self._keywords
        return column if is_plain else resources.identifier(column)

    def _has(self, ending: str) -> bool:
        """Whether the view exists, and finds its files."""
        if ending not in self._can_read:
            try:
                self.store.run("finding_query.columns", view=self.plan.name + ending).fetchall()
                self._can_read[ending] = True
            except duckdb.Error:
                self._can_read[ending] = False
        return self._can_read[ending]

    @cached_property
    def _keywords(self) -> set[str]:
        return {word for (word,) in self.store.rows("finding_query.keywords")}

    @cached_property
    def _incomplete(self) -> set[date]:
        return set_aside.incomplete_days(self.store, self.plan.name)

    @cached_property
    def _outdated(self) -> set[date]:
        settings = counting_settings(self.plan)
        return {
            day for day, each in stored_days(self.store, self.plan.name).items() if each.settings != settings
        }

    @cached_property
    def _unlisted(self) -> set[date]:
        return row_views.unlisted_days(self.store, self.plan) | self._outdated


def _is_in(day: date, days: Days) -> bool:
    return days.first <= day <= days.last


def _touches(days: Days, others: set[date]) -> bool:
    return any(_is_in(day, days) for day in others - days.left_out)
