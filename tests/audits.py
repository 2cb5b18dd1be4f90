"""Seeded audits of a model whose true figures are known. Each repeat of an audit is one model of a log."""

import numpy as np
import pandas as pd

import baserate
from support import day

RECALL, PRECISION = 0.8, 0.7
TRUTH = {"recall": RECALL, "precision": PRECISION, "f1": 2 / (1 / RECALL + 1 / PRECISION)}
ROWS = 500_000


def audit_log(prevalence, labels, times, repeats, days=1, seed=0):
    """Counted rows in which a flagged row is `times` as likely to get a label as a passed one."""
    rng = np.random.default_rng([seed, labels, times, int(prevalence * 100)])
    tp, fn = prevalence * RECALL, prevalence * (1 - RECALL)
    fp = tp * (1 / PRECISION - 1)
    shares, chances = np.array([tp, fp, fn, 1 - tp - fp - fn]), np.array([times, times, 1, 1])
    rows = rng.multinomial(ROWS // days, shares, (repeats, days))
    seen = rng.binomial(rows, chances * labels / ROWS / (shares @ chances))
    left = (rows - seen).reshape(repeats, days, 2, 2).sum(axis=3)
    index = pd.MultiIndex.from_product([range(repeats), pd.date_range("2026-03-01", periods=days), range(6)])
    log = index.to_frame(index=False, name=["m", "at", "cell"]).assign(n=np.dstack([seen, left]).ravel())
    return log.assign(
        y=log["cell"].map({0: "1", 1: "0", 2: "1", 3: "0"}), p=log["cell"].isin([0, 1, 4]).astype(int)
    )


def whole_models(report):
    slices = report.to_dict()["sources"][0]["slices"]
    return [each for each in slices if each["period"] == "window" and each["segment"] is None]


def held(slices, name, truth):
    """The share of the intervals that hold the truth. An undefined figure does not."""
    figures = [each["metrics"][name] for each in slices]
    return np.mean([each["value"] is not None and each["low"] <= truth <= each["high"] for each in figures])


def coverage(prevalence, labels, times, repeats, days=1):
    """How often each interval holds the truth, once the audit is declared."""
    log = audit_log(prevalence, labels, times, repeats, days)
    roles = {"actual": "y", "predicted": "p", "model": "m", "time": "at", "count": "n"}
    slices = whole_models(baserate.evaluate(log, **roles, sampled_by="predicted"))
    return {name: held(slices, name, truth) for name, truth in TRUTH.items()}


def posts(rows=40_000, days=10, seed=0, prevalence=0.1):
    """A log with every truth known. The model is weaker in the south."""
    rng = np.random.default_rng(seed)
    y, region = rng.random(rows) < prevalence, rng.choice(["north", "south"], rows)
    signal = rng.normal(size=rows) + y * np.where(region == "north", 3.0, 1.8)
    score = (1 / (1 + np.exp(-2.5 * (signal - 2)))).round(4)
    log = pd.DataFrame({"id": range(rows), "d": np.arange(rows) % days + 1, "region": region, "s": score})
    return log.assign(
        at=log["d"].map(day).astype(str), truth=y * 1, p=(score >= 0.5) * 1, luck=rng.random(rows)
    )


def audited(log, chance):
    """The log with a column `y`, which has the truth of each row by this chance."""
    return log.assign(y=log["truth"].astype(str).where(log["luck"] < chance))


def by_prediction(log, flagged=0.5, passed=0.05):
    return audited(log, np.where(log["p"] == 1, flagged, passed))


def inverse_rates(log, strata):
    """Each labelled row's weight, worked out here and not by the product."""
    groups = log.groupby(strata, observed=True)["y"]
    return (groups.transform("size") / groups.transform("count"))[log["y"].notna()]
