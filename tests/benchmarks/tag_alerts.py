"""How often steady tags open an alert or a warning, and whether a planted drop is caught among them."""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from baserate.pipeline.backtest import backtest
from benchmarks.timing import header, row
from support import Project, day

DAYS, SETTLED, DROP_FROM, ROWS = 180, 56, 171, 5000


def log(tags):
    """Tag number i is on 12% / (i + 1) of the rows. Recalls are from 60% to 97%, and vary by day."""
    rng, names = np.random.default_rng(tags), np.array([f"t{i}" for i in range(tags)])
    share, recall = 0.12 / np.arange(1, tags + 1), rng.uniform(0.6, 0.97, tags)
    for number in range(1, DAYS + 1):
        today = 1 / (1 + (1 / recall - 1) * np.exp(rng.normal(0, 0.1, tags)))
        today[3] -= 0.15 * (number >= DROP_FROM)
        truth = rng.random((ROWS, tags)) < share
        said = rng.random((ROWS, tags)) < np.where(truth, today, share / 10)
        lists = {"y": truth, "p": said}
        texts = {key: [json.dumps(names[has].tolist()) for has in table] for key, table in lists.items()}
        yield pd.DataFrame({"at": day(number), **texts})


def main():
    header("Tags", "Nights on which one opens", "Of those, a change", "A drop of 15 points is caught")
    for tags in (5, 20, 100, 500):
        with tempfile.TemporaryDirectory() as folder:
            project = Project(Path(folder))
            pd.concat(log(tags)).to_csv(project.folder / "log.csv", index=False)
            columns = {"time": "at", "actual": "y", "predicted": "p"}
            project.configure(path="log.csv", columns=columns, multi_label=True)
            project.run(DAYS)
            nights = backtest(project.config_path).nights
        new = {
            n: [f for f in nights[day(n)] if f.is_actionable and f.status == "new"]
            for n in range(1, DAYS + 1)
        }
        steady = [new[n] for n in range(SETTLED, DROP_FROM)]
        changes = sum(any(each.period == "day" for each in found) for found in steady)
        caught = (n for n in new if any((each.kind, each.target) == ("regression", "t3") for each in new[n]))
        night = next((f"on night {n - DROP_FROM + 1}" for n in caught if n >= DROP_FROM), "no")
        row(str(tags), f"{sum(map(bool, steady))} of {len(steady)}", str(changes), night)
