"""Which findings a source's owner wants to hear of."""

from datetime import date
from typing import Annotated

from pydantic import BeforeValidator, Field

from baserate import formatting as fmt
from baserate.config.fields import Number, Settings, Text, as_list, one_of


class Scope(Settings):
    """Picks findings. A key that is left out matches any."""

    model: Text | None = None
    target: Text | None = None  # a tag. Each tag is given only the entries that are for it.
    segment: Text | None = None
    value: Text | None = None
    label: Text | None = Field(None, alias="class")

    def covers(self, model: str | None, segment: str | None, value: str | None, label: str | None) -> bool:
        """Whether it picks this slice and class. A segment's missing value is named as in a report."""
        shown = fmt.MISSING_VALUE if segment and value is None else value
        pairs = (self.model, model), (self.segment, segment), (self.value, shown), (self.label, label)
        return all(wanted in (None, found) for wanted, found in pairs)


class Acknowledged(Scope):
    """An entry of `acknowledge`: findings that are known, and so are shown as notes."""

    kind: Annotated[str, one_of("kinds of finding")]
    until: date | None = None

    def is_for(self, kind: str, night: date) -> bool:
        """Whether it applies to this kind of finding on this night."""
        return self.kind == kind and night <= (self.until or night)


class AcceptedChange(Scope):
    """An entry of `accept_changes`: a change that is meant to last, so history starts again at `since`."""

    since: date


class AlertSettings(Settings):
    """The keys that quiet findings."""

    acknowledge: Annotated[list[Acknowledged], BeforeValidator(as_list)] = Field(default_factory=list)
    min_drop: Annotated[Number, Field(ge=0, lt=1)] | None = None
    accept_changes: list[AcceptedChange] = Field(default_factory=list)
