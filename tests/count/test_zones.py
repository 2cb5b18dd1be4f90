from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from baserate.count.zones import offset_spans


def test_paris_changes_twice_a_year():
    assert offset_spans("Europe/Paris", 2026, 2026) == [
        (datetime(2026, 1, 1), 3600),
        (datetime(2026, 3, 29, 1), 7200),
        (datetime(2026, 10, 25, 1), 3600),
    ]


def test_a_fixed_zone_is_one_span():
    assert offset_spans("Asia/Kathmandu", 2000, 2040) == [(datetime(2000, 1, 1), 20700)]


@pytest.mark.parametrize("name", ["America/Boa_Vista", "Australia/Lord_Howe", "Pacific/Apia", "Africa/Cairo"])
def test_spans_give_the_zones_own_offset_on_every_day(name):
    spans = offset_spans(name, 1999, 2012)
    days = [datetime(1999, 1, 1) + timedelta(n) for n in range(14 * 365)]
    around_changes = [start - timedelta(seconds=back) for start, _ in spans[1:] for back in (0, 1)]
    for instant in days + around_changes:
        held = next(offset for start, offset in reversed(spans) if start <= instant)
        assert instant.replace(tzinfo=UTC).astimezone(ZoneInfo(name)).utcoffset().total_seconds() == held
