"""How a span ended, in the words that the index and a review share."""

from typing import NamedTuple

from baserate.data.spans import Span, Stage
from baserate.judge.finding import CLEAR_NIGHTS, SEVERITY


class Ending(NamedTuple):
    """Why a finding stopped being an alert or a warning."""

    word: str
    reason: str = ""
    style: str = "note"  # of its badge. Only one that was seen to be over looks like good news.


_ENDINGS = {
    "over": Ending("Resolved", style="resolved"),
    "superseded": Ending("Superseded", "it became part of a wider finding"),
    "acknowledged": Ending("Acknowledged", "the config made it a note"),
    "accepted": Ending("Accepted", "the config accepts the change"),
    "note": Ending("Now a note", "it still held"),
    "clear_spell": Ending("Closed", f"{CLEAR_NIGHTS} nights had no new evidence"),
    "no_rows": Ending("Closed", "it had no more rows to judge"),
    "settings": Ending("Closed", "the settings or the counts changed"),
    "once": Ending("Closed", "it is reported only once"),
    "dropped": Ending("Closed", "the next report does not have it"),
}


def ending(span: Span) -> Ending:
    """How a closed span ended."""
    return _ENDINGS.get(span.latest.ending, Ending("Closed"))


def worst_stage(span: Span) -> Stage:
    """The first stage at the span's highest level."""
    return max(span.stages, key=lambda stage: SEVERITY[stage.level])
