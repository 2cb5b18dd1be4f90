"""Zip archives, Feather and JSON documents in the nightly job."""

import zipfile

import pandas as pd

from support import COLUMNS, SOUND, of_kind, rows


def frame(number):
    return pd.DataFrame(rows(number, SOUND)).assign(id=range(1000 * number, 1000 * number + 500))


def test_nights_over_a_growing_archive_and_other_layouts(project):
    logs = project.folder / "logs"
    logs.mkdir()

    def add(archive, number, columns):
        with zipfile.ZipFile(logs / archive, "a") as zipped:
            zipped.writestr(f"{number}.csv", frame(number)[columns].to_csv(index=False))

    columns = ["id", "at", "model", "shop", "said"]
    add("log.zip", 1, columns)
    for number in range(1, 5):
        add("labels.zip", number, ["id", "truth"])
    frame(2)[columns].to_feather(logs / "2.feather")
    labels = {"path": "logs/labels.zip", "id": "id", "actual": "truth"}
    project.configure(
        columns={k: v for k, v in COLUMNS.items() if k != "actual"} | {"id": "id"}, labels=labels
    )
    project.run(2)

    add("log.zip", 3, columns)
    add("log.zip", 5, ["id", "at"])
    (logs / "log.zip").rename(logs / "june.zip")
    frame(4)[columns].to_json(logs / "4.json", orient="split")
    [failed] = of_kind(project.night(4).report, "source_failed")
    assert failed.value == "logs/june.zip/5.csv"
    assert project.days() == dict.fromkeys(range(1, 5), 500)
    assert project.sql("select count(*) from pay_counts where actual is null") == [(0,)]
    assert project.sql("select * from duckdb_views() where view_name = 'pay_rows'") == []
