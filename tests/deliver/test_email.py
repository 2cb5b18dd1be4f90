"""Delivery to a real SMTP server on loopback."""

import email
import email.policy
import json
import socket
import ssl
from contextlib import ExitStack

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from baserate.deliver import smtp
from baserate.pipeline.check import check
from support import BLIND, SOUND, rows

PASSWORD = "violet-kettle"


class Post:
    """A mail server. `replies` are given to the next messages in place of accepting them."""

    def __init__(self, folder):
        self.inbox, self.replies, self.tries = [], [], 0
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        authority, self.ca_file = trustme.CA(), folder / "ca.pem"
        authority.cert_pem.write_to_path(self.ca_file)
        self.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(self.tls)
        self.running = ExitStack()

    def start(self, security="none"):
        login = {
            "authenticator": lambda *a: AuthResult(success=a[-1].password == PASSWORD.encode(), handled=False)
        }
        options = {
            "none": {},
            "starttls": {"tls_context": self.tls, "require_starttls": True, "auth_required": True, **login},
            "tls": {"ssl_context": self.tls, "auth_require_tls": False, **login},
        }
        server = Controller(self, hostname="127.0.0.1", port=self.port, ready_timeout=30, **options[security])
        server.start()
        self.running.callback(server.stop)

    def settings(self, **more):
        return {
            "host": "127.0.0.1",
            "port": self.port,
            "security": "none",
            "from": "Nightly <n@example.com>",
            "to": ["team@example.com"],
        } | more

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("left@"):
            return "550 unknown user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.tries += 1
        reply = self.replies.pop(0) if self.replies else "250 OK"
        if reply == "drop":
            server.transport.close()
        elif reply == "250 OK":
            self.inbox.append(
                (envelope.rcpt_tos, email.message_from_bytes(envelope.content, policy=email.policy.default))
            )
        return reply


@pytest.fixture
def post(project, monkeypatch):
    monkeypatch.setattr(smtp, "RETRY_WAITS", (0, 0))
    project.log("logs/a.csv", rows(1, SOUND))
    server = Post(project.folder)
    with server.running:
        yield server


def test_a_ca_file_that_holds_no_certificate_is_named(project, post):
    post.start("starttls")
    (project.folder / "notes.pem").write_text("not a certificate")
    project.configure({"email": post.settings(security="starttls", ca_file="notes.pem")})
    [checked] = [line for passed, line in check(project.config_path) if not passed]
    for said in (checked, project.error(1)):
        assert "notes.pem cannot be used" in said and said.endswith("Point `ca_file` at a PEM file.")
    assert not post.inbox


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_tls_with_a_login(project, post, security, monkeypatch):
    post.start(security)
    monkeypatch.setenv("WORD", PASSWORD)
    secure = post.settings(security=security, username="me", password="${WORD}")
    project.configure({"email": secure})
    assert "certificate is not trusted" in project.error(1)
    project.configure({"email": secure | {"ca_file": "ca.pem", "password": "a-wrong-word"}})
    assert "refused the login" in project.error(1)
    project.configure({"email": secure | {"ca_file": "ca.pem"}})
    assert all(passed for passed, _ in check(project.config_path)) and not post.inbox
    project.run(1)
    [(to, message)] = post.inbox
    assert (to, message["Subject"]) == (["team@example.com"], "All is well with m")
    assert not any(
        PASSWORD.encode() in path.read_bytes() for path in project.folder.rglob("*") if path.is_file()
    )


def test_no_fallback_to_plain_text(project, post):
    post.start()
    project.configure({"email": post.settings(security="starttls")})
    assert "STARTTLS" in project.error(1)
    assert not post.inbox


@pytest.mark.parametrize(
    ("replies", "tries", "arrives"),
    [(["451 busy", "drop"], 3, True), (["451 busy"] * 5, 3, False), (["554 never"], 1, False)],
)
def test_only_a_temporary_failure_is_tried_again(project, post, replies, tries, arrives):
    post.start()
    post.replies = list(replies)
    project.configure({"email": post.settings()})
    errors = project.night(1).errors
    assert (post.tries, len(post.inbox), not errors) == (tries, arrives, arrives)


def test_a_silent_server_times_out(project, post):
    with socket.create_server(("127.0.0.1", post.port)):
        project.configure({"email": post.settings(timeout_seconds=0.2)})
        assert "timed out" in project.error(1)


def test_a_refused_recipient_is_named_and_the_others_get_it_once(project, post):
    post.start()
    project.configure({"email": post.settings(to=["team@example.com", "left@example.com"])})
    assert any("left@example.com" in line for passed, line in check(project.config_path) if not passed)
    for _ in range(2):
        assert "left@example.com" in project.error(1)
    assert [to for to, _ in post.inbox] == [["team@example.com"]]
    assert project.sql("select distinct outcome from runs") == [("delivery_failed",)]


@pytest.mark.parametrize(
    ("when", "sent"),
    [("always", [1, 2, 3, 4, 5]), ("findings", [0, 1, 2, 2, 2]), ("changes", [0, 1, 1, 2, 2])],
)
def test_when(project, post, when, sent):
    post.start()
    nights = [SOUND, BLIND, BLIND, SOUND, SOUND]
    project.log("logs/a.csv", [row for number, cells in enumerate(nights, 1) for row in rows(number, cells)])
    project.configure({"email": post.settings(when=when), "window_days": 1})
    assert [project.run(number) and len(post.inbox) for number in range(1, 6)] == sent


def test_a_date_goes_again_only_if_it_differs_or_is_asked_for(project, post):
    post.start()
    project.configure({"email": post.settings()})
    project.run(1, send=False)
    assert project.output(1, "email.eml").exists() and not post.inbox
    project.run(1)
    project.run(1)
    assert len(post.inbox) == 1
    project.configure({"email": post.settings()}, goal={"recall": 0.99})
    project.run(1)
    project.run(1, resend=True)
    assert len(post.inbox) == 3


@pytest.mark.parametrize("when", ["changes", "findings"])
def test_the_next_night_makes_up_for_a_failed_delivery(project, post, when):
    project.log("logs/a.csv", rows(1, BLIND) + rows(2, SOUND))
    project.configure({"email": post.settings(when=when), "window_days": 1})
    assert "connection" in project.error(1)
    post.start()
    project.run(2)
    assert "finds no" in post.inbox[0][1].get_body(("plain",)).get_content()


def test_a_warning_that_became_an_alert_on_an_unsent_night_is_sent(project, post):
    post.start()
    project.log("logs/a.csv", rows(1, (140, 100, 60, 9700)) + rows(2, BLIND) + rows(3, BLIND))
    project.configure({"email": post.settings(when="changes"), "window_days": 1})
    for number in (1, 2, 3):
        project.run(number, send=number != 2)
    assert [message["Subject"].partition(":")[0] for _, message in post.inbox] == ["Warning", "Alert"]


def test_a_sources_own_readers_see_nothing_else(project, post):
    post.start()
    project.log("other/a.csv", rows(1, BLIND, "secret-model"))
    project.configure({"email": post.settings()}, to=["owner@example.com"])
    settings = json.loads(project.config_path.read_text())
    settings["sources"]["other"] = settings["sources"]["pay"] | {"path": "other/*", "to": []}
    project.config_path.write_text(json.dumps(settings))
    project.run(1)
    seen = {
        to: {"secret-model" in part.get_content() for part in message.walk() if not part.is_multipart()}
        for [to], message in post.inbox
    }
    assert seen == {"team@example.com": {True}, "owner@example.com": {False}}
