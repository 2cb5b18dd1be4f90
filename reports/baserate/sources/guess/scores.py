"""Finds the column of the score, and tells the positive class's score from the predicted class's."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from baserate.count.spellings import class_in_name, conventional_positive
from baserate.sources.guess.columns import Column, plain_label
from baserate.sources.guess.names import Strength

_LEANING, _SEPARATED, _CUT = 0.6, 0.85, 0.995  # of the ROC AUC of a column against some labels
_ENOUGH_ROWS = 20


@dataclass(frozen=True)
class ScoreFinder:
    """Weighs a log's columns as scores. `positive` is the class that the user named."""

    truth: Column | None
    answer: Column | None
    positive: str | None = None

    def candidates(self, free: Sequence[Column]) -> list[Column]:
        """The columns that fit best. Of one column for each class, it is the positive class's."""
        columns = [
            (each.points_to("score") >= Strength.HINTED and each.second_of_two()) or each for each in free
        ]
        numeric = [each for each in columns if each.is_number and each.points_to("score") >= Strength.NONE]
        by_class = {
            name: each
            for each in numeric
            if each.is_share and each.is_fraction and (name := self._class(each))
        }
        ranks = {each: self._strength(each) for each in numeric if each not in by_class.values()}
        only = next(iter(by_class.values())) if len(by_class) == 1 and self.positive is None else None
        own = by_class.get(self._flagged or "", only)
        if own and (len(self._classes) <= 2 or self.positive is not None or only):
            ranks[own] = Strength.HINTED
        ranks = {each: rank for each, rank in ranks.items() if rank > Strength.NONE and self.role(each)}
        return [each for each, rank in ranks.items() if rank == max(ranks.values())]

    def role(self, column: Column) -> Literal["score", "confidence"] | None:
        """What a column is, by how its values go with the answers. None if they are unrelated."""
        if self.answer is None or self._class(column):
            return "score"
        area = self.area(column, self.answer)
        if len(self._classes) > 2 and (self.positive is None or (area or 0) < _SEPARATED):
            return "confidence" if column.is_share else None
        if is_never_in_doubt(column) and (area or 0) < _CUT:
            return "confidence"
        if area is None or abs(area - 0.5) >= _SEPARATED - 0.5:
            return "score"
        if column.is_share and (column.naming.says_confidence or self._is_high_for_each_answer(column)):
            return "confidence"
        return "score" if column.points_to("score") == Strength.USUAL and column.is_fraction else None

    def area(self, column: Column, labels: Column) -> float | None:
        """The ROC AUC of a column for the flagged class of some labels; None if they have only one class."""
        by_label = _by_label(column, labels)
        flagged = by_label.pop(self._flagged if self._flagged in by_label else min(by_label, default=""), [])
        passed = sorted(number for numbers in by_label.values() for number in numbers)
        ranks = sum(bisect_left(passed, each) + bisect_right(passed, each) for each in flagged)
        return ranks / (2 * len(flagged) * len(passed)) if flagged and passed else None

    def decides(self, column: Column, labels: Column) -> bool:
        """Whether some labels are no more than a cut on a column."""
        area = self.area(column, labels)
        return len(column.numbers) >= _ENOUGH_ROWS and area is not None and abs(area - 0.5) >= _CUT - 0.5

    def favoured(self, column: Column, same_rows: bool) -> str | None:
        """The class that gets the higher scores, where neither the score's name nor the labels show which.

        `same_rows` says whether the truth was sampled with the scores.
        """
        truth, classes = self.truth, self._classes
        if not truth or len(classes) != 2 or conventional_positive(classes) or self._class(column):
            return None
        labels = self.answer if self.answer and len(self.answer.labels) > 1 else truth if same_rows else None
        area = self.area(column, labels) if labels else None
        if area is None or abs(area - 0.5) < _LEANING - 0.5:
            return None
        values = (value for value, _ in truth.values.most_common())
        return next(
            (value for value in values if (plain_label(value) == self._flagged) == (area > 0.5)), None
        )

    @property
    def _classes(self) -> list[str]:
        """The true classes, rarest first."""
        known = self.truth if self.truth and len(self.truth.labels) > 1 else self.answer or self.truth
        return [label for label, _ in reversed(known.labels.most_common())] if known else []

    @property
    def _flagged(self) -> str | None:
        if self.positive is not None:
            return plain_label(self.positive)
        classes = self._classes
        return conventional_positive(classes) or (
            "positive" if "positive" in classes else next(iter(classes), None)
        )

    def _class(self, column: Column) -> str | None:
        """The class that a column is named after."""
        known = [each for each in (self.truth, self.answer) if each and each.repeats]
        found = class_in_name(column.name, known[0].values) if known else None
        return found and plain_label(found)

    def _strength(self, column: Column) -> Strength:
        """A prediction that holds fractions is a score too."""
        as_answer = column.points_to("predicted") if column.is_fraction else Strength.NONE
        strength = max(column.points_to("score"), min(as_answer, Strength.COMMON))
        is_flag = len(column.values) <= 2 and not column.is_fraction
        return Strength.NONE if is_flag and strength < Strength.USUAL else strength

    def _is_high_for_each_answer(self, column: Column) -> bool:
        by_label = _by_label(column, self.answer) if self.answer else {}
        return all(sum(each >= 0.5 for each in own) >= 0.9 * len(own) for own in by_label.values())


def is_never_in_doubt(column: Column) -> bool:
    """Whether all values lie from 0.5 to 1, as the score of the likelier of two classes does."""
    return column.is_share and column.span[0] >= 0.5


def _by_label(column: Column, labels: Column) -> dict[str, list[float]]:
    found = defaultdict(list)
    for number, label in zip(column.as_numbers, labels.as_labels, strict=True):
        if number is not None and label is not None:
            found[label].append(number)
    return dict(found)
