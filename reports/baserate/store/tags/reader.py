"""Says which tags each counted list or pattern holds. Where that is unclear, its error names the setting."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from baserate import formatting as fmt
from baserate.config.options import as_flags
from baserate.config.tasks import MOST_TARGETS
from baserate.config.yaml_text import flow_map
from baserate.count import tags as patterns
from baserate.count.plan import Plan
from baserate.count.spellings import BLANKS, tidy
from baserate.count.values import MISSING_LABELS, looks_like_score
from baserate.errors import SourceError
from baserate.store.labels.vocabulary import fold
from baserate.store.tags import syntax

Side = Literal["actual", "predicted"]
NO_TAG = "[]"  # what a map may turn a tag into, so that it is left out
_WORDS_FOR_NO_TAGS = frozenset({"none", "no tags", "no_tags", "nothing", "n/a", "-"})


class TagSet(NamedTuple):
    """What one cell says of each tag, by the tag's number."""

    tags: tuple[int, ...] = ()  # those that apply
    blanks: tuple[int, ...] = ()  # those that it says nothing of
    is_given: bool = True  # or else it says nothing of any
    refused: str | None = None  # a tag of it that is outside `classes`


@dataclass
class TagReader:
    """Reads a source's cells. It adds to `names` each tag that is new, and to `habits` what the log shows."""

    plan: Plan
    names: list[str]
    # "actual []" once the truth has had an empty list, "actual plain" once it has had tags without brackets,
    # the same for "predicted", and "separator |".
    habits: list[str]
    _numbers: dict[tuple[Side, str], int | str | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        classes = self.plan.classes
        self._by_key = {self._key(name): i for i, name in enumerate(self.names)}
        renames = {self._key(old): new for old, new in classes.label_map.items()}
        own = {self._key(old): new for old, new in classes.predicted_map.items()}
        self._renames = {"actual": renames, "predicted": renames | own}
        listed = [renames.get(self._key(name), name) for name in classes.classes or ()]
        self._listed = set(map(self._key, listed))
        for name in listed:
            self._add(name)

    def read(self, side: Side, texts: Sequence[str | None]) -> list[TagSet]:
        """Reads a column's distinct values. Give the commonest first: a tag keeps its first spelling."""
        if self.plan.tasks.targets:
            return [_of_pattern(text) for text in texts]
        cells = [
            None if text is None or text.strip(BLANKS) in MISSING_LABELS else text.strip(BLANKS)
            for text in texts
        ]
        lists = [None if text is None else syntax.bracketed(text) for text in cells]
        plain = [text for text, items in zip(cells, lists, strict=True) if text and items is None]
        separator = self._separator(side, plain)
        if [] in lists:
            self._note(f"{side} []")
        words = {
            text: syntax.split(text, separator) if items is None else items
            for text, items in zip(cells, lists, strict=True)
            if text is not None
        }
        sets = {text: self._of_items(side, text, items) for text, items in words.items()}
        unclear = {text: word for text, items in words.items() if (word := self._placeholder(side, items))}
        if any(sets[text].tags and text not in unclear for text in plain):
            self._note(f"{side} plain")
        if unclear and not self._writes_empty_lists(side):
            raise self._placeholder_fault(side, next(iter(unclear.values())))
        found = []
        for logged, text in zip(texts, cells, strict=True):
            if text is None:
                has_no_row = logged is None and side == "actual" and self.plan.labels is not None
                found.append(TagSet(is_given=not has_no_row and self._empty_is_a_list(side)))
            else:
                found.append(sets[text])
        return found

    def _placeholder(self, side: Side, items: Sequence[object]) -> str | None:
        """A cell's only tag, if that may stand for no tags and no setting says what it is."""
        words = [word for each in items if (word := tidy(str(each)))]
        keys = set(map(self._key, words))
        if len(keys) != 1 or self._listed or not keys.isdisjoint(self._renames[side]):
            return None
        return words[0] if words[0].casefold() in _WORDS_FOR_NO_TAGS else None

    def _placeholder_fault(self, side: Side, word: str) -> SourceError:
        entry = {word: NO_TAG}
        return self._fault(
            side,
            f"some cells hold only {fmt.quoted(word)}, and it is not clear whether that is a tag. If it "
            f"means no tags, set `label_map: {flow_map(entry)}` ({as_flags('label_map', entry)}). If it is "
            "a real tag, list it with the others in `classes`, or map it to itself.",
        )

    def _of_items(self, side: Side, text: str, items: Sequence[object]) -> TagSet:
        if any(isinstance(each, list | dict) for each in items):
            raise self._fault(side, f"{fmt.name(text)} is not a plain list of tags. {_BY_PATHS}")
        words = [each if isinstance(each, str) else json.dumps(each) for each in items]
        if syntax.is_multi_hot(words):
            raise self._fault(
                side, f"{fmt.name(text)} has a place for every tag, and not their names. {_BY_PATHS}"
            )
        numbers = {self._number(side, word) for word in words}
        refused = min((each for each in numbers if isinstance(each, str)), default=None)
        return TagSet(tuple(sorted(each for each in numbers if isinstance(each, int))), refused=refused)

    def _number(self, side: Side, word: str) -> int | str | None:
        """A tag's number; its name if it is refused; or None if it is no tag."""
        if (side, word) not in self._numbers:
            name = tidy(self._renames[side].get(self._key(word), word))
            if name in ("", NO_TAG):
                self._numbers[side, word] = None
            elif self._listed and self._key(name) not in self._listed:
                self._numbers[side, word] = name
            elif looks_like_score(name) and side == "predicted" and self._key(name) not in self._by_key:
                raise self._fault(side, f"these lists hold scores, such as {name}, and not tags. {_BY_PATHS}")
            else:
                self._numbers[side, word] = self._add(name)
        return self._numbers[side, word]

    def _add(self, name: str) -> int:
        if (key := self._key(name)) not in self._by_key:
            if len(self.names) == MOST_TARGETS:
                raise SourceError(
                    f"there are over {MOST_TARGETS:,} tags, the limit, such as {fmt.quoted(name)}. Check "
                    f'`tag_separator`, or leave tags out with `label_map: {{TAG: "{NO_TAG}"}}`.',
                    key="multi_label",
                )
            self._by_key[key] = len(self.names)
            self.names.append(tidy(name))
        return self._by_key[key]

    def _key(self, name: str) -> str:
        return fold(name, self.plan.classes.case_sensitive)

    def _separator(self, side: Side, texts: Collection[str]) -> str | None:
        """The one that is set, or else the only one that the log has ever had."""
        if given := self.plan.tasks.tag_separator:
            return given
        examples = {each: next((text for text in texts if each in text), None) for each in syntax.SEPARATORS}
        seen = [each for each, text in examples.items() if text or f"separator {each}" in self.habits]
        if seen[1:]:
            shown = fmt.listing(map(fmt.quoted, dict.fromkeys(filter(None, examples.values()))))
            raise SourceError(
                f"it is not clear whether {fmt.listing(map(fmt.quoted, seen), last='or')} stands between "
                f"the tags, as in {shown}. Say which with `tag_separator` (--tag-separator).",
                key="multi_label",
            )
        if not seen and (example := syntax.may_be_spaced(set(texts))):
            raise SourceError(
                f"it is not clear whether {fmt.quoted(example)} is one tag or several. If spaces separate "
                """the tags, set `tag_separator: " "` (--tag-separator ' '). If not, set it to "|".""",
                key="multi_label",
            )
        for each in seen:
            self._note(f"separator {each}")
        return next(iter(seen), None)

    def _writes_empty_lists(self, side: Side) -> bool:
        """Whether a column has had an empty list, and has always had its tags in brackets."""
        return f"{side} []" in self.habits and f"{side} plain" not in self.habits

    def _empty_is_a_list(self, side: Side) -> bool:
        """A column that can write an empty list means something else by an empty cell."""
        if side == "actual" and (given := self.plan.tasks.empty_tags):
            return given == "none"
        if self._writes_empty_lists(side) or (side == "actual" and self.plan.assumes_labels):
            return False
        if side == "predicted":
            return True
        raise self._fault(
            side,
            "some cells are empty, and it is not clear whether those rows have no tags or no label yet. Set "
            "`empty_tags` (--empty-tags) to `none` if they have no tags, or else to `unlabelled`.",
        )

    def _note(self, habit: str) -> None:
        if habit not in self.habits:
            self.habits.append(habit)

    def _fault(self, side: Side, message: str) -> SourceError:
        is_apart = side == "actual" and self.plan.labels
        return SourceError(message, key="labels.actual" if is_apart else f"columns.{side}")


_BY_PATHS = (
    "Give each tag its own columns under `targets` (--targets). A path such as `column[0]` is a column too."
)


def _of_pattern(text: str | None) -> TagSet:
    digits = patterns.digits_of(text or "")
    tags, blanks = (
        tuple(i for i, digit in enumerate(digits) if digit == wanted)
        for wanted in (patterns.YES, patterns.EMPTY)
    )
    return TagSet(tags, blanks, is_given=bool(digits))
