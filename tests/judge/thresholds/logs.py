"""A log with scores, and its assessment at any threshold."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

from baserate.config.columns import Columns
from judge.builder import assessed
from support import day


def scored(separation=3.0, offset=-9.0, size=24_000, prevalence=0.03):
    """Twelve days of a model whose scores are far too low for the threshold of 0.5."""
    return _scored(separation, offset, size, prevalence).copy()


@cache
def _scored(separation, offset, size, prevalence):
    rng = np.random.default_rng(5)
    y = rng.random(size) < prevalence
    scores = np.array(
        [float(f"{each:.2g}") for each in expit(rng.normal(size=size) + separation * y + offset)]
    )
    columns = {
        "actual": np.where(y, "1", "0"),
        "predicted": np.where(scores >= 0.5, "1", "0"),
        "score": scores,
    }
    return pd.DataFrame({"day": 1 + np.arange(size) % 12, **columns, "fn_cost": rng.integers(1, 99, size)})


def night(log, threshold=0.5, recounted=False, sampled_by=(), **options):
    """The assessment with a threshold in the config. The days keep 0.5 unless they are `recounted`."""
    if recounted:
        log = log.assign(predicted=np.where(log["score"] >= threshold, "1", "0"))
    source = {"columns": Columns(time="day", actual="actual", score="score"), "threshold": threshold}
    used = {day(n): threshold if recounted else 0.5 for n in range(1, 13)}
    return assessed(log, source=source | {"sampled_by": sampled_by}, thresholds=used, **options)


def counted(log):
    """tp, fp and fn at each score, from the highest down."""
    flagged = pd.crosstab(log["score"], log["actual"]).sort_index(ascending=False).cumsum()
    return pd.DataFrame({"tp": flagged["1"], "fp": flagged["0"], "fn": flagged["1"].max() - flagged["1"]})
