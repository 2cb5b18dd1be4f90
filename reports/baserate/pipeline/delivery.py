"""The end of a night: save the store, write the output folder, send, and tell the monitors."""

import logging
from collections.abc import Sequence
from pathlib import Path

from baserate import formatting as fmt
from baserate.config.model import Config
from baserate.dates import today_in
from baserate.deliver import http
from baserate.deliver.dispatch import Dispatch, SendTo
from baserate.deliver.faults import Faults
from baserate.deliver.files import Outputs
from baserate.deliver.output.folder import OutputFolder, page_url
from baserate.deliver.registry import channels
from baserate.errors import BaserateError
from baserate.pipeline import job_config
from baserate.pipeline.analysis.job_record import job_record
from baserate.present.report import Report
from baserate.store.deliveries import Delivery, load_deliveries, save_deliveries
from baserate.store.file.opening import WorkingCopy

log = logging.getLogger("baserate")


def save_and_deliver(
    store: WorkingCopy,
    config: Config,
    path: Path,
    run: int,
    report: Report,
    send_to: SendTo,
    sources_ok: bool,
) -> tuple[Path | None, list[str]]:
    """Returns the page's path, if it was written, and a line for each failure. `path` is the config's."""
    today = today_in(config.timezone)
    reported, history = job_record(store, today), load_deliveries(store)
    # The counts are safe before anything is written or sent.
    store.save()
    faults, outputs = Faults(), Outputs(job_config.inputs(config, path))
    folder = OutputFolder(config.output, outputs, faults, today, config.keep_reports)
    if page := folder.write_report(report, reported):
        log.info("Wrote %s", page)
    record = _RunRecord(store, run, faults)
    link = page_url(config.report_url, report.date) if page and config.report_url else None
    for channel in channels(config):
        Dispatch(channel, send_to, history, record.save, folder, faults).deliver(report, link)
    succeeded = sources_ok and not record.errors
    folder.write_metrics(report, reported, succeeded and not faults.lines)
    if config.heartbeat_url and send_to != "nobody" and succeeded and not faults.lines:
        faults.add(*_heartbeat(config.heartbeat_url.get_secret_value()))
    record.save([])
    return page, [*faults.lines, *record.errors]


def _heartbeat(url: str) -> list[str]:
    error = http.request(url).error("Check the URL.")
    return [f"heartbeat_url: the monitor may not know that the night went well: {error}"] if error else []


class _RunRecord:
    """Keeps the store's file up to date with a run's deliveries and outcome, whenever the run may end."""

    def __init__(self, store: WorkingCopy, run: int, faults: Faults) -> None:
        self._store, self._run, self._faults = store, run, faults
        self._deliveries: dict[str, Delivery] = {}
        self._saved: tuple[list[Delivery], bool] = ([], False)
        self.errors: list[str] = []  # of the latest save, since each one writes everything

    def save(self, latest: Sequence[Delivery]) -> None:
        """Adds deliveries, and saves the store if anything has changed. A failure is kept, not raised."""
        self._deliveries.update((each.recipient, each) for each in latest)
        deliveries = list(self._deliveries.values())
        failed = bool(self._faults.lines) or not all(each.sent for each in deliveries)
        if (deliveries, failed) == self._saved:
            return
        try:
            self._store.run("deliveries.detach")  # a save that failed may have left the copy open
            self._store.open()
            save_deliveries(self._store, self._run, deliveries, failed)
            self._store.save()
        except Exception as error:
            self.errors = [self._not_saved(error)]
        else:
            self._saved, self.errors = (deliveries, failed), []

    def _not_saved(self, error: Exception) -> str:
        reached = [to for to, each in self._deliveries.items() if each.sent is not False]
        risk = f", but another run may send the report to {fmt.listing(reached)} again" if reached else ""
        lead = f"the store could not be saved after sending. Tonight's counts are in it{risk}."
        if isinstance(error, BaserateError):
            return f"{lead} {error}"
        cause = fmt.name(getattr(error, "strerror", None) or str(error), 300).rstrip(".")
        return (
            f"{lead} {self._store.path}: {cause}. "
            "Check that its folder is writable and has room for a second copy."
        )
