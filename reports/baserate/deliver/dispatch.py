"""Sends a night's report through one channel."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Generic, Literal

from baserate import formatting as fmt
from baserate.deliver.channel import Attempt, Channel, M, Page, failures
from baserate.deliver.due import is_due, open_findings
from baserate.deliver.faults import Faults, explain
from baserate.deliver.output.folder import OutputFolder, rendered_page
from baserate.present.report import Report
from baserate.store.deliveries import Delivery

SendTo = Literal["nobody", "those due", "everyone"]

log = logging.getLogger("baserate")


@dataclass(frozen=True)
class Dispatch(Generic[M]):
    """One channel's work for a night. `save` is given each delivery as it happens."""

    channel: Channel[M]
    send_to: SendTo
    history: Sequence[Delivery]
    save: Callable[[Sequence[Delivery]], None]
    folder: OutputFolder
    faults: Faults

    def deliver(self, report: Report, page_url: str | None) -> None:
        """Writes each audience's message to the folder, and sends it. Each audience fails alone."""
        for sources, recipients, copy in self.channel.audiences:
            own = report.only(sources)
            self._serve(own, recipients, copy, Page(page_url, partial(self._has_page, own)))

    def _has_page(self, report: Report) -> bool:
        return rendered_page(report, self.faults) is not None

    def _serve(self, report: Report, recipients: Sequence[str], copy: str, page: Page) -> None:
        channel, night, told = self.channel, report.date or date.min, open_findings(report.findings)
        due = [to for to in recipients if self._is_due(to, night, report)]
        attempts: dict[str, Attempt] = {}

        def record(latest: Sequence[Attempt]) -> None:
            attempts.update((each.recipient, each) for each in latest)
            self.save([Delivery(to, night, None if doubt else not why, told) for to, why, doubt in latest])

        try:
            message = channel.compose(report, recipients, page)
            self.folder.write_message(report, copy, message.as_bytes())
            if due:
                channel.send(message, due, record)
        except Exception as error:
            if unreached := [to for to in due if to not in attempts]:
                record([Attempt(to, explain(error)) for to in unreached])
            else:
                self.faults.add(f"{channel.name}: the message in {copy} failed: {explain(error)}")
        self.faults.add(*failures(channel.name, attempts.values(), "was not sent"))
        if reached := [to for to, each in attempts.items() if each.error is None]:
            log.info("Sent the %s to %s", channel.name, fmt.listing(reached))

    def _is_due(self, recipient: str, night: date, report: Report) -> bool:
        if self.send_to != "those due":
            return self.send_to == "everyone"
        identity = self.channel.identity
        names = {
            name
            for name in {each.recipient for each in self.history}
            if identity(name) == identity(recipient)
        }
        own = [each for each in self.history if each.recipient in names]
        due = is_due(self.channel.when, night, report.findings, own)
        if not due and own and own[-1].date == night and own[-1].sent is None:
            log.info("An earlier run may have sent this to %s. If it is missing, use --resend.", recipient)
        return due
