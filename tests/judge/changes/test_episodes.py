from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency, ttest_ind

from baserate.data.keys import SliceKey
from baserate.judge.changes import episodes, lasting, noise, sudden
from baserate.judge.changes.series import Series, SeriesKey
from baserate.measure.recall import deviance
from benchmarks import alerts

GOOD, BAD = [(40, 50)], [(20, 50)]


def grid(days):
    hits, support = np.array(days, float).T
    return hits[None], support[None]


def episode_days(days, min_drop=0):
    """(began, opened, closed) of each episode, with the first day as day 1."""
    series = Series.from_grid([SeriesKey(SliceKey("m"), "1")], date(2026, 1, 1), *grid(days))
    return [
        (each.began + 1, each.opened + 1, each.closed + 1) for each in episodes.of_at_least(series, min_drop)
    ]


@pytest.mark.parametrize(
    ("days", "p", "significant"),
    [
        (GOOD * 28 + BAD, 9.49212e-7, True),
        ([(1500, 2000), (1700, 2000)] * 14 + [(1400, 2000)], 0.0532324, False),
        ([(10, 10)] * 28 + [(8, 10)], 4.54406e-4, False),
    ],
)
def test_worked_examples(days, p, significant):
    _, found = sudden.g_test(*grid(days), width=1)
    assert found[0] == pytest.approx(p, rel=1e-5)
    widths = sudden.significant_widths(*grid(days), np.full((1, 29), 1 / 96), np.zeros((1, 29)), np.zeros(1))
    assert (widths[0, -1] > 0) == significant


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.integers(1, 10**6), min_size=4, max_size=4))
def test_deviance_is_the_g_test(cells):
    a, b, c, d = cells
    want = chi2_contingency([[a, b], [c, d]], correction=False, lambda_="log-likelihood").statistic
    assert deviance(*np.array([a, a + b, c, c + d], float)) == pytest.approx(want, abs=1e-6)


def test_a_short_drop_opens_once_and_resolves_after_three_good_days():
    assert episode_days(GOOD * 28 + BAD * 3 + GOOD * 40) == [(29, 29, 34)]


def test_a_lasting_drop_never_becomes_normal():
    assert episode_days(GOOD * 28 + BAD * 200) == [(29, 29, 229)]


def test_a_second_drop_is_tested_against_the_days_before_the_first():
    assert episode_days(GOOD * 28 + BAD * 40 + GOOD * 3 + BAD) == [(29, 29, 71), (72, 72, 73)]


def test_a_drop_is_dated_from_its_first_day_not_from_its_window():
    ((began, opened, _),) = episode_days(GOOD * 28 + [(34, 50)] * 7)
    assert began == 29 and opened > 31


def test_recovery_needs_thirty_rows():
    assert episode_days([(4, 5)] * 28 + [(0, 20)] + [(4, 5)] * 10) == [(29, 29, 35)]


def test_an_episode_lapses_when_its_series_is_gone_but_not_in_an_outage():
    days = GOOD * 28 + BAD + [(0, 0)] * 40 + BAD
    assert episode_days(days) == [(29, 29, 71)]
    hits, support = np.array([days, GOOD * 70], float).transpose(2, 0, 1)
    keys = [SeriesKey(SliceKey(model), "1") for model in "ab"]
    assert episodes.replay(Series.from_grid(keys, date(2026, 1, 1), hits, support), 0)[0].closed + 1 == 57


@pytest.mark.parametrize(
    "days",
    [
        GOOD * 6 + [(0, 50)],
        [(2, 2)] * 9 + [(0, 50)],
        GOOD * 28 + [(0, 0)] * 7 + [(0, 4)],
        BAD * 28 + GOOD * 7,
    ],
    ids=["six days", "thin baseline", "thin window", "a rise"],
)
def test_nothing_opens(days):
    assert episode_days(days) == []


def test_min_drop_sets_the_smallest_drop():
    days = [(99_000, 100_000)] * 28 + [(98_000, 100_000)]
    assert episode_days(days) and not episode_days(days, min_drop=0.02)


def test_a_past_improvement_does_not_blind_the_rule():
    rng = np.random.default_rng(1)
    recall = np.repeat([0.5, 0.8, 0.7], [100, 80, 3])
    hits, support = alerts.simulate(rng, alerts.ORDINARY[1], 2000, len(recall), recall)
    assert alerts.openings(hits, support)[:, -3:].any(axis=1).mean() > 0.75


def test_day_noise_is_recovered_from_counts():
    hits, support = alerts.simulate(np.random.default_rng(2), alerts.ORDINARY[2], 300, 182)
    assert np.sqrt(noise.day_noise(hits, support)[0].mean()) == pytest.approx(0.25, rel=0.05)


def test_a_young_series_borrows_its_day_noise_from_the_others():
    """Alone, it could be a noisy series having an outlier day."""
    noisy = ([(350, 400)] * 2 + [(330, 400)] * 2) * 10 + [(236, 400)]
    calm = [(340, 400)] * 41
    assert episode_days(noisy) == []
    hits, support = np.array([noisy, calm, calm], float).transpose(2, 0, 1)
    assert alerts.openings(hits, support)[0, -1]


def test_later_days_change_nothing_that_was_said_earlier():
    rng = np.random.default_rng(3)
    recall = np.where(rng.random((alerts.SERIES, 60)) < 0.03, 0.65, 0.8).repeat(5, axis=1)
    hits, support = alerts.simulate(rng, alerts.HARD[0], 500, 300, recall)
    whole = alerts.openings(hits, support)
    assert whole.sum() > 50
    for days in (40, 111, 250):
        assert np.array_equal(alerts.openings(hits[:, :days], support[:, :days]), whole[:, :days])


@pytest.mark.parametrize(
    ("scenario", "most"), [(alerts.ORDINARY[1], 0.005), *((s, 0.03) for s in alerts.HARD[:2])]
)
def test_quiet_nights_stay_quiet(scenario, most):
    rule, bands = alerts.false_alerts(scenario, 20_000, alerts.OLD, nights=1500, run=500)
    assert rule <= most < bands


@pytest.mark.parametrize(("after", "rows"), alerts.DROPS)
def test_drops_are_caught_by_the_third_night(after, rows):
    assert alerts.caught(after, rows, alerts.OLD, trials=192)[0][2] >= 0.9


NOISY = alerts.Scenario("Day noise 0.5", size=0.5)


def first_openings(recall, scenario=NOISY, rows=300, seed=5, min_drop=0):
    """The episodes of many series, each tested as a source of its own."""
    hits, support = alerts.simulate(np.random.default_rng(seed), scenario, rows, len(recall), recall)
    return [
        episode_days(list(zip(*each, strict=True)), min_drop)
        for each in zip(hits[:40], support[:40], strict=True)
    ]


def test_a_lasting_drop_in_a_noisy_series_is_caught_and_stays_open():
    found = first_openings(np.repeat([0.72, 0.5], [112, 28]))
    assert (
        np.mean([any(opened > 112 and closed > 140 for _, opened, closed in each) for each in found]) >= 0.9
    )
    assert np.mean([any(opened <= 112 for _, opened, _ in each) for each in found]) <= 0.15


def test_it_closes_soon_after_the_series_is_back():
    found = first_openings(np.repeat([0.72, 0.5, 0.72], [112, 28, 40]))
    closed = [closed - 140 for each in found for _, opened, closed in each if 112 < opened <= 140]
    assert min(closed) > 0 and np.median(closed) <= 14


def test_a_slow_slide_is_caught_before_it_ends():
    found = first_openings(np.concatenate([np.full(112, 0.72), np.linspace(0.72, 0.5, 60)]))
    assert np.mean([bool(each) and each[-1][2] > 172 for each in found]) >= 0.85


def test_min_drop_holds_for_a_lasting_drop():
    assert not any(first_openings(np.repeat([0.72, 0.62], [112, 28]), alerts.ORDINARY[1], min_drop=0.2))


def test_a_collapse_in_a_noisy_series_opens_on_its_first_night():
    found = first_openings(np.repeat([0.72, 0.01], [112, 1]))
    assert all(each[-1][1] == 113 for each in found)


def test_the_lasting_test_is_students_when_days_are_alike_and_independent():
    """On many rows a day, and with no runs, it is near the two-sample t-test on the days' log-odds."""
    log_odds = np.tile([0.1, -0.1], 56) + np.repeat([1, 0.95], [84, 28])
    support = np.full((1, 112), 1e6)
    t, freedom = lasting.t_test(support / (1 + np.exp(-log_odds)), support, 28)
    # Von Neumann's estimate of a variance is twice too large for days that alternate.
    want = ttest_ind(log_odds[:84], log_odds[84:]).statistic / np.sqrt(2)
    assert (t[0], freedom[0]) == pytest.approx((want, 11), rel=0.03)


def test_a_slide_opens_once_it_is_as_deep_as_min_drop():
    recall = np.concatenate([np.full(90, 0.9), np.linspace(0.9, 0.68, 110)])
    found = first_openings(recall, alerts.ORDINARY[0], rows=500, min_drop=0.08)
    assert all(130 < each[0][1] < 160 and each[-1][2] > 200 for each in found)
