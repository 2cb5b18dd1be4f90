"""`Report`: what the Python API returns. It adds the output formats to a report's plain contents."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import pandas as pd

from baserate.present import page, summary
from baserate.present.contents.report import ReportContents


class Report(ReportContents):
    """What one run found. `findings`, `to_frame`, `to_dict` and `to_html` are public; the rest may change."""

    def to_dict(self) -> dict[str, Any]:
        """What `summary.json` holds."""
        return summary.to_dict(self)

    def to_frame(self) -> pd.DataFrame:
        """A row per slice, whole models first, and a column per metric."""
        return summary.to_frame(self)

    def to_html(self) -> str:
        """The report as one self-contained page."""
        return self._page

    def only(self, sources: frozenset[str]) -> "Report":
        """The report for readers who may see only these sources."""
        sections = [section for section in self.sections if section.name in sources]
        return self if len(sections) == len(self.sections) else replace(self, sections=sections)

    @cached_property
    def _page(self) -> str:
        return page.report(self)

    def __repr__(self) -> str:
        return f"<Report: {self.headline}>"

    def _repr_html_(self) -> str:
        return page.in_frame(self.to_html())
