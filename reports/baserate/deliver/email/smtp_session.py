"""Opens a session with the mail server. It always verifies the certificate, and never falls back from TLS."""

import smtplib
import socket
import ssl
import threading
import time
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from baserate.config.delivery import EmailSettings
from baserate.deliver.email.oauth import access_token
from baserate.errors import BaserateError
from baserate.redaction import register_secret


@contextmanager
def session(settings: EmailSettings, deadline: float) -> Iterator[smtplib.SMTP]:
    """A connection that is greeted, secured and logged in. It is cut at `deadline`, a monotonic time."""
    token = settings.oauth and access_token(settings.oauth)
    context = _trust(settings) if settings.security != "none" else None
    if settings.security == "tls":
        server: smtplib.SMTP = smtplib.SMTP_SSL(timeout=settings.timeout_seconds, context=context)
    else:
        server = smtplib.SMTP(timeout=settings.timeout_seconds)
    # Given the host, smtplib would connect at once, before the deadline applies. It verifies this name.
    server._host = settings.host  # type: ignore[attr-defined]
    with closing(server), _cut_at(deadline, server):
        code, greeting = server.connect(settings.host, settings.port)
        if code != 220:
            raise smtplib.SMTPConnectError(code, greeting)
        server.ehlo_or_helo_if_needed()
        if settings.security == "starttls":
            server.starttls(context=context)
            server.ehlo_or_helo_if_needed()
        if token:
            _log_in_with_token(server, settings.login, token)
        elif settings.username and settings.password:
            _log_in(server, settings.username, settings.password.get_secret_value())
        yield server
        # The outcome is known, so an error on QUIT changes nothing.
        with suppress(OSError):
            server.quit()


@contextmanager
def _cut_at(deadline: float, server: smtplib.SMTP) -> Iterator[None]:
    """A socket's timeout starts again with each byte, so a thread shuts the socket down when time is up."""
    finished = threading.Event()

    def watch() -> None:
        # It goes on trying, since there is no socket to shut during a connect or a TLS handshake.
        while not finished.wait(max(deadline - time.monotonic(), 0.05)):
            if connection := server.sock:
                with suppress(OSError):  # SSLSocket's own method would drop TLS before it shuts the socket
                    socket.socket.shutdown(connection, socket.SHUT_RDWR)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def _log_in(server: smtplib.SMTP, username: str, password: str) -> None:
    """As `SMTP.login`, which loses the server's reason if it hangs up after refusing the first method."""
    methods: dict[str, Callable[..., Any]] = {
        "CRAM-MD5": server.auth_cram_md5,
        "PLAIN": server.auth_plain,
        "LOGIN": server.auth_login,
    }
    offered = [name for name in methods if name in _methods(server)]
    if not offered:
        other = ", only `oauth`" if "XOAUTH2" in _methods(server) else ""
        raise smtplib.SMTPNotSupportedError(f"it offers no login by password{other}")
    server.user, server.password = username, password
    refusal = None
    for name in offered:
        try:
            server.auth(name, methods[name])
        except smtplib.SMTPAuthenticationError as error:
            refusal = refusal or error
        except smtplib.SMTPServerDisconnected as error:
            raise refusal or error from None
        else:
            return
    if refusal:
        raise refusal


def _log_in_with_token(server: smtplib.SMTP, username: str, token: str) -> None:
    """SASL XOAUTH2. A server refuses with one more challenge, and gives its verdict once that is answered."""
    if "XOAUTH2" not in _methods(server):
        raise smtplib.SMTPNotSupportedError("it offers no login by OAuth (XOAUTH2)")
    login = f"user={username}\x01auth=Bearer {token}\x01\x01"
    register_secret(b64encode(login.encode()).decode())
    answers = iter([login])
    # RFC 4954: a response that would make the command too long must wait for the server's first challenge.
    server.auth("XOAUTH2", lambda challenge=None: next(answers, ""), initial_response_ok=len(login) < 360)


def _methods(server: smtplib.SMTP) -> list[str]:
    return server.esmtp_features.get("auth", "").upper().split()


def _trust(settings: EmailSettings) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=settings.ca_file)
    except OSError as error:
        raise BaserateError(
            f"{settings.ca_file} cannot be used: {error.strerror}. Point `ca_file` at a PEM file."
        ) from None
