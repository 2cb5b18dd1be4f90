"""The one rule for whether a recount may replace a stored day, for files and databases alike."""

from collections.abc import Sequence
from datetime import date
from typing import Literal, NamedTuple

from baserate.sources.location import Integrity
from baserate.store.connection import Store

MOST_LOST = 0.1  # the share of a day's rows or labels that a recount may lose


class Evidence(NamedTuple):
    """What is known of one day at one location. The sizes are rows for a log, labelled rows for labels."""

    integrity: Integrity
    stored: int
    counted: int


class Hold(NamedTuple):
    """Why a day keeps counts that may be wrong, and its size before and after the recount.

    A file is `gone`; or gone, and may have been `copied`; the day has `shrunk`; a file or day that was set
    aside has left `unread`; or the day's log `expired` while it awaited labels.
    """

    reason: Literal["gone", "copied", "shrunk", "unread", "expired"]
    before: int
    after: int


def decide(
    evidence: Sequence[Evidence], has_new_settings: bool, is_forced: bool
) -> Literal["replace", "keep"] | Hold:
    """What to do with a recounted day. `evidence` is the log's, and then the labels'."""
    # With everything still in place, any rows that the day loses are those that the user asked to lose.
    if has_new_settings and all(each.integrity is Integrity.INTACT for each in evidence):
        return "replace"
    log = evidence[0]
    # A day is never erased because its rows have left the log.
    if not log.counted:
        return "keep"
    if not log.stored:
        return "replace"
    for each in evidence:
        outcome = _objection(each, log)
        # Nor are its labels erased, even on request, because they have all rotated away.
        if outcome and (not is_forced or (outcome == "keep" and not each.counted)):
            return outcome
    return "replace"


def record(store: Store, source: str, day: date, hold: Hold, tonight: date) -> None:
    """Records that a day keeps its stored counts, and why."""
    store.run("ingest.hold", source=source, day=day, date=tonight, **hold._asdict())


def _objection(each: Evidence, log: Evidence) -> Literal["keep"] | Hold | None:
    """What one location's evidence says against replacing the day."""
    is_log_same = log.counted == log.stored and log.integrity is not Integrity.UNKNOWN
    match each.integrity:
        case Integrity.GONE if each is log or is_log_same:
            return "keep"  # files have rotated away, and nothing new is left out
        case Integrity.COPY_GONE if each is log:
            return Hold("copied", each.stored, each.counted)
        case Integrity.GONE | Integrity.DIVERGED | Integrity.COPY_GONE:
            return Hold("gone", each.stored, each.counted)
        case Integrity.MOVED:
            return None
        case Integrity.INTACT if log.integrity is Integrity.MOVED:
            return None  # the labels lose only the copies that the log has lost
    is_shrunk = each.counted < (1 - MOST_LOST) * each.stored
    return Hold("shrunk", each.stored, each.counted) if is_shrunk else None
