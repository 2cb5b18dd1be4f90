"""The record of past reports, and of their findings."""

import json
from collections.abc import Mapping
from datetime import date
from typing import Any

from baserate.store.connection import Store

# A finding's fields, in the order of the table's columns.
_FIELDS = (
    "kind", "level", "status", "since", "source", "model", "segment", "value", "period", "class_", "metric",
    "headline", "evidence", "next_step",
)  # fmt: skip


def next_run(store: Store) -> int:
    """The number that the next run gets."""
    return int(store.rows("reports.next_run")[0][0])


def previous_date(store: Store, tonight: date) -> date | None:
    """The date of the latest report before this one."""
    return next((day for day, *_ in store.rows("reports.nights") if day < tonight), None)


def previous_findings(store: Store, tonight: date) -> list[dict[str, Any]]:
    """The fields of each finding in the report for the latest earlier date."""
    rows = store.rows("reports.previous_findings", date=tonight)
    return [
        dict(zip(_FIELDS, fields, strict=True), details=json.loads(details), target=target)
        for *fields, details, target in rows
    ]


def save_report(
    store: Store, tonight: date, level: str, headline: str, findings: Mapping[str, Mapping[str, Any]]
) -> None:
    """Records a report, in place of any for its date. `findings` has their fields by id, worst first."""
    store.run("reports.forget_report", date=tonight)
    store.insert("reports", [(tonight, level, headline)])
    store.insert(
        "findings",
        [
            (
                tonight,
                place,
                key,
                *(fields[name] for name in _FIELDS),
                json.dumps(fields["details"]),
                fields["target"],
            )
            for place, (key, fields) in enumerate(findings.items())
        ],
    )
