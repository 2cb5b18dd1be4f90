"""One source's part of a review: which days of the period count, and the section on them."""

from dataclasses import dataclass, replace
from datetime import date

from baserate.config.model import Source
from baserate.config.yaml_text import VARIABLE
from baserate.count.plan import Plan
from baserate.data.caveat import Caveat
from baserate.data.period_days import PeriodDays
from baserate.data.window import Window
from baserate.pipeline.analysis import analyse, daily_metrics
from baserate.pipeline.analysis.stored_source import StoredSource
from baserate.pipeline.updated import Updated
from baserate.present.contents.report import Section
from baserate.store import set_aside
from baserate.store.connection import Store
from baserate.store.labels.relabel import vocabulary_of
from baserate.store.review import cut_after
from baserate.store.settings import counting_settings, fingerprint, origin


@dataclass(frozen=True)
class SourcePeriod:
    """A source as the last run left it, with what became of each day of a period."""

    stored: StoredSource
    coverage: PeriodDays
    ready: list[date]  # every stored day that a review could cover
    last_run: date  # the date that it was for

    @classmethod
    def load(cls, store: Store, plan: Plan, source: Source, first: date, last: date) -> "SourcePeriod":
        """For the days from `first` to `last`. A day is mature if it was so at the last run."""
        stored = StoredSource.load(store, plan, source)
        last_run = stored.state.newest_date or max(stored.days, default=last)
        mature = stored.window(last_run, 1).mature_through
        incomplete = set_aside.incomplete_days(store, plan.name)
        coverage = PeriodDays.of((first, last), stored.days, incomplete, mature, last_run)
        return cls(stored, coverage, [day for day in stored.days if day <= mature], last_run)

    def section(self) -> Section:
        """Judges the covered days as one window. It deletes the later days, so the store must be a copy."""
        store, plan, days = self.stored.store, self.stored.plan, self.coverage.covered
        if not days:
            caveat = Caveat(None, "Not covered", f"no day of {plan.name} is covered")
            return Section(plan.name, [], caveats=[caveat])
        # Today's threshold may be from after the period.
        if (then := self.stored.days[days[-1]].threshold) is not None:
            plan = plan.with_threshold(then)
        cut_after(store, plan.name, days[0], days[-1])
        source = self._with_positive_known()
        with store.transaction():
            stored = StoredSource.matured(store, plan, source, self.last_run)
            if source.has_any_score:  # the daily scores may be from other settings, or an older release
                daily_metrics.refresh(stored, self.stored.state.mature_through)
        faults = [
            replace(fault, days=own)
            for fault in set_aside.load(store, plan.name).values()
            if (own := fault.days.intersection(self.coverage.set_aside))
        ]
        window = Window.of(stored.days, days[-1], days[-1], (days[-1] - days[0]).days + 1)
        return analyse.period_section(stored, window, Updated(set_aside=faults))

    def _with_positive_known(self) -> Source:
        """The settings, with the positive class among `classes` if its first case came after the period."""
        stored, source = self.stored, self.stored.source
        left = vocabulary_of(stored.store, stored.plan, source, stored.state)
        positive = source.positive or stored.state.positive
        if (
            positive is None
            or source.classes
            or source.has_tags
            or left.name_of(positive)
            or left.answer_of(positive)
        ):
            return source
        return source.model_copy(update={"positive": positive, "classes": [*left.names.values(), positive]})

    @property
    def lacks_variables(self) -> bool:
        """Whether a setting that decides the counts has a ${NAME} that is not set."""
        log, labels = self.stored.source, self.stored.source.labels
        texts = [log.where, log.table, log.query, *log.derived.values()]
        texts += [labels.table, labels.query, labels.missing_where] if labels else []
        return any(VARIABLE.search(text) for text in texts if text)

    @property
    def under_other_settings(self) -> list[date]:
        """The covered days that were counted under other settings than today's.

        If it `lacks_variables`, the last run's settings stand for today's.
        """
        plan, state, days = self.stored.plan, self.stored.state, self.coverage.covered
        url = plan.database_url.rpartition("@")[2]
        if state.read_from not in ("", origin(plan)) and not VARIABLE.search(url):
            return list(days)
        used = {day: self.stored.days[day].settings for day in days}
        if self.lacks_variables:
            return [day for day in days if fingerprint(used[day], plan.log.start) != state.counted_under]
        today = counting_settings(plan)
        return [day for day in days if used[day] != today]
