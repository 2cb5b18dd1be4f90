"""Email as a channel."""

from collections.abc import Mapping, Sequence
from email.message import EmailMessage

from baserate.config.delivery import EmailSettings
from baserate.deliver import smtp
from baserate.deliver.channel import Attempt
from baserate.present import email
from baserate.present.report import Report


class EmailChannel:
    """Sends the report by SMTP. `email.to` sees every source, and a source's own `to` sees that source."""

    name, suffix = "email", ".eml"

    def __init__(self, settings: EmailSettings, to_by_source: Mapping[str, Sequence[str]]) -> None:
        self._settings = settings
        self.server, self.when = settings.host, settings.when
        everyone = [*settings.to, *(address for own in to_by_source.values() for address in own)]
        self.recipients: Mapping[str, frozenset[str]] = {
            address: frozenset(name for name, own in to_by_source.items() if address in (*settings.to, *own))
            for address in everyone
        }

    def compose(self, report: Report, recipients: Sequence[str]) -> EmailMessage:
        """The email, with the page attached. One for nobody is addressed to the sender."""
        return email.compose(report, self._settings.sender, list(recipients) or [self._settings.sender])

    def send(self, message: EmailMessage, recipients: Sequence[str]) -> list[Attempt]:
        """Sends the email, and tries again after a temporary failure."""
        failed = smtp.send(self._settings, message, list(recipients))
        return [Attempt(to, failed.get(to)) for to in recipients]

    def probe(self) -> list[Attempt]:
        """Logs in to the server and names each recipient."""
        failed = smtp.probe(self._settings, list(self.recipients))
        return [Attempt(to, failed.get(to)) for to in self.recipients]
