"""Delta tables on this machine and in a bucket. deltalake's own reader gives the figures to compare with."""

import json
import struct
import sys
from collections import Counter
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake

import baserate
from baserate import BaserateError
from buckets.gateway import on_each_server
from support import BLIND, COLUMNS, SOUND, actionable, cells_of, of_kind, rows

pytestmark = pytest.mark.slow

Z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"


def write(table, records, mode="append", **options):
    write_deltalake(str(table), pd.DataFrame(records), mode=mode, **options)


def counted(place, **options):
    return cells_of(baserate.evaluate(place, **{"actual": "truth", "predicted": "said"} | options))


def scanned(table):
    held = pa.table(DeltaTable(str(table)).scan().read_all()).to_pylist()
    found = Counter((row["truth"], row["said"]) for row in held)
    return tuple(found[pair] for pair in [(1, 1), (0, 1), (1, 0), (0, 0)])


def delete_by_vector(table, places):
    """Commits an inline deletion vector for the table's one file, as Spark would. deltalake writes none."""
    commits = sorted(table.glob("_delta_log/*.json"))
    add = next(
        action["add"] for action in map(json.loads, commits[-1].read_text().splitlines()) if "add" in action
    )
    bitmap = struct.pack(f"<IIHHI{len(places)}H", 12346, 1, 0, len(places) - 1, 16, *places)
    data = struct.pack("<IQI", 1681511377, 1, 0) + bitmap
    words = struct.unpack(f">{-(-len(data) // 4)}I", data + bytes(-len(data) % 4))
    text = "".join(Z85[word // 85**power % 85] for word in words for power in range(4, -1, -1))
    vector = {
        "storageType": "i",
        "pathOrInlineDv": text,
        "sizeInBytes": len(data),
        "cardinality": len(places),
    }
    remove = {"path": add["path"], "dataChange": True, "deletionVector": add.get("deletionVector")}
    actions = [{"remove": remove}, {"add": add | {"deletionVector": vector}}]
    (table / f"_delta_log/{len(commits):020}.json").write_text("\n".join(map(json.dumps, actions)))


def test_no_path_into_a_table_counts_its_deleted_rows(tmp_path):
    table = tmp_path / "lake" / "t"
    for cells in (BLIND, SOUND):
        write(
            table,
            [*rows(1, cells, shop="a b/é"), *rows(1, cells, shop="c")],
            "overwrite",
            partition_by="shop",
        )
    DeltaTable(table).create_checkpoint()
    both = tuple(2 * n for n in SOUND)
    for place in (table, table.parent, table / "**/*.parquet", tmp_path / "*/*/*", list(table.glob("s*/*"))):
        assert counted(place) == both == scanned(table)
    assert counted(table / "shop=c") == counted(table / "shop=c/*") == SOUND
    (tmp_path / "whole").symlink_to(table)
    (tmp_path / "part").symlink_to(table / "shop=c")
    assert counted(tmp_path / "whole") == both
    with pytest.raises(BaserateError, match="is a link into the Delta table"):
        counted(tmp_path / "part")
    assert counted(table, where="shop = 'a b/é'") == SOUND


def test_nights_follow_updates_deletes_and_compaction(project):
    table = project.folder / "t"
    write(table, rows(1, SOUND))
    project.configure(path="t")
    project.run(1)
    write(table, rows(2, BLIND))
    DeltaTable(table).delete("truth = 0 and said = 1")
    assert cells_of(project.run(2)) == scanned(table) == (40, 0, 30, 926)
    assert project.sql("select count(*) from pay_rows") == [(996,)]
    DeltaTable(table).optimize.compact()
    DeltaTable(table).update({"said": "1"}, predicate="truth = 1")
    DeltaTable(table).vacuum(0, dry_run=False, enforce_retention_duration=False)
    assert cells_of(project.run(2)) == scanned(table) == (70, 0, 0, 926)
    # As in a database, a day that loses over a tenth of its rows is held until the user asks.
    DeltaTable(table).delete("truth = 0 and \"at\" < '2025-06-02'")
    assert of_kind(project.run(2), "recount_held") and project.days()[1] == 496
    assert cells_of(project.run(2, since=1)) == scanned(table)


def test_deletion_vectors(project):
    table = project.folder / "t"
    write(table, rows(1, SOUND), configuration={"delta.enableDeletionVectors": "true"})
    project.configure(path="t")
    project.run(1)
    for places, expected in [([0, 1, 40, 499], (38, 3, 10, 445)), ([0, 1, 40, 44, 499], (38, 3, 9, 445))]:
        delete_by_vector(table, places)
        assert cells_of(project.run(1)) == scanned(table) == expected
    assert not project.sql("select * from duckdb_views() where view_name = 'pay_rows'")


def test_mapped_columns_with_partitions_and_nested_fields(tmp_path):
    records = [
        row | {"out": {"top": [{"label": row["said"]}]}} for row in rows(1, SOUND) + rows(1, BLIND, shop="b")
    ]
    records = [row | {"at": pd.Timestamp("2025-06-01 23:00Z")} for row in records]
    write(tmp_path, records, partition_by="shop", configuration={"delta.columnMapping.mode": "name"})
    options = {"time": "at", "timezone": "Asia/Tokyo", "from_": "2025-06-02", "where": "shop = 'a'"}
    assert counted(tmp_path, predicted="out.top[0].label", **options) == SOUND


def test_a_column_that_came_later_is_null_in_the_older_files(project):
    write(project.folder / "t", [{k: v for k, v in row.items() if k != "truth"} for row in rows(1, SOUND)])
    write(project.folder / "t", rows(2, SOUND), schema_mode="merge")
    project.configure(path="t")
    assert cells_of(project.run(2)) == SOUND == counted(project.folder / "t")
    assert project.sql("select sum(n), sum(labelled) from pay_predictions") == [(1000, 500)]


@on_each_server
def test_a_table_and_its_labels_in_a_bucket(bucket, project):
    log = [row | {"id": i} for i, row in enumerate(rows(1, SOUND))]
    for cells in (BLIND, SOUND):
        write(
            f"{bucket.url}/t",
            [row | {"id": i} for i, row in enumerate(rows(1, cells))],
            "overwrite",
            partition_by="shop",
        )
    write(f"{bucket.url}/l", log, configuration={"delta.columnMapping.mode": "name"})
    assert counted(f"{bucket.url}/t/shop=a/*.parquet") == SOUND
    columns = {key: column for key, column in COLUMNS.items() if key != "actual"} | {"id": "id"}
    project.configure(
        path=f"{bucket.url}/t",
        columns=columns,
        labels={"path": f"{bucket.url}/l", "id": "id", "actual": "truth"},
    )
    assert cells_of(project.run(1)) == SOUND
    bucket.downloads()
    assert not actionable(project.run(1))
    assert not [key for key in bucket.downloads() if key.endswith(".parquet")]


@pytest.mark.parametrize(
    ("marker", "name"),
    [("metadata/00001-5e1f.metadata.json", "Iceberg"), (".hoodie/hoodie.properties", "Hudi")],
)
def test_other_table_formats_are_refused(bucket, project, marker, name):
    for key, content in {
        marker: b"{}",
        "data/d=1/a.parquet": pd.DataFrame(rows(1, SOUND)).to_parquet(),
    }.items():
        bucket.put(f"t/{key}", content)
        (project.folder / "t" / key).parent.mkdir(parents=True)
        (project.folder / "t" / key).write_bytes(content)
    for root in (bucket.url, project.folder):
        for pattern in ("t", "*", "t/data/*/*.parquet", "t/data/d=1/a.parquet"):
            with pytest.raises(BaserateError, match=f"t is a table in the {name} format.*Trino"):
                counted(f"{root}/{pattern}")
    assert counted(project.log("t/export/a.csv", rows(1, SOUND))) == SOUND


def test_a_damaged_table_is_an_error_and_never_fewer_rows(tmp_path):
    for number in (1, 2):
        write(tmp_path, rows(number, SOUND))
    Path(DeltaTable(tmp_path).file_uris()[0]).unlink()
    with pytest.raises(BaserateError, match=r"parquet cannot be read: No such file"):
        counted(tmp_path)
    next(tmp_path.glob("_delta_log/*1.json")).write_text('{"add": {"pa')
    with pytest.raises(BaserateError, match="could not be read as a Delta table"):
        counted(tmp_path)


def test_an_emptied_table_says_so(tmp_path):
    write(tmp_path, rows(1, SOUND))
    DeltaTable(tmp_path).delete()
    with pytest.raises(BaserateError, match="Delta table with no rows"):
        counted(tmp_path)


def test_the_missing_extra_is_named(tmp_path, monkeypatch):
    write(tmp_path, rows(1, SOUND))
    monkeypatch.setitem(sys.modules, "deltalake", None)
    with pytest.raises(BaserateError, match=r'is a Delta table.*pip install "baserate\[delta\]"'):
        counted(tmp_path / "*.parquet")
