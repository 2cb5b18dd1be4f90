"""Talks to the mail server. It never falls back to plain text, and always verifies the certificate."""

import smtplib
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.message import EmailMessage
from email.utils import parseaddr

from baserate import formatting as fmt
from baserate.config.delivery import EmailSettings
from baserate.errors import BaserateError
from baserate.redaction import redact

RETRY_WAITS = (1.0, 3.0)  # seconds before each further try


def send(settings: EmailSettings, message: EmailMessage, recipients: list[str]) -> dict[str, str]:
    """Sends a message, and returns the cause for each recipient who did not get it.

    Only a temporary failure is tried again.
    """
    failed: dict[str, str] = {}
    waiting = recipients
    for wait in (0, *RETRY_WAITS):
        time.sleep(wait)
        problems = _attempt(settings, message, waiting)
        failed = {to: why for to, why in failed.items() if to not in waiting}
        failed |= {to: redact(why) for to, (why, _) in problems.items()}
        waiting = [to for to, (_, temporary) in problems.items() if temporary]
        if not waiting:
            break
    return failed


def probe(settings: EmailSettings, recipients: list[str]) -> dict[str, str]:
    """Goes as far as naming the recipients, and sends nothing. Returns why, for each that would fail."""
    try:
        with _session(settings) as server:
            code, reply = server.mail(_bare(settings.sender))
            if code != 250:
                raise smtplib.SMTPSenderRefused(code, reply, settings.sender)
            replies = {to: server.rcpt(_bare(to)) for to in recipients}
            server.rset()
    except (OSError, UnicodeError, BaserateError) as error:
        return dict.fromkeys(recipients, redact(_explain(settings, error)[0]))
    return {to: _refusal(*reply)[0] for to, reply in replies.items() if reply[0] not in (250, 251)}


def _attempt(
    settings: EmailSettings, message: EmailMessage, recipients: list[str]
) -> dict[str, tuple[str, bool]]:
    try:
        with _session(settings) as server:
            refused = server.send_message(message, _bare(settings.sender), [_bare(to) for to in recipients])
    except smtplib.SMTPRecipientsRefused as error:
        # After a 421 the server hangs up, so those it did not name have not had the message either.
        refused = {_bare(to): error.recipients.get(_bare(to), (421, b"closed early")) for to in recipients}
    except (OSError, UnicodeError, BaserateError) as error:
        return dict.fromkeys(recipients, _explain(settings, error))
    return {to: _refusal(*refused[_bare(to)]) for to in recipients if _bare(to) in refused}


@contextmanager
def _session(settings: EmailSettings) -> Iterator[smtplib.SMTP]:
    context = _trust(settings) if settings.security != "none" else None
    if settings.security == "tls":
        server: smtplib.SMTP = smtplib.SMTP_SSL(
            settings.host, settings.port, timeout=settings.timeout_seconds, context=context
        )
    else:
        server = smtplib.SMTP(settings.host, settings.port, timeout=settings.timeout_seconds)
    try:
        server.ehlo_or_helo_if_needed()
        if settings.security == "starttls":
            server.starttls(context=context)
            server.ehlo_or_helo_if_needed()
        if settings.username and settings.password:
            server.login(settings.username, settings.password.get_secret_value())
        yield server
        # The message has been accepted, so an error on QUIT must not make it go twice.
        with suppress(OSError):
            server.quit()
    finally:
        server.close()


def _trust(settings: EmailSettings) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=settings.ca_file)
    except OSError as error:
        raise BaserateError(
            f"{settings.ca_file} cannot be used: {error.strerror}. Point `ca_file` at a PEM file."
        ) from None


def _explain(settings: EmailSettings, error: Exception) -> tuple[str, bool]:
    """The cause with its fix, and whether another try could help."""
    server, temporary = f"{settings.host}:{settings.port}", False
    match error:
        case BaserateError():
            return str(error), False
        case ssl.SSLCertVerificationError():
            cause = f"{server}'s TLS certificate is not trusted: {error.verify_message}"
            fix = "Check `host`, or set `ca_file`."
        case ssl.SSLError() if not isinstance(error, ssl.SSLEOFError):
            cause = f"TLS with {server} failed: {error.reason}"
            fix = "Port 465 usually takes `security: tls`, and 587 `starttls`."
        case smtplib.SMTPNotSupportedError():
            cause = f"{server} lacks what the config asks for: {error}"
            fix = "Check `port`, `security` and `username`."
        case smtplib.SMTPAuthenticationError():
            cause = f"{server} refused the login ({error.smtp_code})"
            fix, temporary = "Check `username` and `password`.", error.smtp_code < 500
        case smtplib.SMTPResponseException():
            cause = f"{server} answered {_reply(error.smtp_code, error.smtp_error)}"
            fix, temporary = "Check the `email` settings.", error.smtp_code < 500
        case UnicodeError():
            cause, fix = "the host or the login has characters that SMTP cannot carry", "Use ASCII."
        case _:
            cause = f"the connection to {server} failed: {getattr(error, 'strerror', None) or error}"
            fix, temporary = "Check `host`, `port` and `security`.", True
    return f"{cause.rstrip('.')}. {fix}", temporary


def _refusal(code: int, reply: bytes) -> tuple[str, bool]:
    return (
        f"the server refused the address: {_reply(code, reply)}. Fix it, or remove it from `to`.",
        code < 500,
    )


def _reply(code: int, reply: bytes | str) -> str:
    return f"{code} {fmt.name(reply.decode(errors='replace') if isinstance(reply, bytes) else reply, 200)}"


def _bare(address: str) -> str:
    return parseaddr(address)[1]
