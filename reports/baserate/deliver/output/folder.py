"""The nightly job's output folder: a folder for each date, an index and a copy of the newest page."""

import logging
import os
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from urllib.parse import quote, urlsplit

from baserate import formatting as fmt
from baserate.data.spans import JobRecord
from baserate.deliver.faults import Faults
from baserate.deliver.files import Content, Outputs
from baserate.deliver.output import night_links, retention
from baserate.errors import BaserateError
from baserate.present import tables
from baserate.present.json_text import summary_pieces
from baserate.present.page.index import index
from baserate.present.prometheus import metrics_text
from baserate.present.report import Report
from baserate.signals import uninterrupted

log = logging.getLogger("baserate")

PAGE, LATEST, INDEX, METRICS = "report.html", "latest.html", "index.html", "metrics.prom"


@dataclass(frozen=True)
class OutputFolder:
    """The folder that the config's `output` names. Each file fails alone, with a line in `faults`."""

    root: Path
    outputs: Outputs
    faults: Faults
    today: date  # a night after this has a mistyped date
    keep: int | None = None  # the config's `keep_reports`

    def write_report(self, report: Report, record: JobRecord) -> Path | None:
        """Writes a night's files and deletes old nights. Returns the page's path, if it was written."""
        assert report.date  # every night has one
        night, folder = report.date, self.root / str(report.date)
        html, page = rendered_page(report, self.faults), folder / PAGE
        written = html is not None and self._write(page, lambda: night_links.sealed(html, night))
        self._write(folder / "summary.json", lambda: summary_pieces(report))
        self._write_rejected(report, folder)
        with uninterrupted():  # or links could lead to deleted pages
            self._delete_old_nights(night)
            if html is not None and self._is_newest(night, record):
                self._write(self.root / LATEST, lambda: night_links.sealed(html, night))
            self.update_links(record)
        return page if written else None

    def update_links(self, record: JobRecord, leaving: Collection[Path] = ()) -> bool:
        """Writes the index, and corrects each page's links. Returns whether the index was written.

        Nothing is linked to the pages in `leaving`, which are about to be deleted.
        """
        pages = {day: path for day, path in self._pages().items() if path not in leaving}
        latest = self.root / LATEST
        has_latest = os.path.isfile(latest) and latest not in leaving  # noqa: PTH113
        written = self._write(self.root / INDEX, lambda: index(record, pages, has_latest, self.today))
        chain = sorted(day for day in pages if day <= self.today)
        for path in [*pages.values(), *([latest] if has_latest else [])]:
            try:
                night_links.correct(path, chain, "" if path == latest else "../", self.outputs)
            except (OSError, ValueError, BaserateError) as error:
                # Past nights may be kept read-only, and that must not fail every later night.
                log.info("The links in %s were left as they are: %s", path, error)
        return written

    def write_message(self, report: Report, name: str, content: bytes) -> None:
        """Keeps a copy of a message beside its report."""
        self._write(self.root / str(report.date) / name, lambda: content)

    def write_metrics(self, report: Report, record: JobRecord, succeeded: bool) -> None:
        """Writes the figures for Prometheus, unless there is a report for a later night."""
        if self._is_newest(report.date or date.min, record):
            self._write(self.root / METRICS, lambda: metrics_text(report, datetime.now(UTC), succeeded))

    def _is_newest(self, night: date, record: JobRecord) -> bool:
        """A run for a mistyped date in the future must not stay the newest."""
        past = {each.day for each in record.nights if each.day <= self.today}
        return night >= max(past & self._pages().keys(), default=date.min)

    def _pages(self) -> dict[date, Path]:
        """Each night's page that is there now."""
        pages = {day: folder / PAGE for day, folder in retention.dated_folders(self.root).items()}
        return {day: path for day, path in pages.items() if os.path.isfile(path)}  # noqa: PTH113

    def _write(self, path: Path, content: Callable[[], Content]) -> bool:
        with self.faults.caught(f"{path}: it could not be written"):
            self.outputs.write(path, content())
            return True
        return False

    def _write_rejected(self, report: Report, folder: Path) -> None:
        with self.faults.caught(f"{folder}: the list of rejected rows could not be updated"):
            path = self.outputs.rejected_path(folder)
            if text := tables.rejected_csv(report):
                self.outputs.write(path, text)
            elif os.path.lexists(path):
                path.unlink()

    def _delete_old_nights(self, tonight: date) -> None:
        if self.keep is None or not os.path.isdir(self.root):  # noqa: PTH112
            return
        with self.faults.caught(f"{self.root}: `keep_reports` could not be applied"):
            for folder in retention.expired(self.root, self.keep, tonight, self.today):
                with self.faults.caught(f"{folder}: `keep_reports` could not delete this night"):
                    retention.delete_night(folder, self.outputs)


def page_url(report_url: str, night: date | None) -> str:
    """The address of a night's page, where the output folder is served at `report_url`."""
    parts = urlsplit(report_url)
    folder = parts.path.removesuffix(INDEX).removesuffix(LATEST).rstrip("/")
    return quote(parts._replace(path=f"{folder}/{night}/{PAGE}").geturl(), safe="%/:?#[]@!$&'()*+,;=")


def rendered_page(report: Report, faults: Faults) -> str | None:
    """The report's page, or None and a line in `faults`."""
    sources = fmt.listing(section.name for section in report.sections)
    with faults.caught(f"the page for {sources} could not be made"):
        return report.to_html()
    return None
