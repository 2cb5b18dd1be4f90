"""Email as a channel."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from baserate import formatting as fmt
from baserate.config.delivery import EmailSettings, Mailbox
from baserate.deliver.channel import Attempt, Audience, Page, Record
from baserate.deliver.email import smtp
from baserate.deliver.email.message import Email
from baserate.present.report import Report


class EmailChannel:
    """Sends the report by SMTP. `email.to` sees every source, and a source's own `to` sees that source.

    A recipient is a bare address. A mailbox that is written twice is one recipient, in its first form.
    """

    name = "email"

    def __init__(self, settings: EmailSettings, to_by_source: Mapping[str, Sequence[str]]) -> None:
        self._settings = settings
        self.when = settings.when
        self._as_written: dict[str, str] = {}
        sources: dict[str, set[str]] = {}
        for name, own in to_by_source.items():
            for text in (*settings.to, *own):
                self._as_written.setdefault(self.identity(text), text)
                sources.setdefault(self.identity(text), set()).add(name)
        self._recipients = {
            Mailbox.parse(text).address: frozenset(sources[key]) for key, text in self._as_written.items()
        }
        self.audiences: Sequence[Audience] = _audiences(self._recipients, frozenset(to_by_source))
        self.probed = f"{settings.host} accepts email for {fmt.listing(self._recipients)}. None was sent."

    def identity(self, recipient: str) -> str:
        """The bare address, in lower case."""
        try:
            return Mailbox.parse(recipient).address.lower()
        except ValueError:
            return recipient

    def compose(self, report: Report, recipients: Sequence[str], page: Page) -> Email:
        """The email, with the page attached. One for nobody is addressed to the sender."""
        to = [self._as_written[self.identity(each)] for each in recipients]
        sender = self._settings.sender
        return Email(report, sender, to or [sender], "attached" if page.can_be_made() else "failed", page.url)

    def send(self, message: Email, recipients: Sequence[str], record: Record) -> None:
        """Sends the email. Addresses that need SMTPUTF8 get a copy of their own, since it may be refused."""
        for plain in (True, False):
            if group := [each for each in recipients if each.isascii() == plain]:
                to = [each for each in message.to if Mailbox.parse(each).address.isascii() == plain]
                smtp.send(
                    self._settings, message if to == message.to else replace(message, to=to), group, record
                )

    def probe(self) -> list[Attempt]:
        """Logs in to the server and names each recipient."""
        return smtp.probe(self._settings, list(self._recipients))


def _audiences(recipients: Mapping[str, frozenset[str]], everything: frozenset[str]) -> list[Audience]:
    by_sources: dict[frozenset[str], list[str]] = defaultdict(list)
    for recipient, sources in recipients.items():
        by_sources[sources].append(recipient)
    by_sources.setdefault(everything, [])  # the whole message is written even if nobody sees every source
    return [
        Audience(
            seen, own, "email.eml" if seen == everything else f"email-{'-'.join(sorted(seen))[:200]}.eml"
        )
        for seen, own in by_sources.items()
    ]
