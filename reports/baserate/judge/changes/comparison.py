"""Model against model: better, worse or too close to call, and whether that says it all."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from baserate import formatting as fmt
from baserate.judge.changes import difference
from baserate.judge.changes.difference import Difference
from baserate.judge.finding import Finding
from baserate.measure.slices import METRICS, Scheme, measure

MOST_FINDINGS = 3
TOO_CLOSE = "too close to call"


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """`second` against `first`: two models, or two versions of `model`."""

    model: str
    first: str
    second: str
    lead: Difference
    accuracy: Difference
    rows: tuple[float, float]
    days: tuple[date, date] | None = None
    of_versions: bool = False
    one_after_other: bool = False
    only_right: tuple[float, float] | None = None  # when paired: the rows that only this one got right
    label_age: int | None = None  # when only the labels that came within so many days count
    reversed_in: str | None = None  # a segment column, in each of whose values the winner loses

    @property
    def sign(self) -> int:
        """1 when the second is surely better, -1 when it is surely worse."""
        higher = (self.lead.low > 0) - (self.lead.high < 0)
        return -higher if METRICS[self.lead.metric].lower_is_better else higher

    @property
    def gain(self) -> float:
        """How much better the second is."""
        return -self.lead.value if METRICS[self.lead.metric].lower_is_better else self.lead.value

    @property
    def verdict(self) -> str:
        return {1: "better", -1: "worse", 0: TOO_CLOSE}[self.sign]

    @property
    def names(self) -> tuple[str, str]:
        kind = "version " if self.of_versions else ""
        return kind + fmt.name(self.first), kind + fmt.name(self.second)

    @property
    def headline(self) -> str:
        first, second = self.names
        second = f"{fmt.name(self.model)} {second}" if self.of_versions else second
        return (
            f"{second} is {self.verdict} than {first}."
            if self.sign
            else f"{second} against {first} is {TOO_CLOSE}."
        )

    @property
    def evidence(self) -> str:
        metric, lead = METRICS[self.lead.metric], self.lead
        values = f"{metric.title} is {metric.show(lead.second)} against {metric.show(lead.first)}"
        apart = (
            f"{self.show_difference(lead.value)}{' points' * metric.is_share} (95% interval {self.interval})"
        )
        return " ".join([f"{values} {self.basis}: a difference of {apart}.", *self._remarks()])

    @property
    def interval(self) -> str:
        return f"{self.show_difference(self.lead.low)} to {self.show_difference(self.lead.high)}"

    def show_difference(self, size: float) -> str:
        return fmt.points(size) if METRICS[self.lead.metric].is_share else fmt.decimal(size)

    @property
    def basis(self) -> str:
        if self.only_right:
            return f"on the same {fmt.plural(self.rows[0], 'row')}"
        rows = f"on {fmt.count(self.rows[1])} and {fmt.plural(self.rows[0], 'row')}"
        if self.rows[0] == self.rows[1]:
            rows = f"on {fmt.plural(self.rows[0], 'row')} each"
        if self.label_age is not None:
            return f"{rows}, by the labels that came within {fmt.plural(self.label_age, 'day')}"
        return f"{rows} ({fmt.days(*self.days)})" if self.days else rows

    def _remarks(self) -> Iterator[str]:
        first, second = self.names
        winner, loser = (second, first) if self.sign > 0 else (first, second)
        if self.only_right:
            yield (
                f"Only {second} was right on {fmt.count(self.only_right[1])}, "
                f"and only {first} on {fmt.count(self.only_right[0])}."
            )
        if self.sign * self.accuracy.value < 0:
            less, more = (fmt.percent(each) for each in sorted([self.accuracy.first, self.accuracy.second]))
            yield f"Accuracy alone would pick {loser} ({more} against {less}), the worse of the two."
        if self.reversed_in:
            yield f"Yet {winner} loses in every {fmt.name(self.reversed_in)}: their traffic may differ."
        if self.one_after_other:
            yield "They ran on different days, so the traffic may differ too."


@dataclass(frozen=True)
class Referee:
    """Compares by the lead metric, or by the nearest one that the counts allow."""

    lead: str
    scheme: Scheme

    def apart(self, cells: pd.DataFrame) -> tuple[Difference, Difference] | None:
        """The lead metric and accuracy, from cells whose `side` is 0 for the first and 1 for the second."""
        both = measure(cells, ["side"], replace(self.scheme, costs=None))
        if both.counts.size < 2:
            return None
        return self._decide(lambda metric: difference.apart(both, metric))

    def paired(self, joint: pd.DataFrame) -> tuple[Difference, Difference] | None:
        return self._decide(lambda metric: difference.paired(joint, metric, self.scheme))

    def with_reversal(self, found: Comparison, cells: pd.DataFrame) -> Comparison:
        """Looks for Simpson's paradox, in cells by side, segment and value."""
        if not found.sign or cells.empty:
            return found
        slices = measure(cells, ["segment", "value", "side"], replace(self.scheme, costs=None))
        table = slices.keys.assign(figure=slices[found.lead.metric].value)
        first, second = (table[table["side"] == side] for side in (0, 1))
        both = first.merge(second, on=["segment", "value"]).dropna(subset=["figure_x", "figure_y"])
        loses = (both["figure_y"] - both["figure_x"]) * np.sign(found.lead.value) < 0
        for segment, each in loses.groupby(both["segment"]):
            if len(each) > 1 and each.all():
                return replace(found, reversed_in=str(segment))
        return found

    def _decide(self, differ: Callable[[str], Difference]) -> tuple[Difference, Difference] | None:
        allowed = {
            "matrix": True,
            "positive": self.scheme.positive,
            "beta": self.scheme.positive and self.scheme.beta,
        }
        for metric in (self.lead, "balanced_accuracy", "accuracy"):
            if allowed.get(METRICS[metric].needs) and (lead := differ(metric)).is_known:
                return lead, differ("accuracy")
        return None


def by_rows(
    referee: Referee, cells: pd.DataFrame, oldest_first: Sequence[str], dated: bool
) -> list[Comparison]:
    """Each model against the oldest of those that ran on most days, on the days that both ran.

    `cells` are by day, model, segment, value, actual and predicted; the whole model has no segment.
    """
    models = dict(iter(cells.groupby("model", sort=True)))
    ran = [model for model in oldest_first if model in models]
    first, *others = sorted(ran, key=lambda model: -models[model]["day"].nunique())
    found = []
    for second in others:
        both = on_shared_days(models[first], models[second])
        overall = both[both["segment"].isna()]
        if figures := referee.apart(overall):
            comparison = Comparison(
                model=second,
                first=first,
                second=second,
                lead=figures[0],
                accuracy=figures[1],
                rows=rows_by_side(overall),
                days=span(overall) if dated else None,
            )
            found.append(referee.with_reversal(comparison, both[both["segment"].notna()]))
    return found


def by_columns(referee: Referee, first: str, joints: pd.DataFrame, cells: pd.DataFrame) -> list[Comparison]:
    """Each model against the first, row by row. `joints` are by model, actual, predicted and `first`."""
    found = []
    for second, joint in joints[joints["model"] != first].groupby("model", sort=True):
        if figures := referee.paired(joint):
            a, b = (joint[name] == joint["actual"] for name in ("first", "predicted"))
            comparison = Comparison(
                model=str(second),
                first=first,
                second=str(second),
                lead=figures[0],
                accuracy=figures[1],
                rows=(float(joint["n"].sum()),) * 2,
                only_right=(float(joint["n"][a & ~b].sum()), float(joint["n"][b & ~a].sum())),
            )
            both = cells[cells["model"].isin([first, second]) & cells["segment"].notna()]
            found.append(
                referee.with_reversal(comparison, both.assign(side=(both["model"] != first).astype(int)))
            )
    return found


def findings(source: str, comparisons: Sequence[Comparison]) -> list[Finding]:
    """Notes for the few that say most: the decided ones, and of those the better."""
    ranked = sorted(comparisons, key=lambda each: (not each.sign, not each.of_versions, -each.gain))
    return [
        Finding(
            kind="model_comparison",
            level="note",
            source=source,
            headline=each.headline,
            evidence=each.evidence,
            next_step="Compare them on the same traffic before you choose." if each.reversed_in else "",
            model=each.model,
            segment="version" if each.of_versions else None,
            value=each.second if each.of_versions else None,
            metric=each.lead.metric,
            details={
                "topic": each.first,
                "against": each.first,
                "verdict": each.verdict,
                "difference": {"value": each.lead.value, "low": each.lead.low, "high": each.lead.high},
                "paired": each.only_right is not None,
                "label_age_days": each.label_age,
                "reversed_in": each.reversed_in,
            },
        )
        for each in ranked[:MOST_FINDINGS]
    ]


def on_shared_days(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    return sides(first[first["day"].isin(second["day"])], second[second["day"].isin(first["day"])])


def sides(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([first.assign(side=0), second.assign(side=1)], ignore_index=True)


def rows_by_side(cells: pd.DataFrame) -> tuple[float, float]:
    first, second = cells.groupby("side")["n"].sum()
    return float(first), float(second)


def span(cells: pd.DataFrame) -> tuple[date, date]:
    return cells["day"].min().date(), cells["day"].max().date()
