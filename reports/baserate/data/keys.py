"""How a slice of a source's rows is named."""

from typing import Literal, NamedTuple

from baserate import formatting as fmt

# The model's version is stored as a segment with this name.
VERSION = "version"

# The two classes of a binary problem, until they take its target's name. A multi-label row as a whole has
# them too: it has some tag, or none. Its truth is instead `OTHER_TAGS` if those are not the ones predicted,
# and `PARTLY_LABELLED` if some tag has only a label or only an answer. So it is right only if all tags match.
TAGGED, UNTAGGED, OTHER_TAGS, PARTLY_LABELLED = "tagged", "untagged", "other tags", "partly labelled"

# The prediction of a row on which the model abstained.
NO_ANSWER = "(no answer)"

# The columns that name a slice in a table of counts.
SLICE_COLUMNS = ("model", "segment", "value")

# The days that a figure covers: the whole window, its last day, the later days that still await labels, or
# the period of the same length before the window.
Period = Literal["window", "day", "provisional", "previous"]


class SliceKey(NamedTuple):
    """One model's rows: all of them, or those that have one value of a segment."""

    model: str
    target: str | None = None  # which of a row's labels is predicted; None when a row has only one
    segment: str | None = None  # None for the whole model
    value: str | None = None  # with a segment, None means the rows that have no value

    @property
    def is_whole(self) -> bool:
        """Whether this is all of the model's rows."""
        return self.segment is None

    @property
    def whole(self) -> "SliceKey":
        """The whole model that this slice is part of."""
        return SliceKey(self.model, self.target)

    @property
    def where(self) -> str:
        """The end of a sentence about this slice: " in region east", or nothing for a whole model."""
        return "" if self.segment is None else f" in {fmt.place(self.segment, self.value)}"
