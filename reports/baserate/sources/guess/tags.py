"""Recognises a column that holds lists of tags, and the settings that reading it needs."""

from baserate.count.spellings import separated, tag_lists, tags_in
from baserate.sources.guess.columns import Column


def holds_tags(column: Column) -> bool:
    """Whether its labels are lists of tags, by the test that makes the store refuse them as classes."""
    return bool(tag_lists(column.values, column.values))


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
