"""Finds the columns that look like a model, a count or a prediction, among those that have no role."""

from collections.abc import Iterable, Iterator

from baserate.sources.guess.columns import Column
from baserate.sources.guess.names import Strength


def likely_roles(free: Iterable[Column]) -> Iterator[tuple[str, str]]:
    """Each such column's name, with the role. It goes by the name, unless the values rule the role out."""
    for column in free:
        if column.points_to("model") >= Strength.HINTED:
            yield column.name, "model"
        elif column.points_to("count") == Strength.USUAL:
            if not column.values or (column.is_number and not column.is_fraction):
                yield column.name, "count"
        elif column.points_to("predicted") >= Strength.HINTED and _may_hold_labels(column):
            yield column.name, "predicted"


def _may_hold_labels(column: Column) -> bool:
    is_id = "id" in column.naming.words and not (column.values and column.repeats)
    return not (is_id or column.is_fraction or column.is_time)
