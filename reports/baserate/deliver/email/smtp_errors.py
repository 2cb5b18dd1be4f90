"""Explains why mail was not sent, and says what may still be tried."""

import smtplib
import ssl
from base64 import b64encode
from typing import Literal, NamedTuple

from baserate import formatting as fmt
from baserate.config.delivery import EmailSettings
from baserate.deliver.channel import IF_IN_DOUBT
from baserate.errors import BaserateError
from baserate.redaction import redact

Kind = Literal["permanent", "temporary", "too large", "in doubt"]

DEADLINE_TIMEOUTS = 10  # one message may take this many times `timeout_seconds`, with all its tries

_IF_PASSWORD_REFUSED = "Check that the account may use SMTP with a password, then `username` and `password`."
_IF_TOKEN_REFUSED = "Check `username` and `oauth.scope`, and that the application may send as that mailbox."

# OpenSSL's X509_V_ERR codes.
_UNKNOWN_ISSUER, _OUT_OF_DATE, _WRONG_NAME = (2, 7, 18, 19, 20, 21), (9, 10), (62, 64)


class Failure(NamedTuple):
    """Why a recipient did not get a message, with the fix."""

    cause: str
    kind: Kind


def explain(settings: EmailSettings, error: Exception, overdue: bool) -> Failure:
    """The failure for an error that stopped every recipient. `overdue` says that the deadline has passed."""
    server = _server(settings)
    kind: Kind = "permanent"
    match error:
        case BaserateError():
            return Failure(str(error), kind)
        case _ if overdue:
            cause, fix = _too_slow(settings), "Check the server, or raise `timeout_seconds`."
        case ssl.SSLCertVerificationError():
            cause = f"{server}'s TLS certificate is not trusted: {error.verify_message}"
            fix = _certificate_fix(settings, error.verify_code)
        case ssl.SSLError() if not isinstance(error, ssl.SSLEOFError):
            cause = f"TLS with {server} failed: {error.reason}"
            fix = "Port 465 usually takes `security: tls`, and 587 `starttls`."
        case smtplib.SMTPNotSupportedError():
            cause = f"{server} lacks what the config asks for: {error}"
            fix = "Check `port`, `security` and `username`."
        case smtplib.SMTPAuthenticationError():
            cause = f"{server} refused the login: {_reply(settings, error.smtp_code, error.smtp_error)}"
            fix = _IF_TOKEN_REFUSED if settings.oauth else _IF_PASSWORD_REFUSED
            kind = "temporary" if error.smtp_code < 500 else "permanent"
        case smtplib.SMTPResponseException():
            cause = f"{server} answered {_reply(settings, error.smtp_code, error.smtp_error)}"
            fix, kind = "Check the `email` settings.", _kind(error.smtp_code, error.smtp_error)
        case UnicodeError():
            cause, fix = "the host or the login has characters that SMTP cannot carry", "Use ASCII."
        case _:
            cause = f"the connection to {server} failed: {getattr(error, 'strerror', None) or error}"
            fix, kind = "Check `host`, `port` and `security`.", "temporary"
    return Failure(f"{cause.rstrip('.')}. {fix}", kind)


def refused_address(settings: EmailSettings, code: int, reply: bytes) -> Failure:
    """The failure for one recipient whom the server would not take."""
    words = _reply(settings, code, reply).rstrip(".")
    return Failure(
        f"the server refused the address: {words}. Fix it, or remove it from `to`.", _kind(code, reply)
    )


def needs_utf8(settings: EmailSettings, address: str) -> Failure:
    """The failure for an address that the server cannot carry."""
    return Failure(
        f"{_server(settings)} lacks SMTPUTF8, which {address} needs. "
        "Use an address with only ASCII before the @.",
        "permanent",
    )


def unconfirmed(settings: EmailSettings) -> Failure:
    """The failure for a message that the server got whole, and neither accepted nor refused."""
    return Failure(
        f"{_server(settings)} was given the whole message, but hung up or did not answer in time. "
        f"{IF_IN_DOUBT} For a slow server, raise `timeout_seconds`.",
        "in doubt",
    )


def _server(settings: EmailSettings) -> str:
    return f"{settings.host}:{settings.port}"


def _too_slow(settings: EmailSettings) -> str:
    seconds = settings.timeout_seconds * DEADLINE_TIMEOUTS
    return f"the conversation with {_server(settings)} timed out after {seconds:g} seconds in all"


def _certificate_fix(settings: EmailSettings, code: int) -> str:
    if code in _WRONG_NAME:
        return "Set `host` to a name that the certificate holds."
    if code in _OUT_OF_DATE:
        return "Renew the certificate, or correct this machine's clock."
    if code not in _UNKNOWN_ISSUER:
        return (
            "Issue that certificate again. From 3.13, Python requires the extensions of RFC 5280: "
            "`keyUsage=critical,keyCertSign` in a CA's, and `authorityKeyIdentifier=keyid` in the server's."
        )
    if settings.ca_file:
        return f"{settings.ca_file} lacks the CA that signed it. Add that CA, and any intermediate one."
    return "Check `host`, or set `ca_file`."


def _kind(code: int, reply: bytes | str) -> Kind:
    if code < 500:
        return "temporary"
    # RFC 3463's codes for a message that is too big, which some servers give with 550 or 554.
    return "too large" if code == 552 or _text(reply).startswith(("5.3.4 ", "5.2.3 ")) else "permanent"


def _reply(settings: EmailSettings, code: int, reply: bytes | str) -> str:
    """The server's words on one line, without the password in any form in which it was sent."""
    words = _text(reply)
    if settings.password:
        password = settings.password.get_secret_value()
        for sent in filter(None, (f"\0{settings.username}\0{password}", password)):
            words = words.replace(b64encode(sent.encode(errors="replace")).decode(), "***")
    return f"{code} {fmt.name(redact(words), 500)}"


def _text(reply: bytes | str) -> str:
    return reply.decode(errors="replace") if isinstance(reply, bytes) else reply
