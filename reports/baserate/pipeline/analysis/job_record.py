"""Reads what the nightly job reported, for the index and for a review."""

from datetime import date

from baserate.data.spans import JobRecord, Reported, Stage
from baserate.judge.spans import spans_of
from baserate.store.connection import Store


def job_record(store: Store, last: date) -> JobRecord:
    """Every stored night, and each alert and warning as it stood on the night of `last`."""
    nights = sorted(Reported(*row) for row in store.rows("reports.nights"))
    return JobRecord(nights, spans_of(Stage(*row) for row in store.rows("reports.stages", last=last)))
