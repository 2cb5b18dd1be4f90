"""A model's classes: their shares, the confusion matrix, and each one's figures."""

from dataclasses import dataclass

import numpy as np

from baserate import formatting as fmt
from baserate.judge.assessment import Assessment, at
from baserate.measure.slices import METRICS
from baserate.present.cards import interval

_MOST_IN_A_MATRIX = 8
_MOST_LISTED = 10
_CELL_NAMES = {(0, 0): "found", (0, 1): "missed", (1, 0): "false alarms", (1, 1): "rightly passed"}


@dataclass(frozen=True)
class Cell:
    count: str
    about: str
    is_right: bool
    shade: int  # 0 to 4, by its share of the true class


@dataclass(frozen=True)
class Confusion:
    shares: list[tuple[str, str, float]]  # class, share, length
    labels: list[str]  # empty when there are too many classes for a matrix
    matrix: list[tuple[str, list[Cell]]]
    pairs: list[tuple[str, str, str, str]]  # true, predicted, rows, share of the true class
    pairs_left_out: int
    classes: list[tuple[str, str, list[tuple[str, str]]]]  # class, cases, figures with their intervals
    classes_left_out: int


def confusion(a: Assessment, model: str) -> Confusion:
    i, counts = a.models[model], a.slices.counts
    support = counts.classes.support.weight
    entries = sorted(a.slices.classes_of(i), key=lambda e: (a.slices.label(e) != a.positive, -support[e]))
    own = np.flatnonzero(counts.slice == i)
    small = len(entries) <= _MOST_IN_A_MATRIX
    errors = own[counts.actual[own] != counts.predicted[own]]
    worst = [] if small else errors[np.argsort(-counts.weight[errors], kind="stable")][:_MOST_LISTED].tolist()
    listed = _weakest(a, entries) if len(entries) > 2 or a.positive is None else []
    return Confusion(
        shares=_shares(a, entries),
        labels=[fmt.name(a.slices.label(entry), 28) for entry in entries] if small else [],
        matrix=_matrix(a, entries, own.tolist()) if small else [],
        pairs=[_pair(a, cell) for cell in worst],
        pairs_left_out=0 if small else len(errors) - len(worst),
        classes=[_class_row(a, entry) for entry in listed],
        classes_left_out=len(entries) - len(listed) if listed else 0,
    )


def _shares(a: Assessment, entries: list[int]) -> list[tuple[str, str, float]]:
    support = a.slices.counts.classes.support.weight
    sizes = sorted(
        ((support[e], fmt.label(fmt.name(a.slices.label(e), 28))) for e in entries if support[e]),
        reverse=True,
    )
    if len(sizes) > 5:
        sizes = [*sizes[:4], (sum(size for size, _ in sizes[4:]), f"{len(sizes) - 4:,} others")]
    total = sum(size for size, _ in sizes)
    return [(name, fmt.percent(size / total), round(100 * size / total, 2)) for size, name in sizes]


def _matrix(a: Assessment, entries: list[int], cells: list[int]) -> list[tuple[str, list[Cell]]]:
    k = a.slices.counts.classes
    weights = {(k.of_actual[cell], k.of_predicted[cell]): a.slices.counts.weight[cell] for cell in cells}
    is_binary = len(entries) == 2 and a.slices.label(entries[0]) == a.positive

    def cell(row: int, column: int) -> Cell:
        weight, support = weights.get((entries[row], entries[column]), 0), k.support.weight[entries[row]]
        share = weight / support if support else 0
        about = _CELL_NAMES[row, column] if is_binary else fmt.percent(share, 0) if weight else ""
        return Cell(fmt.count(weight), about, row == column, int(np.digitize(share, [0.005, 0.1, 0.35, 0.7])))

    places = range(len(entries))
    return [
        (fmt.name(a.slices.label(entries[row]), 28), [cell(row, column) for column in places])
        for row in places
    ]


def _pair(a: Assessment, cell: int) -> tuple[str, str, str, str]:
    counts = a.slices.counts
    true, said = (fmt.name(counts.labels[side[cell]], 40) for side in (counts.actual, counts.predicted))
    support = counts.classes.support.weight[counts.classes.of_actual[cell]]
    return (
        true,
        said,
        fmt.count(counts.weight[cell]),
        fmt.percent(counts.weight[cell] / support if support else None),
    )


def _weakest(a: Assessment, entries: list[int]) -> list[int]:
    recall = a.slices.of_class("recall")
    surely = sorted(entries, key=lambda entry: np.nan_to_num(recall.high[entry], nan=2))[:_MOST_LISTED]
    return sorted(surely, key=lambda entry: np.nan_to_num(recall.value[entry], nan=2))


def _class_row(a: Assessment, entry: int) -> tuple[str, str, list[tuple[str, str]]]:
    figures = []
    for name in ("recall", "precision", "f1"):
        value, low, high = at(a.slices.of_class(name), entry)
        figures.append((fmt.percent(value), interval(METRICS[name], low, high)))
    return (
        fmt.name(a.slices.label(entry), 40),
        fmt.count(a.slices.counts.classes.support.weight[entry]),
        figures,
    )
