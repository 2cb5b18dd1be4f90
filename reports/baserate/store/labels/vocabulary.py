"""A source's classes, and the class that each of the log's spellings stands for."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from baserate.config.classes import ClassSettings
from baserate.count.plan import Plan
from baserate.count.spellings import BOOLEAN_KEYS, BOOLEANS, UNKNOWN_TRUTH, tidy, undressed, undressings
from baserate.count.values import MISSING_LABELS
from baserate.store.labels.placeholders import MISSING, PLACEHOLDERS
from baserate.store.state import State

_PUNCTUATION = frozenset(".,;:!")
_JOINER = re.compile(r"(?<=[^\W\d_])[ _-]+(?=[^\W\d_])")


@dataclass
class Vocabulary:
    """A source's labels. `actual` and `predicted` give the stored rows by spelling.

    A *key* is what all the spellings of one class share. A *known* class occurs as a truth, or is listed in
    `classes`. An answer that is no known class, even undressed, is *unknown*: a class that is never true.
    """

    settings: ClassSettings
    plan: Plan
    state: State
    actual: Mapping[str, int]
    predicted: Mapping[str, int]
    pairs: Callable[[], Iterable[tuple[str, str, int]]]  # reads the rows by both spellings, which is slow
    merges_booleans: bool = field(init=False, default=False)

    def __post_init__(self) -> None:
        settings = self.settings
        self._renames, self._answer_renames = (
            {self.folded(old): new for old, new in each.items()}
            for each in (settings.label_map, settings.predicted_map)
        )
        listed = set(map(self.folded, settings.classes or ()))
        self._absent = set(map(self.folded, MISSING_LABELS)) - listed
        self._abstentions = {text for text in self.predicted if self._abstains(text)}
        self._has_question_class = UNKNOWN_TRUTH in listed or not _PUNCTUATION.isdisjoint(self._truths())
        self.merges_booleans = self.state.merges_booleans or self._is_boolean()
        self._known = self._declared = self._declared_keys()
        if self.merges_booleans and (not self._declared or self._declared & {"0", "1"}):
            self._known = self._declared | {"0", "1"}
        self._by_plain_form = self._plain_forms()
        self._answer_keys = {text: self._answer_key(text) for text in self.predicted}
        self.names = self._choose_names()

    def class_of(self, spelling: str) -> str | None:
        """The class that a spelling means as a truth, if any."""
        return self._named(self.key(spelling))

    def answer_of(self, spelling: str) -> str | None:
        """The class that a spelling means as a prediction, if any."""
        return self._named(self.answer_key(spelling))

    def name_of(self, label: str) -> str | None:
        """The class that a label in the config means: one by that name, or else what `label_map` makes it."""
        return self._named(self._key_of_name(label))

    def key(self, spelling: str) -> str | None:
        """The key of a truth. None when the spelling means no label."""
        if spelling == MISSING:
            return self._key_of_name(self.missing)
        key = self._renamed_key(spelling)
        return None if key == UNKNOWN_TRUTH and not self._has_question_class else key

    def answer_key(self, spelling: str) -> str | None:
        """The key of a prediction. None when the spelling means no answer."""
        return self._answer_keys[spelling] if spelling in self._answer_keys else self._answer_key(spelling)

    def abstains(self, spelling: str) -> bool:
        """Whether a stored prediction is one of those in `abstain`."""
        return spelling in self._abstentions

    def is_refused(self, key: str | None) -> bool:
        """Whether a key is outside `classes`."""
        return bool(self.settings.classes) and key is not None and key not in self._declared

    def spelling_of(self, name: str | None) -> str | None:
        """One of the log's own spellings of a class. It pins the class whatever `label_map` comes to say."""
        return next((text for text in self._spellings() if name and self.class_of(text) == name), None)

    def true_classes(self) -> Counter[str]:
        """The stored rows by true class."""
        return _rows_by(self.class_of, self.actual)

    def answers(self) -> Counter[str]:
        """The stored rows by predicted class."""
        return _rows_by(self.answer_of, self.predicted)

    def known_classes(self) -> list[str]:
        """The classes that can be a truth. Until there are two, the labels say too little to rule one out."""
        return [name for key, name in self.names.items() if key in self._known or len(self._known) < 2]

    def unknown_answers(self) -> frozenset[str]:
        """The classes that are only ever predicted."""
        return frozenset(self.names.values()).difference(self.known_classes())

    def merged(self) -> dict[str, list[str]]:
        """The classes that the log spells in several ways, with the spellings. A map's are not among them."""
        found = defaultdict(set)
        for rows, class_of in ((self.actual, self.class_of), (self.predicted, self.answer_of)):
            for text, n in rows.items():
                is_plain = text != MISSING and self.folded(text) not in self._renames
                if n and is_plain and (name := self.class_of(text)) and name == class_of(text):
                    found[name].add(text)
        several = (name for name, texts in found.items() if len(set(map(_as_typed, texts))) > 1)
        return {name: sorted(found[name]) for name in sorted(several, key=lambda name: min(found[name]))}

    def dressed(self) -> dict[str, str]:
        """The answers that were undressed, commonest first, each with its class."""
        return {
            text: name
            for text, _ in _commonest(self.predicted)
            if (name := self.answer_of(text))
            and name != self._named(self._renamed_key(text))
            and self._answer_renames.keys().isdisjoint(map(self.folded, undressings(text)))
        }

    def folded(self, spelling: str) -> str:
        """A spelling in the form that is compared."""
        return fold(spelling, self.settings.case_sensitive)

    @property
    def missing(self) -> str:
        """The label of a row that got none; empty if it stays without."""
        return "" if self.plan.tasks.has_tags else (self.plan.labels and self.plan.labels.missing) or ""

    def _named(self, key: str | None) -> str | None:
        return None if key is None else self.names.get(key)

    def _truths(self) -> list[str]:
        return [text for text, _ in _commonest(self.actual)]

    def _spellings(self) -> list[str]:
        """The log's spellings, commonest first, those of the truth before those of the predictions."""
        return [text for rows in (self.actual, self.predicted) for text, _ in _commonest(rows)]

    def _declared_keys(self) -> set[str]:
        """Those of `classes`, or else those of the truths."""
        listed = map(self._key_of_name, self.settings.classes or ())
        keys = set(listed) or {*map(self.key, self._truths()), self._key_of_name(self.missing)}
        return {key for key in keys if key is not None}

    def _is_boolean(self) -> bool:
        """Whether the truths are all words for true and false, and the answers mostly."""
        truths = {key.casefold() for key in self._declared_keys()}
        if not truths <= BOOLEAN_KEYS.keys() or self.settings.classes:
            return truths <= BOOLEAN_KEYS.keys()
        answers = Counter[bool]()
        for text, n in self.predicted.items():
            if self.abstains(text):
                continue
            mapped = self._answer_renames.get(self.folded(text))
            key = self._renamed_key(undressed(text)) if mapped is None else self._key_of_name(mapped)
            if key is not None:
                answers[key.casefold() in BOOLEAN_KEYS] += n
        if not answers.total():
            return bool(truths)
        has_both = len({BOOLEAN_KEYS[key] for key in truths}) == 2
        return answers[True] > 0 if has_both else answers[True] >= 0.9 * answers.total()

    def _plain_forms(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for text in [*(self.settings.classes or ()), *self._truths()]:
            if (key := self.key(text)) in self._known:
                found[self._plain_form(text)].add(key)
        return found

    def _plain_form(self, text: str) -> str:
        return _JOINER.sub(" ", self.folded(undressed(text)))

    def _abstains(self, spelling: str) -> bool:
        """It may be dressed, or mapped to such an answer. Any word for "missing" is the empty one."""
        if not (listed := set(map(self.folded, self.plan.tasks.abstain))):
            return False
        for text in map(self.folded, undressings(spelling)):
            mapped = self._answer_renames.get(text, self._renames.get(text))
            if text in listed or mapped is not None:
                return text in listed or self.folded(str(mapped)) in listed
        return "" in listed and self.folded(spelling) in self._absent

    def _answer_key(self, spelling: str) -> str | None:
        if self.abstains(spelling):
            return None
        own = self._renamed_key(spelling)
        for text in undressings(spelling):
            if (mapped := self._answer_renames.get(self.folded(text))) is not None:
                return self._key_of_name(mapped)
            if (key := self._renamed_key(text)) in self._known or own is None:
                return key
        alike = self._by_plain_form.get(self._plain_form(spelling), ())
        return next(iter(alike)) if len(alike) == 1 else own

    def _key_of_name(self, label: str) -> str | None:
        is_a_new_name = self.folded(label) in map(self.folded, self._renames.values())
        return self._plain_key(label) if is_a_new_name else self._renamed_key(label)

    def _renamed_key(self, spelling: str) -> str | None:
        return self._plain_key(self._renames.get(self.folded(spelling), spelling))

    def _plain_key(self, text: str) -> str | None:
        folded = self.folded(text)
        if folded in self._absent or text in PLACEHOLDERS:
            return None
        return BOOLEAN_KEYS.get(folded.casefold(), folded) if self.merges_booleans else folded

    def _choose_names(self) -> dict[str, str]:
        """Each key's name: the first spelling of it in `classes`, the pinned names, the log or a map."""
        answered = {self._answer_keys[text] for text, n in self.predicted.items() if n}
        wanted = self._known | (set() if self.settings.classes else answered)
        found = [*self.state.names, *self._spellings(), self.missing, *self._answer_renames.values()]
        not_renamed = [text for text in found if self.folded(text) not in self._renames]
        names: dict[str, str] = {}
        for text in [*(self.settings.classes or ()), *not_renamed, *self._renames.values()]:
            if (key := self._plain_key(text)) is not None and key in wanted:
                names.setdefault(key, tidy(text) or "(empty)")
        for key, other in ("10", "01"):
            if self.merges_booleans and other in wanted and other not in names:
                names[other] = _opposite(names.get(key, key))
        return names


def fold(spelling: str, case_sensitive: bool) -> str:
    """A label or a tag in the form that is compared."""
    text = tidy(spelling)
    return text if case_sensitive else unicodedata.normalize("NFC", text.casefold())


def _commonest(rows: Mapping[str, int]) -> list[tuple[str, int]]:
    """The tidied spellings that have rows, without the placeholders."""
    tidied: Counter[str] = Counter()
    for text, n in sorted(rows.items()):
        if n and text not in PLACEHOLDERS:
            tidied[tidy(text)] += n
    return tidied.most_common()


def _rows_by(class_of: Callable[[str], str | None], rows: Mapping[str, int]) -> Counter[str]:
    found: Counter[str] = Counter()
    for spelling, n in rows.items():
        if n and (name := class_of(spelling)):
            found[name] += n
    return found


def _opposite(name: str) -> str:
    other = next(
        no if name.casefold() == yes else yes for yes, no in BOOLEANS if name.casefold() in (yes, no)
    )
    return other.upper() if name.isupper() else other.title() if name.istitle() else other


def _as_typed(spelling: str) -> str:
    """A spelling without what a file format adds: each writes numbers and booleans in its own way."""
    return spelling.lower() if spelling.lower() in ("true", "false") else tidy(spelling, trim=False)
