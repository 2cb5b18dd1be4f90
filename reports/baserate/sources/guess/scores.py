"""Finds the column of the score, and tells the positive class's score from the predicted class's."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Literal

from baserate.count.spellings import class_in_name, conventional_positive, plain_label
from baserate.sources.guess.columns import Column
from baserate.sources.guess.names import Strength

# Of the ROC AUC of a column against some labels.
_LEANING, _SEPARATED, _NEAR_CUT, _CUT = 0.6, 0.85, 0.95, 0.995
ENOUGH_ROWS = 20  # to tell anything by all values being alike
_ENOUGH_ERRORS = 5


@dataclass(frozen=True)
class ScoreFinder:
    """Weighs a log's columns as scores. `positive` is the class that the user named."""

    truth: Column | None
    answer: Column | None
    positive: str | None = None
    same_rows: bool = True  # whether the truth was sampled with the log's columns

    def candidates(self, free: Sequence[Column]) -> list[Column]:
        """The columns that fit best. Of one column for each class, it is the positive class's."""
        columns = list(map(self._as_read, free))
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
        best = [each for each, rank in ranks.items() if rank == max(ranks.values())]
        for is_better in (self._shares_subject, self._gives_the_answers):
            best = list(filter(is_better, best)) or best
        return best

    def role(self, column: Column) -> Literal["score", "confidence"] | None:
        """What a column is, by how its values go with the answers. None if they are unrelated."""
        if self.answer is None or self._class(column):
            return "score"
        if self._is_a_grade(column):
            return None
        area = self.area(column, self.answer)
        if len(self._classes) > 2 and (self.positive is None or (area or 0) < _SEPARATED):
            return "confidence" if self._is_high_for_each_answer(column) else None
        if is_never_in_doubt(column) and (area or 0) < _CUT:
            return "confidence"
        separation = self.separation(column, self.answer)
        if area is None or separation >= _NEAR_CUT:
            return "score"
        if self._is_high_for_each_answer(column) or (column.is_share and column.naming.says_confidence):
            return "confidence" if separation < _SEPARATED or self._is_high_when_passed(column) else "score"
        is_usual = column.points_to("score") == Strength.USUAL
        is_likely = separation >= _SEPARATED and (column.is_share or is_usual)
        return "score" if is_likely or (is_usual and column.is_fraction) else None

    def area(self, column: Column, labels: Column) -> float | None:
        """The ROC AUC of a column for the flagged class of some labels; None if they have only one class."""
        by_label = _by_label(column, labels)
        flagged = by_label.pop(self._flagged if self._flagged in by_label else min(by_label, default=""), [])
        passed = sorted(number for numbers in by_label.values() for number in numbers)
        ranks = sum(bisect_left(passed, each) + bisect_right(passed, each) for each in flagged)
        return ranks / (2 * len(flagged) * len(passed)) if flagged and passed else None

    def separation(self, column: Column, labels: Column) -> float:
        """The same in whichever direction is the better; 0.5 if it cannot be told."""
        area = self.area(column, labels)
        return 0.5 if area is None else max(area, 1 - area)

    def decides(self, column: Column, labels: Column) -> bool:
        """Whether some labels are no more than a cut on a column."""
        return len(column.numbers) >= ENOUGH_ROWS and self.separation(column, labels) >= _CUT

    def favoured(self, column: Column) -> str | None:
        """The class that gets the higher scores, where neither the score's name nor the labels show which."""
        truth, classes = self.truth, self._classes
        if not truth or len(classes) != 2 or conventional_positive(classes) or self._class(column):
            return None
        is_comparable = self.answer and self.answer.labels.keys() >= set(classes)
        labels = self.answer if is_comparable else truth if self.same_rows else None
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
        is_too_faint = strength == Strength.FAINT and not column.is_share
        return Strength.NONE if is_too_faint or (is_flag and strength < Strength.USUAL) else strength

    def _as_read(self, column: Column) -> Column:
        """A list's second number, or a confidence's percentages as shares, or else the column itself."""
        if column.points_to("score") < Strength.HINTED:
            return column
        shares = column.from_percentages()
        # A feature such as `quality_score` may lie from 50 to 100 as well.
        is_named = column.naming.says_confidence or column.points_to("score") == Strength.USUAL
        return (
            shares
            if shares and is_named and self.role(shares) == "confidence"
            else column.second_of_two() or column
        )

    def _shares_subject(self, column: Column) -> bool:
        """As `fracture_score` does with `predicted_fracture`."""
        return any(each and column.naming.is_about(each.naming) for each in (self.truth, self.answer))

    def _gives_the_answers(self, column: Column) -> bool:
        return self.answer is not None and (self.area(column, self.answer) or 0) >= _CUT

    def _is_a_grade(self, column: Column) -> bool:
        """Whether it is higher for every right answer than for any wrong one, and so has seen the truth."""
        if not (self.truth and self.answer and self.same_rows):
            return False
        pairs = zip(self.truth.as_labels, self.answer.as_labels, strict=True)
        by_outcome = _by_label(
            column, Column("", [str(int(one == two)) if one and two else None for one, two in pairs])
        )
        right, wrong = (by_outcome.get(outcome, []) for outcome in "10")
        return min(len(right), len(wrong)) >= _ENOUGH_ERRORS and max(wrong) < 0.5 <= min(right)

    def _is_high_for_each_answer(self, column: Column) -> bool:
        """Whether its median is at least an even share for each answer, as the likeliest class's score is."""
        even = 1 / max(len(self._classes), 2)
        return column.is_share and all(middle >= even for middle in self._medians(column).values())

    def _is_high_when_passed(self, column: Column) -> bool:
        return all(middle >= 0.5 for label, middle in self._medians(column).items() if label != self._flagged)

    def _medians(self, column: Column) -> dict[str, float]:
        """By answer, for the answers that are true classes; for all, if none is."""
        found = (
            {label: median(own) for label, own in _by_label(column, self.answer).items()}
            if self.answer
            else {}
        )
        return {label: found[label] for label in self._classes if label in found} or found


def is_never_in_doubt(column: Column) -> bool:
    """Whether all values lie from 0.5 to 1, as the score of the likelier of two classes does."""
    return column.is_share and column.span[0] >= 0.5


def _by_label(column: Column, labels: Column) -> dict[str, list[float]]:
    found = defaultdict(list)
    for number, label in zip(column.as_numbers, labels.as_labels, strict=True):
        if number is not None and label is not None:
            found[label].append(number)
    return dict(found)
