"""Hands a message to the mail server, at most once for each recipient.

`smtplib.sendmail` is not used, since its errors do not say whether the server got the end of the message.
Before that point another try is safe. After it, another try may deliver a second copy.
"""

import logging
import re
import smtplib
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Protocol

from baserate import formatting as fmt
from baserate.config.delivery import EmailSettings, Mailbox
from baserate.deliver.channel import Attempt, Message, Record
from baserate.deliver.email import smtp_errors
from baserate.deliver.email.smtp_errors import DEADLINE_TIMEOUTS, Failure
from baserate.deliver.email.smtp_session import session
from baserate.errors import BaserateError
from baserate.signals import uninterrupted

RETRY_WAITS = (1.0, 3.0)  # seconds before each further try

log = logging.getLogger("baserate")


class Mail(Message, Protocol):
    """A message that may have a smaller form."""

    def without_attachment(self) -> "Mail | None":
        """The smaller form, if there is one."""


def send(settings: EmailSettings, message: Mail, recipients: Sequence[str], record: Record) -> None:
    """Sends a message to bare addresses. If its size is refused, it goes again without the attachment."""
    deadline = _deadline(settings)
    failed = _with_retries(settings, message.as_bytes(), recipients, record, deadline)
    refused = [to for to, failure in failed.items() if failure.kind == "too large"]
    if refused and (smaller := message.without_attachment()):
        log.info("The email is too large for %s. Trying without the attachment.", fmt.listing(refused))
        _with_retries(settings, smaller.as_bytes(), refused, record, deadline)


def probe(settings: EmailSettings, recipients: Sequence[str]) -> list[Attempt]:
    """Goes as far as naming the recipients, and sends nothing."""
    deadline = _deadline(settings)
    try:
        with session(settings, deadline) as server:
            failed = _name_recipients(settings, server, recipients)
    except (OSError, UnicodeError, BaserateError) as error:
        failed = dict.fromkeys(recipients, smtp_errors.explain(settings, error, time.monotonic() > deadline))
    return _attempts(recipients, failed)


def _with_retries(
    settings: EmailSettings, content: bytes, waiting: Sequence[str], record: Record, deadline: float
) -> dict[str, Failure]:
    """Tries again after a temporary failure only. Returns the last failure of each recipient who has one."""
    failed: dict[str, Failure] = {}
    for wait in (*RETRY_WAITS, None):
        latest = _try(settings, content, waiting, record, deadline)
        failed = {to: failure for to, failure in failed.items() if to not in waiting} | latest
        waiting = [to for to, failure in latest.items() if failure.kind == "temporary"]
        if not waiting or wait is None or time.monotonic() + wait > deadline:
            break
        time.sleep(wait)
    return failed


def _try(
    settings: EmailSettings, content: bytes, recipients: Sequence[str], record: Record, deadline: float
) -> dict[str, Failure]:
    """One conversation. Records every recipient's outcome, and returns the failures."""
    failed: dict[str, Failure] = {}
    try:
        with session(settings, deadline) as server:
            failed = _name_recipients(settings, server, recipients, len(content))
            if accepted := [to for to in recipients if to not in failed]:
                _expect(server.docmd("DATA"), 354)
                server.send(re.sub(rb"(?m)^\.", b"..", content.removesuffix(b"\r\n")) + b"\r\n")
                with uninterrupted():
                    in_doubt = dict.fromkeys(accepted, smtp_errors.unconfirmed(settings))
                    record(_attempts(recipients, failed | in_doubt))
                    if failure := _end_message(settings, server):
                        failed |= dict.fromkeys(accepted, failure)
                    record(_attempts(recipients, failed))
                return failed
    except (OSError, UnicodeError, BaserateError) as error:
        failure = smtp_errors.explain(settings, error, time.monotonic() > deadline)
        failed = dict.fromkeys(recipients, failure) | failed
    record(_attempts(recipients, failed))
    return failed


def _name_recipients(
    settings: EmailSettings, server: smtplib.SMTP, recipients: Sequence[str], size: int | None = None
) -> dict[str, Failure]:
    """Sends the envelope, and returns the failure of each recipient who cannot be sent to."""
    sender = Mailbox.parse(settings.sender).address
    options = [f"SIZE={size}"] if size and server.has_extn("size") else []
    failed = {}
    if international := [each for each in (sender, *recipients) if not each.isascii()]:
        if server.has_extn("smtputf8"):
            options += ["SMTPUTF8", "BODY=8BITMIME"]
        elif sender in international:
            return dict.fromkeys(recipients, smtp_errors.needs_utf8(settings, sender))
        else:
            failed = {to: smtp_errors.needs_utf8(settings, to) for to in international}
    _expect(server.mail(sender, options), 250)
    for to in [each for each in recipients if each not in failed]:
        code, reply = server.rcpt(to)
        if code == 421:  # the server is closing the connection, whatever the address
            raise smtplib.SMTPResponseException(code, reply)
        if code not in (250, 251):
            failed[to] = smtp_errors.refused_address(settings, code, reply)
    return failed


def _end_message(settings: EmailSettings, server: smtplib.SMTP) -> Failure | None:
    """Sends the line that ends a message, and reads the verdict. None if the message is accepted."""
    server.send(b".\r\n")
    code, reply = 0, b""
    with suppress(OSError):
        code, reply = server.getreply()
    if 400 <= code < 600:
        return smtp_errors.explain(settings, smtplib.SMTPDataError(code, reply), overdue=False)
    return None if 200 <= code < 300 else smtp_errors.unconfirmed(settings)


def _expect(reply: tuple[int, bytes], code: int) -> None:
    if reply[0] != code:
        raise smtplib.SMTPResponseException(*reply)


def _attempts(recipients: Sequence[str], failed: Mapping[str, Failure]) -> list[Attempt]:
    return [
        Attempt(to, failed[to].cause, failed[to].kind == "in doubt") if to in failed else Attempt(to)
        for to in recipients
    ]


def _deadline(settings: EmailSettings) -> float:
    return time.monotonic() + settings.timeout_seconds * DEADLINE_TIMEOUTS
