"""The interface of a way to send a report."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol, TypeVar

from baserate.config.delivery import When
from baserate.present.report import Report


class Message(Protocol):
    """A report in the form that a channel sends."""

    def as_bytes(self) -> bytes:
        """The copy that is kept in the output folder."""


class Attempt(NamedTuple):
    """How sending went for one recipient."""

    recipient: str
    error: str | None = None  # the cause and its fix, with no secret in them


M = TypeVar("M", bound=Message)


class Channel(Protocol[M]):
    """A way to send a report, such as email. It knows how to send, and never decides whether to."""

    name: str  # its key in the config, which also names its copies in the output folder
    suffix: str  # of those copies
    server: str  # where it sends to, for `baserate check`
    when: When
    # Each recipient, with the sources that they may see. The store keeps these names, so none is a secret.
    recipients: Mapping[str, frozenset[str]]

    def compose(self, report: Report, recipients: Sequence[str]) -> M:
        """The message for an audience, which may be empty."""

    def send(self, message: M, recipients: Sequence[str]) -> list[Attempt]:
        """Sends a message. A failure is returned, not raised."""

    def probe(self) -> list[Attempt]:
        """Goes as far towards sending to every recipient as it can, without sending."""


def failures(channel: str, attempts: Iterable[Attempt], outcome: str) -> list[str]:
    """One line for each cause of failure, naming every recipient that it stopped."""
    by_cause = defaultdict(list)
    for recipient, error in attempts:
        if error is not None:
            by_cause[error].append(recipient)
    return [f"{channel}: it {outcome} to {', '.join(names)}: {cause}" for cause, names in by_cause.items()]
