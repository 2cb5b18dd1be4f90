"""Mail servers that are slow, hang up or refuse."""

import base64
import socket
import ssl
import subprocess
import threading
import time
from contextlib import suppress

import pytest
import trustme
from aiosmtpd.smtp import AuthResult

from baserate.deliver.email import smtp
from baserate.pipeline.check import check
from baserate.pipeline.job_config import load
from deliver.post import PASSWORD, text_of
from support import SOUND, rows

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("reply", "security"), [("drop", "none"), ("stall", "none"), ("drip", "none"), ("drip", "tls")]
)
def test_a_message_without_an_answer_is_not_repeated(project, post, reply, security):
    post.start(security)
    post.replies = [reply]
    project.configure({"email": post.settings(timeout_seconds=0.5, security=security, ca_file="ca.pem")})
    assert "it may have been sent to team@example.com" in project.error(1)
    project.run(1)
    assert len(post.inbox) == 1
    assert project.sql("select outcome from runs order by run") == [("delivery_failed",), ("ok",)]
    project.run(1, resend=True)
    assert len(post.inbox) == 2


def test_the_next_night_makes_up_for_a_message_in_doubt(project, post):
    post.start()
    post.replies = ["drop"]
    project.log("logs/b.csv", rows(2, SOUND) + rows(3, SOUND))
    project.configure({"email": post.settings(when="changes")})
    assert project.night(1, resend=True).errors
    assert [project.run(number) and len(post.inbox) for number in (2, 3)] == [2, 2]


def test_a_drop_before_the_message_is_tried_again(project, post):
    post.start()
    post.on_recipient = [None, "drop"].pop
    project.configure({"email": post.settings()})
    project.run(1)
    assert len(post.inbox) == 1
    assert project.sql("select outcome from runs") == [("ok",)]


def test_a_greeting_that_never_ends_is_cut_off(project, post):
    def drip(listener):
        with suppress(OSError):
            while True:
                with listener.accept()[0] as client, suppress(OSError):
                    while client.send(b"220-wait\r\n"):
                        time.sleep(0.01)

    with socket.create_server(("127.0.0.1", post.port)) as listener:
        threading.Thread(target=drip, args=[listener], daemon=True).start()
        project.configure({"email": post.settings(timeout_seconds=0.3)})
        [checked] = [line for passed, line in check(project.config_path) if not passed]
        assert all("timed out after 3 seconds in all" in line for line in (checked, project.error(1)))


@pytest.mark.parametrize("reply", [None, "552 too big", "554 5.3.4 Message size exceeds the maximum"])
def test_a_refused_size_goes_again_without_the_attachment(project, post, reply):
    post.start(**{} if reply else {"data_size_limit": 30_000})
    post.replies = [reply] if reply else []
    project.configure({"email": post.settings()})
    project.run(1)
    project.run(1)
    [(_, message)] = post.inbox
    assert not list(message.iter_attachments())
    assert "too large for the mail server" in text_of(message) and "attached" not in text_of(message)


def test_a_size_that_is_always_refused_is_an_error(project, post):
    post.start(data_size_limit=100)
    project.configure({"email": post.settings()})
    assert "was not sent" in (error := project.error(1)) and "552" in error


def test_a_line_that_starts_with_a_dot_arrives_whole(project, post):
    class Dots:
        def as_bytes(self):
            return b"Subject: s\r\n\r\n.\r\n..a\r\n"

    post.start()
    project.configure({"email": post.settings()})
    smtp.send(load(project.config_path).email, Dots(), ["a@example.com"], lambda attempts: None)
    assert post.inbox[0][1].get_content().splitlines() == [".", "..a"]


@pytest.mark.parametrize("hangs_up", [False, True])
def test_a_refused_login_gives_the_servers_words_without_the_password(project, post, hangs_up):
    encoded = base64.b64encode(f"\0me\0{PASSWORD}".encode()).decode()

    def refuse(server, *_):
        if hangs_up:
            server.loop.call_soon(server.transport.close)
        words = f"535-5.7.139 Basic authentication is disabled.\r\n535 5.7.139 Got {PASSWORD} as {encoded}"
        return AuthResult(success=False, handled=False, message=words)

    post.start("starttls", authenticator=refuse)
    login = {"security": "starttls", "ca_file": "ca.pem", "username": "me", "password": PASSWORD}
    project.configure({"email": post.settings(**login)})
    assert "535 5.7.139 Basic authentication is disabled. 5.7.139 Got *** as ***." in project.error(1)


def test_a_certificate_error_fits_its_cause(project, post):
    post.start("tls")
    trustme.CA().cert_pem.write_to_path(project.folder / "other.pem")
    project.configure({"email": post.settings(security="tls", ca_file="other.pem")})
    assert "other.pem lacks the CA that signed it" in project.error(1)
    project.configure({"email": post.settings(security="tls", ca_file="ca.pem", host="localhost")})
    assert "Set `host` to a name that the certificate holds" in project.error(1)


def test_a_ca_without_key_usage_is_explained(project, post, monkeypatch):
    new = "openssl req -x509 -newkey rsa:2048 -nodes"
    for command in (
        f"{new} -subj /CN=ca -keyout ca.key -out ca.pem",
        f"{new} -subj /CN=mail -keyout mail.key -out mail.pem -CA ca.pem -CAkey ca.key"
        " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ):
        subprocess.run(command.split(), cwd=project.folder, check=True, capture_output=True)
    post.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    post.tls.load_cert_chain(project.folder / "mail.pem", project.folder / "mail.key")
    post.start("starttls")

    def as_in_python_3_13(default=ssl.create_default_context, **options):
        context = default(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", as_in_python_3_13)
    project.configure({"email": post.settings(security="starttls", ca_file="ca.pem")})
    error = project.error(1)
    assert "does not include key usage" in error and "keyCertSign" in error and "`ca_file`" not in error
