"""Recognises a column that holds lists of tags, and the settings that reading it needs."""

from baserate.count.spellings import LEAST_LISTS, separated, tags_in
from baserate.sources.guess.columns import Column


def holds_tags(column: Column) -> bool:
    """Whether it has lists in brackets, of none or several; or else several labels that also occur alone."""

    def is_list(value: str) -> bool:
        if (tags := tags_in(value)) is not None:
            return len(tags) != 1
        return len(parts := separated(value)) > 1 and all(part in column.values for part in parts)

    lists = [n for value, n in column.values.items() if is_list(value)]
    return sum(lists) >= LEAST_LISTS * column.values.total() and len(lists) > (not _has_brackets(column))


def first_tags(column: Column) -> Column:
    """The column with one tag of each list, so that it can be compared as labels are."""
    if column.is_time:
        return column
    tags = {value: separated(value) if (own := tags_in(value)) is None else own for value in column.values}
    return Column(column.name, [min(tags.get(cell or "", ()), default=None) for cell in column.cells])


def tag_settings(truth: Column, answer: Column | None) -> dict[str, str]:
    """A guess at each setting that the count would ask for."""
    settings, values = {}, [*truth.values, *(answer.values if answer else ())]
    plain = "".join(value for value in values if tags_in(value) is None)
    if (separators := [each for each in "|;," if each in plain])[1:]:
        settings["tag_separator"] = separators[0]
    if None in truth.cells and not any(tags_in(value) == [] for value in truth.values):
        settings["empty_tags"] = "unlabelled" if _has_brackets(truth) else "none"
    return settings


def _has_brackets(column: Column) -> bool:
    return all(tags_in(value) is not None for value in column.values)
