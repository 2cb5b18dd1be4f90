"""Builds `SourceCounts` in memory, so that the test of a rule needs no files and no store.

    a = assessed(matrix(1, SOUND) + matrix(2, BLIND, region="east"), goal={"recall": 0.9})
    assert kinds(findings_of(a)) == [...]

A log is a list of dicts, or a DataFrame. Each entry has a `day` number, `actual` (None for no label) and
`predicted`. It may have `model`, `n`, `weight` (of each row), `score`, `version`, `reference`, `assumed`,
`label_age` (in days; None with `assumed`), `fp_cost` and `fn_cost`. Any other column is a crossed segment.
"""

import pandas as pd

from baserate.config.alerts import AlertSettings
from baserate.config.columns import Columns
from baserate.config.objectives import Objectives
from baserate.data.row_totals import Outcome
from baserate.data.source_counts import SUMS, SourceCounts, SourceInfo
from baserate.data.window import Window
from baserate.judge.assessment import assess, assess_each
from baserate.judge.rules import findings_of
from baserate.measure.metrics.scores import histograms
from baserate.measure.score_days import summaries
from support import day

_SHARED = ["day", "model", "actual", "predicted", *SUMS, "volume", "volume_squares"]
_COSTS = ["fp_cost", "fn_cost"]
_NOT_SEGMENTS = {*_SHARED, *_COSTS, "score", "version", "reference", "assumed", "label_age"}


def matrix(number, cells, labels=("1", "0"), **columns):
    """One day's entries for (tp, fp, fn, tn)."""
    yes, no = labels
    outcomes = zip([(yes, yes), (no, yes), (yes, no), (no, no)], cells, strict=True)
    return [{"day": number, "actual": y, "predicted": p, "n": n, **columns} for (y, p), n in outcomes if n]


def counts_of(log, night=None, *, window_days=28, delay=0, source=None, separate=(), **fields):
    """The counts for the report on day `night`, by default the log's last.

    `source` has fields of `SourceInfo`, and `fields` any of `SourceCounts`. `separate` names segments.
    """
    table = _table(pd.DataFrame(log))
    crossed = [name for name in table if name not in {*_NOT_SEGMENTS, *separate}]
    roles = {"time": "day", "actual": "actual", "predicted": "predicted"}
    roles |= {name: name for name in ("score", "version") if name in table}
    if "reference" in table:
        roles["predicted"] = {model: model for model in table["model"].unique()}
    columns = Columns(**roles, segments=crossed, separate_segments=list(separate))
    days = sorted(set(table["day"].dt.date))
    tonight = days[-1] if night is None else day(night)
    shared = table[[*_SHARED, *table.columns.intersection(_COSTS)]]
    tables = {"slices": _by_segment(shared, table, [*columns.crossed, *separate])}
    if crossed:
        tables["cells"] = shared.assign(**{f"value_{i}": table[name] for i, name in enumerate(crossed)})
    if "score" in table:
        score, weight = table["score"], table["weight"]
        tables["scores"] = shared.assign(
            edge=score, score_sum=weight * score, score_squares=weight * score**2
        )
        keys, by_day = histograms(tables["scores"], ["day", "model"], "1")
        tables["score_days"] = keys.assign(**summaries(by_day)).astype({"day": table["day"].dtype})
        flagged = table["n"] * (table["predicted"] == "1")
        tables["decisions"] = table[["day", "model"]].assign(
            edge=score, flagged=flagged, passed=table["n"] - flagged
        )
    if "reference" in table:
        tables["pairs"] = shared.assign(reference=table["reference"]).dropna(subset="reference")
    if "assumed" in table:
        tables["assumed"] = shared[table["assumed"].eq(True)]
    if "version" in table:
        tables["versions"] = _by_segment(shared.assign(version=table["version"]), table, crossed)
    if "label_age" in table:
        tables |= _by_age(shared, table)
    known = {"name": "s", "columns": columns, "positive": "1", "label_delay_days": delay}
    given = {
        "source": SourceInfo(**known | (source or {})),
        "window": _window(days, tonight, delay, window_days),
        "nightly": True,
        "thresholds": dict.fromkeys(days),
        "outcomes": _outcomes(table),
    }
    return SourceCounts(**given | tables | fields)


def assessed(log, night=None, **options):
    """The assessment of a log. `options` are the config's objectives and alerts, and those of `counts_of`."""
    settings = _take_settings(options)
    return assess(counts_of(log, night, **options), *settings)[0]


def each_night(log, *, window_days=28, delay=0, **options):
    """The assessment of every night from day 1 to the log's last, by the day's number."""
    settings = _take_settings(options)
    counts = counts_of(log, window_days=window_days, delay=delay, **options)
    numbers = range(1, (counts.window.date - day(0)).days + 1)
    windows = [_window(counts.thresholds, day(number), delay, window_days) for number in numbers]
    return dict(zip(numbers, assess_each(counts, windows, *settings), strict=True))


def found(a, kind=None):
    """What all the rules find, or only one kind of it."""
    return [finding for finding in findings_of(a) if kind in (None, finding.kind)]


def followed(nights):
    """Each night's findings, with their status against the night before."""
    told, findings = {}, []
    for number, a in nights.items():
        told[number] = findings = findings_of(a, findings)
    return told


def news(nights):
    """(night, kind, level, status) of each alert and warning that opened or closed."""
    return [
        (number, each.kind, each.level, each.status)
        for number, findings in followed(nights).items()
        for each in findings
        if each.level != "note" and each.status != "ongoing"
    ]


def _table(log):
    log = log.assign(
        **{name: default for name, default in (("model", "m"), ("n", 1), ("weight", 1)) if name not in log}
    )
    classes = log.columns.intersection(["actual", "predicted", "reference"])
    of_classes = pd.CategoricalDtype(sorted(set(log[classes].stack().dropna())))
    return log.astype(dict.fromkeys(classes, of_classes)).assign(
        day=pd.Timestamp(day(0)) + pd.to_timedelta(log["day"], "D"),
        n=log["n"] * 1.0,
        weight=log["n"] * log["weight"] * 1.0,
        weight_squares=log["n"] * log["weight"] ** 2.0,
        volume=lambda table: table["weight"],
        volume_squares=lambda table: table["weight_squares"],
    )


def _by_age(shared, table):
    ages = shared[_SHARED].assign(label_age=table["label_age"].astype(float), version=None, is_undated=False)
    assumed = table["actual"][table["actual"].notna() & ages["label_age"].isna()]
    came = (table["day"] + pd.to_timedelta(ages["label_age"], "D")).dropna()
    missing = pd.Series(next(iter(assumed), None), ages.index, table["actual"].dtype)
    return {"ages": ages.assign(actual_until_then=missing), "label_feed": sorted(set(came.dt.date))}


def _by_segment(shared, table, segments):
    parts = [shared.assign(segment=name, value=name and table[name]) for name in (None, *segments)]
    return pd.concat(parts, ignore_index=True).astype(
        dict.fromkeys(["model", "segment", "value"], "category")
    )


def _outcomes(table):
    outcome = table["actual"].notna().map({True: "counted", False: "unlabelled"})
    rows = table.groupby([table["day"].dt.date, "model", outcome])["n"].sum()
    return [Outcome(*key, None, int(n), 0) for key, n in rows.items()]


def _window(days, tonight, delay, length):
    return Window.of(days, tonight, tonight - pd.Timedelta(days=delay), length)


def _take_settings(options):
    groups = (Objectives, AlertSettings)
    return [
        group(**{key: options.pop(key) for key in group.model_fields if key in options}) for group in groups
    ]
