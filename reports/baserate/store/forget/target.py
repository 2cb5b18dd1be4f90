"""What is to be forgotten, and which of the stored sources have it."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from baserate import formatting as fmt
from baserate.count.spellings import BLANKS
from baserate.dates import date_ranges
from baserate.errors import UsageError, suggest
from baserate.store.connection import Store
from baserate.store.forget.mentions import Name
from baserate.store.state import stored_days


@dataclass(frozen=True)
class Target:
    """The rows of a day, of a model or with one value of a segment; with none of these, a whole source."""

    day: date | None = None
    model: str | None = None
    segment: str | None = None
    value: str | None = None  # `fmt.MISSING_VALUE` for the rows that have none
    source: str | None = None  # None for every source

    @property
    def is_whole_source(self) -> bool:
        """Whether it is all that the store has of a source."""
        return self.day is None and self.model is None and self.segment is None

    def __str__(self) -> str:
        if self.segment is not None:
            return f"{fmt.name(self.segment)} {fmt.quoted(self.value)}"
        if self.model is not None:
            return f"model {fmt.quoted(self.model)}"
        return fmt.day(self.day, year=True) if self.day else f"source {fmt.quoted(self.source)}"


def as_stored(text: str) -> str:
    """A model's name or a segment's value as the store spells it."""
    return unicodedata.normalize("NFC", text.strip(BLANKS)) or fmt.MISSING_VALUE


def model_names(store: Store, source: str, target: Target) -> set[str]:
    """Every name under which the store keeps the target's model. Empty if the target is not a model."""
    if target.model is None:
        return set()
    renames = dict(store.rows("forget.model_names", source=source))
    if target.model in renames:
        raise UsageError(
            f"--model: `model_map` makes it part of {fmt.quoted(renames[target.model])}. "
            "Forget that model; or remove the entry, run the job, and forget this one."
        )
    return {target.model, *(old for old, new in renames.items() if new == target.model)}


def own_names(store: Store, source: str, target: Target) -> set[Name]:
    """The names by which a text can refer to the target. A day has none."""
    if target.segment is not None:
        return {Name(target.value or fmt.MISSING_VALUE, "value", target.segment.lower())}
    if target.is_whole_source:
        return {Name(source, "source")}
    return {Name(model, "model") for model in model_names(store, source, target)}


def counted_names(store: Store, source: str) -> set[Name]:
    """The models, segment values and labels in a source's counts."""
    return {Name(*row) for row in store.rows("forget.counted_names", source=source, none=fmt.MISSING_VALUE)}


def sources_in_scope(store: Store, target: Target) -> list[str]:
    """The stored sources to look in. Raises if the target names one that is not there."""
    stored = [name for (name,) in store.rows("forget.sources")]
    if target.source is None:
        return stored
    if target.source not in stored:
        hint = _hint(target.source, stored, "sources")
        raise UsageError(f"--source: the store has no source {fmt.quoted(target.source)}. {hint}")
    return [target.source]


def sources_with(store: Store, target: Target) -> list[str]:
    """The sources that have the target in their counts or findings. Raises if there are none."""
    sources = sources_in_scope(store, target)
    if target.is_whole_source:
        return sources
    place = f"the source {target.source}" if target.source else "the store"
    if target.day:
        days = {source: stored_days(store, source) for source in sources}
        if found := [source for source in sources if target.day in days[source]]:
            return found
        ranges = date_ranges({day for own in days.values() for day in own})
        spans = fmt.listing(str(first) if first == last else f"{first} to {last}" for first, last in ranges)
        raise UsageError(f"--day: {place} has no rows for {target.day}. It has {spans or 'no days'}.")
    known = {source: counted_names(store, source) | _names_in_findings(store, source) for source in sources}
    if found := [source for source in sources if known[source] & own_names(store, source, target)]:
        return found
    raise _no_such_name(target, place, {name for own in known.values() for name in own})


def _names_in_findings(store: Store, source: str) -> set[Name]:
    """A finding outlasts its rows if a recount has left them out."""
    rows = store.rows("forget.names_in_findings", source=source, none=fmt.MISSING_VALUE)
    return {Name(*row) for row in rows}


def _no_such_name(target: Target, place: str, known: set[Name]) -> UsageError:
    if target.segment is None:
        hint = _hint(target.model or "", (name.text for name in known if name.kind == "model"), "models")
        return UsageError(f"--model: {place} has no {target}. {hint}")
    if values := [name.text for name in known if name.segment == target.segment.lower()]:
        return UsageError(
            f"--segment: {place} has no {target}. {_hint(target.value or '', values, 'values')}"
        )
    hint = _hint(target.segment, (name.segment for name in known if name.segment), "segments")
    return UsageError(f"--segment: {place} has no segment {fmt.quoted(target.segment)}. {hint}")


def _hint(wanted: str, known: Iterable[str], what: str) -> str:
    names = sorted(set(known))
    return suggest(wanted, names, what) if names else f"It has no {what}."
