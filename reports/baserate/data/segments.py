"""What is found among a model's segments: weak spots, and gaps between groups."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from baserate import formatting as fmt
from baserate.data.figures import Figure, RecallCounts


@dataclass(frozen=True)
class WeakSpot:
    """One segment value, or a pair, in which a class's recall is significantly below the rest's."""

    model: str
    label: str
    where: tuple[tuple[str, str | None], ...]  # (segment, value), once or twice
    inside: RecallCounts
    rest: RecallCounts
    deviance: float  # the G statistic of the difference
    is_remainder: bool = False  # it shares rows with a weaker spot, and `inside` leaves those out

    @property
    def shortfall(self) -> float:
        """How much lower recall is here than elsewhere."""
        return self.rest.recall - self.inside.recall

    @property
    def extra_misses(self) -> float:
        """The misses that it would not have at the rest's recall."""
        return self.shortfall * self.inside.support

    @property
    def place(self) -> str:
        """As in: region east with channel web."""
        return " with ".join(fmt.place(*each) for each in self.where)


@dataclass(frozen=True)
class Group:
    """One value of a segment, with its rate."""

    value: str | None
    rate: Figure
    cases: float  # the labelled rows that the rate is a share of


@dataclass(frozen=True)
class Gap:
    """The values of one segment that have the lowest and the highest of one rate."""

    model: str
    segment: str
    metric: str
    title: str
    case_noun: str  # what one of the cases is, such as a positive
    lowest: Group
    highest: Group
    difference: Figure  # its interval allows for having picked the two from all the groups
    others: Sequence[Group]  # the rest of those that were compared, lowest first
    too_small: Sequence[Group]  # those that were left out, largest first

    @property
    def ratio(self) -> float:
        """The lowest rate over the highest; NaN when both are 0."""
        return self.lowest.rate.value / self.highest.rate.value if self.highest.rate.value else math.nan

    @property
    def is_significant(self) -> bool:
        """Whether the difference's interval excludes zero."""
        return self.difference.low > 0
