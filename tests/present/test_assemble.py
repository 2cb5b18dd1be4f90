"""A report is plain data, built from an assessment."""

import dataclasses
import pickle
from collections.abc import Mapping

import numpy as np
import pytest

from baserate.present.assemble import build_section
from baserate.present.assemble.section import MOST_IN_DETAIL
from baserate.present.report import Report
from judge.builder import assessed, found, matrix
from support import BLIND, SOUND, day


def section_of(log, **options):
    a = assessed(log, **options)
    return build_section(a, found(a))


def modules_in(value):
    """The module of every type that a value holds, however deep."""
    if dataclasses.is_dataclass(value):
        parts = list(vars(value).values())
    elif isinstance(value, Mapping):
        parts = [*value, *value.values()]
    else:
        parts = list(value) if isinstance(value, list | tuple | set) else []
    return {type(value).__module__}.union(*map(modules_in, parts))


def test_a_report_holds_only_plain_values():
    rng = np.random.default_rng(1)
    log = [
        entry | {"score": round(0.5 * (entry["predicted"] == "1") + 0.4 * rng.random(), 2)}
        for number in range(1, 11)
        for model in "ab"
        for shop, cells in (("x", SOUND), ("y", BLIND))
        for entry in matrix(number, cells, model=model, shop=shop, version=f"v{number // 6}")
    ]
    report = Report(day(10), [section_of(log)])
    plain = ("builtins", "datetime", "collections", "numpy", "baserate.data.", "baserate.present.contents.")
    others = {name for name in modules_in(report.sections) if not name.startswith(plain)}
    assert others == {"baserate.judge.finding"}
    copy = pickle.loads(pickle.dumps(report))
    assert (copy.to_dict(), copy.to_html()) == (report.to_dict(), report.to_html())


def test_models_come_worst_first_and_only_the_worst_have_detail():
    log = [entry for i in range(30) for entry in matrix(1, (80 + i, 5, 30 - i, 200), model=f"m{i}")]
    models = section_of(log + matrix(1, BLIND, model="z")).figures.models
    assert [each.name for each in models] == ["z", *(f"m{i}" for i in range(30))]
    assert sum(each.detail is not None for each in models) == MOST_IN_DETAIL


def test_a_segment_values_days_are_measured_against_its_model():
    log = matrix(1, SOUND, shop="a") + matrix(2, SOUND, shop="a") + matrix(2, BLIND, shop=None)
    [segment] = section_of(log, goal={"recall": 0.1}).figures.models[0].detail.segments
    assert [each.value for each in segment.values] == [None, "a"]
    assert segment.values[0].days == {day(2): (0, pytest.approx(80 / 120))}
    assert [each.value for each in segment.values[1].days.values()] == [0.8, 0.8]


def test_changes_are_against_the_previous_period():
    [model] = section_of(matrix(1, SOUND) + matrix(2, (45, 4, 5, 446)), window_days=1).figures.models
    assert model.changes["recall"] == pytest.approx(0.1)


def test_unlabelled_rows_bound_precision_and_recall():
    unlabelled = [{"day": 1, "actual": None, "predicted": label, "n": 10} for label in "01"]
    [model] = section_of(matrix(1, SOUND) + unlabelled).figures.models
    assert model.bounds == {"precision": (40 / 54, 50 / 54), "recall": (40 / 60, 50 / 60)}
