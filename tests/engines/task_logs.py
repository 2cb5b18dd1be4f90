"""Dense logs of models that rank classes, abstain or give tags. Each log tries many things, to save time.

Their `rows` are by outcome, as the store's view `row_totals` names them.
"""

import json
import random
from datetime import UTC, timedelta

from engines.logs import NAN, Log, drawn, noon
from engines.tables import Table


def _class_scores():
    """No answer is logged. The scores often tie, and 0.3 in 32 bits is above 0.3 in 64."""
    scores = [0.0, 0.25, 0.25, 0.3, 0.5, 0.7, None]
    truths = ["cat", "Cat", "it's 5%", "émeu", "emeu", "dog ", "dog", None]
    choices = [noon(29), noon(30)], truths, [1.0, 2.5], *[scores] * 3, [*scores, NAN]
    rows = [*drawn(100, *choices), (noon(30), "cat", 1.0, None, None, None, None)]
    types = {"ts": "timestamp", "y": "text", "w": "double"}
    types |= {"a": "single", "b": "double", "c": "single", "d": "double"}
    named = {"cat": "a", "it's 5%": "b", "émeu": "c", "dog": "d"}
    settings = {"columns": {"time": "ts", "actual": "y", "weight": "w", "class_scores": named}, "top_k": 2}
    return Log(Table(types, rows), settings, rows={"counted": 85, "unlabelled": 15, "prediction": 1})


def _abstentions():
    """Three numbered classes, with an answer, its confidence and every score. Some rows have a late label."""
    scores = [0.1, 0.2, 0.7, 0.9995]
    given = drawn(120, [noon(27), noon(28), noon(31)], [0, 1, 1, 2, -1, None], *[scores] * 4)
    rows = [(i, *each) for i, each in enumerate(given)]
    labels = [(i, float(i % 3), _later(at, i % 3)) for i, at, *_ in rows if i % 4 and at < noon(31)]
    types = {"id": "integer", "ts": "timestamp", "p": "integer", "sure": "single"}
    types |= {"s0": "double", "s1": "double", "s2": "double"}
    columns = {"time": "ts", "id": "id", "predicted": "p", "confidence": "sure"}
    settings = {
        "columns": columns | {"class_scores": {str(i): f"s{i}" for i in range(3)}},
        "labels": {"id": "id", "actual": "y", "time": "came"},
        "abstain": [-1, ""],
        "sampled_by": ["predicted"],
        "label_delay_days": 2,
    }
    return Log(
        Table(types, rows),
        settings,
        Table({"id": "integer", "y": "double", "came": "instant"}, labels),
        rows={"counted": 62, "unlabelled": 58},
    )


def _tag_lists():
    """The answers are the engine's own lists, and the late labels its JSON."""
    tags = ["a, b", 'say "hi"', "it's", "'quoted'", "(none)", "café", "cafe", "back\\slash", "{x}", "東京 🎉"]
    chance = random.Random(5)

    def some():
        return chance.sample(tags, chance.choice([0, 1, 1, 2, 3]))

    rows = [(i, noon(28 + i % 3), some()) for i in range(60)]
    rows += [(60, noon(28), None), (61, noon(28), ["cafe", None])]
    labels = [(i, json.dumps(some() if i % 2 else said), _later(at, i % 3)) for i, at, said in rows if i % 7]
    settings = {
        "columns": {"time": "ts", "id": "id", "predicted": "p"},
        "labels": {"id": "id", "actual": "y", "time": "came"},
        "multi_label": True,
        "sampled_by": ["predicted"],
        "label_delay_days": 2,
    }
    return Log(
        Table({"id": "integer", "ts": "timestamp", "p": "list"}, rows),
        settings,
        Table({"id": "integer", "y": "json", "came": "instant"}, labels),
        rows={"counted": 52, "unlabelled": 9, "prediction": 1},
    )


def _tags_in_text():
    """Separated text against JSON text. Two lists differ only after their first 1,024 bytes."""
    truths = [
        "red|blue",
        "Blue | red",
        "réd",
        "red",
        "",
        None,
        *("red|" * 300 + last for last in ("blue", "réd")),
    ]
    answers = [json.dumps(each) for each in (["red"], ["red", "blue"], ["réd"], [])]
    rows = drawn(120, [noon(29), noon(30)], truths, answers, ["a", "b"])
    settings = {
        "columns": {"time": "ts", "actual": "y", "predicted": "p", "segments": ["g"]},
        "multi_label": True,
        "empty_tags": "none",
    }
    types = {"ts": "timestamp", "y": "long_text", "p": "text", "g": "text"}
    return Log(Table(types, rows), settings, rows={"counted": 120})


# The values that say yes, no and nothing, in a column of each type.
_FLAGS = {
    "boolean": ([True], [False], [None]),
    "integer": ([1], [0], [None]),
    "double": ([1.0], [0.0], [None, NAN]),
    "decimal": ([1], [0], [None]),
    "text": (["yes", " Y", "TRUE", "1"], ["no", "0", "f", "0.0"], [None, "", "NA"]),
}


def _targets():
    """Nineteen tags, so that a pattern takes two numbers. Their truths come late, in a table of their own."""
    chance, kinds = random.Random(6), list(_FLAGS)
    types, truths, targets = {}, {}, {}
    for i in range(19):
        targets[f"tág {i}"] = target = {"actual": f"y{i}"}
        truths[f"y{i}"] = kinds[i % 5]
        if i % 3:
            target["predicted"], types[f"p{i}"] = f"p{i}", kinds[i % 4 + 1 if i < 15 else 0]
        if i % 3 == 0 or i == 17:
            target["score"], types[f"s{i}"] = f"s{i}", "single" if i % 2 else "double"
        if i in (3, 18):
            target["threshold"] = 0.7

    def cell(name, kind):
        if name.startswith("s"):
            return chance.choice([0.1, 0.1, 0.1, 0.1, 0.5, 0.7, 0.9] * 5 + [None])
        return chance.choice(chance.choices(_FLAGS[kind], [6, 30, 1])[0])

    def row(columns, **fixed):
        return [fixed.get(name, cell(name, kind)) for name, kind in columns.items()]

    bad_answers, bad_truths = {1: {"p4": 2}, 3: {"p7": "yés"}}, {4: {"y17": 0.5}}
    rows = [(i, noon(28 + i % 3), *row(types, **bad_answers.get(i, {}))) for i in range(45)]
    labels = [(i, _later(at, i % 3), *row(truths, **bad_truths.get(i, {}))) for i, at, *_ in rows if i % 6]
    settings = {
        "columns": {"time": "ts", "id": "id"},
        "labels": {"id": "id", "time": "came"},
        "targets": targets,
        "sampled_by": ["predicted"],
        "label_delay_days": 2,
    }
    return Log(
        Table({"id": "integer", "ts": "timestamp"} | types, rows),
        settings,
        Table({"id": "integer", "came": "instant"} | truths, labels),
        rows={"counted": 34, "unlabelled": 8, "tag": 3},
    )


def _later(time, days):
    return min(time + timedelta(days), noon(31)).replace(tzinfo=UTC)


TASK_LOGS = {
    "ranked_classes": _class_scores(),
    "abstentions": _abstentions(),
    "tag_lists": _tag_lists(),
    "tags_in_text": _tags_in_text(),
    "targets": _targets(),
}
