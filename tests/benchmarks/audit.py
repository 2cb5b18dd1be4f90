"""How often an audit's intervals hold the truth, and what `baserate sample` gains on a uniform sample."""

import tempfile
from itertools import product
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.metrics import average_precision_score, roc_auc_score

from audits import TRUTH, coverage, held, whole_models
from baserate.pipeline.sample import sample
from support import Project, day

REPEATS, LABELS = 1000, (500, 2000)
MODELS, ROWS, DAYS = 200, 100_000, 7
METRICS = ("recall", "precision", "f1", "balanced_accuracy", "roc_auc", "average_precision")


def intervals():
    print("| Prevalence | Labels | Days | Recall | Precision | F1 |\n|--:|--:|--:|--:|--:|--:|")
    for prevalence, labels, days in product((0.01, 0.1), LABELS, (1, 28)):
        found = [coverage(prevalence, labels, times, REPEATS, days) for times in (1, 5, 20, 50)]
        ranges = [[each[name] for each in found] for name in TRUTH]
        cells = " | ".join(f"{min(each):.1%} to {max(each):.1%}" for each in ranges)
        print(f"| {prevalence:.0%} | {labels:,} | {days} | {cells} |", flush=True)


def scored_log(prevalence, blind):
    """Calibrated scores, except that a share `blind` of the positives score like any other row."""
    rng, size = np.random.default_rng(1), MODELS * ROWS
    y = rng.random(size) < prevalence
    signal = rng.normal(size=size) + 3 * (y & (rng.random(size) >= blind))
    number = np.arange(size)
    score = expit(3 * signal - 4.5 + logit(prevalence)).round(6)
    return pd.DataFrame(
        {"id": number, "m": number // ROWS, "d": number % DAYS, "s": score, "y": y.astype(np.int8)}
    )


def true_figures(log):
    y, flagged = log["y"] == 1, log["s"] >= 0.5
    recall, precision, some = flagged[y].mean(), y[flagged].mean(), log.head(4_000_000)
    return {
        "recall": recall,
        "precision": precision,
        "f1": 2 / (1 / recall + 1 / precision),
        "balanced_accuracy": (recall + 1 - flagged[~y].mean()) / 2,
        "roc_auc": roc_auc_score(some["y"], some["s"]),
        "average_precision": average_precision_score(some["y"], some["s"]),
    }


def against_uniform(prevalence, blind, labels=2000):
    log = scored_log(prevalence, blind)
    truth, found = true_figures(log), (log["s"] >= 0.5)[log["y"] == 1]
    true_recalls = found.groupby(log["m"]).mean()
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        duckdb.sql("set enable_progress_bar = false")
        duckdb.sql(f"select id, m, s, date '{day(1)}' + d::integer as ts from log").write_parquet(
            f"{folder}/log.parquet"
        )
        (project.folder / "labels.csv").write_text("id,y\n")
        project.configure(
            path="log.parquet",
            columns={"time": "ts", "id": "id", "model": "m", "score": "s"},
            positive=1,
            sampled_by=["predicted", "score"],
            labels={"path": "labels.csv", "id": "id", "actual": "y"},
        )
        ids = [int(row[0]) for row in sample(project.config_path, labels * MODELS, day(DAYS)).rows]
        log.loc[ids, ["id", "y"]].to_csv(project.folder / "labels.csv", index=False)
        slices = whole_models(project.run(DAYS))
    errors = [each["metrics"]["recall"]["value"] - true_recalls[int(each["model"])] for each in slices]
    # A uniform sample needs no correction. Each model's is drawn ten times.
    drawn = np.random.default_rng(2).integers(0, ROWS // labels, len(log))
    draws = [found[(drawn == i)[found.index]].groupby(log["m"]).mean() - true_recalls for i in range(10)]
    ours, uniform = (np.sqrt(np.nanmean(np.square(each))) for each in (errors, draws))
    holds = " | ".join(f"{held(slices, name, truth[name]):.0%}" for name in METRICS)
    print(
        f"| {prevalence:.0%} | {blind:.0%} | {truth['recall']:.0%} | {100 * uniform:.1f} | {100 * ours:.1f} "
        f"| {ours / uniform:.2f} | {holds} |",
        flush=True,
    )


def main():
    intervals()
    columns = [
        "Prevalence",
        "Blind to",
        "Recall",
        "Uniform error",
        "`sample` error",
        "Ratio",
        *map("`{}`".format, METRICS),
    ]
    print(f"\n| {' | '.join(columns)} |\n|{'--:|' * len(columns)}")
    for prevalence, blind in ((0.01, 0), (0.01, 0.2), (0.1, 0)):
        against_uniform(prevalence, blind)
