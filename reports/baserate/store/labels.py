"""Decides what each spelling of a label means, and which class is the positive one. Pure functions."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from baserate import formatting as fmt
from baserate.config.classes import ClassSettings
from baserate.count.plan import Plan
from baserate.count.values import MISSING_LABELS
from baserate.errors import SourceError, suggest
from baserate.store.state import State

BLANKS = " \t\r\n\u00a0\u200b\u202f\u3000\ufeff"

# Placeholders that are stored like spellings. The control character keeps them apart from any real one.
MISSING = "\x1fmissing"  # no label came, so `labels.missing` applies once the day is mature
ABOVE = "\x1fabove"  # the score reached the threshold
BELOW = "\x1fbelow"
_PLACEHOLDERS = (MISSING, ABOVE, BELOW)

UNNAMED_POSITIVE = "positive"  # the class that a threshold flags, until a label gives it a name

_BOOLEANS = (("1", "0"), ("true", "false"), ("yes", "no"))
_BOOLEAN_KEYS = {word: "1" if word == yes else "0" for yes, no in _BOOLEANS for word in (yes, no)}
_SIGNS = ("positive", "negative")
_WHOLE = re.compile(r"(-?(?:0|[1-9][0-9]*))[.,]0{1,2}|(-?(?:0|[1-9][0-9]*))\.0+")


@dataclass(frozen=True)
class Meaning:
    """What one spelling stands for. With `once_mature` it counts as a label only on mature days."""

    name: str | None  # the class; None for no label, or a refused one
    refused: bool = False
    once_mature: bool = False


@dataclass
class Vocabulary:
    """A source's labels. `actual` and `predicted` give the stored rows by spelling."""

    settings: ClassSettings
    plan: Plan
    state: State
    actual: Mapping[str, int]
    predicted: Mapping[str, int]
    merges_booleans: bool = field(init=False, default=False)

    def __post_init__(self) -> None:
        self._renames = {self._folded(old): new for old, new in self.settings.label_map.items()}
        self._absent = {self._folded(text) for text in MISSING_LABELS} - {
            self._folded(text) for text in self.settings.classes or ()
        }
        keys = self._keys() - {None}
        self.merges_booleans = self.state.merges_booleans or (
            bool(keys) and {str(k).casefold() for k in keys} <= set(_BOOLEAN_KEYS)
        )
        self._wanted = self._keys()
        self.names = self._choose_names()

    def key(self, spelling: str) -> str | None:
        """What all the log's spellings of one class share. None when the spelling means no label."""
        if spelling == MISSING:
            return self._key_of_name(self._missing)
        return self._plain_key(self._renames.get(self._folded(spelling), spelling))

    def name_of(self, label: str) -> str | None:
        """The class that a label in the config means: one by that name, or else what `label_map` makes it."""
        key = self._key_of_name(label)
        return None if key is None else self.names.get(key)

    def class_of(self, spelling: str) -> str | None:
        """The class that one of the log's spellings means, if any."""
        key = self.key(spelling)
        return None if key is None else self.names.get(key)

    def spelling_of(self, name: str | None) -> str | None:
        """One of the log's own spellings of a class. It pins the class whatever `label_map` comes to say."""
        return next((text for text in self._spellings() if name and self.class_of(text) == name), None)

    def true_classes(self) -> Counter[str]:
        """The stored rows by true class."""
        rows: Counter[str] = Counter()
        for spelling, n in self.actual.items():
            if n and (name := self.class_of(spelling)):
                rows[name] += n
        return rows

    def positive(self) -> str | None:
        """The class given as positive, else the pinned one, else true or yes, else the rarer of two."""
        if self.settings.positive is not None:
            return self._given_positive(self.settings.positive)
        if self.state.pinned is not None and (pinned := self.class_of(self.state.pinned)):
            return pinned
        by_key = {key.casefold(): name for key, name in self.names.items()}
        if self.merges_booleans and set(by_key) <= {"1", "0"}:
            return by_key.get("1")
        if by_key and set(by_key) <= set(_SIGNS):
            return by_key.get("positive", "positive")
        if len(self.names) != 2 or not self.true_classes():
            return None
        return min(sorted(self.names.values()), key=self._likely_sizes().__getitem__)

    def meanings(self) -> dict[str, Meaning]:
        """The meaning of each stored spelling."""
        found = {text: self._meaning(text) for text in {*self.actual, *self.predicted}}
        if MISSING in found:
            found[MISSING] = Meaning(self.name_of(self._missing), once_mature=True)
        if ABOVE in found or BELOW in found:
            found = self._with_decisions(found)
        return found

    def merged(self) -> dict[str, list[str]]:
        """The classes that the log spells in several ways, with the spellings."""
        spellings = defaultdict(list)
        for text in sorted({*self.actual, *self.predicted}):
            if (name := self.class_of(text)) and text != MISSING and self._folded(text) not in self._renames:
                spellings[name].append(text)
        return {name: texts for name, texts in spellings.items() if len({_tidy(t, False) for t in texts}) > 1}

    @property
    def _missing(self) -> str:
        return (self.plan.labels and self.plan.labels.missing) or ""

    def _spellings(self) -> list[str]:
        """The log's spellings, commonest first, those of the truth before those of the predictions."""
        seen = [text for rows in (self.actual, self.predicted) for text, n in _commonest(rows) if n]
        return [text for text in seen if text not in _PLACEHOLDERS]

    def _keys(self) -> set[str | None]:
        if self.settings.classes:
            return set(map(self._key_of_name, self.settings.classes))
        return {*map(self.key, self._spellings()), self._key_of_name(self._missing)}

    def _key_of_name(self, label: str) -> str | None:
        is_a_new_name = self._folded(label) in map(self._folded, self._renames.values())
        return self._plain_key(label) if is_a_new_name else self.key(label)

    def _plain_key(self, text: str) -> str | None:
        folded = self._folded(text)
        if folded in self._absent or text in _PLACEHOLDERS:
            return None
        return _BOOLEAN_KEYS.get(folded.casefold(), folded) if self.merges_booleans else folded

    def _likely_sizes(self) -> dict[str, float]:
        """The first labels may all be of the rare class, so unlabelled rows go by their predictions."""
        true, rows = self.true_classes(), sum(self.actual.values())
        unlabelled = 1 - true.total() / rows
        sizes = {name: float(true[name]) for name in self.names.values()}
        for spelling, n in self.predicted.items():
            if name := self.class_of(spelling):
                sizes[name] += n * unlabelled
        return sizes

    def _folded(self, spelling: str) -> str:
        text = _tidy(spelling)
        return text if self.settings.case_sensitive else unicodedata.normalize("NFC", text.casefold())

    def _choose_names(self) -> dict[str, str]:
        wanted = (
            self._wanted | {"0", "1"} if self.merges_booleans and self._wanted & {"0", "1"} else self._wanted
        )
        found = [*self.state.names, *self._spellings(), self._missing]
        not_renamed = [text for text in found if self._folded(text) not in self._renames]
        names: dict[str, str] = {}
        for text in [*(self.settings.classes or ()), *not_renamed, *self._renames.values()]:
            if (key := self._plain_key(text)) is not None and key in wanted:
                names.setdefault(key, _tidy(text) or "(empty)")
        for key, other in ("10", "01"):
            if self.merges_booleans and key in names and other not in names:
                names[other] = _opposite(names[key])
        return names

    def _meaning(self, spelling: str) -> Meaning:
        key = self.key(spelling)
        return Meaning(
            self.class_of(spelling),
            bool(self.settings.classes) and key is not None and key not in self._wanted,
        )

    def _given_positive(self, given: str) -> str:
        seen = {key.casefold() for key in self.names}
        if name := self.name_of(given):
            return name
        if not seen or (seen <= set(_SIGNS) and given.casefold() in _SIGNS):
            return _tidy(given)
        raise SourceError(
            f"no row has the label {fmt.quoted(given)}. {suggest(given, self.names.values(), 'labels')} "
            "If it is right and has not occurred yet, list it in `classes` (--classes).",
            key="positive",
        )

    def _with_decisions(self, found: dict[str, Meaning]) -> dict[str, Meaning]:
        """A threshold tells only the positive class from the rest, so the rest become one class."""
        positive = self.positive() or UNNAMED_POSITIVE
        others = set(self.names.values()) - {positive}
        rest = next(iter(others)) if len(others) == 1 else f"not {positive}"
        if not self.plan.columns.predicted:
            found = {
                text: Meaning(rest, once_mature=meaning.once_mature) if meaning.name in others else meaning
                for text, meaning in found.items()
            }
        return found | {ABOVE: Meaning(positive), BELOW: Meaning(rest)}


def _tidy(spelling: str, trim: bool = True) -> str:
    text = unicodedata.normalize("NFC", spelling.strip(BLANKS)) if trim else spelling
    whole = _WHOLE.fullmatch(text)
    return (whole[1] or whole[2]) if whole else text


def _commonest(rows: Mapping[str, int]) -> Iterable[tuple[str, int]]:
    tidied: Counter[str] = Counter()
    for text, n in sorted(rows.items()):
        tidied[_tidy(text)] += n
    return tidied.most_common()


def _opposite(name: str) -> str:
    other = next(
        no if name.casefold() == yes else yes for yes, no in _BOOLEANS if name.casefold() in (yes, no)
    )
    return other.upper() if name.isupper() else other.title() if name.istitle() else other
