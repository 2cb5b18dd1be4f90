"""Runs the real nightly job on one source, and reads its store."""

import json
from datetime import date, datetime, timedelta

import duckdb

import baserate


def day(number):
    """Day 1 is 1 March 2026."""
    return date(2026, 2, 28) + timedelta(number)


def noon(number):
    return datetime.combine(day(number), datetime.min.time()) + timedelta(hours=12)


class Nights:
    def __init__(self, folder, timezone="UTC", **source):
        folder.mkdir(exist_ok=True)
        self.folder, self.config, self.timezone, self.source = (
            folder,
            folder / "config.yaml",
            timezone,
            source,
        )
        self.change()

    def change(self, **settings):
        self.source |= settings
        config = {"timezone": self.timezone, "sources": {"s": self.source}}
        self.config.write_text(json.dumps(config, ensure_ascii=False), encoding="utf-8")

    def run(self, when, since=None):
        when = day(when) if isinstance(when, int) else when
        return baserate.run(self.config, date=when, since=since and day(since)).to_dict()

    def sql(self, query):
        with duckdb.connect(self.folder / "baserate.duckdb", read_only=True) as store:
            return store.execute(query).fetchall()

    def by_day(self, figure="n"):
        """A sum from the stored counts, by the day's number."""
        rows = self.sql(f"select day, sum({figure}) from s_counts group by day")
        return {(when - day(0)).days: total for when, total in rows}
