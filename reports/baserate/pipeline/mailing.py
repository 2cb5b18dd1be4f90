"""Decides who gets tonight's email, and sends it."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date

from baserate import formatting as fmt
from baserate.config.model import Config
from baserate.pipeline import outputs
from baserate.present import email, smtp
from baserate.present.report import Report
from baserate.store.deliveries import Delivery

log = logging.getLogger("baserate")


def audiences(config: Config) -> dict[frozenset[str], list[str]]:
    """The recipients, by the sources that they may see. Each is in one audience, and so gets one email."""
    sees: dict[str, set[str]] = defaultdict(set)
    for address in config.email.to if config.email else ():
        sees[address] = set(config.sources)
    for name, source in config.sources.items():
        for address in source.to:
            sees[address].add(name)
    grouped = defaultdict(list)
    for address, sources in sees.items():
        grouped[frozenset(sources)].append(address)
    return grouped


def is_due(when: str, report: Report, history: Sequence[Delivery]) -> bool:
    """`history` is one recipient's, oldest first."""
    told = _open(report)
    sent = [each for each in history if each.sent]
    if for_this_date := [each for each in sent if each.date == report.date]:
        return for_this_date[-1].open != told
    if when == "always" or (history and not history[-1].sent):
        return True
    if when == "findings":
        return bool(told)
    # Measured against the last email too, so that a change on a night that sent nothing is not lost.
    changed = any(finding.level != "note" and finding.status != "ongoing" for finding in report.findings)
    last = sent[-1].open if sent else frozenset()
    return changed or _ids(told) != _ids(last) or any(each.endswith("alert") for each in told - last)


def mail(
    config: Config, report: Report, history: Sequence[Delivery], send: bool, resend: bool
) -> tuple[list[Delivery], list[str]]:
    """Writes each audience's email and sends those that are due. Returns the attempts and the errors."""
    settings, everything = config.email, frozenset(config.sources)
    attempts: list[Delivery] = []
    errors: list[str] = []
    if settings is None:
        return attempts, errors
    readers = audiences(config)
    readers.setdefault(everything, [])  # email.eml is written even when nobody sees every source
    for sources, recipients in readers.items():
        own = report.only(sources)
        message = email.compose(own, settings.sender, recipients or [settings.sender])
        name = "email.eml" if sources == everything else f"email-{'-'.join(sorted(sources))[:200]}.eml"
        outputs.write(config.output / str(report.date) / name, message.as_bytes())
        due = [
            to
            for to in recipients
            if send
            and (resend or is_due(settings.when, own, [each for each in history if each.recipient == to]))
        ]
        if not due:
            continue
        failed = smtp.send(settings, message, due)
        attempts += [Delivery(to, report.date or date.min, to not in failed, _open(own)) for to in due]
        errors += explain(failed, "was not sent")
        if reached := [to for to in due if to not in failed]:
            log.info("Sent the email to %s", fmt.listing(reached))
    return attempts, errors


def explain(failed: Mapping[str, str], what: str) -> list[str]:
    """One line for each cause, naming every recipient that it stopped."""
    by_cause = defaultdict(list)
    for to, why in failed.items():
        by_cause[why].append(to)
    return [f"email: it {what} to {', '.join(names)}: {why}" for why, names in by_cause.items()]


def _open(report: Report) -> frozenset[str]:
    return frozenset(f"{finding.id} {finding.level}" for finding in report.loud)


def _ids(told: frozenset[str]) -> set[str]:
    return {each.split()[0] for each in told}
