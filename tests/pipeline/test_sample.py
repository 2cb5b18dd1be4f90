"""`baserate sample`."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from audits import posts
from baserate.judge.sampling.allocation import allocate
from baserate.pipeline.sample import COLUMNS, sample
from support import actionable, day, of_kind, slice_of

pytestmark = pytest.mark.slow

APART = {"id": "id", "score": "s", "time": "at", "segments": ["region"]}
LABELS = {"path": "labels/*", "id": "id", "actual": "y"}
LOG = posts(100_000, prevalence=0.02)


def set_up(project, log=LOG, **settings):
    for folder in ("logs", "labels"):
        (project.folder / folder).mkdir(exist_ok=True)
    for number, rows in log.drop(columns="truth").groupby("d"):
        rows.to_csv(project.folder / "logs" / f"{number}.csv", index=False)
    (project.folder / "labels" / "none.csv").write_text("id,y\n")
    project.configure(**{"columns": APART, "labels": LABELS, "sampled_by": ["predicted", "score"]} | settings)


def picked(project, size, last=10):
    return pd.DataFrame(sample(project.config_path, size, day(last)).rows, columns=COLUMNS)


def label(project, rows, name):
    LOG.loc[rows["id"].astype(int), ["id"]].assign(y=LOG["truth"]).to_csv(
        project.folder / "labels" / name, index=False
    )


def width(report):
    recall = slice_of(report)["metrics"]["recall"]
    assert recall["low"] < LOG["p"][LOG["truth"] == 1].mean() < recall["high"]
    return recall["high"] - recall["low"]


def test_from_no_label_to_half_the_interval(project):
    set_up(project)
    printed = project.cli("sample", "--size", 1500, "--date", day(10))
    first = pd.read_csv(io.StringIO(printed.stdout))
    assert (
        list(first) == ["id", "day", "model", "predicted", "score", "stratum"]
        and first["id"].nunique() == 1500
    )
    assert printed.stderr == "" and not project.store.exists()
    assert first["id"].tolist() == picked(project, 1500)["id"].astype(int).tolist()
    assert first["score"].tolist() == LOG["s"][first["id"]].tolist()
    assert first["day"].value_counts().between(120, 180).all()
    label(project, first, "1.csv")
    report = project.run(10)
    assert "biased_labels" not in actionable(report)
    [note] = of_kind(report, "labels_pending")
    before = project.store.read_bytes()
    second = picked(project, note.details["labels_to_halve_recall"]["pay"])
    assert not set(first["id"]) & set(second["id"].astype(int)) and project.store.read_bytes() == before
    label(project, second, "2.csv")
    assert width(project.run(10)) == pytest.approx(width(report) / 2, rel=0.25)


def test_a_new_day_gets_the_new_labels(project):
    set_up(project, positive=1)
    label(project, picked(project, 2700, last=9), "1.csv")
    assert (picked(project, 300)["day"] == day(10)).mean() > 0.5


def test_days_that_have_left_the_log_are_made_up_for(project):
    set_up(project, positive=1)
    project.run(10)
    for number in range(1, 8):
        (project.folder / "logs" / f"{number}.csv").unlink()
    rows = picked(project, 900)
    assert len(rows) == 900 and set(rows["day"]) == {day(8), day(9), day(10)}


def test_only_rows_that_need_a_label_are_listed(project):
    log = LOG.head(60).assign(declined=lambda log: log["id"] < 20)
    set_up(project, log, labels=LABELS | {"missing": 0, "missing_where": "not declined"}, positive=1)
    (project.folder / "labels" / "1.csv").write_text("id,y\n0,1\n1,0\n2,NA\n3,\n")
    found = sample(project.config_path, 50, day(10))
    assert sorted(int(row[0]) for row in found.rows) == list(range(2, 20))
    assert found.notes == ["Only 18 rows could be listed: the others have a label, or no id."]
    label(project, picked(project, 50), "2.csv")
    assert picked(project, 50).empty


def test_it_says_what_to_declare(project):
    set_up(project, LOG.head(5000), sampled_by=[])
    assert "`sampled_by: [predicted, score]`" in project.cli("sample", "--size", 9, "--date", day(10)).stderr


def test_models_that_share_rows_get_a_simple_random_sample(project):
    log = pd.concat([LOG.head(20_000).assign(m="a"), LOG.head(20_000).assign(m="b", s=1 - LOG["s"])])
    set_up(project, log, columns=APART | {"model": "m"})
    found = sample(project.config_path, 2000, day(10))
    ids = [int(row[0]) for row in found.rows]
    assert len(set(ids)) == 2000 and "simple random sample" in found.notes[0]
    assert LOG["p"][ids].mean() == pytest.approx(LOG["p"].mean(), abs=0.012)


def test_ids_stay_text_in_a_spreadsheet(project):
    set_up(project, LOG.head(3).assign(id=["=1+1", "-5", "007"]))
    printed = project.cli("sample", "--size", 3, "--date", day(10))
    assert sorted(line.split(",")[0] for line in printed.stdout.splitlines()[1:]) == ["'=1+1", "-5", "007"]
    assert "running 1 id as a formula" in printed.stderr


@pytest.mark.parametrize(
    ("flags", "settings", "code", "told"),
    [
        (["--source", "pya"], {}, 2, 'Did you mean "pay"?'),
        (["--date", "2020-01-01"], {}, 1, "no rows up to 2020-01-01"),
        ([], {"columns": {"time": "at", "score": "s", "actual": "p"}, "labels": None}, 2, "Add `id: COLUMN`"),
    ],
)
def test_refusals(project, flags, settings, code, told):
    set_up(project, LOG.head(50), **settings)
    assert told in project.cli("sample", "--size", 5, *flags, code=code).stderr


def strata(rows):
    table = pd.DataFrame(rows, columns=["predicted", "stratum", "n", "labels", "score"]).astype({"n": float})
    same = {"day": pd.Timestamp(day(1)), "model": "m", "cases": 0, "volume": table["n"], "scored": table["n"]}
    return table.assign(**same, score_sum=table["n"] * table["score"])


def test_the_allocation_is_neymans_with_a_fifth_split_evenly():
    table = strata([("1", "a", 10_000, 0, 0.8), ("0", "b", 20_000, 0, 0.1), ("0", "c", 970_000, 0, 0.001)])
    n, c = table["n"], table["score"]
    recall = 8000 / (n * c).sum()
    neyman = n * np.sqrt(c * (1 - c)) * [1 - recall, recall, recall]
    shares = 0.8 * neyman / neyman.sum() + 0.1 * np.array([1, 2 / 99, 97 / 99])
    assert allocate(table, n.to_numpy(), 1000, "1") == pytest.approx(1000 * shares, abs=1)


@given(
    st.lists(st.tuples(st.integers(1, 10**7), st.floats(0, 1), st.floats(-3, 3)), min_size=1, max_size=9),
    st.integers(1, 5000),
    st.sampled_from(["1", None]),
)
def test_the_whole_size_is_shared_out_and_each_stratum_gets_two(drawn, size, positive):
    table = strata([(str(i % 2), str(i), n, int(n * done), s) for i, (n, done, s) in enumerate(drawn)])
    room = (table["n"] - table["labels"]).to_numpy()
    quota = allocate(table, room, size, positive)
    assert quota.sum() == min(size, room.sum()) and ((quota >= 0) & (quota <= room)).all()
    assert size < 2 * len(table) or (quota + table["labels"] >= np.minimum(table["n"], 2)).all()
