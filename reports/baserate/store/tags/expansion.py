"""Expands the counts of whole sets of tags into one binary problem for each tag."""

from collections.abc import Iterator

from baserate import formatting as fmt
from baserate.count.counted import Counted
from baserate.count.grains import GRAINS, SUM_TYPES
from baserate.count.limits import MOST_CELLS
from baserate.count.plan import Plan
from baserate.data.keys import OTHER_TAGS, PARTLY_LABELLED, TAGGED, UNTAGGED
from baserate.errors import SourceError
from baserate.store.connection import Store
from baserate.store.labels.placeholders import MISSING, OF_TAGS
from baserate.store.state import State
from baserate.store.tags.reader import Side, TagReader, TagSet

# The slots of sql/store/tags.sql.
_SPELLED = {
    "tagged": OF_TAGS[TAGGED],
    "untagged": OF_TAGS[UNTAGGED],
    "other_tags": OF_TAGS[OTHER_TAGS],
    "partly_labelled": OF_TAGS[PARTLY_LABELLED],
    "missing": MISSING,
}


def stored_tags(store: Store, source: str) -> list[str]:
    """The tags that a source has counts for, in order."""
    return [name for (name,) in store.rows("tags.stored", source=source)]


class Expansion:
    """One count's lists or patterns, each with its tags.

    Making one reads them, and fills the temporary table `expanded` with the counts of the rows as wholes.
    """

    def __init__(self, store: Store, counted: Counted, state: State) -> None:
        self._store, plan = store, counted.plan
        self._earlier = list(plan.tasks.targets) or stored_tags(store, plan.name)
        reader = TagReader(plan, list(self._earlier), state.tag_habits)
        self.names = reader.names
        self.refused: set[str] = set()  # as logged: the lists that have a tag outside `classes`
        self._values = {"counted": counted, "source": plan.name, "sums": list(SUM_TYPES), **_SPELLED}
        store.run("tags.start")
        for side in ("actual", "predicted"):
            self._add_sets(side, reader)
        store.run("tags.read", **self._values)
        store.run("tags.whole_rows", **self._values)

    def add_tags(self) -> None:
        """Adds each tag's counts to that table. The stored days get any new tag, as never occurring."""
        store, values = self._store, self._values
        [(cells,)] = store.rows("tags.most_cells")
        if cells * len(self.names) > MOST_CELLS:
            raise SourceError(
                f"{fmt.count(cells)} cells in a day, times {fmt.plural(len(self.names), 'tag')}, are over "
                f"the limit of {fmt.count(MOST_CELLS)}. Use fewer segments, or ones with fewer values.",
                key="columns.segments",
            )
        store.run("tags.each_tag", names=self.names, **values)
        if new := self.names[len(self._earlier) :]:
            grains = [each for each in GRAINS.values() if "edge" not in each.keys]
            store.run("tags.backfill", names=new, grains=grains, **values)

    def notes(self) -> Iterator[str]:
        """Notes for the report, on labels that no figure can use."""
        if found := self._store.rows("tags.unanswered", **self._values):
            counts = fmt.listing(f"{fmt.count(n)} for {fmt.label(name)}" for name, n in found)
            yield f"Some labels have no answer beside them, and are left out: {counts}."

    def _add_sets(self, side: Side, reader: TagReader) -> None:
        import pandas as pd

        texts = [text for (text,) in self._store.rows("tags.texts", side=side, **self._values)]
        sets = reader.read(side, texts)
        self.refused |= {text for text, each in zip(texts, sets, strict=True) if each.refused}
        columns = {
            "text": texts,
            "whole": list(map(_as_a_whole, sets)),
            "tags": [str(list(each.tags)) for each in sets],
            "blanks": [str(list(each.blanks)) for each in sets],
        }
        self._store.db.register("incoming", pd.DataFrame(columns, dtype="string"))
        self._store.run("tags.add_sets", side=side)
        self._store.db.unregister("incoming")


def drop_vanished(store: Store, plan: Plan) -> None:
    """Erases the tags from lists that no stored row has any more, as when a mistyped one was corrected."""
    if not (plan.tasks.targets or plan.classes.classes):
        store.run("tags.drop_vanished", source=plan.name, grains=GRAINS, **_SPELLED)


def _as_a_whole(found: TagSet) -> str:
    """How the store spells a set."""
    return found.refused or (OF_TAGS[TAGGED if found.tags else UNTAGGED] if found.is_given else "")
