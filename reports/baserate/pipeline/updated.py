"""What the update of a source hands to its analysis, besides the counts in the store."""

from collections.abc import Sequence
from dataclasses import dataclass

from baserate.count.faults import Fault
from baserate.count.reading import Rejected
from baserate.data.inputs import Unused


@dataclass(frozen=True)
class Updated:
    """How one source's update went."""

    rows_read: int = 0
    notes: Sequence[str] = ()  # for the report, about input that was skipped
    rejected: Sequence[Rejected] = ()  # the first of the rejected rows that were read
    settings_changed: bool = False  # those that decide the counts, since the last run
    set_aside: Sequence[Fault] = ()
    left_behind: Sequence[str] = ()  # stored sources that the config no longer names; one source has them
    unused_columns: Sequence[Unused] = ()  # only a one-off report looks for them
