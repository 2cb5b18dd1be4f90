"""The one rule for whether a recount may replace a stored day, for files and databases alike."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from baserate.sources.location import Integrity

MOST_LOST = 0.1  # the share of a day's rows or labels that a recount may lose


class Evidence(NamedTuple):
    """What is known of one day at one location. The sizes are rows for a log, labelled rows for labels."""

    integrity: Integrity
    stored: int
    counted: int


class Hold(NamedTuple):
    """Why a day keeps its counts though it was recounted, and its size before and after."""

    reason: Literal["gone", "shrunk"]
    before: int
    after: int


def decide(
    evidence: Sequence[Evidence], has_new_settings: bool, is_forced: bool
) -> Literal["replace", "keep"] | Hold:
    """What to do with a recounted day. `evidence` is the log's, and then the labels'."""
    # With everything still in place, any rows that the day loses are those that the user asked to lose.
    if has_new_settings and all(each.integrity is Integrity.INTACT for each in evidence):
        return "replace"
    # A day is never erased because its rows have left the log.
    if not evidence[0].counted:
        return "keep"
    if not is_forced:
        for integrity, stored, counted in evidence:
            if integrity is Integrity.GONE:
                return Hold("gone", stored, counted)
            if counted < (1 - MOST_LOST) * stored:
                return Hold("shrunk", stored, counted)
    return "replace"
