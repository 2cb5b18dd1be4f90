import numpy as np
import pandas as pd
import pytest

from baserate.judge.rules import findings_of
from judge.builder import assessed, each_night, followed, found, news
from support import day

SHIFTS = ("prediction_shift", "volume_shift")
COUNTRIES = {"US": 6000, "FR": 2500, "DE": 1500}


def traffic(days, sizes=COUNTRIES, rate=None, rows=None, channels=None, labelled=False, seed=1, **columns):
    """A log that flags 3% of its rows. `rate` and `rows` give a factor for a day and a country."""
    rng, log = np.random.default_rng(seed), []
    for number in range(1, days + 1):
        for country, size in sizes.items():
            for channel, share in (channels(country) if channels else {None: 1}).items():
                n = rng.poisson(size * share * (rows(number, country) if rows else 1))
                factor = rate(number, country) if rate else 1
                place = {"day": number, "country": country, **({"channel": channel} if channel else {})}
                cases = rng.binomial(n, 0.03 * max(factor, 1))
                flags = rng.binomial(cases, min(factor, 1))
                cells = ("1", "1", flags), ("1", "0", cases - flags), ("0", "0", n - cases)
                log += [
                    {**place, "actual": y if labelled else None, "predicted": p, "n": k, **columns}
                    for y, p, k in cells
                    if k
                ]
    return log


def change(places, factor=0, first=40, last=9999):
    return lambda number, country: factor if country in places.split() and first <= number <= last else 1


def shifts(a):
    return [each for each in found(a) if each.kind in SHIFTS and each.is_actionable]


def places(log, **options):
    return [(each.kind, each.value) for each in shifts(assessed(log, **options))]


def story(log, nights, **options):
    """What opened and closed, if the job ran on these nights."""
    every = each_night(log, **options)
    return [(night, kind, status) for night, kind, _, status in news({n: every[n] for n in nights})]


def episodes(log, kind, **options):
    found = assessed(log, **options).history.value_shifts.episodes(kind)
    return [(each.key.value, each.opened + 1, each.closed + 1) for each in found]


def test_a_dark_country_is_named_with_its_counts():
    (finding,) = shifts(assessed(traffic(41, rate=change("DE"))))
    assert (finding.kind, finding.segment, finding.value) == ("prediction_shift", "country", "DE")
    assert finding.headline == "m predicts “1” far less often in country DE."
    assert finding.since == day(40) and " 0 of " in finding.evidence


@pytest.mark.parametrize("factor", [0, 0.3, 4])
@pytest.mark.parametrize("country", ["US", "DE"])
def test_of_two_values_the_one_that_moved_is_named(country, factor):
    log = traffic(46, {"US": 9000, "DE": 1000}, change(country, factor))
    assert places(log) == [("prediction_shift", country)]


def test_four_flags_a_day_are_missed_within_two_weeks():
    for seed in range(5):
        log = traffic(73, COUNTRIES | {"LU": 133}, change("LU", first=60), seed=seed)
        assert [value for value, _, _ in episodes(log, "prediction_shift")] == ["LU"]


@pytest.mark.parametrize(("how", "kind"), [("rate", "prediction_shift"), ("rows", "volume_shift")])
def test_a_large_country_is_one_warning_until_it_is_back(how, kind):
    def channels(country):
        return {"web": 0.9, "app": 0.1} if country == "US" else {"web": 0.2, "app": 0.8}

    log = traffic(160, channels=channels, **{how: change("US", last=150)})
    told = story(log, [*range(39, 50), 80, 140, *range(149, 161)])
    assert told == [(40, kind, "new"), (151, kind, "resolved")]


def test_a_busy_day_does_not_name_the_value_beside_a_dark_one():
    def rate(number, country):
        return change("US")(number, country) * (3 if number >= 44 else 1)

    assert [value for value, _, _ in episodes(traffic(50, rate=rate), "prediction_shift")] == ["US"]


def test_a_shift_of_the_whole_model_names_no_value():
    assert places(traffic(44, rate=lambda n, c: 1 if n < 40 else 0.05 if c == "DE" else 0.3)) == [
        ("prediction_shift", None)
    ]


def test_slow_drift_and_weekends_are_no_shift():
    def rate(number, country):
        return {"DE": 0.985**number, "FR": 3 if number % 7 > 4 else 1}.get(country, 1)

    assert episodes(traffic(200, rate=rate), "prediction_shift") == []


def test_a_shift_that_shrinks_below_the_least_move_closes():
    log = traffic(90, rate=lambda n, c: 1 if c != "DE" or n < 40 else 0.3 if n < 47 else 0.6)
    ((_, _, closed),) = episodes(log, "prediction_shift")
    assert closed < 76


def test_a_second_outage_is_tested_against_the_days_before_the_first():
    log = traffic(120, rate=lambda n, c: change("DE", last=110)(n, c) * change("DE", first=117)(n, c))
    assert episodes(log, "prediction_shift") == [("DE", 40, 111), ("DE", 117, 121)]


def test_a_regression_supersedes_it_when_the_labels_come():
    every = each_night(traffic(135, rate=change("DE"), labelled=True), delay=90)
    told = followed({night: every[night] for night in (41, 129, 135)})
    assert [(each.kind, each.status) for each in told[129] if each.is_actionable] == [
        ("prediction_shift", "ongoing")
    ]
    by_kind = {each.kind: each for each in told[135]}
    assert by_kind["prediction_shift"].details["superseded_by"] == by_kind["regression"].id


def test_many_values_at_once_are_three_findings():
    sizes = {"US": 90_000} | dict.fromkeys("abcdef", 1500)
    found = shifts(assessed(traffic(43, sizes, change("a b c d e f"))))
    assert len(found) == 3 and "It also shifted in country" in found[-1].evidence


@pytest.mark.parametrize("since", [40, 43])
@pytest.mark.parametrize("how", ["rate", "rows"])
def test_an_accepted_change_ends_it(how, since):
    log, entry = (
        traffic(45, **{how: change("US")}),
        {"since": day(since), "segment": "country", "value": "US"},
    )
    before = found(assessed(log, 42))
    tonight = findings_of(assessed(log, accept_changes=[entry]), before)
    assert [(each.value, each.details.get("ended")) for each in tonight if each.kind in SHIFTS] == [
        ("US", "accepted")
    ]


def test_it_can_be_acknowledged():
    entry = {"kind": "prediction_shift", "segment": "country", "value": "US"}
    assert places(traffic(42, rate=change("US")), acknowledge=[entry]) == []


@pytest.mark.parametrize("how", ["rate", "rows"])
def test_several_models_share_one_finding(how):
    log = [entry for model in "ab" for entry in traffic(42, model=model, **{how: change("DE")})]
    (finding,) = shifts(assessed(log))
    assert (finding.model, finding.value, sorted(finding.details["models"])) == (None, "DE", ["a", "b"])


@pytest.mark.parametrize("how", ["rate", "rows"])
def test_a_version_is_no_place(how):
    assert (
        places(pd.DataFrame(traffic(45, **{how: change("DE")})).rename(columns={"country": "version"})) == []
    )


def test_a_separate_segment_is_watched():
    assert places(traffic(42, rate=change("DE")), separate=["country"]) == [("prediction_shift", "DE")]


def test_a_log_that_samples_its_passed_rows_is_tested_by_its_flags():
    log = pd.DataFrame(traffic(60, rate=change("DE", first=58)))
    weight = np.where(log["predicted"] == "0", 20, 1)
    log = log.assign(n=np.random.default_rng(3).binomial(log["n"], 1 / weight), weight=weight)
    assert places(log[log["n"] > 0]) == [("prediction_shift", "DE")]


def test_many_classes_give_one_finding_for_a_value():
    rng, log = np.random.default_rng(4), []
    for number in range(1, 44):
        for country, size in COUNTRIES.items():
            shares = [0.9, 0.05, 0.05, 0] if country == "DE" and number >= 40 else [0.25] * 4
            counts = zip("abcd", rng.multinomial(size, shares), strict=True)
            log += [
                {"day": number, "country": country, "actual": None, "predicted": p, "n": n} for p, n in counts
            ]
    assert places(log, source={"positive": None}) == [("prediction_shift", "DE")]


@pytest.mark.parametrize("factor", [0, 0.03])
def test_a_value_that_vanishes_is_named_on_the_first_night(factor):
    assert places(traffic(40, rows=change("DE", factor))) == [("volume_shift", "DE")]


def test_values_that_are_closed_small_or_sporadic_do_not_vanish():
    rng = np.random.default_rng(5)
    spells = np.repeat([True, False, False, *(rng.random(100) < 0.7)], 3)

    def rows(number, country):
        return {"shop": number % 7 < 5, "batch": rng.random() < 0.3, "spells": spells[number]}.get(country, 1)

    sizes = {"US": 5000, "shop": 900, "batch": 900, "spells": 300, "tiny": 1, "small": 3}
    assert episodes(traffic(250, sizes, rows=rows), "volume_shift") == []


def test_a_value_that_is_closed_at_weekends_is_missed_on_its_next_working_day():
    log = traffic(66, rows=lambda n, c: c != "DE" or (n % 7 < 5 and not 40 <= n < 56))
    assert episodes(log, "volume_shift") == [("DE", 42, 56)]


def test_a_small_value_is_missed_after_some_days():
    ((value, opened, _),) = episodes(traffic(60, COUNTRIES | {"LU": 5}, rows=change("LU")), "volume_shift")
    assert value == "LU" and 41 < opened < 48


def test_values_that_keep_ending_stop_being_news():
    sizes = {"US": 9000} | {str(last): 100 for last in range(30, 80, 8)}
    log = traffic(85, sizes, rows=lambda number, value: value == "US" or number <= int(value))
    assert [value for value, _, _ in episodes(log, "volume_shift")] == ["30", "38", "46"]


def test_a_retired_model_closes_its_finding():
    log = traffic(45, rate=change("DE"), model="old") + traffic(80, model="new")
    every = each_night(log)
    told = followed({night: every[night] for night in (45, 72, 73)})
    endings = [[each.details.get("ended") for each in told[n] if each.value == "DE"] for n in (72, 73)]
    assert endings == [[None], ["no_rows"]]


@pytest.mark.parametrize(("dark", "named"), [("DE", "DE"), ("US FR DE", None)])
def test_decisions_that_leave_the_threshold_are_one_warning(dark, named):
    log = pd.DataFrame(traffic(44, labelled=True))
    log["score"] = np.where(log["predicted"] == "1", 0.9, 0.1)
    log.loc[(log["day"] >= 40) & log["country"].isin(dark.split()), "predicted"] = "0"
    assert places(log, delay=30) == [("prediction_shift", named)]


def test_when_all_values_stop_none_is_named():
    assert places(traffic(42, rows=change("US FR DE", 0.02))) == [("volume_shift", None)]


def test_a_run_agrees_with_a_backtest():
    log = traffic(70, rate=change("DE", 0.2, last=55), rows=change("FR", first=50, last=62))
    replayed = each_night(log)
    for night in (39, 41, 50, 56, 57, 63):
        tonight = assessed([entry for entry in log if entry["day"] <= night])
        assert shifts(tonight) == shifts(replayed[night])
