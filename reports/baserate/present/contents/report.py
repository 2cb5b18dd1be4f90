"""A report, and its section for each source."""

import datetime
from dataclasses import dataclass, field
from functools import cached_property

from baserate import formatting as fmt
from baserate.count.reading import Rejected
from baserate.data.caveat import Caveat
from baserate.judge.finding import Finding, worst_first
from baserate.present.contents.source import SourceFigures


@dataclass(frozen=True)
class Section:
    """One source's part of a report. A source that failed has an error, and no figures."""

    name: str
    findings: list[Finding]  # worst first
    figures: SourceFigures | None = None
    error: str | None = None
    rejected: list[Rejected] = field(default_factory=list)
    caveats: list[Caveat] = field(default_factory=list)  # the gravest first


@dataclass(frozen=True, repr=False)
class ReportContents:
    """All that one run found."""

    date: datetime.date | None  # None for a log without times
    sections: list[Section]
    timezone: str = "UTC"
    nightly: bool = False

    @cached_property
    def findings(self) -> list[Finding]:
        """Every finding, worst first."""
        return worst_first([finding for section in self.sections for finding in section.findings])

    @cached_property
    def actionable(self) -> list[Finding]:
        """The alerts and warnings that are open, worst first."""
        return [finding for finding in self.findings if finding.is_actionable]

    @cached_property
    def level(self) -> str:
        """That of the worst open finding: alert or warning.

        Without one it is ok, or note if not all is well.
        """
        if self.actionable:
            return self.actionable[0].level
        return "ok" if self._models and not self._caveats else "note"

    @cached_property
    def top_finding(self) -> Finding | None:
        """The worst open finding, a new one before an old one."""
        worst = [finding for finding in self.actionable if finding.level == self.level]
        return min(worst, key=lambda finding: finding.status != "new", default=None)

    @property
    def measured(self) -> list[tuple[Section, SourceFigures]]:
        """The sections of the sources that did not fail, each with its figures."""
        return [(each, each.figures) for each in self.sections if each.figures]

    @property
    def headline(self) -> str:
        """The whole report in one sentence."""
        if self.top_finding:
            return self.top_finding.headline
        if self._caveats:
            others = len(self._caveats) - 1
            more = f" ({fmt.plural(others, 'more caveat')})" if others else ""
            return f"No open alerts, but {self._caveats[0].clause}{more}."
        if not self._models:
            return self._while_pending or "There is nothing to judge yet."
        who = fmt.name(self._models[0]) if len(self._models) == 1 else fmt.plural(len(self._models), "model")
        return f"All is well with {who}."

    @property
    def _while_pending(self) -> str:
        """What the busiest model did on its newest day."""
        for _, source in self.measured:
            for each in source.pending.values():
                verb = "flagged" if source.positive is not None else f"said {fmt.label(each.watched)} for"
                verb = "tagged" if source.is_of_all_tags else verb
                return (
                    f"Labels are pending. On {fmt.day(each.days[-1])}, {fmt.name(each.name)} {verb} "
                    f"{fmt.percent(each.newest.share)} of {fmt.plural(each.newest.rows, 'row')}."
                )
        return ""

    @property
    def _models(self) -> list[str]:
        return [model.name for _, source in self.measured for model in source.models]

    @property
    def _caveats(self) -> list[Caveat]:
        return [caveat for section in self.sections for caveat in section.caveats]
