"""Any respelling of a log gives the same counts."""

import csv
import gzip
import io
import json
import random
from collections import Counter
from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import openpyxl
import pytest
import zstandard

ZONE = ZoneInfo("America/Chicago")
NAMES = ["ts", "city", "y", "s", "note"]
CITIES = ["Zürich", "NA", "007", 'the "Loop"', "a,b;c|d", "two\nlines"]
TIMES = [
    lambda at: at.isoformat(),
    lambda at: at.strftime("%Y-%m-%d %H:%M:%S"),
    lambda at: at.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
    lambda at: at.astimezone(timezone(timedelta(hours=5.5))).strftime("%Y-%m-%d %H:%M%z"),
    lambda at: str(int(at.timestamp())),
    lambda at: str(int(at.timestamp()) * 1000),
    lambda at: at.strftime("%Y%m%d"),
    lambda at: at.strftime("%d %b %Y"),
    lambda at: at.strftime("%d.%m.%y %H:%M"),
    lambda at: at.strftime("%m/%d/%Y %I:%M %p"),
]


def respelled(rows, pick: random.Random) -> bytes:
    time, mark = pick.choice(TIMES), pick.choice(".,")
    order = pick.sample(range(len(NAMES)), len(NAMES))
    case = pick.choice([str.lower, str.upper, " {} ".format])
    spelled = [
        [time(at) if at else "soon", city, y, str(score).replace(".", mark), note]
        for at, city, y, score, note in rows
    ]
    header, *body = ([row[place] for place in order] for row in [[*map(case, NAMES)], *spelled])
    kind = pick.choice(["text", "text", "text", "lines", "array", "workbook"])
    if kind in ("lines", "array"):
        records = [json.dumps(dict(zip(header, row, strict=True)), ensure_ascii=False) for row in body]
        return saved("\n".join(records) if kind == "lines" else f"[{','.join(records)}]", pick)
    for extra in pick.sample([header, [], [""] * len(NAMES)], pick.randrange(3)):
        body.insert(pick.randrange(len(body)), extra)
    table = [*pick.choice([[], [], [["Export"], ["March", "final"], []]]), header, *body]
    if kind == "workbook":
        book, file = openpyxl.Workbook(), io.BytesIO()
        for row in table:
            book.active.append(row)
        book.save(file)
        return file.getvalue()
    text = io.StringIO()
    dialect = {"delimiter": pick.choice(",;\t|"), "quoting": pick.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])}
    csv.writer(text, lineterminator=pick.choice(["\n", "\r\n"]), **dialect).writerows(table)
    return saved(text.getvalue(), pick)


def saved(text, pick):
    encoded = text.encode(pick.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return pick.choice([bytes, bytes, gzip.compress, zstandard.compress])(encoded)


@pytest.mark.parametrize("seed", range(40))
def test_any_respelling_gives_the_same_counts(bench, seed):
    pick = random.Random(seed)
    want = Counter()
    for file in range(pick.randint(1, 3)):
        # The first row is on the 13th, so that each file shows whether its days come first.
        minutes = [12 * 1440 + 720, *(pick.randrange(20 * 1440) for _ in range(pick.choice([3, 300])))]
        times = [(datetime(2026, 3, 1, tzinfo=UTC) + timedelta(minutes=n)).astimezone(ZONE) for n in minutes]
        rows = [
            (
                at,
                pick.choice(CITIES),
                pick.choice(["1", "0", ""]),
                pick.randrange(1001) / 1000,
                pick.choice(["", "5'11\""]),
            )
            for at in [*times, *[None] * pick.randrange(2)]
        ]
        bench.write(f"{file}.log", respelled(rows, pick))
        want.update(
            (str(file), at and str(at.date()), city, y or None, str(int(s >= 0.5)))
            for at, city, y, s, _ in rows
        )
    bench.count(columns={"predicted": None, "score": "s", "segments": ["city"]}, timezone=ZONE.key)
    assert bench.by("file", "day", "segment_0", "nullif(actual, '')", "predicted") == want
    assert len(bench.rejected()) == sum(n for (_, day, *_), n in want.items() if day is None)
