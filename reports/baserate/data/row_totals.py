"""What became of the rows that were read: counted, unlabelled, duplicate or rejected."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from baserate import formatting as fmt
from baserate.count.reading import REASONS
from baserate.data.window import Window


class Outcome(NamedTuple):
    """The rows of one model and day that had the same outcome."""

    day: date
    model: str
    outcome: str  # counted, unlabelled, duplicate, or the key in REASONS for which they were rejected
    refused: str | None  # their label, when it is outside `classes`
    n: int
    uncosted: int  # those that have no amount in a cost column
    target: str | None = None


@dataclass
class RowTotals:
    """The outcomes of a report's rows, added up."""

    rows: Counter[str] = field(default_factory=Counter)  # the window's, with every rejection as "rejected"
    reasons: Counter[str] = field(default_factory=Counter)  # rejected rows by reason, provisional days too
    refused: Counter[str] = field(default_factory=Counter)  # rows by their label outside `classes`
    by_model: Counter[str] = field(default_factory=Counter)  # the window's usable rows, with a label or not
    uncosted: int = 0  # counted rows that have no amount in a cost column
    by_day: dict[date, Counter[str]] = field(default_factory=dict)  # `rows`, for provisional days too
    models: dict[date, set[str]] = field(default_factory=dict)  # those that had usable rows on each day

    @classmethod
    def of(cls, outcomes: Iterable[Outcome], window: Window, undated: Mapping[str, int]) -> "RowTotals":
        """The totals from the window's first day to the report's date. `undated` is by reason."""
        totals = cls()
        by_day, models = defaultdict[date, Counter[str]](Counter), defaultdict[date, set[str]](set)
        for each in outcomes:
            if window.first <= each.day <= window.date:
                kind = totals._add(each.outcome, each.n, in_window=each.day <= window.last)
                by_day[each.day][kind] += each.n
                if kind != "rejected":
                    models[each.day].add(each.model)
                if kind in ("counted", "unlabelled") and each.day <= window.last:
                    totals.by_model[each.model] += each.n
                if each.refused is not None:
                    totals.refused[each.refused] += each.n
                if kind == "counted" and each.day <= window.last:
                    totals.uncosted += each.uncosted
        for reason, n in undated.items():
            totals._add(reason, n, in_window=True)
        totals.by_day, totals.models = dict(by_day), dict(models)
        return totals

    def on(self, day: date) -> Counter[str]:
        """One day's rows by outcome."""
        return self.by_day.get(day, Counter())

    def labelled_on(self, days: Sequence[date]) -> tuple[int, int]:
        """The rows of these days that have a label, and those that have none."""
        have, lack = (sum(self.on(day)[outcome] for day in days) for outcome in ("counted", "unlabelled"))
        return have, lack

    def to_dict(self) -> dict[str, int]:
        """The window's totals, as `summary.json` gives them."""
        parts = {kind: self.rows[kind] for kind in ("counted", "unlabelled", "rejected", "duplicate")}
        return {"read": sum(parts.values()), **parts}

    @property
    def reasons_text(self) -> str:
        """Why rows were rejected, commonest first: "3 with no usable time and 1 with a malformed line"."""
        parts = (f"{fmt.count(n)} with {REASONS[reason]}" for reason, n in self.reasons.most_common())
        return fmt.listing(parts, most=len(REASONS))

    def _add(self, outcome: str, n: int, in_window: bool) -> str:
        kind = "rejected" if outcome in REASONS else outcome
        if kind == "rejected":
            self.reasons[outcome] += n
        if in_window:
            self.rows[kind] += n
        return kind
