"""`Assessment`: all that is measured and tested of one source on one night."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import cached_property

import pandas as pd

from baserate.config.alerts import AlertSettings
from baserate.config.objectives import Objectives
from baserate.data.figures import Figure
from baserate.data.forecasts import Outlook
from baserate.data.keys import NO_ANSWER
from baserate.data.row_totals import RowTotals
from baserate.data.segments import Gap, WeakSpot
from baserate.data.source_counts import SourceCounts, SourceInfo
from baserate.data.window import Window
from baserate.judge import unknown_answers
from baserate.judge.accuracy.goals import slices_meeting_goals
from baserate.judge.accuracy.verdict import RuledOut, Verdicts
from baserate.judge.compare.comparison import Comparison
from baserate.judge.early.delay import Lateness
from baserate.judge.early.outlook import outlooks
from baserate.judge.history import History
from baserate.judge.nights import Nights
from baserate.judge.sampling import more_labels, search
from baserate.judge.sampling.bias import Bias
from baserate.judge.sampling.evenness import LEAST_MOVE
from baserate.judge.scoring import Scoring
from baserate.judge.segments import gaps
from baserate.judge.segments.rates import Rate
from baserate.judge.targets import problems
from baserate.judge.thresholds.policy import Policy, policy
from baserate.judge.thresholds.scores import ModelScores
from baserate.measure import tables
from baserate.measure.arrays import Flags
from baserate.measure.periods import PeriodSlices
from baserate.measure.slices import METRICS, Metric, MetricSettings
from baserate.measure.unlabelled import Unlabelled, unlabelled_rows

_WEEK = timedelta(7)  # a change may first be seen up to this long after its accepted day


@dataclass(frozen=True)
class Assessment:
    """One source, or one of its tags, on one night. Each part is computed on first use.

    The rules read it, and the report is built from it.
    """

    counts: SourceCounts
    batch: Nights  # the nights that this one is measured with
    number: int  # its own among them
    inherited: Mapping[str, Bias] = field(default_factory=dict)  # for a tag, the `biases` of its whole rows

    @property
    def history(self) -> History:
        """What is worked out from the source's whole past."""
        return self.batch.history

    @property
    def objectives(self) -> Objectives:
        """What the source's owner wants from its models."""
        return self.history.objectives

    @property
    def alerts(self) -> AlertSettings:
        """Which findings the owner wants to hear of."""
        return self.history.alerts

    @property
    def source(self) -> SourceInfo:
        """What the counts mean."""
        return self.counts.source

    @property
    def window(self) -> Window:
        """The days that are assessed."""
        return self.counts.window

    @cached_property
    def metric_settings(self) -> MetricSettings:
        """The settings that this source's metrics are computed with."""
        never = {
            model: predictions
            for model, found in self.biases.items()
            if (predictions := {each.predicted for each in found.by_prediction if each.is_never_labelled})
        }
        return replace(self.batch.settings, never_labelled=never)

    @cached_property
    def biases(self) -> dict[str, Bias]:
        """The models whose labels in the window are a biased sample. What rests on those is not judged."""
        return {**self._biases(LEAST_MOVE), **self.inherited}

    @cached_property
    def slight_biases(self) -> Collection[str]:
        """The models whose labels would be a biased sample at half the limit."""
        return self._biases(LEAST_MOVE / 2)

    @property
    def is_estimated(self) -> bool:
        """Whether the window's counts are scaled up from a sample of labels."""
        return self.source.is_sampled and self.row_totals.rows["unlabelled"] > 0

    @cached_property
    def window_counts(self) -> pd.DataFrame:
        """`counts.slices` over the window."""
        return self._in_window(self.counts.slices)

    @cached_property
    def window_measured(self) -> pd.DataFrame:
        """`counts.measured` over the window."""
        return self.window_counts if self.counts.all_slices is None else self._in_window(self.counts.measured)

    @cached_property
    def unknown_in_window(self) -> set[str]:
        """The models that gave many unknown answers. Their accuracy gets no verdict."""
        return self._with_unknown_answers(self.window.first, unknown_answers.LEAST_SHARE)

    @cached_property
    def unknown_on_last_day(self) -> set[str]:
        """Those that did on the last day, as after a change of prompt."""
        return self._with_unknown_answers(self.window.last, unknown_answers.LEAST_SHARE_OF_A_DAY)

    @cached_property
    def row_totals(self) -> RowTotals:
        """What became of the rows that were read."""
        run = self.counts.run
        return RowTotals.of(self.history.outcomes(self.window), self.window, run.undated if run else {})

    @property
    def slices(self) -> PeriodSlices:
        """Every slice over each period."""
        nights, number = self._nights
        return nights.slices[number]

    @property
    def models(self) -> dict[str, int]:
        """The models that have labelled rows in the window, each with its number in `slices`."""
        return self.slices.models

    @cached_property
    def verdicts(self) -> Verdicts:
        """The verdict on the accuracy of each of the `slices`."""
        slices = self.slices
        is_weightless = slices.matrices.all.weight == 0
        withheld = slices.lacks_labels() | slices.in_period("provisional") | is_weightless
        withheld |= self.source.is_of_all_tags
        for model, found in self.biases.items():
            is_unfair = slices.is_whole | (slices.keys["segment"].to_numpy() != found.fair_segment)
            withheld |= (slices.keys["model"].to_numpy() == model) & is_unfair
        if self.unknown_in_window:
            withheld |= slices.keys["model"].isin(self.unknown_in_window).to_numpy()
        biased = (model for model, day in self.history.biased_days.pairs if day == self.window.last)
        if last_day := self.unknown_on_last_day.union(biased):
            withheld |= slices.in_period("day") & slices.keys["model"].isin(last_day).to_numpy()
        return self._nights[0].verdicts.part(slices.slices, slices.entries, withheld)

    @property
    def has_sure_verdict(self) -> Flags:
        """Which of the `verdicts` survive a correction for the number of slices."""
        return self._nights[0].has_sure_verdict[self.slices.slices]

    @cached_property
    def ruled_out(self) -> RuledOut:
        """The verdicts that there is strong evidence against."""
        return self._nights[0].ruled_out.part(self.slices.slices, self.slices.entries)

    @cached_property
    def meets_goals(self) -> Flags:
        """Which of the `slices` meet goals that a model which ignored rare classes could not."""
        return slices_meeting_goals(self.slices, self.objectives, self.value)

    @property
    def lead_metric(self) -> Metric:
        """The metric by which models and segment values are ranked and compared."""
        nights, number = self._nights
        return nights.lead_metrics[number]

    @cached_property
    def scoring(self) -> Scoring:
        """What the models' scores give, of whichever kind they are."""
        return Scoring(self.counts, self.objectives, self._lacking_labels, self.biases.keys())

    @property
    def scores(self) -> dict[str, ModelScores]:
        """The scores for the positive class of each model that has them."""
        return self.scoring.positive

    def fair_scores(self, model: str) -> ModelScores | None:
        """A model's `scores`, if they may be judged."""
        return self.scores.get(model) if self.is_fair(model) else None

    def policy(self, model: str) -> Policy | None:
        """The threshold advice from a model's `fair_scores`. A night that is only replayed gives none."""
        if model not in self._policies and not self.counts.is_replay and (scores := self.fair_scores(model)):
            self._policies[model] = policy(self.counts, model, scores)
        return self._policies.get(model)

    @cached_property
    def unlabelled(self) -> dict[str, Unlabelled]:
        """Each model's rows in the window that got no label. Empty without a positive class."""
        positive, assumed = self.source.positive, self.counts.assumed
        if positive is None or (assumed is None and not self.row_totals.rows["unlabelled"]):
            return {}
        return unlabelled_rows(
            self.window_counts, None if assumed is None else self._in_window(assumed), positive
        )

    @cached_property
    def weak_spots(self) -> list[WeakSpot]:
        """Each model's worst few, by the misses that they account for."""
        return [spot for spot in self.batch.weak_spots[self.number] if self.is_fair(spot.model)]

    @cached_property
    def outlooks(self) -> dict[str, Outlook]:
        """The estimates for each model's provisional days. No rule may read them."""
        if not self.window.provisional:
            return {}
        unfair = self._lacking_labels.union(self.biases)
        return outlooks(self.counts, unfair, bool(self.lateness and self.lateness.is_clear))

    @cached_property
    def lateness(self) -> Lateness | None:
        """What the labels that come after `label_delay_days` do, if any come."""
        return self.history.delays.on(self.window.date) if self.history.delays else None

    def rate(self, metric: str) -> Rate:
        """One of the `RATES` of each of the `slices`."""
        return self._nights[0].rate(metric).part(self.slices.slices)

    def gap(self, model: str, segment: str, metric: str, surest: bool = False) -> Gap | None:
        """The values of a segment that a model treats most differently, in one of the `RATES`."""
        lacks_class = self.source.positive is None and metric != "accuracy"
        if not self.is_fair(model, segment) or lacks_class or self.source.is_of_all_tags:
            return None
        return gaps.gap(self.slices, model, segment, metric, self.rate(metric), surest)

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """Each model against a reference model, then each version against the one before it."""
        nights, number = self._nights
        fair = (
            each
            for each in nights.comparisons[number]
            if self.is_fair(each.model) and (each.of_versions or self.is_fair(each.first))
        )
        return [replace(each, is_estimated=True) if self.is_estimated else each for each in fair]

    def accepts(self, model: str, began: date) -> bool:
        """Whether `accept_changes` covers a change in a whole model that was first seen on this day."""
        return any(
            change.model in (None, model)
            and change.segment is None
            and began - _WEEK < change.since <= self.window.date
            for change in self.alerts.accept_changes
        )

    def is_fair(self, model: str, segment: str | None = None) -> bool:
        """Whether a model's labels are a fair sample of its rows, or of each value of one segment."""
        return model not in self.biases or (
            segment is not None and segment == self.biases[model].fair_segment
        )

    def is_negative(self, label: str | None) -> bool:
        """Whether a class is the negative one of two, whose misses are the false alarms."""
        classes = self.counts.slices["actual"].cat.categories.difference([NO_ANSWER])
        return len(classes) == 2 and self.source.positive in classes and label != self.source.positive

    def labels_to_halve_recall(self, model: str) -> int | None:
        """How many more labels would halve the interval of a model's recall; None if no number would."""
        if (rows := self.unlabelled.get(model)) is None or self.source.is_of_all_tags:
            return None
        measured, i = (
            (self.biases[model].corrected, 0) if model in self.biases else (self.slices, self.models[model])
        )
        if measured.lacks_labels()[i] or (model in self.biases and not self.biases[model].estimates):
            return None
        return more_labels.to_halve_recall(measured.matrices.binary, i, rows.all_flagged, rows.all_passed)

    def figure(self, model: str, name: str) -> Figure:
        """Any metric of a whole model over the window. It is undefined if the source does not allow it."""
        if METRICS[name].is_of_scores:
            return self.scoring.figures(model).get(name, Figure())
        return self.slices[name].at(self.models[model]) if self.slices.has(name) else Figure()

    def value(self, model: str, name: str) -> float:
        """The value of a `figure`. For a metric of scores it is much quicker without the interval."""
        return (
            self.scoring.value(model, name) if METRICS[name].is_of_scores else self.figure(model, name).value
        )

    @cached_property
    def _lacking_labels(self) -> set[str]:
        """The models that have rows which no label stands for."""
        lacks_labels = self.slices.lacks_labels()
        return {model for model, i in self.models.items() if lacks_labels[i]}

    @cached_property
    def _policies(self) -> dict[str, Policy]:
        return {}

    @cached_property
    def _nights(self) -> tuple[Nights, int]:
        """The batch in which its slices are measured, and its number there.

        A night on which some rows never get a label needs settings of its own, so it is measured alone.
        """
        if not self.metric_settings.never_labelled:
            return self.batch, self.number
        return replace(self.batch, windows=[self.window], settings=self.metric_settings), 0

    def _biases(self, least_move: float) -> dict[str, Bias]:
        if not (self.row_totals.rows["unlabelled"] and self.batch.has_uneven_labels[self.number]):
            return {}
        return search.find(self.counts, self.batch.settings, least_move)

    def _with_unknown_answers(self, first: date, least_share: float) -> set[str]:
        if not (unknown := self.source.unknown_answers):
            return set()
        table = tables.between(self.window_counts, first, self.window.last)
        return {
            str(model) for (model,) in unknown_answers.having_many(table, ["model"], unknown, least_share)
        }

    def _in_window(self, table: pd.DataFrame) -> pd.DataFrame:
        return tables.between(table, self.window.first, self.window.last)


def assess(
    counts: SourceCounts, objectives: Objectives, alerts: AlertSettings | None = None
) -> list[Assessment]:
    """Assesses the window of `counts`: the source, and then each of its tags.

    The settings must call each class by the name that the counts use.
    """
    return list(assess_each(counts, [counts.window], objectives, alerts))


def assess_each(
    counts: SourceCounts,
    windows: Sequence[Window],
    objectives: Objectives,
    alerts: AlertSettings | None = None,
) -> Iterator[Assessment]:
    """Assesses several nights, oldest first, from counts that were read for all of them.

    A multi-label source's nights come once for its rows as wholes, and then once for each tag.
    """
    inherited: dict[date, dict[str, Bias]] = {}
    for problem in problems(counts, objectives, alerts or AlertSettings.model_validate({})):
        history = History(*problem, min(window.last for window in windows))
        for batch in Nights.in_batches(history, windows):
            for number, window in enumerate(batch.windows):
                a = Assessment(
                    replace(problem.counts, window=window), batch, number, inherited.get(window.date, {})
                )
                if a.source.is_of_all_tags:
                    inherited[window.date] = {
                        m: replace(each, is_inherited=True) for m, each in a.biases.items()
                    }
                yield a
