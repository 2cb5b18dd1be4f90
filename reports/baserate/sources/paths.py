"""Paths such as `a.b[0].c`, which name a value inside a column's cells."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from baserate import formatting as fmt
from baserate.errors import UsageError, suggest

Step = str | int  # a key, or a position from 0

_STEP = re.compile(r"""\.([^.\[\]]+)|\["([^"]+)"\]|\['([^']+)'\]|\[([0-9]{1,9})\]""")
_STEPS = re.compile(f"(?:{_STEP.pattern})+")


@dataclass(frozen=True)
class ColumnPath:
    """A column's name, and the steps that lead from its cell to a value."""

    column: str
    steps: tuple[Step, ...] = ()

    def __str__(self) -> str:
        return self.column + "".join(map(_written, self.steps))

    def shortened(self, steps: int) -> "ColumnPath":
        """The path with only so many of its steps."""
        return ColumnPath(self.column, self.steps[:steps])


@lru_cache(maxsize=4096)
def readings(name: str) -> tuple[ColumnPath, ...]:
    """Each way to read a name as a column and steps. The longest column, the whole name, comes first."""
    name = name.rstrip()
    starts = [found.start() for found in re.finditer(r"(?<=.)[.\[]", name)]
    paths = [
        ColumnPath(name[:start], tuple(map(_step, _STEP.finditer(name, start))))
        for start in reversed(starts)
        if _STEPS.fullmatch(name, start)
    ]
    return ColumnPath(name), *paths


def possible_columns(names: Iterable[str]) -> set[str]:
    """The names, and those of the columns that they could lead into."""
    return {path.column for name in names for path in readings(name)}


def json_pointer(steps: Iterable[Step]) -> str:
    """The steps as a JSON Pointer (RFC 6901)."""
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps)


def suggest_column(name: str, columns: Iterable[str]) -> str:
    """What to say of a name that is no column, and leads into none."""
    is_misspelt_path = "[" in name and not readings(name)[1:]
    syntax = " A path is written as a.b[0].c, and its positions count up from 0."
    return suggest(name, columns, "columns") + syntax * is_misspelt_path


def dead_end(
    name: str, reached: ColumnPath, cells: Sequence[str], step: Step, columns: Iterable[str]
) -> str | None:
    """Why a step finds nothing in these cells, which `reached` holds; None if it is there, but null."""
    held = [each for each in map(_parsed, cells) if isinstance(each, list | dict)]
    keys = dict.fromkeys(key for each in held if isinstance(each, dict) for key in each)
    longest = max((len(each) for each in held if isinstance(each, list)), default=0)
    if step < longest if isinstance(step, int) else step in keys:
        return None
    place = fmt.quoted(str(reached))
    if keys:
        return f"{place} has no {fmt.quoted(_written(step).lstrip('.'))}. {suggest(str(step), keys, 'keys')}"
    if longest:
        last = fmt.quoted(f"{reached}[{longest - 1}]")
        return f"{place} holds lists of up to {fmt.plural(longest, 'item')}. They count from 0, to {last}."
    what = "is empty" if held else "cannot be read as a list or as JSON"
    hint = "End the path there" if reached.steps else f"{suggest(name, columns, 'columns')} Name a column"
    return (
        f"{place} holds {fmt.quoted(cells[0])}, which {what}. {hint}, or take the value out in a "
        "`derived` column (--derive)."
    )


def no_match(name: str, place: str, cause: str, key: str) -> UsageError:
    """The error for a path that finds nothing in any row."""
    return UsageError(f"{fmt.quoted(name)} finds nothing in {place}: {cause}", key=key)


def _step(found: re.Match[str]) -> Step:
    return int(found[4]) if found[4] else found[1] or found[2] or found[3]


def _written(step: Step) -> str:
    if isinstance(step, int):
        return f"[{step}]"
    return f'["{step}"]' if set(step) & set(".[]") else f".{step}"


def _parsed(cell: str) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    return None
