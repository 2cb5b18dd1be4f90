"""A model's classes: their shares, the confusion matrix, and each one's figures."""

import math
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass

from baserate import formatting as fmt
from baserate.present.contents.model import ClassFigures, Confused, ModelDetail
from baserate.present.contents.source import SourceFigures

_MOST_LISTED = 100
_MOST_SHARES = 5
_SHADES = (0.005, 0.1, 0.35, 0.7)  # the share of the true class from which a cell is each darker shade
_CELL_NAMES = {(0, 0): "found", (0, 1): "missed", (1, 0): "false alarms", (1, 1): "correctly passed"}


@dataclass(frozen=True)
class Cell:
    """One cell of the matrix."""

    count: str
    about: str
    is_right: bool
    shade: int


@dataclass(frozen=True)
class ClassRow:
    """One class, in words."""

    name: str
    cases: str
    figures: list[tuple[str, str]]  # each with its interval
    mistaken_for: list[tuple[str, str]]  # an answer, and its share of the class


@dataclass(frozen=True)
class Confusion:
    """The classes of one model, in words."""

    shares: list[tuple[str, str, float]]  # class, share, length
    matrix: list[tuple[str, list[Cell]]]  # by true class; empty when there are too many classes
    errors: list[tuple[str, str, str, str]]  # in its place: actual, predicted, rows, share of the true class
    titles: list[str]  # of the classes' figures
    classes: list[ClassRow]
    classes_left_out: int


def confusion(source: SourceFigures, detail: ModelDetail) -> Confusion:
    """A matrix if the classes are few, and else the largest errors."""
    classes = detail.classes
    few = len(classes) <= detail.MOST_IN_A_MATRIX
    names = list(classes[0].metrics) if classes else []
    listed = _weakest(classes) if len(classes) > 2 or source.positive is None or names[3:] else []
    return Confusion(
        shares=_shares(classes),
        matrix=_matrix([each.label for each in classes], detail, source) if few else [],
        errors=[] if few else [_error(source, cell) for cell in detail.confusion],
        titles=[source.metrics[name].title for name in names],
        classes=[_class_row(source, each) for each in listed],
        classes_left_out=len(classes) - len(listed) if listed else 0,
    )


def _shares(classes: Sequence[ClassFigures]) -> list[tuple[str, str, float]]:
    shares = sorted(((each.share, fmt.label(each.label)) for each in classes if each.share), reverse=True)
    if len(shares) > _MOST_SHARES:
        named, others = shares[: _MOST_SHARES - 1], shares[_MOST_SHARES - 1 :]
        shares = [*named, (sum(share for share, _ in others), f"{len(others):,} others")]
    return [(name, fmt.percent(share), round(100 * share, 2)) for share, name in shares]


def _matrix(labels: list[str], detail: ModelDetail, source: SourceFigures) -> list[tuple[str, list[Cell]]]:
    by_classes = {(cell.actual, cell.predicted): cell for cell in detail.confusion if cell.weight}
    is_binary = len(labels) == 2 and labels[0] == source.positive

    def cell(row: int, column: int) -> Cell:
        found = by_classes.get((labels[row], labels[column]))
        weight, share = (found.weight, found.share) if found else (0, 0)
        about = _CELL_NAMES[row, column] if is_binary else fmt.percent(share, 0) if found else ""
        if labels[column] in detail.unlabelled_predictions:
            return Cell(fmt.UNDEFINED, "not known", row == column, 0)
        return Cell(
            fmt.count(weight) if found and found.is_counted else _count(source, weight),
            about,
            row == column,
            bisect(_SHADES, share),
        )

    places = range(len(labels))
    return [(fmt.name(labels[row]), [cell(row, column) for column in places]) for row in places]


def _error(source: SourceFigures, cell: Confused) -> tuple[str, str, str, str]:
    return (
        fmt.name(cell.actual),
        fmt.name(cell.predicted),
        _count(source, cell.weight),
        fmt.percent(cell.share),
    )


def _weakest(classes: Sequence[ClassFigures]) -> list[ClassFigures]:
    """Chosen by the high end of their recall's interval, and shown in the order of their recall."""

    def undefined_last(value: float) -> float:
        return math.inf if math.isnan(value) else value

    chosen = sorted(classes, key=lambda each: undefined_last(each.metrics["recall"].high))[:_MOST_LISTED]
    return sorted(chosen, key=lambda each: undefined_last(each.metrics["recall"].value))


def _class_row(source: SourceFigures, figures: ClassFigures) -> ClassRow:
    cells = [
        (source.metrics[name].show(each.value), source.metrics[name].show_interval(each))
        for name, each in figures.metrics.items()
    ]
    mistakes = [(fmt.name(answer), fmt.percent(share, 0)) for answer, share in figures.mistaken_for]
    return ClassRow(fmt.name(figures.label), _count(source, figures.support), cells, mistakes)


def _count(source: SourceFigures, rows: float) -> str:
    return ("≈" if source.is_estimated and rows else "") + fmt.count(fmt.rough(rows, source.is_estimated))
