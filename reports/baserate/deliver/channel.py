"""The interface of a way to send a report."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol, TypeVar

from baserate.config.delivery import When
from baserate.present.report import Report

IF_IN_DOUBT = "It is not repeated for this date: if it is missing, use --resend."


class Message(Protocol):
    """A report in the form that a channel sends."""

    def as_bytes(self) -> bytes:
        """The copy that is kept in the output folder."""


class Attempt(NamedTuple):
    """How sending went for one recipient."""

    recipient: str
    error: str | None = None  # the cause and its fix, with no secret in them
    in_doubt: bool = False  # the message may have arrived in spite of the error


class Audience(NamedTuple):
    """The recipients who may see the same sources, and so get the same message."""

    sources: frozenset[str]
    recipients: Sequence[str]  # the store keeps these names, so none is a secret
    copy: str  # the name of the message's file in the output folder


class Page(NamedTuple):
    """How a message can lead to the full report."""

    url: str | None  # of the night's page, if it was written and `report_url` is set
    can_be_made: Callable[[], bool]  # for this audience, to be attached


M = TypeVar("M", bound=Message)
# Saves attempts at once. A later attempt for a recipient replaces an earlier one.
Record = Callable[[Sequence[Attempt]], None]


class Channel(Protocol[M]):
    """A way to send a report, such as email. It knows how to send, and never decides whether to."""

    name: str  # what messages call it
    when: When
    audiences: Sequence[Audience]
    probed: str  # what `baserate check` says when `probe` finds no fault

    def identity(self, recipient: str) -> str:
        """What every way of writing this recipient has in common. The name may be another channel's."""

    def compose(self, report: Report, recipients: Sequence[str], page: Page) -> M:
        """The message for an audience, which may have no recipients."""

    def send(self, message: M, recipients: Sequence[str], record: Record) -> None:
        """Sends a message, and records each outcome as it is known. A failure is recorded, not raised.

        Just before the step that cannot be undone it records the recipients as in doubt, so that a run
        that is killed there does not send twice.
        """

    def probe(self) -> list[Attempt]:
        """Goes as far towards sending to every recipient as it can, without sending."""


def failures(channel: str, attempts: Iterable[Attempt], outcome: str) -> list[str]:
    """One line for each cause of failure, naming every recipient that it stopped."""
    by_cause = defaultdict(list)
    for recipient, error, in_doubt in attempts:
        if error is not None:
            by_cause["may have been sent" if in_doubt else outcome, error].append(recipient)
    return [f"{channel}: it {how} to {', '.join(names)}: {cause}" for (how, cause), names in by_cause.items()]
