"""A model's segment tables, each value with a strip of its days."""

import math
from bisect import bisect
from dataclasses import dataclass
from datetime import date

from baserate import formatting as fmt
from baserate.judge.assessment import Assessment, at
from baserate.judge.finding import KINDS, Finding
from baserate.present import trends
from baserate.present.cards import interval
from baserate.present.report import Section
from baserate.present.segments import HEAT_DAYS

# How far below the model's own figure a day must be for each darker shade.
_SHORTFALLS = (0.03, 0.08, 0.15, 0.3)


@dataclass(frozen=True)
class SegmentRow:
    value: str
    rows: str
    figure: str
    interval: str
    accuracy: str
    level: str  # that of a finding about this very value, or ""
    finding: str
    shortfall: float  # how far its interval lies below the model's figure
    days: list[tuple[str, str]]  # shade, tooltip


@dataclass(frozen=True)
class SegmentTable:
    name: str
    rows: list[SegmentRow]
    left_out: int


def segment_tables(section: Section, a: Assessment, model: str, with_days: bool = True) -> list[SegmentTable]:
    days = heat_days(a) if with_days else []
    loud = {(f.segment, f.value): f for f in reversed(section.findings) if f.is_loud and f.model == model}
    return [
        SegmentTable(
            fmt.name(each.segment), [_row(section, a, i, days, loud) for i in each.slices], each.left_out
        )
        for each in section.worst.get(model, ())
    ]


def heat_days(a: Assessment) -> list[date]:
    return trends.calendar(a, HEAT_DAYS, provisional=False) if len(a.window.days) > 1 else []


def _row(
    section: Section,
    a: Assessment,
    i: int,
    days: list[date],
    loud: dict[tuple[str | None, str | None], Finding],
) -> SegmentRow:
    _, model, segment, value = a.slices.key(i)
    lead, overall = a.lead, a.whole_figure(model, a.lead.name)[0]
    figure, low, high = at(a.slices[lead.name], i)

    def short_by(own: float) -> float:
        gap = own - overall if lead.lower_is_better else overall - own
        return 0 if math.isnan(gap) else gap / (overall or 1) / 3 if lead.needs == "costs" else gap

    def cell(day: date) -> tuple[str, str]:
        own, rows = section.heat.get((model, segment, value, day), (None, 0))
        if own is None:
            return "none", f"{fmt.day(day)}: {'undefined' if rows else 'no rows'}"
        return f"h{bisect(_SHORTFALLS, short_by(own))}", f"{fmt.day(day)}: {lead.show(own)}"

    finding = loud.get((segment, value))
    return SegmentRow(
        value=fmt.name(value, 48),
        rows=fmt.count(a.slices.counts.all.rows[i]),
        figure=lead.show(figure),
        interval=interval(lead, low, high),
        accuracy=fmt.percent(at(a.slices["accuracy"], i)[0]),
        level=finding.level if finding else "",
        finding=KINDS[finding.kind] if finding else "",
        shortfall=short_by(low if lead.lower_is_better else high),
        days=[cell(day) for day in days],
    )
