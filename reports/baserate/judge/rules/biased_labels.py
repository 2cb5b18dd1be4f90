"""The finding that a model's labelled rows are a biased sample, or leave some of its figures unknown."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from baserate import formatting as fmt
from baserate.config.sampling import PREDICTED, SCORE
from baserate.judge.assessment import Assessment
from baserate.judge.finding import Finding, Sentences
from baserate.judge.rules.registry import recheck, rule
from baserate.judge.sampling.bias import Bias, Cause, LabelShare
from baserate.judge.sampling.evenness import watched_metrics
from baserate.measure.slices import METRICS

_WITHHELD = (
    "Verdicts, goals, regressions, comparisons and threshold advice that need these labels are withheld."
)
_LARGE_SHARE = 0.02  # of the rows or the labels, for a stratum to be named as the most or least labelled


@rule(kinds=["biased_labels"])
def biased_labels(a: Assessment) -> Iterator[Finding]:
    """Each model whose labels depend on its predictions, scores or segments, and are not corrected for it."""
    for model, bias in a.biases.items():
        if bias.is_inherited:
            continue
        wording = _Wording(a, model, bias)
        headline, evidence, next_step = wording.sentences()
        yield Finding(
            kind="biased_labels",
            level="warning",
            source=a.source.name,
            model=model,
            headline=headline,
            evidence=evidence,
            next_step=next_step,
            details={
                "coverage": [each._asdict() for each in [*bias.by_prediction, *_ends(bias.by_cause)]],
                "sampled_by": wording.sampled_by,
                "unmeasurable": wording.unknown,
            },
        )


@recheck(kinds=["biased_labels"])
def still_uneven(a: Assessment, earlier: Finding) -> Finding | None:
    """It is over once a correction moves no figure by half of what it must to open."""
    if earlier.model not in a.slight_biases:
        return None
    return replace(
        earlier,
        headline=f"{fmt.possessive(earlier.model)} labels are still a slightly biased sample.",
        evidence="A correction would now move its figures by 1 to 2 points, so nothing is withheld.",
    )


@dataclass(frozen=True)
class _Wording:
    """Describes one model's bias."""

    a: Assessment
    model: str
    bias: Bias

    @property
    def unknown(self) -> list[str]:
        """The main metrics that cannot be measured."""
        names = (
            watched_metrics(self.a.metric_settings) if self.bias.is_unmeasurable or self.bias.follows else ()
        )
        return [name for name in names if name not in self.bias.estimates]

    @property
    def sampled_by(self) -> list[str]:
        """The setting that would correct the bias."""
        cause = self.bias.cause
        more = [cause.name or SCORE] if cause and cause.kind != "model" else []
        return list(dict.fromkeys([PREDICTED, *self.a.source.sampled_by, *more]))

    def sentences(self) -> Sentences:
        """The finding's words."""
        if self.bias.follows:
            return self._following(fmt.name(self.bias.follows))
        return self._unmeasurable() if self.bias.is_unmeasurable else self._correctable()

    def _following(self, decider: str) -> Sentences:
        """For a model whose labels another one decides."""
        whose = fmt.possessive(decider)
        columns = f"Give each model a column of its own, with {whose} first, and {self._setting()}."
        return Sentences(
            f"{fmt.name(self.model)} cannot be judged: {decider} decides which of its rows get a label.",
            f"The two have the same labels, and the counts cannot correct for that. {_WITHHELD}",
            f"List {whose} column first." if self.a.source.columns.models else columns,
        )

    def _correctable(self) -> Sentences:
        """For a bias that `sampled_by` would correct. It names the first figure that moves."""
        name, label, seen, estimate = self.bias.most_telling(self.a.metric_settings)
        metric = METRICS[name]
        figure = metric.in_sentence + (f" of {fmt.label(label)}" if label else "")
        figure += " of rows with any tag" if self.a.source.is_of_all_tags and not label else ""
        basis = "with the weights as they are" if self.a.source.is_sampled else "on the labelled rows"
        return Sentences(
            f"{fmt.possessive(self.model)} labels are a biased sample: its {figure} may be "
            f"{fmt.percent(estimate.value, 0)}, not {fmt.percent(seen, 0)}.",
            f"{self._shares()} Its {figure} is about {metric.show(estimate.value)} "
            f"({metric.show_interval(estimate)}) once that is corrected, and {metric.show(seen)} {basis}. "
            f"{_WITHHELD}",
            self._fix(),
        )

    def _unmeasurable(self) -> Sentences:
        """For rows that never get a label. It names what cannot be measured, and gives what can."""
        titles = [METRICS[name].in_sentence for name in self.unknown]
        unknown = f"So {fmt.listing(titles)} cannot be measured. {_WITHHELD}"
        rows, strata = self._without_labels()
        return Sentences(
            f"{fmt.possessive(self.model)} {titles[0]} cannot be measured: {rows} get no label.",
            " ".join(filter(None, [self._shares(), strata, unknown, *self._known()])),
            self._holdout(),
        )

    def _shares(self) -> str:
        """How many rows have a label on each side, and in the strata that differ most."""

        def shares(strata: Sequence[LabelShare]) -> str:
            return ", and ".join(
                f"{fmt.percent(each.labelled / each.rows)} of {self._rows(each)} "
                f"({fmt.count(each.labelled)} of {fmt.count(each.rows)})"
                for each in _ends(strata)
            )

        finer = f" They cover {shares(self.bias.by_cause)}." if self.bias.by_cause else ""
        return f"Labels cover {shares(self.bias.by_prediction)}.{finer}"

    def _rows(self, stratum: LabelShare) -> str:
        """As in: passed rows that score 0.05 to 0.2."""
        cause, rows = self.bias.cause, self._predicted(stratum.predicted)
        if cause is None or stratum in self.bias.by_prediction:
            return rows
        if cause.kind == "model":
            return f"{rows} that {fmt.name(cause.name)} predicts as {fmt.label(stratum.part)}"
        if cause.kind == SCORE:
            return f"{rows} that score {stratum.part}"
        return f"{rows} in {fmt.place(cause.name, stratum.part)}"

    def _predicted(self, label: str) -> str:
        positive = self.a.source.positive
        if positive is None or len(self.bias.by_prediction) > 2:
            return f"rows predicted {fmt.label(label)}"
        return "flagged rows" if label == positive else "passed rows"

    def _without_labels(self) -> tuple[str, str]:
        """The rows that get no label; and for a declared sample, a sentence on their strata and days."""
        bias, lacking = self.bias, self.bias.corrected.unmeasured.predicted
        if never := [each for each in [*bias.by_prediction, *bias.by_cause] if each.is_never_labelled]:
            largest = max(never, key=lambda each: each.rows)
            if bias.cause and bias.cause.kind == "segment" and len(lacking) == len(bias.by_prediction):
                return f"rows in {fmt.place(bias.cause.name, largest.part)}", ""
            return self._rows(largest), ""
        rows = self._predicted(lacking[0])
        strata = [
            each
            for each in self.a.counts.unmeasured_strata
            if (each.model, each.predicted) == (self.model, lacking[0]) and each.day in self.a.window.days
        ]
        names = fmt.listing(dict.fromkeys(fmt.quoted(each.name) for each in strata if each.name), 3)
        which = f" with {names}" if names else ""
        when = f", on {fmt.days(strata[0].day, strata[-1].day)}" if strata and self.a.source.dated else ""
        return f"some {rows}", f"No label stands for the {rows}{which}{when}."

    def _known(self) -> Iterator[str]:
        estimates, positive = self.bias.estimates, fmt.label(self.a.source.positive)
        if precision := estimates.get("precision"):
            interval = METRICS["precision"].show_interval(precision)
            yield f"Precision can be measured: it is {fmt.percent(precision.value)} ({interval})."
        if npv := estimates.get("npv"):
            value, low, high = (fmt.percent(1 - each, 2) for each in (npv.value, npv.high, npv.low))
            yield f"What it passes can be measured: {value} of those rows are {positive} ({low} to {high})."

    def _fix(self) -> str:
        cause, source = self.bias.cause, self.a.source
        if cause and cause.kind == "model" and cause.name != source.columns.models[0]:
            return (
                f"If {fmt.name(cause.name)} decides what gets a label, list it first, and {self._setting()}."
            )
        if source.sampled_by and {*self.sampled_by} == {PREDICTED, *source.sampled_by}:
            run = self.a.counts.run
            if run and (old := sorted({*run.under_old_settings} & {*self.a.window.days})):
                return (
                    f"Days up to {fmt.day(old[-1])} were counted without today's strata, and their rows are "
                    "gone. This should end when they leave the window."
                )
            cut = " Or if one cut on the score decides, `derive` a segment from it, and add that."
            return (
                "The labels are not random even within `sampled_by`. Let `baserate sample` pick the rows."
                + cut * (cause == Cause(SCORE))
            )
        slow = " If they are only slow to come, set `label_delay_days`." if self.a.counts.nightly else ""
        return f"If the labels were picked at random within each of these groups, {self._setting()}.{slow}"

    def _holdout(self) -> str:
        if self.bias.has_only_positives:
            positive = fmt.label(self.a.source.positive)
            return f"Every label is {positive}. If no label means the opposite, say so with `labels.missing`."
        picks = "" if self.a.source.sampled_by else f"{self._setting()}, and "
        is_a_segment = self.bias.cause is not None and self.bias.cause.kind == "segment"
        return (
            f"Label a small random holdout of those rows, such as 1%: {picks}`baserate sample` picks one. If "
            "acting on a row is what prevents its label, let the holdout through."
        ) + (" Or leave those rows out with `where`." if is_a_segment else "")

    def _setting(self) -> str:
        names = [fmt.name(each) for each in self.sampled_by]
        needs_confidence = SCORE in self.sampled_by and not self.a.source.columns.scored
        first = "give the highest score as `confidence`, and " * needs_confidence
        if self.a.counts.nightly:
            return f"{first}set `sampled_by: [{', '.join(names)}]`"
        return f"{first}add `{' '.join(f'--sampled-by {shlex.quote(each)}' for each in names)}`"


def _ends(strata: Sequence[LabelShare]) -> list[LabelShare]:
    """The most and the least often labelled of the strata that are not tiny."""
    rows, labels = sum(each.rows for each in strata), sum(each.labelled for each in strata)
    large = [
        each
        for each in strata
        if each.rows > _LARGE_SHARE * rows or each.labelled > _LARGE_SHARE * labels or each.is_never_labelled
    ]
    ranked = sorted(
        large if len(large) > 1 else strata, key=lambda each: (-each.labelled / each.rows, each.rows)
    )
    return ranked if len(ranked) < 2 else [ranked[0], ranked[-1]]
