"""How the counting query writes the tags of a row that has a column for each: as a *pattern* of digits.

The rows are then counted by their patterns, as they are by lists of tags, and only the counts are expanded.
"""

from collections.abc import Mapping
from types import SimpleNamespace

NO, YES, EMPTY, UNUSABLE = "0123"
YES_WORDS, NO_WORDS = ("1", "1.0", "true", "t", "yes", "y"), ("0", "0.0", "false", "f", "no", "n")
# Each run of digits is worked out as one 64-bit number, behind a digit that keeps its leading zeros.
RUN, LEAD = 17, "9"


def pattern(d: SimpleNamespace, digits: list[str]) -> str:
    """The SQL for the pattern of these expressions, in the dialect `d`. It is null if all are `EMPTY`."""
    runs = [digits[first : first + RUN] for first in range(0, len(digits), RUN)]
    numbers = (
        " + ".join(f"{d.whole(digit)} * {10**power}" for power, digit in enumerate([*reversed(run), LEAD]))
        for run in runs
    )
    empty = "".join(LEAD + EMPTY * len(run) for run in runs)
    return f"nullif({d.joined([d.apart(d.text(number)) for number in numbers])}, '{empty}')"


def with_truth(d: SimpleNamespace, columns: Mapping[str, str]) -> dict[str, str]:
    """A location's SQL by role, with the pattern `actual` in place of the truth of each tag."""
    digits = {name: sql for name, sql in columns.items() if name.removeprefix("actual_").isdecimal()}
    rest = {name: sql for name, sql in columns.items() if name not in digits}
    return rest | {"actual": pattern(d, list(digits.values()))} if digits else rest


def place(number: int) -> int:
    """The position in a pattern, from 1, of the digit for the tag with this number."""
    return number + number // RUN + 2


def digits_of(text: str) -> str:
    """A pattern's digit for each tag."""
    return text.replace(LEAD, "")
