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
    missing, a = section_of(log, goal={"recall": 0.1}).figures.models[0].detail.values
    assert (missing.value, a.value) == (None, "a")
    assert np.array_equal(missing.trend.figures.value, [np.nan, 0], equal_nan=True)
    assert missing.shortfalls == [0, pytest.approx(80 / 120)]
    assert a.trend.figures.value.tolist() == [0.8, 0.8]


def test_the_worst_value_of_any_segment_is_first_and_an_unlucky_few_are_last():
    log = [
        *matrix(1, (90, 5, 10, 900), shop="a", till="1"),
        *matrix(1, (80, 5, 20, 900), shop="b", till="1"),
        *matrix(1, (35, 5, 15, 900), shop="a", till="2"),
        *matrix(1, (1, 0, 1, 50), shop="c", till="1"),
    ]
    values = section_of(log).figures.models[0].detail.values
    assert [(each.value, each.cases) for each in values] == [
        ("2", 50),
        ("b", 100),
        ("a", 150),
        ("1", 202),
        ("c", 2),
    ]
    assert [each.is_thin for each in values] == [False] * 4 + [True]


def test_a_small_segment_keeps_its_values_beside_one_with_thousands():
    log = [each for i in range(700) for each in matrix(1, SOUND, shop=f"s{i}", till=f"t{i % 3}")]
    detail = section_of(log).figures.models[0].detail
    assert {"t0", "t1", "t2"} < {each.value for each in detail.values}
    assert (len(detail.values), detail.values_left_out) == (500, 203)


def test_changes_are_against_the_previous_period():
    [model] = section_of(matrix(1, SOUND) + matrix(2, (45, 4, 5, 446)), window_days=1).figures.models
    assert model.changes["recall"] == pytest.approx(0.1)


def test_unlabelled_rows_bound_precision_and_recall():
    unlabelled = [{"day": 1, "actual": None, "predicted": label, "n": 10} for label in "01"]
    [model] = section_of(matrix(1, SOUND) + unlabelled).figures.models
    assert model.bounds == {"precision": (40 / 54, 50 / 54), "recall": (40 / 60, 50 / 60)}
