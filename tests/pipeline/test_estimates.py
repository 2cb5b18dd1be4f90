"""Provisional days from end to end: the store's views, the summary, the page and the email."""

import re

import numpy as np
import pandas as pd
import pytest

from baserate.pipeline.backtest import backtest
from baserate.present import email
from support import day, of_kind, slice_of

COLUMNS = {"time": "at", "id": "id", "predicted": "said", "score": "s", "segments": ["labelled"]}
LABELS = {"path": "labels.parquet", "id": "id", "actual": "truth", "time": "came", "missing": 0}


def payments(days, broken_from=999, rows=1000):
    rng = np.random.default_rng(3)
    number = np.repeat(np.arange(1, days + 1), rows)
    truth = rng.random(len(number)) < 0.2
    is_seen = truth & ((number < broken_from) | (rng.random(len(number)) < 0.6))
    score = np.round(1 / (1 + np.exp(-2 * (2.5 * is_seen + rng.normal(size=len(number)) - 1.6))), 2)
    wait = np.minimum(rng.exponential(np.where(score >= 0.5, 2, 5)).astype(int), 10)
    return pd.DataFrame(
        {
            "id": np.arange(len(number)),
            "at": list(map(day, number.tolist())),
            "said": (score >= 0.5).astype(int),
            "s": score,
            "labelled": rng.choice(["by hand", "by rule"], len(number)),
            "truth": truth.astype(int),
            "came": list(map(day, (number + wait).tolist())),
        }
    )


def write(project, log, night, **settings):
    log[log["at"] <= day(night)].drop(columns=["truth", "came"]).to_parquet(project.folder / "log.parquet")
    labels = log[(log["truth"] == 1) & (log["came"] <= day(night))]
    labels[["id", "truth", "came"]].to_parquet(project.folder / "labels.parquet")
    project.configure(
        **{"path": "log.parquet", "columns": COLUMNS, "labels": LABELS, "label_delay_days": 10} | settings
    )


def test_the_first_morning_has_volume_and_flag_rate(project):
    write(project, log := payments(1), 1)
    report = project.run(1)
    share = f"{log['said'].mean():.1%}"
    for text in (*email.bodies(report), report.to_html()):
        assert all(each in text for each in ("Rows on 1 Jun", "1,000", share, "checked on 8 matured days"))
    cells = project.sql(
        """select "labelled (log)", predicted, n, labelled, provisional from pay_predictions"""
    )
    log["has_label"] = (log["truth"] == 1) & (log["came"] == day(1))
    want = log.groupby(["labelled", "said"])["has_label"].agg(["size", "sum"]).reset_index()
    assert sorted(cells) == [(value, str(said), n, have, True) for value, said, n, have in want.to_numpy()]
    assert project.sql("from daily_estimates") == []


def test_an_estimate_is_marked_everywhere_and_is_never_a_measurement(project):
    write(project, log := payments(45, broken_from=38), 45)
    report = project.run(45)
    waiting = slice_of(report, period="provisional")
    recall, cases = waiting["estimates"]["recall"], log[log["truth"] == 1]
    real = cases["said"][cases["at"].astype(str).between(recall["first_day"], recall["last_day"])].mean()
    assert recall["method"] == "arrival" and recall["low"] < real < recall["high"]
    assert waiting["metrics"]["recall"]["value"] > recall["high"] and waiting["verdict"] is None
    assert slice_of(report)["estimates"] == {}
    for text in (*email.bodies(report), report.to_html()):
        assert "Estimated recall" in text and f"≈{recall['value']:.1%}" in text and "Off by" in text
    # The measured lines end where the shaded days begin.
    for chart in re.findall(r'aria-label="(?:Recall|Precision) by day".*?</svg>', report.to_html(), re.S):
        shaded = float(re.search(r'class="provisional" x="([\d.]+)"', chart)[1])
        measured, estimated = (
            re.search(f'"{each}"><path class="line" d="M(.*?)"', chart)[1].split()
            for each in ("main", "estimate")
        )
        assert float(measured[-2]) < shaded < float(estimated[0])
    stored = project.sql("select day, method from daily_estimates where metric = 'recall' order by day")
    assert [when for when, _ in stored] == list(map(day, range(36, 46)))
    assert (stored[0][1], stored[-1][1]) == ("arrival", "scores")

    [finding] = of_kind(report, "early_regression")
    replayed = [each for each in backtest(project.config_path).nights[day(45)] if each.kind == finding.kind]
    assert [each.message for each in replayed] == [finding.message]

    project.run(30)  # a past date leaves them, and without a delay there are none
    assert len(project.sql("from daily_estimates where metric = 'recall'")) == 10
    write(project, log, 45, label_delay_days=0)
    assert of_kind(project.run(45), "labels_late") and project.sql("from daily_estimates") == []


@pytest.mark.parametrize("settings", [{}, {"sampled_by": ["predicted"]}], ids=["all rows", "an audit"])
def test_days_with_no_label_at_all_get_a_slice_for_their_estimates(project, settings):
    log = payments(30)
    is_labelled = (log["at"] <= day(20)) & ((log["said"] == 1) | (log["id"] % 3 == 0) | (not settings))
    log.assign(truth=log["truth"].where(is_labelled)).to_parquet(project.folder / "log.parquet")
    project.configure(
        path="log.parquet", columns=COLUMNS | {"actual": "truth"}, label_delay_days=10, **settings
    )
    report = project.run(30)
    waiting, real = (
        slice_of(report, period="provisional"),
        log.query("truth == 1 and id >= 20000")["said"].mean(),
    )
    assert waiting.keys() == slice_of(report, period="day").keys() and waiting["n"] == 0
    recall = waiting["estimates"]["recall"]
    assert recall["method"] == "scores" and recall["low"] < real < recall["high"]


def test_labels_without_a_time_withhold_the_estimate(project):
    log = payments(20, rows=100)
    write(project, log, 20, columns={key: each for key, each in COLUMNS.items() if key != "score"})
    labels = pd.read_parquet(path := project.folder / "labels.parquet")
    labels.assign(came=labels["came"].where(labels["id"] % 2 == 0)).to_parquet(path)
    [source] = project.run(20).to_dict()["sources"]
    assert source["withheld_estimates"]["pay"]["recall"] == "Many labels have no time."
