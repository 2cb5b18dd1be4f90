"""The `Report`: the one value that every output is made from, and what the Python API returns."""

import datetime
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from baserate import formatting as fmt
from baserate.count.reading import Rejected
from baserate.judge.assessment import Assessment
from baserate.judge.changes import Changes
from baserate.judge.finding import Finding, worst_first
from baserate.present import summary
from baserate.present.segments import WorstValues

# These are judged from the counting alone, even on a night with no day to measure.
_ABOUT_THE_DATA = frozenset({"source_failed", "no_data", "labels_stale", "rejected_rows", "recount_held"})


@dataclass(frozen=True)
class Section:
    """One source's part of a report. A source that failed has an error and no assessment."""

    name: str
    findings: list[Finding]
    assessment: Assessment | None = None
    error: str | None = None
    worst: dict[str, list[WorstValues]] = field(default_factory=dict)
    heat: dict[tuple[Any, ...], tuple[float | None, int]] = field(default_factory=dict)
    daily_scores: dict[tuple[str, datetime.date], dict[str, float | None]] = field(default_factory=dict)
    rejected: list[Rejected] = field(default_factory=list)
    changes: Changes | None = None

    @property
    def marks(self) -> list[tuple[str, datetime.date, str]]:
        """What to mark on the trends: the model, the day and a few words."""
        return self.changes.marks if self.changes else []

    def could_not_judge(self, earlier: Finding) -> bool:
        return self.assessment is None or (not self.assessment.models and earlier.kind not in _ABOUT_THE_DATA)


@dataclass(frozen=True, repr=False)
class Report:
    """What one run found. `findings`, `to_frame`, `to_dict` and `to_html` are public; the rest may change."""

    date: datetime.date | None  # None for a log without times
    sections: list[Section]
    timezone: str = "UTC"
    nightly: bool = False

    @cached_property
    def findings(self) -> list[Finding]:
        """Every finding, worst first."""
        return worst_first([finding for section in self.sections for finding in section.findings])

    def to_dict(self) -> dict[str, Any]:
        """What `summary.json` holds."""
        return {
            "schema": 1,
            "date": self.date and self.date.isoformat(),
            "sources": [summary.source_dict(section.name, section.assessment) for section in self.sections],
            "findings": [finding.to_dict() for finding in self.findings],
        }

    def to_frame(self) -> pd.DataFrame:
        """A row per slice, whole models first, and a column per metric."""
        return summary.slice_frame([section.assessment for section in self.sections if section.assessment])

    def to_html(self) -> str:
        """The report as one self-contained page."""
        return self._page

    @cached_property
    def loud(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_loud]

    @cached_property
    def level(self) -> str:
        return self.loud[0].level if self.loud else "ok"

    @cached_property
    def lead(self) -> Finding | None:
        """The worst open finding, a new one before an old one."""
        worst = [finding for finding in self.loud if finding.level == self.level]
        return min(worst, key=lambda finding: finding.status != "new", default=None)

    @property
    def headline(self) -> str:
        if self.lead:
            return self.lead.headline
        models = [model for each in self.sections if each.assessment for model in each.assessment.models]
        if not models:
            return "There is nothing to judge yet."
        who = fmt.name(models[0]) if len(models) == 1 else fmt.plural(len(models), "model")
        return f"All is well with {who}."

    def only(self, sources: frozenset[str]) -> "Report":
        sections = [section for section in self.sections if section.name in sources]
        return self if len(sections) == len(self.sections) else replace(self, sections=sections)

    @cached_property
    def _page(self) -> str:
        from baserate.present import page

        return page.render(self)

    def __repr__(self) -> str:
        return f"<Report: {self.headline}>"

    def _repr_html_(self) -> str:
        from baserate.present import page

        return page.in_frame(self.to_html())
