"""Awkward logs, each with the settings that read it. Paris moves its clocks on 29 March 2026."""

import json
import random
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, timezone
from uuid import UUID

from engines.tables import Table

TIMEZONE = "Europe/Paris"
LAST_DAY = "2026-03-31"
NAN = float("nan")
PLAIN = {"time": "ts", "actual": "y", "predicted": "p"}


@dataclass(frozen=True)
class Log:
    table: Table
    settings: dict
    labels: Table | None = None
    rows: dict = field(
        default_factory=dict
    )  # what the summary must say, so that two wrong counts cannot agree


def noon(day):
    return datetime(2026, 3, day, 12)


def drawn(n, *choices):
    chance = random.Random(n)
    return [tuple(map(chance.choice, choices)) for _ in range(n)]


def _timed(kind, spell, unusable=(None,)):
    """A row either side of every half hour for four days, so that a wrong day's edge moves some."""
    marks = [datetime(2026, 3, 27, tzinfo=UTC) + timedelta(minutes=30 * i) for i in range(1, 192)]
    times = [spell(mark - timedelta(microseconds=back)) for mark in marks for back in (0, 1)]
    rows = [(time, int(i % 3 == 0), int(i % 5 == 0)) for i, time in enumerate([*times, *unusable])]
    table = Table({"ts": kind, "y": "integer", "p": "integer"}, rows)
    return Log(table, {"columns": PLAIN}, rows={"counted": 382, "rejected": len(unusable)})


def _as_text(instant):
    """With Z, with an offset or local, by turns."""
    match instant.hour % 3:
        case 0:
            return instant.isoformat().replace("+00:00", "Z")
        case 1:
            return instant.astimezone(timezone(timedelta(hours=-9, minutes=-30))).isoformat(" ")
    return instant.replace(tzinfo=None).isoformat(" ")


def _with_short_offset(instant):
    """As +0530 and as -03, by turns. A time on the minute has no seconds."""
    offset, spelled = [(timedelta(hours=5.5), "+0530"), (timedelta(hours=-3), "-03")][instant.minute // 30]
    local = (instant + offset).replace(tzinfo=None)
    return local.isoformat(timespec="auto" if local.second or instant.hour % 2 else "minutes") + spelled


def _names():
    places = ["peru", "Peru", "perú", "a:b 5%", "it's \\ ?", "東京 🎉", "NA", "peru ", "", None]
    spellings = ["Spam", "spam", " SPAM", "ham", "hám", None]
    choices = [[noon(29), noon(30)], ["a", "A", "é"], places, places, spellings, spellings[:5]]
    rows = drawn(300, *choices, [True, False, None], ["live", "live", "test"])
    columns = {"select": "timestamp", "order": "text", "group": "text", 'odd "%s` :name': "long_text"}
    columns |= {"actual": "text", "day": "text", "is_new": "boolean", "env": "text"}
    named = {
        "time": "SELECT",
        "model": "order",
        "actual": "actual",
        "predicted": "day",
        "segments": ["group"],
    }
    named["separate_segments"] = {"odd": 'odd "%s` :name'}
    settings = {"columns": named, "where": "env like 'l%' or env = ':x?' -- not the tests"}
    return Log(Table(columns, rows), settings, rows={"read": sum(row[-1] == "live" for row in rows)})


def _label_types(actual, yes, no, predicted, said_yes, said_no):
    cells = [(yes, said_yes)] * 3 + [(no, said_yes)] * 2 + [(yes, said_no)] + [(no, said_no)] * 40
    rows = [(noon(30), *cell) for cell in [*cells, (None, said_no), (no, None)]]
    table = Table({"ts": "timestamp", "y": actual, "p": predicted}, rows)
    return Log(table, {"columns": PLAIN}, rows={"counted": 46, "unlabelled": 1, "rejected": 1})


def _scores(kind, spell=lambda score: score, unusable=(None, NAN, float("inf"))):
    chance = random.Random(2)
    on_edges = [0.7, 0.9, 0.29, 0.1, 0.01, 0.99, 0.9995, 0.000012, 0.0, 1.0] * 4
    scores = [*on_edges, *(round(chance.random() ** 3, 6) for _ in range(200))]
    rows = [
        (noon(29 + i % 2), "aé"[i % 3 % 2], int(chance.random() < s), spell(s)) for i, s in enumerate(scores)
    ]
    rows += [(noon(30), "a", 1, score) for score in unusable]
    settings = {"columns": {"time": "ts", "model": "m", "actual": "y", "score": "s", "segments": {"g": "m"}}}
    settings["threshold"] = {"a": 0.7, "é": 0.9}
    table = Table({"ts": "timestamp", "m": "text", "y": "integer", "s": kind}, rows)
    return Log(table, settings, rows={"counted": 240, "rejected": len(unusable)})


def _confidences():
    tops = [0.5, 0.7, 0.7004, 0.99, 0.9995, 1.0]
    rows = drawn(120, [noon(30)], ["a", "b", "b"], ["A.", "b"], ["a", "b", "?"], tops, [*tops, None])
    types = {"ts": "timestamp", "y": "text", "p1": "text", "p2": "text", "c1": "double", "c2": "single"}
    columns = {"predicted": {"old": "p1", "new": "p2"}, "confidence": {"old": "c1", "new": "c2"}}
    return Log(
        Table(types, rows), {"columns": columns | {"time": "ts", "actual": "y"}}, rows={"counted": 240}
    )


def _models_in_columns():
    scores = [[-2.345, 0.7, 620.7, 5e9, 1e-200, 12.5], [0.1, 0.7, 0.9]]
    rows = drawn(120, [noon(30)], [0, 0, 1], *scores, [0.0, 0.0, 1.0], [False, False, True], ["r1", "r2"])
    types = {
        "ts": "timestamp",
        "y": "integer",
        "s1": "double",
        "s2": "single",
        "p1": "double",
        "p2": "boolean",
    }
    columns = {"time": "ts", "actual": "y", "separate_segments": ["r"]}
    columns |= {"score": {"o'ld": "s1", "new 5%": "s2"}, "predicted": {"o'ld": "p1", "new 5%": "p2"}}
    settings = {"columns": columns, "segment_scores": "r"}
    return Log(Table(types | {"r": "text"}, rows), settings, rows={"counted": 240})


def _weighted():
    given = drawn(90, [0, 0, 1], [0, 0, 1], [1.0, 2.5, 20.0], [9.75, 120.5, None])
    rows = [(noon(30), y, p, 1 + i % 3, weight, amount) for i, (y, p, weight, amount) in enumerate(given)]
    rows += [
        (noon(30), 1, 1, -1, 1.0, 1.0),
        (noon(30), 1, 1, None, 1.0, 1.0),
        (noon(30), 1, 1, 2, NAN, 1.0),
    ]
    types = {
        "ts": "timestamp",
        "y": "integer",
        "p": "integer",
        "n": "integer",
        "w": "double",
        "amount": "decimal",
    }
    settings = {"columns": PLAIN | {"count": "n", "weight": "w"}, "costs": {"fp": 2, "fn": "amount"}}
    return Log(Table(types, rows), settings, rows={"counted": 180, "rejected": 4})


def _retried():
    rows = [(f"id-{i}", noon(28), "m", i % 2, i % 3 % 2) for i in range(30)]
    again = [("id-0", noon(28), "m", 1, 1), ("id-1", noon(29), "m", 0, 0), (" id-2", noon(29), "m", 1, 0)]
    distinct = [
        ("ID-3", noon(28), "m", 1, 1),
        ("id-4", noon(28), "M", 1, 1),
        ("id-5", noon(30), "m", 1, 1),
    ]
    no_id = [(blank, noon(28), "m", 0, 1) for blank in (None, None, "", "", "NULL", "NULL")]
    types = {"id": "text", "ts": "timestamp", "m": "text", "y": "integer", "p": "integer"}
    settings = {"columns": PLAIN | {"id": "id", "model": "m"}, "chunk_days": 1}
    return Log(Table(types, rows + again + distinct + no_id), settings, rows={"counted": 39, "duplicate": 3})


def _joined(log_kind, log_id, label_kind, label_id):
    rows = [(log_id(i), noon(27 + i % 5), f"v{i % 2}", i % 3 % 2, i % 10 == 0) for i in range(60)]
    labels = [(label_id(i), i % 8 // 4, noon(31).replace(tzinfo=UTC)) for i in range(0, 60, 2)]
    overruled = [(label_id(4), 0, noon(30).replace(tzinfo=UTC)), (label_id(8), 1, None)]
    strays = [(label_id(999), 1, noon(31).replace(tzinfo=UTC)), (None, 1, noon(31).replace(tzinfo=UTC))]
    settings = {
        "columns": {"time": "ts", "id": "id", "version": "v", "predicted": "p"},
        "labels": {"id": "ref", "actual": "y", "time": "came", "missing": 0, "missing_where": "not declined"},
        "label_delay_days": 2,
    }
    return Log(
        Table({"id": log_kind, "ts": "timestamp", "v": "text", "p": "integer", "declined": "boolean"}, rows),
        settings,
        Table({"ref": label_kind, "y": "integer", "came": "instant"}, labels + overruled + strays),
        rows={"counted": 36},
    )


def _late():
    """Three weeks of chargebacks, which is enough for estimates."""
    rows = [(i, noon(11 + i % 21), int(i % 5 < 2)) for i in range(420)]
    came = [
        (i, 1, (at + timedelta(i % 4)).replace(tzinfo=UTC)) for i, at, _ in rows if i % 10 in (0, 1, 5, 7)
    ]
    settings = {
        "columns": {"time": "ts", "id": "id", "predicted": "p"},
        "labels": {"id": "ref", "actual": "y", "time": "came", "missing": 0},
        "label_delay_days": 4,
    }
    return Log(
        Table({"id": "integer", "ts": "timestamp", "p": "integer"}, rows),
        settings,
        Table(
            {"ref": "integer", "y": "integer", "came": "instant"},
            [each for each in came if each[2].month == 3],
        ),
        rows={"counted": 340},
    )


def _audited(settings, **labels):
    chance = random.Random(4)
    given = drawn(400, [0.01, 0.2, 0.2, 0.45, 0.9], [0.1, 0.7], ["é", "e", None], [True, False])
    rows = [(f"Id-{i}", noon(28 + i % 3), *each) for i, each in enumerate(given)]
    reviews = [
        (name, int(chance.random() < s), 1 / rate)
        for name, _, s, *_ in rows
        if chance.random() < (rate := 0.25 + s / 2)
    ]
    types = {"id": "text", "ts": "timestamp", "s": "single", "s2": "double", "r": "text", "new": "boolean"}
    return Log(
        Table(types, rows),
        settings | {"labels": {"id": "id", "actual": "y", **labels}},
        Table({"id": "text", "y": "integer", "w": "double"}, reviews),
        rows={"read": 400 * len(settings["columns"]["score"])},
    )


def _in_cells():
    """Scores in JSON text, with an answer that is JSON text again. Some cells are not JSON."""
    answers = [json.dumps({"it's 5%": label}) for label in ("spam", "hám", "hám")]
    given = drawn(90, answers, [0.1, 0.7, 1], [["a"], [True], "a", [], [None]], [9, 70, 101, None])

    def cell(answer, score=0.5, tags=()):
        return json.dumps({"r": [{"text": answer}], "p.q": [1 - score, score], "tags": tags, "x": '"\\ 🎉'})

    bad = [*map(cell, [answers[0][:-1], "Sorry", None]), '{"r": 01}', '{"r": [1}', "", "soon", None]
    held = [*((cell(*each), age) for *each, age in given), *((each, 30) for each in bad)]
    rows = [(i, noon(29 + i % 2), *each) for i, each in enumerate(held)]
    labels = [(i, json.dumps([{"y": "spam" if i % 3 else "hám"}])) for i in range(80)]
    columns = {"time": "ts", "id": "id", "predicted": "c.d.r[0].text.it's 5%", "score": 'c.d["p.q"][1]'}
    columns |= {"weight": "w", "segments": {"band": "band", "tag": "c.d.tags[0]"}}
    derived = {"band": "case when old = 1 then '70+' else 'under 70' end -- at 70", "w": "1 + old"}
    derived["old"] = "case when age >= 70 then 1 else 0 end"
    settings = {"columns": columns, "derived": derived, "where": "old = 1 or age < 50", "positive": "spam"}
    aged = [age is not None for _, age in held]
    return Log(
        Table({"id": "integer", "ts": "timestamp", "c.d": "long_text", "age": "integer"}, rows),
        settings | {"labels": {"id": "id", "actual": "said[0].y"}},
        Table({"id": "integer", "said": "text"}, labels),
        rows={"read": sum(aged), "counted": sum(aged[:80]), "rejected": len(bad)},
    )


_AUDITED = {"time": "ts", "id": "id", "segments": ["new"], "separate_segments": ["r"]}


def _long(i):
    return 10**15 + i


def _uuid(i):
    return str(UUID(int=i + 0xABC))


LOGS = {
    "instants": _timed("instant", lambda instant: instant),
    "timestamps": _timed("timestamp", lambda instant: instant.replace(tzinfo=None)),
    "dates": _timed("date", datetime.date),
    "epoch_milliseconds": _timed("integer", lambda instant: int(instant.timestamp() * 1e6) // 1000),
    "text_times": _timed(
        "text", _as_text, unusable=(None, "", "soon", "2026-02-30 12:00:00", "2026-03-28 25:61")
    ),
    "short_offsets": _timed("text", _with_short_offset),
    "names_accents_and_nulls": _names(),
    "boolean_labels": _label_types("boolean", True, False, "integer", 1, 0),
    "float_labels": _label_types("double", 1.0, 0.0, "decimal", 1, 0),
    "single_scores": _scores("single"),
    "double_scores": _scores("double"),
    "text_scores": _scores("text", repr, unusable=(None, "", "high", "NaN", "0.5x")),
    "confidences": _confidences(),
    "models_in_columns": _models_in_columns(),
    "counts_weights_and_costs": _weighted(),
    "audited": _audited(
        {"columns": _AUDITED | {"score": {"o'ld": "s", "new": "s2"}}, "sampled_by": ["score", "r", "new"]}
    ),
    "weighted_labels": _audited({"columns": _AUDITED | {"score": {"only": "s"}}}, weight="w"),
    "paths_and_derived_columns": _in_cells(),
    "retried_writes": _retried(),
    "late_labels": _late(),
    "labels_by_integer": _joined("integer", _long, "integer", _long),
    "labels_by_text": _joined("text", "id-{}".format, "text", "id-{}".format),
    "labels_by_uuid": _joined("uuid", _uuid, "uuid", _uuid),
    "labels_by_integer_and_text": _joined("integer", _long, "long_text", lambda i: f" {_long(i)}.0"),
    "labels_by_text_and_float": _joined("text", lambda i: str(_long(i)), "double", lambda i: float(_long(i))),
}
