"""Seeded logs whose labels come late, for `judge.builder`."""

import numpy as np
import pandas as pd

CELLS = {"tp": ("1", "1"), "fp": ("0", "1"), "fn": ("1", "0"), "tn": ("0", "0")}
CHARGEBACKS = {"tp": 2, "fn": 12}  # mean days; the other cells take `labels.missing`


def late_log(days, sizes=lambda number: (240, 60, 60, 1340), lags=CHARGEBACKS, longest=29, seed=0, **options):
    """Every label that will ever come, with its age. A lag may be a function of the number of rows.

    `noise` varies the misses from day to day, and `comes_on` moves a label to the day on which it is sent.
    """
    rng, found = np.random.default_rng(seed), []
    comes_on = options.get("comes_on", lambda came: came)
    for number in range(1, days + 1):
        expected = np.multiply(sizes(number), [1, 1, np.exp(options.get("noise", 0) * rng.normal()), 1])
        for (cell, (actual, predicted)), n in zip(CELLS.items(), rng.poisson(expected), strict=True):
            entry = {"day": number, "actual": actual, "predicted": predicted}
            if (lag := lags.get(cell)) is None:
                found.append(entry | {"n": n, "label_age": np.nan})
                continue
            waits = lag(n) if callable(lag) else np.minimum(rng.exponential(lag, n).astype(int), longest)
            ages, rows = np.unique(comes_on(number + waits) - number, return_counts=True)
            found += [entry | {"n": size, "label_age": age} for age, size in zip(ages, rows, strict=True)]
    return pd.DataFrame(found)


def weekly(came):
    return came + -came % 7


def on_weekdays(came):
    return came + np.select([came % 7 == 5, came % 7 == 6], [2, 1])


def truth(log, first, last):
    """Recall, precision and accuracy of some days, once every label is in."""
    own = log[log["day"].between(first, last)]
    tp, fp, fn, tn = own.groupby(["actual", "predicted"])["n"].sum().reindex(CELLS.values(), fill_value=0)
    right = (tp + tn) / (tp + fp + fn + tn)
    return {"recall": tp / (tp + fn), "precision": tp / (tp + fp), "accuracy": right}
