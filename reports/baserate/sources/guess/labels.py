"""Finds the columns of the truth and of the model's answer. Each function gives all that fit equally well."""

from collections.abc import Callable, Sequence

from baserate.sources.guess.columns import Column
from baserate.sources.guess.names import Strength

_LEAST_KAPPA = 0.3  # for a column of 0 and 1 to be taken for a label by its values alone
_SMALL_SAMPLE = 30


def named_answers(free: Sequence[Column], truths: Sequence[Column]) -> list[Column]:
    """The columns of labels that are named like a prediction. One of `truths` is the truth."""
    sharing = [c for c in free if any(_share_labels(c, truth) for truth in truths if truth is not c)]

    def fits(column: Column) -> bool:
        if column.points_to("predicted") != Strength.USUAL:
            return _holds_labels(column)
        return not column.is_time and (not column.is_fraction or (column.repeats and column in sharing))

    named = [each for each in free if each.points_to("predicted") >= Strength.HINTED and fits(each)]
    faint = [each for each in sharing if each.points_to("predicted") == Strength.FAINT and fits(each)]
    fitting = [each for each in named if each in sharing] or named or faint
    return _best(fitting, lambda column: column.points_to("predicted"))


def possible_truths(free: Sequence[Column]) -> list[Column]:
    """The columns that neither their names nor their values rule out as the truth."""
    return [
        column
        for column in free
        if column.points_to("actual") >= Strength.COMMON
        or (column.points_to("actual") >= Strength.NONE and _holds_labels(column))
    ]


def truths_beside(free: Sequence[Column], answer: Column) -> list[Column]:
    """The columns that are most likely the truth, given the answer's."""

    def strength(column: Column) -> Strength:
        is_paired = column.naming.subject and column.naming.subject == answer.naming.subject
        return max(column.points_to("actual"), Strength.PLAIN if is_paired else Strength.NONE)

    fitting = possible_truths(free)
    sharing = [each for each in fitting if _share_labels(answer, each) or not each.values]
    named = [each for each in sharing if strength(each) >= Strength.PLAIN]
    if best := _best(named or [each for each in fitting if strength(each) >= Strength.HINTED], strength):
        # `label` may be another model's answer, and then `true_topic` is the truth.
        rivals = [each for each in named if strength(each) == Strength.HINTED]
        return _distinct([*best, *rivals]) if strength(best[0]) == Strength.COMMON else best
    faint = [each for each in sharing if strength(each) == Strength.FAINT]
    return _best(lookalikes(fitting, answer), strength) or faint


def truths_by_name(free: Sequence[Column]) -> list[Column]:
    """The same where no column is named like the answer."""
    named = [each for each in possible_truths(free) if each.points_to("actual") > Strength.NONE]
    sure = [c for c in named if c.points_to("actual") >= Strength.HINTED and not c.naming.may_be_the_answer]
    # Beside a column that can only be the truth, a `label` with the same classes is the answer.
    answers = [
        c for c in named if c.naming.may_be_the_answer and any(_share_labels(c, each) for each in sure)
    ]
    return _best([c for c in named if c not in answers], lambda column: column.points_to("actual"))


def lookalikes(free: Sequence[Column], other: Column, same_rows: bool = True) -> list[Column]:
    """The columns that hold another's classes. Numbers must also agree with it, as 0 and 1 are common."""

    def is_alike(column: Column) -> bool:
        if len(column.labels) < 2 or min(column.share_within(other), other.share_within(column)) < 0.8:
            return False
        are_words = not all(label.lstrip("-").isdigit() for label in other.labels)
        return are_words or not same_rows or column.agreement(other) >= _LEAST_KAPPA

    return _distinct([each for each in free if each is not other and _holds_labels(each) and is_alike(each)])


def _holds_labels(column: Column) -> bool:
    is_label = column.repeats or column.values.total() < _SMALL_SAMPLE or not column.is_number
    return is_label and not column.is_fraction and not column.is_time


def _share_labels(answer: Column, truth: Column) -> bool:
    return answer.share_within(truth) >= 0.3


def _best(columns: Sequence[Column], strength: Callable[[Column], Strength]) -> list[Column]:
    strongest = max(map(strength, columns), default=None)
    return _distinct([column for column in columns if strength(column) == strongest])


def _distinct(columns: Sequence[Column]) -> list[Column]:
    """Without those that only repeat an earlier one."""
    return [
        c for i, c in enumerate(columns) if not any(c.as_labels == each.as_labels for each in columns[:i])
    ]
