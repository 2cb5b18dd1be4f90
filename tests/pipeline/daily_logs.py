"""Counted logs and their config, for the tests that take changes through the whole pipeline."""

import json
from datetime import date, timedelta

import numpy as np
import pandas as pd

COLUMNS = {
    "time": "ts",
    "model": "model",
    "actual": "y",
    "predicted": "p",
    "segments": ["region"],
    "count": "n",
}
KINDS = [(1, 1), (0, 1), (1, 0), (0, 0)]


def on(day):
    return date(2025, 2, 28) + timedelta(day)


def counted(days, recall=lambda day, region: 0.85, size=lambda day: 20_000, seed=1, **constants):
    rng = np.random.default_rng(seed)
    rows = []
    for day in days:
        for region in ("north", "east", None):
            positives = rng.binomial(size(day), 0.02)
            negatives = size(day) - positives
            tp, fp = rng.binomial(positives, recall(day, region)), rng.binomial(negatives, 0.002)
            matrix = tp, fp, positives - tp, negatives - fp
            rows += [(on(day), region, *kind, n) for kind, n in zip(KINDS, matrix, strict=True)]
    return pd.DataFrame(rows, columns=["ts", "region", "y", "p", "n"]).assign(**{"model": "m", **constants})


def configured(folder, log, **source):
    log.to_csv(folder / "log.csv", index=False)
    settings = {"sources": {"s": {"path": "log.csv", "columns": COLUMNS, **source}}}
    (folder / "config.yaml").write_text(json.dumps(settings, default=str))
    return folder / "config.yaml"
