import pytest

from support import BLIND, SOUND, day, loud, of_kind, rows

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
def test_a_goal_is_missed_surely_or_maybe(project, goal, levels):
    project.log("logs/a.csv", rows(1, SOUND))
    project.configure(goal=goal)
    report = project.run(1)
    assert [finding.level for finding in of_kind(report, "goal_missed")] == levels
    assert report.sections[0].assessment.lead.name in goal


def test_a_class_goal_is_named_in_any_spelling(project):
    project.log("logs/a.csv", rows(1, SOUND, labels=("Billing", "other")))
    project.configure(class_goals={"billing": {"recall": 0.99}, "other": {"recall": 0.9}})
    report = project.run(1)
    assert report.sections[0].assessment.lead.name == "recall"
    assert [(f.class_, f.metric, f.level) for f in of_kind(report, "goal_missed")] == [
        ("Billing", "recall", "alert")
    ]


def test_a_goal_on_an_undefined_figure_is_not_passed_in_silence(project):
    project.log("logs/a.csv", rows(1, BLIND))
    project.configure(goal={"precision": 0.5})
    [finding] = of_kind(project.run(1), "goal_missed")
    assert "nothing was predicted 1" in finding.message


@pytest.mark.parametrize(
    ("settings", "kinds"),
    [
        ({"goal": {"accuracy": 0.9}}, ["flattering"]),
        ({"goal": {"recall": 0.6}}, []),
        ({"class_goals": {"1": {"recall": 0.6}}}, []),
        ({"acknowledge": [{"kind": "flattering", "model": "m", "until": day(1)}]}, []),
        ({"acknowledge": [{"kind": "flattering", "until": day(0)}]}, ["flattering"]),
        ({"acknowledge": [{"kind": "flattering", "model": "other"}]}, ["flattering"]),
    ],
)
def test_a_known_warning_clears(project, settings, kinds):
    project.log("logs/a.csv", rows(1, FLATTERING))
    project.configure(**settings)
    assert loud(project.run(1)) == kinds


def test_a_verdict_keeps_its_id_and_is_new_again_when_it_worsens(project):
    nights = [FLATTERING, FLATTERING, BLIND, SOUND, SOUND]
    project.log("logs/a.csv", [row for number, cells in enumerate(nights, 1) for row in rows(number, cells)])
    project.configure({"window_days": 1})
    told = [
        [f for f in project.run(number).findings if f.level != "note" and f.period == "window"]
        for number in range(1, 6)
    ]
    assert [[(f.status, f.since) for f in night] for night in told] == [
        [("new", day(1))], [("ongoing", day(1))], [("new", day(3))], [("resolved", day(3))], [],
    ]  # fmt: skip
    assert len({f.id for night in told for f in night}) == 1


def test_a_failed_source_resolves_nothing(project):
    project.log("logs/a.csv", rows(1, BLIND))
    project.configure()
    project.run(1)
    project.log("logs/b.csv", [{"other": 1}])
    report = project.night(2).report
    assert [(f.kind, f.status) for f in report.findings] == [
        ("source_failed", "new"),
        ("hidden_class", "ongoing"),
    ]


def test_silence_is_an_alert_and_a_retired_model_is_said_once(project):
    project.log(
        "logs/a.csv", rows(1, SOUND, "old") + [row for number in (1, 2, 3) for row in rows(number, SOUND)]
    )
    project.configure()
    silent = [[(f.level, f.model) for f in of_kind(project.run(number), "no_data")] for number in (2, 3, 5)]
    assert silent == [[("warning", "old")], [], [("alert", None)]]
