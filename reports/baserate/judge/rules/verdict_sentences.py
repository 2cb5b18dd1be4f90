"""What the reader is told for each verdict: a headline, the counts behind it, and what to look at next."""

from collections.abc import Callable

import numpy as np

from baserate import formatting as fmt
from baserate.judge.accuracy.conditions import ENOUGH_ROWS
from baserate.judge.accuracy.goals import has_sensitive_goal
from baserate.judge.assessment import Assessment
from baserate.judge.finding import Sentences
from baserate.measure.arrays import ratio


class Facts:
    """One slice's figures, and the class that its verdict is about, ready to go into sentences."""

    def __init__(self, a: Assessment, i: int, entry: int | None = None) -> None:
        """`entry` is the class to speak of, by default the one that tonight's verdict is about."""
        self._a, self._i = a, i
        key = a.slices.key(i)
        classes, entry = a.slices.matrices.classes, int(a.verdicts.worst_class[i]) if entry is None else entry
        self.model = fmt.name(key.model)
        self.where = key.where + (f" on {fmt.day(a.window.last)}" if a.slices.period(i) == "day" else "")
        self.is_whole = not self.where
        self.label = a.slices.label(entry)
        self.name = fmt.label(self.label)
        self.largest = fmt.label(a.slices.label(int(a.verdicts.largest_class[i])))
        self.support, self.hits = float(classes.support.weight[entry]), float(classes.tp.weight[entry])
        self.rows = fmt.plural(a.slices.matrices.all.rows[i], "audited row" if a.is_estimated else "row")
        self.true_classes = a.slices.count_true_classes(i)
        # The plain values: asking `a.slices` would work out every slice's intervals too.
        own = a.slices.classes_of(i)
        hits, support = classes.tp.weight[own], classes.support.weight[own]
        self.mean_recall = (
            float(np.mean(hits[support > 0] / support[support > 0])) if support.any() else np.nan
        )
        self.accuracy, self.baseline = (
            fmt.percent(float(ratio(each, support.sum()))) for each in (hits.sum(), support.max())
        )
        self.balanced = fmt.percent(self.mean_recall)

    @property
    def found(self) -> str:
        """As in: found 3 of 50 “fraud” cases (6%)."""
        share = f" ({fmt.percent(self.hits / self.support, 0)})" if self.hits and self.support else ""
        noun = f"{'answered ' * bool(self._a.source.tasks.abstain)}{self.name} case"
        cases = fmt.part_of(self.hits, self.support, self._a.is_estimated, noun)
        return f"found {cases}{share}"

    @property
    def mistaken_for(self) -> str:
        """Among many classes, the sentence that gives the class's commonest wrong answers; else empty."""
        mistakes = self._a.slices.commonest_mistakes(self._i, 2).get(self.label)
        if self.true_classes <= 2 or not mistakes:
            return ""
        answers = (f"{fmt.label(answer)} ({fmt.percent(share, 0)})" for answer, share in mistakes)
        return f" It most often mistook them for {fmt.listing(answers)}."

    @property
    def how_to_name(self) -> str:
        """For a whole model whose two classes are 0 and 1, the sentence that says how to name them."""
        is_unnamed = (
            self.is_whole
            and self.true_classes == 2
            and self.label in ("0", "1")
            and not self._a.source.target
        )
        return f" To give {self.name} a name, set `label_map`." if is_unnamed else ""

    @property
    def basis(self) -> str:
        """The end of a sentence whose counts are estimates; empty when they were counted."""
        return f", from {self.rows}" if self._a.is_estimated else ""

    @property
    def how_to_clear(self) -> str:
        """The sentence that ends the step of a warning that goals clear; empty for a part of a model."""
        objectives = self._a.objectives
        if not self.is_whole:
            return ""
        if has_sensitive_goal(objectives):
            return " The warning clears once it meets its goals."
        metric = "recall" if self.label == self._a.source.positive else "balanced accuracy"
        if objectives.goal or objectives.class_goals:
            return f" The warning clears once it meets its goals, if you add one on {metric}."
        return f" If this is good enough, set a `goal` on {metric} and the warning clears."

    @property
    def lone_side(self) -> str | None:
        """For a tag from lists that only the "answers" or only the "labels" have, which of them."""
        a = self._a
        if not (a.source.target and a.source.tasks.multi_label and self.is_whole):
            return None
        classes, entry = a.slices.matrices.classes, a.slices.entry_of(self._i, a.source.positive)
        if entry is None:
            return None
        sides = {
            "labels": classes.support.rows[entry],
            "answers": classes.tp.rows[entry] + classes.fp.rows[entry],
        }
        found = [side for side, rows in sides.items() if rows]
        return found[0] if len(found) == 1 else None

    def small_classes(self) -> list[str]:
        """The classes that have too few rows, each with their number."""
        support = self._a.slices.matrices.classes.support.rows
        entries = [each for each in self._a.slices.classes_of(self._i) if 0 < support[each] < ENOUGH_ROWS]
        return [f"{fmt.label(self._a.slices.label(each))} ({fmt.count(support[each])})" for each in entries]


def _one_class(f: Facts) -> Sentences:
    if f.lone_side == "answers":
        return Sentences(
            f"{f.model} gives this tag, but no label has it.",
            f"Its {f.accuracy} accuracy on {f.rows} says nothing of the cases that it would find.",
            "If the labels spell the tag another way, say so in `predicted_map`.",
        )
    return Sentences(
        f"{f.model} saw only {f.largest} cases{f.where}.",
        f"Its {f.accuracy} accuracy on {f.rows} says nothing of any other class.",
        "Check that the other classes' labels reach the log, or report on a longer period.",
    )


def _hidden_class(f: Facts) -> Sentences:
    fails = f"misses most {f.name} cases" if f.hits else f"finds no {f.name} cases"
    guess = f"Always predicting {f.largest} scores {'the same' if f.baseline == f.accuracy else f.baseline}."
    if f.is_whole:
        headline = f"{f.model} is {f.accuracy} accurate, but {fails}."
        return Sentences(
            headline,
            f"It {f.found}{f.basis}.{f.mistaken_for} {guess}",
            f"Judge it by its recall of {f.name}, not by its accuracy.",
        )
    return Sentences(
        f"{f.model} {fails}{f.where}.",
        f"It {f.found} there{f.basis}, although its accuracy is {f.accuracy}.{f.mistaken_for}",
        "Look at the missed rows, and at how their inputs differ.",
    )


def _no_skill(f: Facts) -> Sentences:
    chance = 1 / f.true_classes
    backwards = f.mean_recall < 0.6 * chance
    step = "Check that the model gets its inputs, and that each prediction is matched to its own label."
    if backwards:
        step = "The labels may be swapped: check which value means which class."
    elif f.lone_side == "labels":
        step = "No answer has this tag. If the model spells it another way, say so in `predicted_map`."
    return Sentences(
        f"{f.model} is {'far worse' if backwards else 'no better'} than guessing{f.where}.",
        f"On {f.rows} its balanced accuracy is {f.balanced}, and guessing scores {fmt.percent(chance, 0)}. "
        f"It {f.found}.",
        step,
    )


def _flattering(f: Facts) -> Sentences:
    return Sentences(
        f"{fmt.possessive(f.model)} {f.accuracy} accuracy flatters it{f.where}.",
        f"Its balanced accuracy is {f.balanced}: it {f.found}{f.basis}.",
        "Quote balanced accuracy or recall." + f.how_to_clear,
    )


def _below_baseline(f: Facts) -> Sentences:
    return Sentences(
        f"Accuracy is the wrong measure for {f.model}{f.where}.",
        f"Always predicting {f.largest} scores {f.baseline} against its {f.accuracy}, "
        f"yet it {f.found}{f.basis}.",
        "Judge it by recall and precision." + f.how_to_clear,
    )


def _weak_class(f: Facts) -> Sentences:
    return Sentences(
        f"{f.model} is much weaker on {f.name} than on the rest{f.where}.",
        f"It {f.found}{f.basis}, while its accuracy is {f.accuracy}.{f.mistaken_for}",
        f"Read some of the missed {f.name} rows, and check how well the training data covers that class.",
    )


def _too_few(f: Facts) -> Sentences:
    small = f.small_classes() if f.true_classes > 2 else []
    return Sentences(
        f"There are too few cases to judge {f.model}{f.where}.",
        f"On {f.rows} it is {f.accuracy} accurate, and {f.found}."
        + (f" Classes with few cases: {fmt.listing(small)}." if small else ""),
        "Wait for more labelled rows, or report on a longer period.",
    )


VERDICT_SENTENCES: dict[str, Callable[[Facts], Sentences]] = {
    "one_class": _one_class,
    "hidden_class": _hidden_class,
    "no_skill": _no_skill,
    "flattering": _flattering,
    "below_baseline": _below_baseline,
    "weak_class": _weak_class,
    "too_few": _too_few,
}
