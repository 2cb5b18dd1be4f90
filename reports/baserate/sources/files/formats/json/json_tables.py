"""Finds the tables in a parsed JSON document: arrays of records, and the layouts of pandas' `to_json`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from baserate import formatting as fmt
from baserate.sources.files.formats.json.json_files import flatten
from baserate.sources.files.formats.table import HEAD_ROWS

_DEEPEST = 4
_MOST_NAMES = 2_000  # that are looked at: a table that is read the wrong way round has one for each row
_MOST_PARTS = 50  # a dict of more dicts than this is rows, and is not searched for tables


@dataclass(frozen=True)
class JsonTable:
    """A part of a document that can be read as rows."""

    place: str  # the keys that lead to it, with dots between them
    source: object  # that part
    names: list[str]  # of the columns that hold plain values in the first rows
    rows: int
    records: Callable[[], Iterable[object]]

    @property
    def title(self) -> str:
        """What messages call it."""
        names = fmt.listing(map(fmt.name, self.names), 3)
        place = fmt.quoted(self.place) if self.place else "the table"
        return f"{place} ({fmt.plural(self.rows, 'row')} of {names or 'nothing'})"


def find_tables(document: Any) -> list[JsonTable]:
    """Every way to read a part of the document as a table. An array of arrays must start with its header."""
    if isinstance(document, list):
        return [_split((), {"columns": document[0], "data": document[1:]})]
    return [table for table in _search(document, ()) if table.names or not table.rows]


def _search(part: dict[str, Any], keys: tuple[str, ...]) -> Iterator[JsonTable]:
    data = part.get("data")
    if isinstance(data, list) and isinstance(part.get("columns"), list) and _all(list, data):
        yield _split(keys, part)
        return
    if isinstance(data, list) and isinstance(part.get("schema"), dict):  # orient="table"
        part = {key: value for key, value in part.items() if key != "schema"}
    if part and _all(dict, part.values()):
        yield from _nested(keys, part)
        if len(part) > _MOST_PARTS:
            return
    by_length: dict[int, dict[str, list[Any]]] = defaultdict(dict)
    for key, value in part.items():
        if isinstance(value, dict) and len(keys) < _DEEPEST:
            yield from _search(value, (*keys, key))
        elif isinstance(value, list):
            by_length[len(value)][key] = value
            if value and isinstance(value[0], dict):
                yield _table((*keys, key), value, value, len(value), partial(iter, value))
    for rows, lists in by_length.items():
        plain = {key: values for key, values in lists.items() if not (values and isinstance(values[0], dict))}
        first = _first_rows(lists if plain else {})
        yield _table(keys, lists, first, rows, partial(_records, lists))


def _split(keys: tuple[str, ...], part: dict[str, Any]) -> JsonTable:
    """orient="split": the names, the rows as arrays, and perhaps the index."""
    names = [".".join(map(str, name)) if isinstance(name, list) else str(name) for name in part["columns"]]
    data, index = part["data"], part.get("index")

    def records() -> Iterator[dict[str, Any]]:
        if len(set(names)) < len(names):
            raise ValueError("two columns have the same name")
        for number, row in enumerate(data, 1):
            if not isinstance(row, list) or len(row) != len(names):
                raise ValueError(f"row {number:,} does not have {len(names)} values")
        return _records(data, columns=names, index=index, has_index=index is not None)

    return JsonTable(".".join(keys), part, names, len(data), records)


def _nested(keys: tuple[str, ...], part: dict[str, dict[str, Any]]) -> Iterator[JsonTable]:
    """orient="columns" and orient="index", which only their names tell apart."""
    first = next(iter(part.values()))
    if not any(part.values()):
        yield _table(keys, part, [], 0, list)
    elif not any(first.keys().isdisjoint(each) for each in part.values()):
        columns = {name: values.values() for name, values in islice(part.items(), _MOST_NAMES)}
        yield _table(keys, part, _first_rows(columns), len(first), partial(_from_columns, part))
        by_row = partial(_records, list(part.values()), index=list(part), has_index=True)
        yield _table(keys, part, part.values(), len(part), by_row)


def _table(
    keys: tuple[str, ...],
    source: object,
    first: Iterable[Any],
    rows: int,
    records: Callable[[], Iterable[object]],
) -> JsonTable:
    objects = (record for record in islice(first, HEAD_ROWS) if isinstance(record, dict))
    fields = (flatten(dict(islice(record.items(), _MOST_NAMES))) for record in objects)
    names = (".".join(path) for each in fields for path, value in each.items() if not isinstance(value, list))
    return JsonTable(".".join(keys), source, list(dict.fromkeys(names)), rows, records)


def _first_rows(columns: dict[str, Any]) -> Iterator[dict[str, Any]]:
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=False))


def _from_columns(columns: dict[str, dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Given plain dicts, pandas would infer each column's type even if it is told one."""
    import pandas as pd

    return _records({name: pd.Series(each, dtype=object) for name, each in columns.items()}, has_index=True)


def _records(data: Any, has_index: bool = False, **axes: Any) -> Iterator[dict[str, Any]]:
    """The rows as pandas lines them up. As objects, whole numbers beside a null do not turn into floats."""
    import pandas as pd

    frame = pd.DataFrame(data, dtype=object, **axes)
    if has_index and "index" not in frame.columns:
        frame["index"] = frame.index.to_flat_index().astype(object)
    names, rows = list(frame.columns), frame.to_numpy(dtype=object, copy=True)
    rows[pd.isna(rows)] = None
    return (dict(zip(names, row, strict=True)) for row in rows.tolist())


def _all(kind: type, values: Iterable[object]) -> bool:
    return all(isinstance(value, kind) for value in values)
