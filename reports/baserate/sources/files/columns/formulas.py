"""The user's SQL on files: `where`, `missing_where` and the derived columns."""

import json
import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import duckdb

from baserate import formatting as fmt
from baserate import resources
from baserate.errors import UsageError
from baserate.sources import derived
from baserate.sources.files.columns import column_uses
from baserate.sources.files.columns.column_uses import SELECT, ColumnUse
from baserate.sources.files.formats.table import fold
from baserate.sources.paths import ColumnPath, readings

_SEVERAL_ROWS = re.compile(r"WHERE clause cannot contain|UNNEST not supported")


@dataclass(frozen=True)
class Formula:
    """An SQL expression from the setting `key`, and the columns that it mentions."""

    text: str
    key: str
    is_condition: bool
    uses: tuple[ColumnUse, ...] = ()

    def sql(self, columns: Mapping[ColumnUse, str]) -> str:
        """The expression with each column replaced by its own."""
        text = self.text.encode()
        for use in reversed(self.uses):
            text = text[: use.start] + f"({columns[use]})".encode() + text[use.end :]
        return f"({text.decode()}\n)"  # it may end in a comment

    def refusal(self, cause: str) -> UsageError:
        """The error for this expression, given DuckDB's."""
        what = "condition" if self.is_condition else "expression"
        start = f"the {what} {fmt.quoted(self.text)} cannot be used"
        if _SEVERAL_ROWS.search(cause):
            return UsageError(f"{start}. {derived.ONE_ROW}", key=self.key)
        example = "env = 'prod' and amount > 100" if self.is_condition else "if(age < 70, 'young', 'old')"
        fix = f"Write it as in SQL, with text in single quotes: {example}."
        if cause.startswith("Conversion Error") or "Could not parse" in cause:
            fix = "Where a value may not convert, use try_cast or try_strptime, which give null."
        return UsageError(f"{start}: {fmt.name(cause.splitlines()[0], 200).rstrip('.')}. {fix}", key=self.key)


def parse(db: duckdb.DuckDBPyConnection, text: str, key: str, is_condition: bool = True) -> Formula:
    """Parses SQL with DuckDB's own parser, and refuses anything but one expression."""
    text = unicodedata.normalize("NFC", text.strip().rstrip(";"))  # as the columns' text will be
    bare = Formula(text, key, is_condition)
    found = db.execute(f"select json_serialize_sql({resources.literal(SELECT + text)})").fetchall()
    tree = json.loads(found[0][0])
    if tree.get("error_type") == "parser":
        raise bare.refusal(tree["error_message"])
    selected = [
        node for statement in tree.get("statements", ()) for node in statement["node"].get("select_list", [])
    ]
    if len(selected) != 1 or selected[0].get("alias") or selected[0]["class"] == "STAR":
        raise bare.refusal("it is not one expression")
    uses = {use.start: use for use in column_uses.uses(selected[0], "boolean" if is_condition else "result")}
    return replace(bare, uses=tuple(uses[start] for start in sorted(uses)))


def parse_derived(db: duckdb.DuckDBPyConnection, given: Mapping[str, str]) -> dict[str, Formula]:
    """The derived columns by name, each after those that it uses."""
    found: dict[str, Formula] = {}
    for name, text in given.items():
        if twin := next((other for other in found if fold(other) == fold(name)), None):
            raise derived.name_taken(name, "`derived`", twin)
        found[name] = parse(db, text, derived.key_of(name), is_condition=False)
    uses = {
        name: [path.column for use in formula.uses if (path := derived_path(use.column, found))]
        for name, formula in found.items()
    }
    return {name: found[name] for name in derived.in_order(uses)}


def derived_path(name: str, known: Collection[str]) -> ColumnPath | None:
    """A name as one of the known derived columns, or as a path into one."""
    spelled = {fold(each): each for each in known}
    matching = (path for path in readings(name) if fold(path.column) in spelled)
    return next((replace(path, column=spelled[fold(path.column)]) for path in matching), None)
