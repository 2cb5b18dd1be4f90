"""Fingerprints of rows, by which they are found again after their files were compressed, merged or split.

A fingerprint is a hash of a row's *key*, which is its id or else its time, followed by a hash of its content.
The counting query notes the first and last key of each cell, so no row is hashed until one is looked for.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import date
from typing import NamedTuple

from baserate import resources
from baserate.count.counted import Counted
from baserate.count.plan import Plan
from baserate.sources.files.changes.cursor import Share
from baserate.sources.files.file_sets.labels import LabelledLog

CHECKSUM_MODULUS = 2**32
_KEY_LENGTH = 8
_KEPT = 6  # for each file and day


class Sighting(NamedTuple):
    """The rows of one file that have the key of a fingerprint that was looked for, and the same content."""

    path: str
    day: date | None  # None in a label file
    fingerprint: str  # their own
    n: int


def key_of(fingerprint: str) -> str:
    """The part of a fingerprint that stands for the id or the time."""
    return fingerprint[:_KEY_LENGTH]


def shares_by_day(counted: Counted, paths: Sequence[str], of_labels: bool) -> dict[date, list[Share]]:
    """What each of the log's files, or each label file, gave to each day. `paths` are in order."""
    plan, shares = counted.plan, defaultdict(list)
    rows = counted.fetch(
        "files/fingerprints.shares",
        file="label_file" if of_labels else "file",
        grouping="label_files" if of_labels else "cells",
        columns=list(_content(plan, of_labels)),
        cell=["model", "actual", "predicted", "problem", *plan.segments],
        most=_KEPT,
        modulus=CHECKSUM_MODULUS,
    )
    for file, day, *fields in rows:
        shares[day].append(Share(paths[file], *fields))
    return dict(shares)


def look_for(
    wanted: Collection[str],
    days: Collection[date],
    plan: Plan,
    opened: LabelledLog,
    paths: Sequence[str],
    of_labels: bool,
) -> list[Sighting]:
    """Where the keys of these fingerprints occur: in the label files, or else in the log on these days."""

    def query() -> str:
        rows = opened.label_rows() if of_labels else opened.log_rows()
        assert rows
        return resources.named_sql(
            "files/fingerprints.sightings",
            rows=rows.sql,
            key="id" if plan.columns.id else "moment",
            columns=list(_content(plan, of_labels).values()),
            wanted=sorted(set(map(key_of, wanted))),
            days=[] if of_labels else sorted(days),
        )

    return [Sighting(paths[file], *rest) for file, *rest in opened.fetch(query)]


def _content(plan: Plan, of_labels: bool) -> dict[str, str]:
    """The roles that reach the counts as the file spells them, by their columns there."""
    if of_labels:
        return {"actual": "actual"}
    roles = {name: name for name in ("model", "actual", *plan.segments) if plan.has(name)}
    return roles | ({"predicted": "predicted_0"} if isinstance(plan.columns.predicted, str) else {})
