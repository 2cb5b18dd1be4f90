"""What holds for derived columns wherever the log is: their order, and the errors about their names."""

from collections.abc import Collection, Mapping
from graphlib import CycleError, TopologicalSorter

from baserate import formatting as fmt
from baserate.errors import UsageError

ONE_ROW = "It can use only the values of its own row, so no aggregate or window function."


def key_of(name: str) -> str:
    """The setting that defines a derived column."""
    return f"derived.{name}"


def in_order(uses: Mapping[str, Collection[str]]) -> list[str]:
    """The derived columns, each after the others that it uses."""
    try:
        return list(TopologicalSorter(uses).static_order())
    except CycleError as error:
        first, *others = reversed(error.args[1])
    if others == [first]:
        raise UsageError(
            f"{fmt.quoted(first)} is worked out from itself. If the log has a column of that name, "
            "give the derived one another.",
            key=key_of(first),
        )
    chain = ", which uses ".join(map(fmt.quoted, others))
    raise UsageError(
        f"{fmt.quoted(first)} uses {chain}. Work one of them out from the log's own columns.",
        key=key_of(first),
    )


def name_taken(name: str, place: str, column: str) -> UsageError:
    """The error for a derived column that has the name of another column."""
    return UsageError(
        f"{place} has a column {fmt.quoted(column)} already. Give the derived one another name.",
        key=key_of(name),
    )
