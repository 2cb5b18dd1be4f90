"""A webhook as a channel: Slack, Teams, or any service that takes JSON."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from baserate.config.webhooks import WebhookSettings
from baserate.deliver import http
from baserate.deliver.channel import IF_IN_DOUBT, Attempt, Audience, Page, Record
from baserate.present.chat import payload
from baserate.present.report import Report
from baserate.signals import uninterrupted

_IF_REFUSED = "Check its `url` and `format`, and that it has not been revoked."


@dataclass(frozen=True)
class Post:
    """The body of a request."""

    content: bytes

    def as_bytes(self) -> bytes:
        """The body as it is sent."""
        return self.content


class WebhookChannel:
    """Posts the report's conclusion to one URL. Its one recipient is the webhook's name."""

    name = "webhook"

    def __init__(self, settings: WebhookSettings, sources: Collection[str]) -> None:
        self._settings, self.when = settings, settings.when
        seen = frozenset(settings.sources or sources)
        self.audiences: Sequence[Audience] = [
            Audience(seen, [settings.name], f"webhook-{settings.slug}.json")
        ]
        self.probed = f"The webhook {settings.name} is set up. Nothing was posted, so its URL is untried."

    def identity(self, recipient: str) -> str:
        """The name itself. It has no @, so it is never a mailbox."""
        return recipient

    def compose(self, report: Report, recipients: Sequence[str], page: Page) -> Post:
        """The payload in the webhook's format."""
        return Post(payload(report, self._settings.format, page.url))

    def send(self, message: Post, recipients: Sequence[str], record: Record) -> None:
        """Posts the payload, at most once."""
        name = self._settings.name

        def recorded(post: Callable[[], http.Outcome]) -> http.Outcome:
            with uninterrupted():
                record([Attempt(name, f"the server did not answer. {IF_IN_DOUBT}", in_doubt=True)])
                outcome = post()
                error = outcome.error(IF_IN_DOUBT if outcome.in_doubt else _IF_REFUSED)
                record([Attempt(name, error, outcome.in_doubt)])
            return outcome

        http.request(self._settings.url.get_secret_value(), message.content, attempt=recorded)

    def probe(self) -> list[Attempt]:
        """These services have no request that tries a URL and posts nothing."""
        return []
