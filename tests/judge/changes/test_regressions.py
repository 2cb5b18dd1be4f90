from itertools import product

import numpy as np
import pandas as pd
import pytest

from baserate.judge.changes.breakdown import Breakdown
from baserate.judge.rules.regressions import open_regressions
from baserate.judge.rules.wording import MOST_AT_ONCE
from judge.builder import assessed, each_night, followed, found, matrix
from support import day as on

REGIONS, CHANNELS = ("north", "south", "east", "west"), ("web", "app")


def replayed(days, recall, size=lambda *_: 400, *, seed=1, labels="1", second="channel", **settings):
    """One model over regions and channels. `recall` and `size` take a day from 1, a region and a channel."""
    rng = np.random.default_rng(seed)
    cells = [(day, *cell) for cell in product(REGIONS, CHANNELS) for day in range(1, days + 1)]
    support, share = (np.array([of(*cell) for cell in cells]) for of in (size, recall))
    keys, parts = pd.DataFrame(cells, columns=["day", "region", second]), []
    for label in labels:
        hits = rng.binomial(support, share)
        parts += [
            keys.assign(actual=label, predicted=p, n=n) for p, n in ((label, hits), ("0", support - hits))
        ]
    return each_night(pd.concat(parts, ignore_index=True), **settings)


def findings(nights, day):
    return list(open_regressions(nights[day]))


def said(nights, day):
    return [(each.kind, each.value) for each in findings(nights, day)]


def east_drops(day, region, channel):
    return 0.6 if region == "east" and day >= 40 else 0.85


@pytest.mark.parametrize("seed", range(10))
def test_one_region_is_one_finding_for_as_long_as_it_lasts(seed):
    nights = replayed(100, lambda day, *cell: east_drops(day, *cell) if day < 80 else 0.85, seed=seed)
    assert said(nights, 39) == []
    assert all(said(nights, day) == [("regression", "east")] for day in range(40, 82))
    assert all(said(nights, day) == [] for day in range(85, 101))


@pytest.mark.parametrize("seed", [21, 54, 59, 80])
def test_slices_that_feel_the_cause_faintly_do_not_alert_later(seed):
    nights = replayed(75, lambda *cell: max(east_drops(*cell), 0.72), lambda *_: 200, seed=seed)
    assert len(nights[75].history.regressions.causes) == 1


def test_the_finding_gives_its_day_and_counts():
    nights = replayed(42, lambda day, region, _: 0.0 if region == "east" and day >= 40 else 1.0)
    (finding,) = findings(nights, 42)
    assert (finding.since, finding.level, finding.period) == (on(40), "alert", "day")
    assert finding.message == (
        "m finds fewer “1” cases in region east. "
        "From 10 Jul to 12 Jul it found 0 of 2,400 (0%); "
        "in the 28 days before, 22,400 of 22,400 (100%). Elsewhere it found 100%, and 100% before."
    )


@pytest.mark.parametrize("after", [0.6, 0.79])
@pytest.mark.parametrize("seed", range(10))
def test_a_drop_everywhere_is_the_models(seed, after):
    nights = replayed(70, lambda day, *_: after if day >= 40 else 0.85, seed=seed)
    assert all(said(nights, day) == [("regression", None)] for day in range(42, 71))
    assert after > 0.7 or "No single segment value stands out" in findings(nights, 42)[0].message


def test_the_models_finding_says_where_it_lost_most():
    nights = replayed(40, lambda day, region, _: 0.85 if day < 40 else 0.2 if region == "west" else 0.7)
    (finding,) = findings(nights, 40)
    assert finding.segment is None and "lost most in region west" in finding.message


def test_where_it_lost_most_is_over_all_the_days_that_it_counts():
    def recall(day, region, _):
        return 0.85 if day < 40 else 0.2 if region == ("west" if day == 40 else "east") else 0.7

    nights = replayed(50, recall)
    finding = next(each for each in findings(nights, 50) if each.segment is None)
    assert "lost most in region east" in finding.message and "west" not in finding.message


def test_a_later_drop_elsewhere_is_a_finding_of_its_own():
    def recall(day, region, channel):
        return 0.5 if region == "west" and day >= 60 else east_drops(day, region, channel)

    assert said(replayed(65, recall), 65) == [("regression", "east"), ("regression", "west")]


def test_a_drop_that_spreads_to_the_whole_model_alerts_again():
    nights = replayed(65, lambda day, *cell: 0.6 if day >= 50 else east_drops(day, *cell))
    assert said(nights, 65) == [("regression", "east"), ("regression", None)]


def test_a_slice_that_stays_down_after_its_cause_is_over_is_raised():
    nights = replayed(
        80,
        lambda day, region, _: 0.6 if day >= 40 and (day < 50 or region == "east") else 0.85,
        lambda day, region, _: 100 if region == "east" else 2000,
    )
    assert said(nights, 45) == [("regression", None)]
    assert said(nights, 80) == [("regression", "east")]


def harder_west(days, **settings):
    return replayed(
        days,
        lambda day, region, _: 0.65 if region == "west" else 0.9,
        lambda day, region, _: 8000 if region == "west" and 40 <= day < 50 else 400,
        **settings,
    )


def test_a_harder_mix_is_a_warning_that_ends_like_a_regression():
    nights = harder_west(60)
    (finding,) = findings(nights, 45)
    assert (finding.kind, finding.level) == ("mix_shift", "warning")
    assert "region west" in finding.message and said(nights, 55) == []


def test_mix_and_rate_add_up_to_the_drop():
    history = harder_west(45)[45].history.regressions
    episode = history.causes[0].episode
    for segment in ("region", "channel"):
        rows = np.flatnonzero([key.slice.segment == segment for key in history.series.keys])
        parts = Breakdown.of(history.series, rows, episode)
        assert parts.mix.sum() + parts.rate.sum() == pytest.approx(episode.drop)


def test_a_worse_version_taking_over_is_not_harder_traffic():
    nights = replayed(
        42,
        lambda day, _, version: 0.6 if version == "app" else 0.9,
        lambda day, _, version: 800 if (version == "app") == (day >= 40) else 40,
        second="version",
    )
    (finding,) = findings(nights, 42)
    assert (finding.kind, finding.segment) == ("regression", None)
    assert "version app went from 4.8% to 95.2%" in finding.message


def test_one_broken_model_raises_few_findings_however_many_classes_fall():
    nights = replayed(40, lambda day, *_: 0.5 if day == 40 else 0.85, labels="abcdefghij")
    shown = findings(nights, 40)
    assert len(shown) == MOST_AT_ONCE and "and 4 more" in shown[-1].message


@pytest.mark.parametrize("scope", [{}, {"segment": "region", "value": "east"}, {"model": "m", "class": "1"}])
def test_an_accepted_change_closes_the_alert_and_is_the_new_normal(scope):
    nights = replayed(
        90,
        lambda day, *cell: east_drops(day, *cell) - 0.3 * (day == 90),
        accept_changes=[{"since": on(50), **scope}],
    )
    assert said(nights, 49) == [("regression", "east")]
    assert all(said(nights, day) == [] for day in range(50, 90))
    assert said(nights, 90) == [("regression", None)]


@pytest.mark.parametrize(
    "scope", [{"model": "other"}, {"class": "0"}, {"segment": "region", "value": "west"}]
)
def test_accepting_something_else_closes_nothing(scope):
    nights = replayed(60, east_drops, accept_changes=[{"since": on(50), **scope}])
    assert said(nights, 60) == [("regression", "east")]


def test_a_short_history_is_named_as_untested():
    assert [key.label for key in replayed(7, east_drops)[7].history.regressions.untested()] == ["1"]
    assert replayed(8, east_drops)[8].history.regressions.untested() == []


def test_a_value_that_the_whole_model_joins_is_superseded_and_not_resolved():
    nights = followed(replayed(65, lambda day, *cell: 0.6 if day >= 50 else east_drops(day, *cell)))
    whole, east = (each for each in nights[65] if each.kind == "regression")
    assert (whole.level, east.level, east.details["superseded_by"]) == ("alert", "note", whole.id)
    assert not [
        each
        for night in nights.values()
        for each in night
        if (each.kind, each.status) == ("regression", "resolved")
    ]


@pytest.mark.parametrize("seed", range(5))
def test_a_slow_slide_everywhere_is_the_models(seed):
    nights = replayed(
        170, lambda day, *_: 0.85 - 0.2 * np.clip((day - 100) / 60, 0, 1), lambda *_: 60, seed=seed
    )
    assert said(nights, 100) == [] and said(nights, 135) == said(nights, 170) == [("regression", None)]


def test_tripled_false_alarms_on_a_rare_event_are_told_by_their_precision():
    alarms = enumerate([1000] * 29 + [3000], 1)
    log = [entry for day, fp in alarms for entry in matrix(day, (1000, fp, 250, 1_000_000 - fp))]
    (finding,) = found(assessed(log), "regression")
    assert finding.class_ == "0" and finding.message == (
        "m raises more false alarms. On 30 Jun it wrongly flagged 3,000 of 1,000,000 (0.30%); in the 28 days "
        "before, 28,000 of 28,000,000 (0.10%). "
        "If nothing else had changed, its precision would have gone from 50.0% to 25.0%."
    )
    assert not found(assessed(log, min_drop=0.005), "regression")
