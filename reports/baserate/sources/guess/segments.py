"""Chooses the segments of a first config."""

import math
from dataclasses import dataclass, field

from baserate.sources.guess.columns import Column
from baserate.sources.guess.names import Strength
from baserate.sources.guess.roles import Survey

_NO_SEGMENT = {"fold", "index", "unnamed", "email", "phone", "comment", "text", "message", "weight", "count"}
_MOST_CROSSED_CELLS = 20_000  # a day's, for the segments that are crossed without being asked for
_MOST_CROSSED_VALUES = 50
_MOST_SEGMENTS = 8


@dataclass
class Segments:
    """The columns to slice by."""

    cells: int  # in a day, at most
    crossed: list[str] = field(default_factory=list)
    separate: list[str] = field(default_factory=list)


def choose_segments(found: Survey) -> Segments:
    """The columns with the fewest values are crossed while the cells stay few, and the rest are separate."""
    in_doubt = {name for names in found.doubts.values() for name in names}
    in_doubt |= set(found.class_scores.names.values() if found.class_scores else ())
    likely = [column for column in found.free() if column.name not in in_doubt and _is_segment(column)]
    sizes = {role: len(found.columns[name].values) or 1 for role, name in found.roles.items()}
    labels = sizes.get("actual", 2) * sizes.get(
        "predicted", len(found.class_scores.columns) if found.class_scores else 2
    )
    chosen = Segments(math.prod([sizes.get("model", 1), sizes.get("version", 1), labels]))
    for column in sorted(likely, key=lambda column: len(column.values))[:_MOST_SEGMENTS]:
        size = len(column.values)
        if size <= _MOST_CROSSED_VALUES and chosen.cells * size <= _MOST_CROSSED_CELLS:
            chosen.crossed.append(column.name)
            chosen.cells *= size
        else:
            chosen.separate.append(column.name)
    return chosen


def _is_segment(column: Column) -> bool:
    size, words = len(column.values), column.naming.words
    if size < 2 or not column.repeats or column.is_time or column.is_fraction or words & _NO_SEGMENT:
        return False
    # Slicing by a label, or by whether it was right, would make every slice look broken.
    is_label = max(column.points_to("actual"), column.points_to("predicted")) >= Strength.HINTED
    if is_label or column.naming.says_if_right:
        return False
    if column.is_number or "id" in words:
        return size <= 12 or (not column.is_number and size <= column.values.total() / 50)
    return max(map(len, column.values)) <= 80
