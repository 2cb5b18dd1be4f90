import numpy as np
import pytest

from baserate.judge.finding import CLEAR_NIGHTS, Finding
from baserate.judge.life import Checked, Night
from baserate.judge.rules import findings_of
from judge.builder import assessed, each_night, followed, matrix, news
from support import BLIND, SOUND, day

FLATTERING = (140, 100, 60, 9700)


def daily(*days, **columns):
    return [entry for number, cells in enumerate(days, 1) for entry in matrix(number, cells, **columns)]


def finding(hits):
    """A day on which the model finds so many of 100 positives."""
    return hits, 5, 100 - hits, 95


def test_a_verdict_keeps_its_id_and_is_new_again_when_it_worsens():
    nights = followed(each_night(daily(FLATTERING, FLATTERING, BLIND, SOUND, SOUND), window_days=1))
    told = [[f for f in night if f.level != "note"] for night in nights.values()]
    assert [[(f.status, f.since) for f in night] for night in told] == [
        [("new", day(1))], [("ongoing", day(1))], [("new", day(3))], [("resolved", day(3))], [],
    ]  # fmt: skip
    assert len({f.id for night in told for f in night}) == 1


@pytest.mark.parametrize(
    ("checked", "statuses"),
    [
        (Checked.NOTHING, {"no_skill": "ongoing", "no_data": "ongoing"}),
        (Checked.DATA, {"no_skill": "ongoing", "no_data": "resolved"}),
        (Checked.EVERYTHING, {"no_skill": "resolved", "no_data": "resolved"}),
    ],
)
def test_what_could_not_be_checked_stays_open(checked, statuses):
    earlier = [Finding(kind=kind, level="alert", source="s", headline="") for kind in statuses]
    assert {each.kind: each.status for each in Night(day(2), checked).follow([], earlier)} == statuses


def test_a_missed_goal_closes_at_once_on_strong_evidence():
    nights = each_night(daily(*map(finding, [78, 82, 79, 82, 95])), window_days=1, goal={"recall": 0.8})
    assert news(nights) == [(1, "goal_missed", "warning", "new"), (5, "goal_missed", "warning", "resolved")]
    (held,) = followed(nights)[2]
    assert held.headline == "m meets its goal for recall, but not yet surely: 82.0% against 80%."
    assert held.details["clear_since"] == str(day(2)) and held.evidence.count("It stays open") == 1


def test_without_strong_evidence_it_closes_after_a_clear_spell_that_a_relapse_restarts():
    hits = [78, *[82] * 10, 78, *[82] * 30]
    nights = each_night(daily(*map(finding, hits)), window_days=1, goal={"recall": 0.8})
    assert [(night, status) for night, _, _, status in news(nights)] == [
        (1, "new"),
        (13 + CLEAR_NIGHTS, "resolved"),
    ]
    assert "no new evidence" in followed(nights)[13 + CLEAR_NIGHTS][0].ending


def test_an_alert_steps_down_only_when_the_value_meets_the_goal():
    nights = each_night(daily(*map(finding, [65, 78, 65, 78, 82, 78])), window_days=1, goal={"recall": 0.8})
    assert [each.level for (each,) in followed(nights).values()] == ["alert"] * 4 + ["warning"] * 2
    assert len(news(nights)) == 1


@pytest.mark.parametrize("goal", [{}, {"recall": 0.7}])
def test_a_goal_that_is_removed_or_lowered_closes_at_once(goal):
    log = daily(finding(75))
    before = findings_of(assessed(log, goal={"recall": 0.8}))
    assert [each.status for each in findings_of(assessed(log, goal=goal), before)] == ["resolved"]


@pytest.mark.parametrize(
    ("recall", "settings"),
    [(0.8, {"goal": {"recall": 0.8}}), (0.76, {}), (0.45, {})],
    ids=["its goal", "flattering", "hidden"],
)
@pytest.mark.parametrize("seed", range(3))
def test_a_model_on_a_line_has_little_news_in_a_year(seed, recall, settings):
    hits = np.random.default_rng(seed).binomial(20, recall, 365)
    assert len(news(each_night(daily(*((n, 2, 20 - n, 978) for n in hits)), **settings))) <= 12


def test_a_verdict_that_a_wider_one_absorbs_is_superseded_and_comes_back():
    log = daily(SOUND, BLIND, SOUND, region="en") + daily(*[(0, 0, 10, 90)] * 3, region="ja")
    nights = followed(each_night(log, window_days=1))
    japan = [next(f for f in night if (f.value, f.period) == ("ja", "window")) for night in nights.values()]
    assert [(f.level, f.status) for f in japan] == [("alert", "new"), ("note", "ongoing"), ("alert", "new")]
    assert japan[1].details["superseded_by"] == nights[2][0].id


def test_one_bad_day_is_a_note():
    nights = followed(each_night(daily(SOUND, SOUND, SOUND, SOUND, BLIND)))
    assert [f.level for f in nights[5] if f.period == "day"] == ["note"]


def test_a_model_that_misses_a_day_of_a_short_window_resolves_nothing():
    log = daily(SOUND, SOUND, SOUND, model="a") + matrix(1, BLIND, model="b") + matrix(3, BLIND, model="b")
    assert [each for each in news(each_night(log, window_days=1)) if each[1] == "hidden_class"] == [
        (1, "hidden_class", "alert", "new")
    ]


def test_a_finding_that_is_held_open_can_be_acknowledged():
    log, goal = daily(finding(78), finding(82)), {"recall": 0.8}
    before = findings_of(assessed(log, 1, window_days=1, goal=goal))
    (after,) = findings_of(
        assessed(log, window_days=1, goal=goal, acknowledge=[{"kind": "goal_missed"}]), before
    )
    assert (after.level, after.details["acknowledged_level"]) == ("note", "warning")


def ending(log, **settings):
    """What leads the headline of the first regression that closes."""
    nights = followed(each_night(log, **settings)).values()
    return next(
        f.ending for night in nights for f in night if (f.kind, f.status) == ("regression", "resolved")
    )


def test_a_finding_says_why_it_closed():
    days = [finding(95)] * 28 + [finding(60)] * 5
    assert ending(daily(*days, *[finding(95)] * 5)) == "No longer true"
    assert ending(daily(*days), accept_changes=[{"since": day(32)}]) == "Accepted in the config"
    assert "no more rows to judge" in ending(daily(*days, model="a") + daily(*[SOUND] * 70, model="b"))
    before = findings_of(assessed(daily(*days)))
    (after,) = (
        f for f in findings_of(assessed(daily(*days), min_drop=0.5), before) if f.kind == "regression"
    )
    assert "the settings or the counts changed" in after.ending


def test_a_finding_that_could_not_be_checked_says_once_that_its_figures_are_old():
    findings = findings_of(assessed(matrix(1, BLIND)))
    for night in (2, 3):
        findings = Night(day(night), Checked.NOTHING).follow([], findings)
    assert findings[0].evidence.endswith("scores the same. It has not been checked since before 2 Jun.")


def test_a_verdict_that_outlasts_its_regression_does_not_alert_as_the_model_recovers():
    log = daily(*[SOUND] * 90, region="west") + daily(
        *[SOUND] * 30, *[BLIND] * 25, *[SOUND] * 35, region="east"
    )
    nights = followed(each_night(log))
    east = [f for night in nights.values() for f in night if (f.kind, f.value) == ("hidden_class", "east")]
    assert any("wider_ended" in f.details for f in east) and {f.level for f in east} == {"note"}


def test_the_missing_value_is_acknowledged_by_the_name_that_it_is_shown_by():
    log = matrix(1, (900, 9, 100, 9000), region="a") + matrix(1, BLIND, region=None)
    known = [{"kind": "hidden_class", "value": "(missing)"}]
    assert not any(each.is_actionable for each in findings_of(assessed(log, acknowledge=known)))


def test_a_weak_class_is_not_resolved_by_the_rest_failing_too():
    log = daily((9000, 1000, 1000, 9000), (3000, 7000, 7000, 3000), region="en")
    log += daily((200, 0, 800, 1000), (200, 800, 800, 200), region="ja")
    nights = followed(each_night(log, window_days=1))
    assert [(f.kind, f.value) for f in nights[1] if f.is_actionable] == [("weak_class", "ja")]
    assert [(f.level, f.status) for f in nights[2] if f.kind == "weak_class"] == [("note", "ongoing")]
