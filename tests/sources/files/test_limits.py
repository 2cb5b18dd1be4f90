import pytest

from baserate.errors import SourceError

LOG = """
    select date '2026-03-13' as ts, range % 2 as y, range % 3 as p, md5(range::text) as id,
        range / 1e7 + 0.1 as s, range % 2000 as shop, range // 2000 as town
    from range({})
"""


@pytest.mark.parametrize(
    ("rows", "columns", "key", "says"),
    [
        (10_001, {"predicted": "s"}, "columns.predicted", '"s" has over 10,000 .*`threshold`'),
        (200_000, {"actual": "id"}, "columns.actual", '"id" has over 10,000 .*classes'),
        (200_000, {"model": "id"}, "columns.model", '"id" has over 10,000 .*models'),
        (100_001, {"separate_segments": ["id"]}, "columns.separate_segments", '"id" has over 100,000'),
        (300_000, {"segments": ["id"]}, "columns.segments", '"id" has over 100,000'),
    ],
)
def test_a_column_past_its_limit_is_named(bench, rows, columns, key, says):
    bench.parquet("a.parquet", LOG.format(rows))
    with pytest.raises(SourceError, match=says) as caught:
        bench.count(columns=columns)
    assert caught.value.key == key


def test_too_many_cells_are_refused_before_they_are_counted(bench):
    bench.parquet("a.parquet", LOG.format(6_000_000).replace("md5(range::text)", "1"))
    with pytest.raises(SourceError, match=r'"shop", "town" .* gives over 2,000,000 cells.*separate_segments'):
        bench.count(columns={"segments": ["shop", "town"]})
    assert "counted" not in str(bench.db.sql("show tables").fetchall())


def test_a_column_at_its_limit_is_counted(bench):
    bench.parquet("a.parquet", LOG.format(100_000))
    assert len(bench.count(columns={"segments": ["id"]}).by("segment_0")) == 100_000
