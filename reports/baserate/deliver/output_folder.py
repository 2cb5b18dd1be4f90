"""The nightly job's output folder: a folder for each date, an index and a copy of the newest page."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from baserate.deliver.files import Outputs
from baserate.present import page, tables
from baserate.present.json_text import summary_json
from baserate.present.report import Report


@dataclass(frozen=True)
class OutputFolder:
    """The folder that the config's `output` names."""

    root: Path
    outputs: Outputs

    def write_report(self, report: Report, nights: Sequence[tuple[date, str, str]]) -> Path:
        """Writes a night's files, and returns its page's path.

        `nights` has each stored report's date, level and headline, newest first.
        """
        folder, write = self.root / str(report.date), self.outputs.write
        write(folder / "report.html", report.to_html())
        write(folder / "summary.json", summary_json(report))
        rejected = self.outputs.rejected_path(folder)
        if text := tables.rejected_csv(report):
            write(rejected, text)
        else:
            rejected.unlink(missing_ok=True)
        kept = {day for day, _, _ in nights if (self.root / str(day) / "report.html").exists()}
        write(self.root / "index.html", page.index(nights, kept))
        # A run for a mistyped date in the future must not stay the newest.
        if report.date and report.date >= max((day for day in kept if day <= date.today()), default=date.min):
            write(self.root / "latest.html", report.to_html())
        return folder / "report.html"

    def write_message(self, report: Report, name: str, content: bytes) -> None:
        """Keeps a copy of a message beside its report."""
        self.outputs.write(self.root / str(report.date) / name, content)
