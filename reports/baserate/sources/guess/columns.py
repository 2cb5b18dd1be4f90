"""A sampled column, and what its values look like."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from baserate.count.spellings import UNKNOWN_TRUTH, plain_label, tags_in
from baserate.count.values import is_empty
from baserate.sources.guess.names import Name, Strength

_TIME = re.compile(
    r"\d{1,4}[-/.]\d\d?[-/.]\d{2,4}|(?:\w+,? )?(?:\d\d?[-/ ][a-z]{3}|[a-z]{3,9} \d\d?,? \d{4})"
    r"|20\d\d[01]\d[0-3]\d(?:$|T|\d{6}$)|1\d{9}(?:\d{3}){0,3}(?:\.\d*)?$",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+(?:e[-+]?\d+)?(?: ?%)?", re.IGNORECASE)
_CLOCK = re.compile(r"\d\d?:\d\d(?::[\d.]+)?(?: ?[ap]m)?|\D*", re.IGNORECASE)
_DAY_NUMBERS = (20_000, 80_000)  # a spreadsheet's, from 1954 to 2119
_LEAST_TIME_NUMBER = 1e6  # of any other kind, such as 20260313 or seconds since 1970
_MOST_VALUES = 200  # that are looked at


@dataclass(frozen=True, eq=False)
class Column:
    """A column's name, and its text in each sampled row: None where it is empty."""

    name: str
    cells: Sequence[str | None]
    percentages: str | None = None  # the log's column of which it is a hundredth, if it is not itself one

    @classmethod
    def of(cls, name: str, cells: Sequence[object]) -> "Column":
        """From values of any type."""
        texts = ("" if cell is None else str(cell).strip() for cell in cells)
        return cls(name, [None if is_empty(text) or text == UNKNOWN_TRUTH else text for text in texts])

    @cached_property
    def naming(self) -> Name:
        """What its name says."""
        return Name(self.percentages or self.name)

    @cached_property
    def values(self) -> Counter[str]:
        """How often each value occurs."""
        return Counter(filter(None, self.cells))

    @cached_property
    def as_labels(self) -> list[str | None]:
        """Each cell as a label, undressed and with true and yes as 1. A rare one among very many is None."""
        plain = {value: plain_label(value) for value, _ in self.values.most_common(_MOST_VALUES)}
        return [plain.get(cell or "") for cell in self.cells]

    @cached_property
    def labels(self) -> Counter[str]:
        """How often each label occurs."""
        return Counter(filter(None, self.as_labels))

    @cached_property
    def as_numbers(self) -> list[float | None]:
        """Each cell as a number."""
        numbers = {value: _number(value) for value in self.values if _NUMBER.fullmatch(value)}
        return [numbers.get(cell or "") for cell in self.cells]

    @cached_property
    def numbers(self) -> list[float]:
        """The numbers that it holds."""
        return [number for number in self.as_numbers if number is not None]

    @property
    def span(self) -> tuple[float, float]:
        """The lowest and highest number."""
        return min(self.numbers, default=0), max(self.numbers, default=0)

    @cached_property
    def is_time(self) -> bool:
        """Whether most values look like times."""
        return self._mostly(_TIME.match)

    @property
    def is_no_time(self) -> bool:
        """Whether it holds durations, weekdays or times of day, from which no format would give a date."""
        if not self.is_number:
            return self._mostly(_CLOCK.fullmatch)
        days = sum(_DAY_NUMBERS[0] <= number <= _DAY_NUMBERS[1] for number in self.numbers)
        return self.span[1] < _LEAST_TIME_NUMBER and days < 0.8 * len(self.numbers)

    @cached_property
    def is_number(self) -> bool:
        """Whether most values are numbers."""
        return self._mostly(_NUMBER.fullmatch)

    @cached_property
    def is_fraction(self) -> bool:
        """Whether the values are numbers, and some are not whole."""
        return self.is_number and not all(map(float.is_integer, self.numbers))

    @property
    def is_share(self) -> bool:
        """Whether the values are numbers from 0 to 1."""
        return self.is_number and 0 <= self.span[0] <= self.span[1] <= 1 + 1e-6

    @property
    def repeats(self) -> bool:
        """Whether values recur, as labels and segments do, and ids and amounts do not."""
        return len(self.values) <= max(2, self.values.total() / 3)

    def points_to(self, role: str) -> Strength:
        """How strongly its name points to a role."""
        return self.naming.points_to(role)

    def share_within(self, other: "Column") -> float:
        """The share of its values that are among another column's labels."""
        return sum(n for label, n in self.labels.items() if label in other.labels) / (
            self.values.total() or 1
        )

    def agreement(self, other: "Column") -> float:
        """Cohen's kappa between its labels and those of another column of the same rows."""
        pairs = [pair for pair in zip(self.as_labels, other.as_labels, strict=True) if all(pair)]
        own, others = (Counter(pair[side] for pair in pairs) for side in (0, 1))
        by_chance = sum(n * others[label] for label, n in own.items()) / (len(pairs) ** 2 or 1)
        agreed = sum(one == two for one, two in pairs) / (len(pairs) or 1)
        return (agreed - by_chance) / (1 - by_chance) if by_chance < 1 else 0

    def second_of_two(self) -> "Column | None":
        """Where each cell is a list of two numbers, as Spark's `probability` is: the path to the second."""
        if not self._mostly(lambda value: len(tags_in(value) or ()) == 2):
            return None
        found = Column.of(f"{self.name}[1]", [(tags_in(cell or "") or [""])[-1] for cell in self.cells])
        return found if found.is_share else None

    def from_percentages(self) -> "Column | None":
        """Where the values run up to about 100: a column of their hundredths."""
        if not (self.is_number and self.span[0] >= 0 and 50 < self.span[1] <= 100):
            return None
        cells = [None if number is None else repr(number / 100) for number in self.as_numbers]
        return Column(f"{self.name} / 100", cells, percentages=self.name)

    def is_one_to_one(self, other: "Column") -> bool:
        """Whether each of its labels always goes with the same one of another column, and the reverse."""
        pairs = {pair for pair in zip(self.as_labels, other.as_labels, strict=True) if all(pair)}
        return 1 < len(pairs) == len(self.labels) == len(other.labels)

    def _mostly(self, matches: Callable[[str], object]) -> bool:
        some = list(self.values)[:_MOST_VALUES]
        return bool(some) and sum(1 for value in some if matches(value)) >= 0.8 * len(some)


def _number(text: str) -> float:
    return float(text.rstrip(" %").replace(",", ".")) / (100 if text.endswith("%") else 1)
