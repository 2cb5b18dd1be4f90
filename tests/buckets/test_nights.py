"""What a night fetches from a bucket, and what it keeps on disk."""

import os
import random
import shutil

import pytest

from baserate.pipeline.check import check
from baserate.pipeline.forget.job import forget
from baserate.pipeline.sample import sample
from baserate.pipeline.setup import write_config
from baserate.store.forget.target import Target
from buckets.gateway import on_each_server
from support import BLIND, COLUMNS, SOUND, Project, actionable, cells_of, day, of_kind, rows

pytestmark = pytest.mark.slow

WITH_IDS = COLUMNS | {"id": "id"}
UNLABELLED = {key: column for key, column in WITH_IDS.items() if key != "actual"}
COUNTS = "select day, shop, actual, predicted, sum(n) from pay_counts group by all order by all"


def numbered(number, cells=SOUND):
    return [row | {"id": f"{number}-{i}"} for i, row in enumerate(rows(number, cells))]


def labels_of(log):
    return [{"id": row["id"], "truth": row["truth"]} for row in log]


def cache_size(project):
    return sum(path.stat().st_size for path in project.folder.glob("*.cache/*/fetched/**/*.csv"))


@on_each_server
def test_a_night_fetches_only_what_is_new_or_changed(bucket, project):
    bucket.put("p/shop=b/1.parquet", [{k: v for k, v in row.items() if k != "shop"} for row in numbered(1)])
    project.configure(path=f"{bucket.url}/p/*", columns=WITH_IDS)
    project.run(1)
    assert bucket.downloads() == {"p/shop=b/1.parquet": 1}
    size = bucket.put("p/2.csv", numbered(2, BLIND))
    project.run(2)
    assert bucket.put("p/2.csv", numbered(2)) == size  # and perhaps in the same second
    assert cells_of(project.run(2)) == tuple(2 * n for n in SOUND)
    assert bucket.downloads() == {"p/2.csv": 2}
    assert project.sql("select distinct shop from pay_counts order by all") == [("a",), ("b",)]
    bucket.store.delete("p/2.csv")
    assert not actionable(project.run(2)) and project.days() == {1: 500, 2: 500}
    assert not bucket.downloads() and not cache_size(project)


def test_a_long_first_run_stays_within_the_cache_and_goes_on_after_a_failure(bucket, project):
    size = max(bucket.put(f"p/{day(n)}.csv", numbered(n)) for n in range(1, 13))
    project.configure(path=f"{bucket.url}/p", columns=WITH_IDS, cache_mb=6.5 * size / 1e6)
    sizes = []

    def watch(path):
        sizes.append(cache_size(project))
        return 403 if str(day(11)) in path else None

    bucket.interfere = watch
    assert "403 Forbidden" in project.error(12) and list(project.days()) != []
    bucket.interfere = lambda path: sizes.append(cache_size(project))
    report = project.run(12)
    assert project.days() == dict.fromkeys(range(1, 13), 500) and not of_kind(report, "restated")
    assert {key for key, n in bucket.downloads().items() if n > 1} == {f"p/{day(11)}.csv"}
    assert 4 * size < max(*sizes, cache_size(project)) <= 6.5 * size


def test_a_recount_that_is_cut_short_is_finished_by_the_next_run(bucket, project):
    size = max(bucket.put(f"p/{n}.csv", rows(n, SOUND)) for n in range(1, 7))
    settings = {"path": f"{bucket.url}/p", "cache_mb": 2.5 * size / 1e6}
    project.configure(**settings)
    project.run(4)
    project.configure(**settings, where="truth = 1")
    bucket.interfere = lambda path: 403 if "3.csv" in path else None
    project.error(4)
    assert project.days() == {1: 50, 2: 50, 3: 500, 4: 500, 5: 500, 6: 500}
    bucket.interfere = lambda path: None
    assert not of_kind(project.run(4), "recount_held") and project.days() == dict.fromkeys(range(1, 7), 50)


def test_late_labels_fetch_only_the_objects_of_their_own_days(bucket, project):
    size = max(bucket.put(f"p/{n}.csv", numbered(n)) for n in range(1, 9))
    bucket.put("labels/1.csv", labels_of(numbered(8)))  # none is for the first group of objects
    labels = {"path": f"{bucket.url}/labels", "id": "id", "actual": "truth"}
    project.configure(
        path=f"{bucket.url}/p", columns=UNLABELLED, labels=labels, cache_mb=6.5 * size / 1e6, retry_days=0
    )
    assert not of_kind(project.run(8), "skipped_input")
    assert set(bucket.downloads().values()) == {1}
    bucket.put("labels/2.csv", labels_of(numbered(1)))
    project.run(8)
    assert bucket.downloads() == {"labels/2.csv": 1, "p/1.csv": 1}
    assert project.days() == {1: 500, 8: 500}
    shutil.rmtree(project.folder / "baserate.duckdb.cache")
    bucket.put("labels/3.csv", labels_of(numbered(3)))
    project.run(8)
    assert project.days() == {1: 500, 3: 500, 8: 500}


@pytest.mark.parametrize("seed", range(int(os.environ.get("BASERATE_SEEDS", 2))))
def test_any_layout_in_a_small_cache_equals_one_count_of_local_files(bucket, project, tmp_path_factory, seed):
    chance, local = random.Random(seed), Project(tmp_path_factory.mktemp("local"))
    log = [row for n in range(1, 7) for row in numbered(n, (4, 2, 3, 21))]
    retries = [row | {"at": row["at"].replace("09:", "23:"), "shop": "b"} for row in chance.sample(log, 15)]
    spread = chance.choice([0, 40, 1000])  # how far a row strays from its place, and so over how many objects
    log = sorted(log + retries, key=lambda row: int(row["at"][8:10]) * 30 + chance.gauss(0, spread))
    labels = chance.sample(labels_of(log), 150)
    settings = {"columns": UNLABELLED, "labels": {"path": "labels", "id": "id", "actual": "truth"}}
    for night, (start, end) in enumerate([(0, 140), (140, 200)]):
        for first in range(start, end, 20):
            if part := log[first : first + 20]:
                bucket.put(f"p/{chance.random()}.csv", part)
                local.log(f"logs/{first}.csv", part)
        for each in (project, local):
            each.log(f"labels/{night}.csv", labels[night::2])
        project.configure(path=f"{bucket.url}/p", cache_mb=chance.choice([0.002, 0.005]), **settings)
        report = project.run(6)
    local.configure(**settings)
    local.run(6)
    assert project.sql(COUNTS) == local.sql(COUNTS) != [] and not of_kind(report, "recount_held")


def test_a_bad_object_is_set_aside_and_rejected_rows_name_theirs(bucket, project):
    size = bucket.put("p/1.csv", [*rows(1, SOUND), rows(1, SOUND)[0] | {"at": "soon"}])
    bucket.put("p/2.parquet", b"PAR1 and no more")
    bucket.put("p/3.csv", rows(3, SOUND))
    project.configure(path=f"{bucket.url}/p", cache_mb=2.5 * size / 1e6)
    error = project.error(3)
    assert f"{bucket.url}/p/2.parquet" in error and "fetched" not in error
    assert project.days() == {1: 500, 3: 500}
    assert f"{bucket.url}/p/1.csv,502" in project.output(3, "rejected.csv").read_text()


def test_a_new_column_leaves_the_older_objects_days_as_they_are(bucket, project):
    for n in range(1, 5):
        bucket.put(f"p/{n}.csv", rows(n, SOUND, **({"w": 2} if n > 2 else {})))
    project.configure(path=f"{bucket.url}/p")
    project.run(4)
    project.configure(path=f"{bucket.url}/p", columns=COLUMNS | {"weight": "w"})
    project.run(4)
    assert project.days() == dict.fromkeys(range(1, 5), 500)


def test_init_check_sample_and_forget(bucket, project):
    size = max(bucket.put(f"p/{n}.csv", numbered(n)) for n in range(1, 4))
    write_config(f"{bucket.url}/p/*.csv", project.config_path)
    assert f"{bucket.url}/p/*.csv" in project.config_path.read_text()
    project.log("labels/a.csv", labels_of(numbered(1)))
    settings = {"columns": UNLABELLED, "labels": {"path": "labels", "id": "id", "actual": "truth"}}
    project.configure(path=f"{bucket.url}/p", cache_mb=2.5 * size / 1e6, **settings)
    bucket.downloads()
    checks = list(check(project.config_path))
    assert all(each.passed for each in checks) and "Only the newest 1 of its 3 files" in checks[3].line
    assert bucket.downloads() == {"p/3.csv": 1} and not cache_size(project)
    project.configure(path=f"{bucket.url}/p", **settings)
    project.run(3)
    bucket.downloads()
    assert len(sample(project.config_path, 10, day(3)).rows) == 10 and not bucket.downloads()
    [comeback] = forget(project.config_path, Target(day=day(2)), confirmed=True).comebacks
    assert comeback.files == [f"{bucket.url}/p/2.csv"] and not cache_size(project)


def test_ids_in_another_form_are_shown_from_each_side(bucket, project):
    bucket.put("p/1.csv", numbered(1))
    project.log("labels/a.csv", [{"id": f"pay_{i}", "truth": 1} for i in range(30)])
    project.configure(
        path=f"{bucket.url}/p", columns=UNLABELLED, labels={"path": "labels", "id": "id", "actual": "truth"}
    )
    assert 'looks like "pay_0", and the log\'s like "1-0"' in project.error(1)


def dated(number, **more):
    return [row | {"at": f"{number + 7:02}/06/2025"} | more for row in rows(number, (4, 2, 3, 21))]


def pets(number, cells):
    return rows(number, cells, labels=("cat", "dog"))


OLDEST_MISLEAD = {
    "the rarer class": [pets(1, (20, 2, 3, 5)), *(pets(n, (2, 2, 3, 23)) for n in (2, 3))],
    "a third class": [pets(1, (2, 2, 3, 23)), rows(2, (2, 2, 3, 23), labels=("cat", "eel"))],
    "a few bad rows": [[*rows(1, (4, 2, 3, 9)), *rows(1, (3, 0, 0, 0), said="")], rows(2, SOUND)],
    "a later segment": [
        *([{k: v for k, v in row.items() if k != "shop"} for row in dated(n, at=day(n))] for n in (1, 2, 3)),
        rows(4, SOUND),
    ],
    "the day first": [dated(n) for n in range(3, 7)],
}


@pytest.mark.parametrize("objects", OLDEST_MISLEAD.values(), ids=OLDEST_MISLEAD)
def test_the_oldest_group_does_not_decide_for_the_whole_log(bucket, project, tmp_path_factory, objects):
    local = Project(tmp_path_factory.mktemp("local"))
    for number, records in enumerate(objects):
        bucket.put(f"p/{number}.csv", local.log(f"logs/{number}.csv", records).read_bytes())
    project.configure(path=f"{bucket.url}/p", cache_mb=0.001)
    local.configure()
    [found], [expected] = (each.run(14).to_dict()["sources"] for each in (project, local))
    assert found == expected and found["slices"]
