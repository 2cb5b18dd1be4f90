"""Seeded logs of classifiers that give tags, or a score for each class."""

import json

import numpy as np
import pandas as pd

from support import day


def tags(seed, rows=400, names=("hate", "spam", "nsfw"), recall=0.8):
    """The true and the predicted tags, as two tables of booleans."""
    rng = np.random.default_rng(seed)
    truth = rng.random((rows, len(names))) < rng.uniform(0.05, 0.3, len(names))
    said = rng.random(truth.shape) < np.where(truth, recall, 0.02)
    return pd.DataFrame(truth, columns=names), pd.DataFrame(said, columns=names)


def as_lists(table, write=json.dumps):
    return [
        write([name for name, has in zip(table.columns, row, strict=True) if has]) for row in table.to_numpy()
    ]


def tag_log(number, truth, said, **more):
    log = pd.DataFrame({"at": str(day(number)), "truth": as_lists(truth), "said": as_lists(said), **more})
    return log.to_dict("records")


def class_scores(seed, rows=600, classes=4):
    """A log with the column `y`, and a column of probabilities for each class."""
    rng = np.random.default_rng(seed)
    names = [f"c{i}" for i in range(classes)]
    truth = np.append(np.arange(classes), rng.choice(classes, rows - classes, p=rng.dirichlet([3] * classes)))
    odds = np.exp(rng.normal(size=(rows, classes)) + 2 * np.eye(classes)[truth])
    return pd.DataFrame(odds / odds.sum(1, keepdims=True), columns=names).assign(y=np.array(names)[truth])


def values(found):
    return {name: figure["value"] for name, figure in found["metrics"].items()}
