"""A model that may pass a row on, and one that says how sure it is."""

import pandas as pd
import pytest

import baserate
from support import COLUMNS, actionable, day, of_kind, slice_of
from tasks.drawn import values


def frame(**cells):
    """As in a_b=3: three rows of class a that were answered b. `x` is an abstention, and `n` no label."""
    rows = [name.split("_") for name, times in cells.items() for _ in range(times)]
    return pd.DataFrame(rows, columns=["truth", "said"]).replace({"x": "human", "n": None})


def evaluate(log, **options):
    return baserate.evaluate(log, actual="truth", predicted="said", **{"abstain": "human"} | options)


def by_class(report):
    return {each["label"]: each["coverage"]["value"] for each in slice_of(report)["classes"]}


def nights(project, *spans, **source):
    """Each span is a number of days, and the `frame` of each."""
    days = [frame(**cells) for length, cells in spans for _ in range(length)]
    log = pd.concat(each.assign(at=day(i + 1), model="m", shop="s") for i, each in enumerate(days))
    project.log(
        "logs/a.csv", log.assign(n=1).fillna("").groupby(list(log), as_index=False).sum().to_dict("records")
    )
    project.configure(columns=COLUMNS | {"count": "n"}, abstain="human", **source)
    return project.run(len(days))


@pytest.mark.parametrize(
    ("answer", "options"),
    [
        ("Human.", {}),
        ("?", {"predicted_map": {"?": "human"}}),
        (None, {"abstain": ""}),
        ("N/A", {"abstain": ["", "skip"]}),
        ("human", {"classes": ["a", "b"]}),
    ],
)
def test_every_spelling_of_an_abstention_is_neither_wrong_nor_rejected(answer, options):
    report = evaluate(frame(a_a=6, b_b=2, b_x=2).replace({"human": answer}), **options)
    assert (values(slice_of(report))["accuracy"], by_class(report)) == (1, {"a": 1, "b": 0.5})
    assert report.to_dict()["sources"][0]["rows"]["counted"] == 10


def test_empty_answers_are_refused_with_the_setting_that_takes_them():
    with pytest.raises(baserate.BaserateError, match="--abstain ''"):
        evaluate(frame(a_a=6, b_n=4), abstain=None)


def test_a_model_cannot_look_good_by_passing_on_the_hard_class():
    log = frame(a_a=500, b_b=400, c_x=100)
    report = evaluate(log)
    [finding] = report.actionable
    assert (finding.kind, finding.class_, finding.metric) == ("weak_class", "c", "coverage")
    assert (values(slice_of(report))["accuracy"], by_class(report)["c"]) == (1, 0)


def test_a_goal_on_a_classs_coverage_replaces_that_warning(project):
    cells = {"a_a": 500, "b_b": 100, "b_x": 200}
    assert actionable(nights(project, (1, cells), class_goals={"b": {"coverage": 0.2}})) == []
    [missed] = nights(
        project, (1, cells), goal={"coverage": 0.9}, class_goals={"b": {"coverage": 0.2}}
    ).actionable
    assert (missed.kind, missed.level) == ("goal_missed", "alert") and "600 of 800" in missed.evidence


def test_coverage_is_right_when_people_label_every_abstention_and_few_answers():
    report = evaluate(frame(a_a=60, n_a=540, b_b=20, n_b=180, b_x=200))
    assert values(slice_of(report))["coverage"] == 0.8
    assert by_class(report) == pytest.approx({"a": 1, "b": 0.5})
    assert by_class(evaluate(frame(a_a=60, b_b=20, n_x=20), sampled_by="predicted")) == {"a": None, "b": None}


def test_a_model_that_seldom_or_never_answers_is_not_called_well():
    assert "answers only 20%" in evaluate(frame(a_a=100, b_b=100, a_x=400, b_x=400)).headline
    report = evaluate(frame(a_x=50, b_x=50))
    assert "answered none" in report.headline and values(slice_of(report))["coverage"] == 0
    assert "0%" in report.to_html()


USUAL = {"a_a": 500, "b_b": 300, "b_a": 20, "a_x": 110, "b_x": 70}


@pytest.mark.parametrize(
    ("cells", "says"),
    [
        ({"n_a": 150, "n_b": 90, "n_x": 760}, "answers fewer of its rows"),
        ({"a_a": 600, "b_b": 360, "b_a": 24, "a_x": 10, "b_x": 6}, "answers more of its rows"),
        ({"a_a": 570, "b_b": 234, "b_a": 16, "a_x": 40, "b_x": 140}, "answers fewer of its “b” cases"),
    ],
)
def test_a_change_in_coverage_is_one_finding_until_it_is_back(project, cells, says):
    shifts = [each for each in nights(project, (20, USUAL), (3, cells)).actionable if "shift" in each.kind]
    assert [(says in each.headline, each.since) for each in shifts] == [(True, day(21))]
    assert project.sql(shifts[0].query)
    report = nights(project, (20, USUAL), (3, cells), (7, USUAL))
    assert [each.status for each in of_kind(report, "prediction_shift")] == ["resolved"]


def test_the_views_and_a_findings_rows_leave_abstentions_out(project):
    [hidden] = of_kind(nights(project, (1, {"a_a": 900, "b_a": 40, "b_x": 5})), "hidden_class")
    assert project.sql(f"select sum(n) from ({hidden.query.removesuffix(';')})") == [(40,)]
    assert project.days() == {1: 940}
    assert project.sql("select sum(n) from pay_predictions where predicted = '(no answer)'") == [(5,)]
    assert project.sql("select coverage from daily_metrics where segment is null") == [(940 / 945,)]


def test_a_missed_goal_on_accuracy_names_the_cut_that_meets_it():
    sure, unsure = frame(a_a=300, b_b=300, c_c=290, c_a=10), frame(a_b=50, b_c=50, c_c=100)
    log = pd.concat([sure.assign(c=0.9), unsure.assign(c=0.4)])
    [missed] = of_kind(evaluate(log, confidence="c", goal={"accuracy": 0.95}), "goal_missed")
    assert "confidence of 0.9 or more" in missed.next_step and "890 of 900" in missed.next_step
    assert slice_of(evaluate(log, confidence="c", goal={"accuracy": 0.999}))["confidence_cut"] is None
