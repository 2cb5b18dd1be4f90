"""Groups columns of numbers by the pattern of their names, as `p_*` does `p_cat`, `p_dog` and `p_fox`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from baserate.count.spellings import plain_label, tags_in, tidy, words
from baserate.sources.guess.columns import Column
from baserate.sources.guess.names import Name
from baserate.sources.paths import ColumnPath, Step

FEWEST_CLASSES = 3
_MOST_TOKENS = 24  # in a name that may follow a pattern
_MOST_ITEMS = 1000  # keys of a column's objects
_MOST_LISTED = 100  # a longer list is more likely an embedding
_TOKEN = re.compile(r"\d+|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+|.")
_ENTRY = re.compile(r"""[{,]\s*(?:"([^"]+)"|'([^']+)'|([^,:="']+))[:=]\s*([-+.\deE]+)\s*(?=[,}])""")


@dataclass(frozen=True)
class Family:
    """Columns whose names differ in one part. Where that is the whole name, the pattern is empty."""

    pattern: Name  # what the names share
    members: dict[str, Column]  # by the part that differs

    @property
    def is_numbered(self) -> bool:
        """Whether the parts are whole numbers."""
        return all(len(own := words(tidy(part))) == 1 and own[0][-1].isdigit() for part in self.members)

    def named_after(self, classes: dict[str, str]) -> dict[str, str]:
        """The class of each part that is one. `classes` are from `by_spelling`."""
        found = {part: classes.get(plain_label(part)) or classes.get(_loosely(part)) for part in self.members}
        return {part: name for part, name in found.items() if name}


def families(columns: Iterable[Column]) -> list[Family]:
    """Every pattern that three or more columns of numbers follow, the longest first. They overlap."""
    found: dict[tuple[str, str], dict[str, Column]] = defaultdict(dict)
    for column in (each for whole in columns for each in (_parts(whole) or [whole]) if each.is_number):
        name = column.name
        edges = [0, *(token.end() for token in _TOKEN.finditer(name))]
        for start, end in combinations(edges if len(edges) <= _MOST_TOKENS else (0, len(name)), 2):
            found[name[:start], name[end:]][name[start:end]] = column
    listed = [Family(Name(" ".join(key).strip()), own) for key, own in found.items()]
    return sorted(
        (each for each in listed if len(each.members) >= FEWEST_CLASSES),
        key=lambda each: sum(map(len, each.members)) / len(each.members),
    )


def by_spelling(classes: Sequence[str]) -> dict[str, str]:
    """Each class, by the ways in which a name may spell it. Of two spellings of a class, the first stands."""
    exact = {plain_label(name): tidy(name) for name in reversed(classes)}
    return {_loosely(name): name for name in exact.values() if words(name)} | exact


def _loosely(text: str) -> str:
    return " ".join(words(text))


def _parts(column: Column) -> list[Column]:
    """Where the cells are objects or lists of numbers: a column for each key or position, as a path."""
    if len(dict(_entries(next(iter(column.values), "")))) < FEWEST_CLASSES:
        return []
    cells = [dict(_entries(cell or "")) for cell in column.cells]
    steps = dict.fromkeys(step for cell in cells for step in cell)
    if len(steps) > _MOST_ITEMS:
        return []
    return [Column(str(ColumnPath(column.name, (s,))), [cell.get(s) for cell in cells]) for s in steps]


def _entries(cell: str) -> Iterator[tuple[Step, str]]:
    if cell.startswith("{") and cell.count("{") == 1:
        yield from (("".join(key).strip(), number) for *key, number in _ENTRY.findall(cell))
    elif re.fullmatch(r"\[[-+.\deE,\s]+\]", cell) and len(items := tags_in(cell) or []) <= _MOST_LISTED:
        yield from enumerate(items)
