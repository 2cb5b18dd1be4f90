"""Estimates for provisional days, on the real histories that `histories.py` describes. Prints Markdown.

The histories have no times for their labels, so those are drawn: a case that was flagged is confirmed in
two days on average, one that was missed in twelve, and the other rows take `labels.missing`.
"""

import os
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from baserate.config.objectives import Objectives
from baserate.data.window import Window
from baserate.judge.assessment import assess
from baserate.judge.early.outlook import outlooks
from benchmarks.histories import DAYS_BEFORE, load
from benchmarks.timing import header, row
from judge.builder import counts_of
from support import day

DELAYS, METRICS = (14, 30, 60), ("recall", "precision", "accuracy")
EVERY_NIGHTS = 5


def with_decisions(path):
    log = load(path)
    return log.assign(actual=log["actual"] == 1, predicted=log["score"] >= 0.5)


def figures(log):
    """Recall, precision and accuracy by day, as the two sums of each."""
    found = log["actual"] & log["predicted"]
    parts = {
        "recall": (found, log["actual"]),
        "precision": (found, log["predicted"]),
        "accuracy": (log["actual"] == log["predicted"], log["t"] >= 0),
    }
    return {name: pd.DataFrame(dict(enumerate(each))).groupby(log["t"]).sum() for name, each in parts.items()}


def counts_for(log, method, delay):
    table = pd.DataFrame(
        {"day": log["t"], **{each: log[each].astype(int).astype(str) for each in ("actual", "predicted")}}
    )
    if method == "scores":
        table["score"] = np.floor(log["score"] * 1000 + 1e-6) / 1000
    else:
        lag = np.random.default_rng(1).exponential(np.where(log["predicted"], 2, 12))
        table["label_age"] = np.where(log["actual"], np.minimum(np.floor(lag), delay), np.nan)
    counted = table.value_counts(dropna=False).rename("n").reset_index()
    return counts_of(counted, delay=delay, source={"has_scores": method == "scores"})


def trials(path, method, delay):
    """A row for each estimate that was shown or withheld, on nights that have a week and a day matured."""
    log = with_decisions(path)
    truth, counts = figures(log), counts_for(log, method, delay)
    for night in range(delay + 8, int(log["t"].max()), EVERY_NIGHTS):
        window = Window.of(counts.thresholds, day(night), day(night - delay), 28)
        [outlook] = outlooks(replace(counts, window=window), set()).values()
        for metric in METRICS:
            case = {"history": path.stem, "method": method, "delay": delay, "metric": metric, "night": night}
            if metric in outlook.withheld:
                yield case | {"span": "withheld"}
                continue
            [forecast], mature = (
                outlook.forecasts[metric],
                truth[metric].loc[night - delay - 27 : night - delay].sum(),
            )
            numbers = [(each - day(0)).days for each in forecast.daily]
            sums = truth[metric].loc[numbers]
            spans = [("day", *each) for each in zip(forecast.daily.values(), sums[0] / sums[1], strict=True)]
            for span, figure, real in [*spans, ("period", forecast.overall, sums[0].sum() / sums[1].sum())]:
                if not np.isnan(real):
                    errors = {
                        "error": abs(figure.value - real),
                        "unchanged": abs(mature[0] / mature[1] - real),
                    }
                    yield case | errors | {"span": span, "held": figure.low <= real <= figure.high}


def early_drops(log):
    """The classes' drops that are open on each night, with a delay of 60 days."""
    drops = assess(counts_for(log, "arrival", 60), Objectives())[0].history.early_drops
    return {
        night: {each.began for each in drops.open_on(day(night))} for night in range(int(log["t"].max()) + 1)
    }


def early_warnings(path):
    """How often one opens as the history was; and the night on which each planted fall of 30% was caught."""
    log = with_decisions(path)
    plain, caught = early_drops(log), []
    for onset in np.linspace(DAYS_BEFORE, log["t"].max() - 28, 6).astype(int):
        is_missed = (log["t"] >= onset) & (np.random.default_rng(onset).random(len(log)) < 0.3)
        broken = early_drops(log.assign(predicted=log["predicted"] & ~is_missed))
        nights = (n + 1 for n in range(28) if broken[onset + n] and not plain[onset + n])
        caught.append(next(nights, np.nan))
    return [bool(plain[night] and not plain[night - 1]) for night in range(28, len(plain))], caught


def all_trials(paths):
    return pd.DataFrame(
        each
        for path in paths
        for method in ("scores", "arrival")
        for delay in DELAYS
        for each in trials(path, method, delay)
    )


def main():
    if not (paths := sorted(Path(os.environ.get("HISTORIES", "")).glob("*.parquet"))):
        print("Skipped: HISTORIES names no folder of logs.", file=sys.stderr)
        return
    found = all_trials(paths)
    header(
        "From", "Metric", "Withheld", "A day's interval holds", "The period's", "Error", "Assuming no change"
    )
    for (method, metric), own in found.groupby(["method", "metric"], sort=False):
        days, periods = (own[own["span"] == span] for span in ("day", "period"))
        withheld = (own["span"] == "withheld").sum()
        shares = withheld / (withheld + len(periods)), days["held"].mean(), periods["held"].mean()
        errors = (f"{100 * days[name].mean():.1f}" for name in ("error", "unchanged"))
        row(method, metric, *(f"{each:.0%}" for each in shares), *errors)
    least = found[found["span"] == "day"].groupby(["history", "method"])["held"].mean().min()
    print(f"\nIn the worst history, the days' intervals hold {least:.0%} of the time.")
    opens, caught = (
        pd.Series(np.concatenate(each)) for each in zip(*map(early_warnings, paths), strict=True)
    )
    print(f"`early_regression` opens on {opens.sum()} of {len(opens):,} nights.", end=" ")
    nights = f"within 28 nights, half of those by night {caught.median():g}"
    print(f"It catches {caught.count()} of {len(caught)} falls {nights}.")


if __name__ == "__main__":
    main()
