import pytest

from judge.builder import assessed, found, matrix
from support import BLIND, SOUND, day

FLATTERING = (140, 100, 60, 9700)


@pytest.mark.parametrize(
    ("goal", "levels"),
    [
        ({"recall": 0.8}, []),
        ({"recall": 0.85}, ["warning"]),
        ({"recall": 0.95}, ["alert"]),
        ({"fpr": 0.001}, ["alert"]),
        ({"fpr": 0.1}, []),
    ],
)
def test_a_goal_is_missed_by_its_value_or_its_whole_interval(goal, levels):
    a = assessed(matrix(1, SOUND), goal=goal)
    assert [finding.level for finding in found(a, "goal_missed")] == levels
    assert a.lead_metric.name in goal


def test_each_class_is_held_to_its_own_goal():
    a = assessed(matrix(1, SOUND), class_goals={"1": {"recall": 0.99}, "0": {"recall": 0.9}})
    assert a.lead_metric.name == "recall"
    assert [(f.class_, f.metric, f.level) for f in found(a)] == [("1", "recall", "alert")]


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"goal": {"precision": 0.5}}, "nothing was predicted 1"),
        ({"goal": {"recall": 0.5}, "source": {"positive": None}}, "no class is the positive one"),
        ({"class_goals": {"7": {"recall": 0.5}}}, "no such class occurred"),
    ],
)
def test_a_goal_on_an_undefined_figure_is_not_passed_in_silence(settings, reason):
    [finding] = found(assessed(matrix(1, BLIND), **settings), "goal_missed")
    assert reason in finding.message


@pytest.mark.parametrize(
    ("settings", "level"),
    [
        ({"goal": {"accuracy": 0.9}}, "warning"),
        ({"goal": {"recall": 0.6}}, "note"),
        ({"class_goals": {"1": {"recall": 0.6}}}, "note"),
        ({"acknowledge": [{"kind": "flattering", "model": "m", "until": day(1)}]}, "note"),
        ({"acknowledge": [{"kind": "flattering", "until": day(0)}]}, "warning"),
        ({"acknowledge": [{"kind": "flattering", "model": "other"}]}, "warning"),
    ],
)
def test_a_known_warning_clears(settings, level):
    findings = found(assessed(matrix(1, FLATTERING), **settings))
    assert [(f.kind, f.level) for f in findings] == [("flattering", level)]


def test_each_value_of_a_segment_is_held_to_its_goal():
    groups = {"fine": (90, 9, 10, 900), "near": (72, 9, 28, 900), "far": (50, 9, 50, 900)}
    groups |= {"few": (7, 1, 3, 90), "few and blind": (0, 1, 10, 90), "no cases": (0, 1, 0, 90)}
    log = [entry for name, cells in groups.items() for entry in matrix(1, cells, age=name)]
    missed = found(assessed(log, segment_goals={"age": {"recall": 0.75}}), "goal_missed")
    assert {f.value: f.level for f in missed} == {"far": "alert", "few and blind": "alert", "near": "warning"}
    assert missed[1].headline == "m misses its goal for recall in age far: 50.0% against 75%."


def test_a_segment_goal_that_needs_a_positive_class_says_so_once():
    log = matrix(1, SOUND, age="a") + matrix(1, SOUND, age="b")
    a = assessed(log, source={"positive": None}, segment_goals={"age": {"recall": 0.75}})
    [finding] = found(a, "goal_missed")
    assert "no class is the positive one" in finding.evidence


def test_a_goal_allows_for_good_and_bad_days():
    def levels(daily_hits):
        log = [
            entry for n, hits in enumerate(daily_hits, 1) for entry in matrix(n, (hits, 9, 1000 - hits, 900))
        ]
        return [each.level for each in found(assessed(log, goal={"recall": 0.8}), "goal_missed")]

    assert (levels([780] * 28), levels([880, 680] * 14)) == (["alert"], ["warning"])


@pytest.mark.parametrize(
    ("cells", "kind"), [(FLATTERING, "flattering"), ((180, 900, 20, 8900), "below_baseline")]
)
@pytest.mark.parametrize(
    ("settings", "ending"),
    [
        ({}, "set a `goal` on recall and the warning clears."),
        ({"source": {"positive": None}}, "set a `goal` on balanced accuracy and the warning clears."),
        ({"goal": {"recall": 0.99}}, "The warning clears once it meets its goals."),
        ({"class_goals": {"1": {"f1": 0.99}}}, "The warning clears once it meets its goals."),
        ({"goal": {"accuracy": 0.5}}, "once it meets its goals, if you add one on recall."),
    ],
)
def test_a_warning_that_goals_clear_asks_only_for_a_goal_that_is_missing(cells, kind, settings, ending):
    [finding] = found(assessed(matrix(1, cells), **settings), kind)
    assert finding.next_step.endswith(ending)


def test_the_goal_that_is_missed_by_most_comes_first():
    log = matrix(1, (860, 9, 140, 1000), model="alpha") + matrix(1, (620, 9, 380, 1000), model="zeta")
    missed = found(assessed(log, goal={"recall": 0.9}), "goal_missed")
    assert [each.model for each in missed] == ["zeta", "alpha"]
