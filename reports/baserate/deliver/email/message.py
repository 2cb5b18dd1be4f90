"""One audience's email as a MIME message. `present/email.py` words its subject and its bodies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from email.header import Header
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid, quote
from functools import cached_property

from baserate.config.delivery import Mailbox
from baserate.present import email
from baserate.present.report import Report


@dataclass(frozen=True)
class Email:
    """One audience's email. The sender and the recipients are as the config writes them."""

    report: Report
    sender: str
    to: Sequence[str]
    attachment: email.Attachment
    link: str | None

    def as_bytes(self) -> bytes:
        """The message as it is sent."""
        return self._content

    def without_attachment(self) -> "Email | None":
        """The email for a server that refuses this one's size. None if it can be no smaller."""
        return replace(self, attachment="too large") if self.attachment == "attached" else None

    @cached_property
    def _content(self) -> bytes:
        return compose(self.report, self.sender, self.to, self.attachment, self.link).as_bytes()


def compose(
    report: Report, sender: str, recipients: Sequence[str], attachment: email.Attachment, link: str | None
) -> EmailMessage:
    """The whole message: plain text, HTML, and the page as an attachment or the reason why it is not."""
    author, readers = Mailbox.parse(sender), [Mailbox.parse(each) for each in recipients]
    utf8 = not all(each.address.isascii() for each in (author, *readers))
    # The addresses are folded here: Python 3.11 drops a name's quotes when it folds one over two lines.
    message = EmailMessage(policy=SMTP.clone(utf8=utf8, refold_source="none"))
    message["Subject"] = email.subject(report)
    message["Auto-Submitted"] = "auto-generated"  # `own_files` looks for it near the start
    message.set_raw("From", _in_header(author))
    message.set_raw("To", ",\n ".join(map(_in_header, readers)))
    message["Date"] = formatdate(usegmt=True)
    message["Message-ID"] = make_msgid(domain=author.address.rpartition("@")[2])
    plain, html = email.bodies(report, attachment, link)
    message.set_content(plain, cte="quoted-printable")
    message.add_alternative(html, subtype="html", cte="quoted-printable")
    if attachment == "attached":
        message.add_attachment(
            report.to_html(), subtype="html", filename=f"report-{report.date}.html", cte="base64"
        )
    return message


def _in_header(mailbox: Mailbox) -> str:
    """A mailbox as a header holds it. The name is quoted or encoded, so that none of it is syntax."""
    name, address = mailbox
    if not name:
        return address
    if name.isascii() and "=?" not in name:
        return f'"{quote(name)}" <{address}>'
    return f"{Header(name, 'utf-8', header_name='From').encode()}\n <{address}>"
