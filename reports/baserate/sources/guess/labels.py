"""Finds the columns of the truth and of the model's answer. Each function gives all that fit equally well."""

from collections.abc import Callable, Sequence

from baserate.sources.guess.columns import Column
from baserate.sources.guess.names import Name, Strength

_LEAST_KAPPA = 0.3  # for a column of 0 and 1 to be taken for a label by its values alone
_CHANCE_KAPPA = 0.1
_SMALL_SAMPLE = 30


def named_answers(free: Sequence[Column], truths: Sequence[Column]) -> list[Column]:
    """The columns of labels that are named like a prediction. One of `truths` is the truth."""
    truths = [each for each in truths if each.points_to("actual") >= Strength.HINTED] or truths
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
        is_paired = column.naming.is_about(answer.naming)
        return max(column.points_to("actual"), Strength.PLAIN if is_paired else Strength.NONE)

    fitting = possible_truths(free)
    sharing = [each for each in fitting if _share_labels(answer, each) or not each.values]
    named = [each for each in sharing if strength(each) >= Strength.PLAIN]
    sure = [c for c in fitting if strength(c) >= Strength.HINTED or c.naming.is_about(answer.naming)]
    if best := _best(named or sure, strength):
        # `label` may be another model's answer, and then `true_topic` is the truth.
        rivals = [c for c in named if strength(c) == Strength.HINTED and strength(best[0]) == Strength.COMMON]
        # Spark's answers are in the codes of `indexedLabel`, and may be unrelated to those of `label`.
        if best[0].values and best[0].agreement(answer) < _CHANCE_KAPPA:
            rivals += [each for each in named if each.agreement(answer) >= _LEAST_KAPPA]
        return _distinct([*best, *rivals])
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


def truths_apart(free: Sequence[Column], in_log: Sequence[Name]) -> list[Column]:
    """The same in a file of labels, beside a log whose columns have these names."""
    outputs = [n for n in in_log if max(map(n.points_to, ("predicted", "score"))) >= Strength.HINTED]
    return truths_about(free, outputs) or truths_by_name(free) or possible_truths(free)


def truths_about(free: Sequence[Column], outputs: Sequence[Name]) -> list[Column]:
    """The columns that a model's outputs are named after, as `churn_proba` is after `churn`."""
    return [each for each in possible_truths(free) if any(map(each.naming.is_about, outputs))]


def lookalikes(free: Sequence[Column], other: Column, same_rows: bool = True) -> list[Column]:
    """The columns that hold another's classes. Numbers must also agree with it, as 0 and 1 are common."""

    def is_alike(column: Column) -> bool:
        if len(column.labels) < 2 or min(column.share_within(other), other.share_within(column)) < 0.8:
            return False
        return not are_codes(other) or not same_rows or agree(column, other)

    return _distinct([each for each in free if each is not other and _holds_labels(each) and is_alike(each)])


def agree(one: Column, other: Column) -> bool:
    """Whether two columns of the same rows hold the same label clearly more often than by chance."""
    return one.agreement(other) >= _LEAST_KAPPA


def are_codes(column: Column) -> bool:
    """Whether its labels are whole numbers, or yes and no, as those of many a feature are."""
    return all(label.lstrip("-").isdigit() for label in column.labels)


def could_be_offered(column: Column, role: str) -> bool:
    """Whether a column is worth naming in a question about the truth or the answer."""
    is_few = column.repeats or column.values.total() < _SMALL_SAMPLE
    return is_few and _holds_labels(column) and column.points_to(role) >= Strength.NONE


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
