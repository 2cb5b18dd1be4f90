"""Answers queries on an open store, for `baserate sql` and its shell."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from baserate import formatting as fmt
from baserate.commands.terminal import say
from baserate.errors import UsageError, suggest
from baserate.present import tables
from baserate.store.connection import Store
from baserate.store.queries import explore as queries

_MOST_IN_A_TABLE = 1000


@dataclass
class Session:
    """An open store, the saved queries by name, and how to print rows: as a table, CSV or JSON."""

    store: Store
    saved: Mapping[str, str]
    form: str
    sources: Sequence[str] = ()  # the config's, of which a saved query takes the first unless it is told

    def answer(self, query: str, values: Mapping[str, str]) -> None:
        """Runs SQL, or a saved query with these values in its slots, and prints the rows."""
        name = query.strip().rstrip(";").strip()
        if name in self.saved:
            if (
                len(self.sources) > 1
                and "source" not in values
                and queries.needs_source(name, self.saved[name])
            ):
                values = {"source": self.sources[0], **values}
                say(f"This is for {self.sources[0]}. For another source, add --set source=NAME.", error=True)
            query = queries.fill(self.store, name, self.saved[name], values)
        elif name.isidentifier():
            raise UsageError(
                f"there is no saved query {fmt.quoted(name)}. {suggest(name, self.saved, 'queries')}"
            )
        elif values:
            raise UsageError("--set fills in a saved query. Write the value into your SQL instead.")
        result = queries.execute(self.store, query)
        if self.form == "json":
            sys.stdout.writelines(tables.json_lines(result.names, result.rows))
        elif self.form == "csv":
            lines = tables.csv_lines(chain([result.names], result.rows))
            sys.stdout.writelines(map(tables.escape_controls, lines) if sys.stdout.isatty() else lines)
        elif result.names:
            shown = list(islice(result.rows, _MOST_IN_A_TABLE))
            sys.stdout.writelines(tables.aligned_lines(result.names, shown))
            if next(result.rows, None) is not None:
                say(
                    f"These are the first {_MOST_IN_A_TABLE:,} rows. --format csv gives them all.", error=True
                )


def saved_lines(saved: Mapping[str, str]) -> Iterator[str]:
    """The list of saved queries, each with its description."""
    yield "Saved queries:"
    width = max(map(len, saved))
    for name, text in saved.items():
        yield f"  {name:{width}}  {queries.description(text)}"
