"""Refuses labels that cannot be what the settings take them for, since they would give a wrong report."""

import difflib
from collections.abc import Mapping
from datetime import date

from baserate import formatting as fmt
from baserate.config.options import as_flags
from baserate.config.yaml_text import flow_map
from baserate.count.faults import Fault
from baserate.count.spellings import separated, tag_lists, tags_in
from baserate.count.values import looks_like_score
from baserate.errors import SourceError
from baserate.store.labels.answer_map import suggested_map
from baserate.store.labels.vocabulary import Vocabulary


def check_predictions(vocabulary: Vocabulary, predictions: Mapping[str, int]) -> None:
    """Refuses predictions that are scores or lists, or that share no class with the true labels.

    `predictions` are the rows just counted, by the spelling of their prediction.
    """
    if vocabulary.plan.tasks.has_tags:
        return
    classes, true = vocabulary.settings.classes, vocabulary.true_classes()
    predicted = [key for key in dict.fromkeys(map(vocabulary.answer_key, predictions)) if key is not None]
    never_true = [key for key in predicted if vocabulary.names.get(key) not in true]
    fractions = [key for key in never_true if looks_like_score(key)]
    if len(fractions) > 2 or (fractions and 2 * len(fractions) >= len(predicted) and not classes):
        raise SourceError(
            f"this column holds scores, such as {fmt.listing(fractions[:3])}, not labels. "
            "Give it as `score` (--score), with a `threshold` (--threshold).",
            key="columns.predicted",
        )
    is_boolean = vocabulary.merges_booleans and not {"0", "1"}.isdisjoint(predicted)
    if true and predicted and never_true == predicted and not (is_boolean or classes):
        raise _nothing_in_common(vocabulary, [vocabulary.names[key] for key in predicted])


def days_at_fault(vocabulary: Vocabulary, predictions: Mapping[date, Mapping[str, int]]) -> list[Fault]:
    """The days whose predictions, by themselves, fail `check_predictions`."""
    faults = []
    for day, own in predictions.items():
        try:
            check_predictions(vocabulary, own)
        except SourceError as error:
            faults.append(Fault.of_day(day, f"On {fmt.day(day)}, {error}"))
    return faults


def check_truths(vocabulary: Vocabulary) -> None:
    """Refuses true labels that are lists of tags, unless they are already in `classes` or in the store."""
    true = vocabulary.true_classes()
    new = [] if vocabulary.settings.classes else [name for name in true if name not in vocabulary.state.names]
    if lists := tag_lists(true, new):
        raise SourceError(
            f"this column holds lists of tags, such as {fmt.name(max(lists, key=_size))}. To judge each tag, "
            "set `multi_label: true` (--multi-label). If each list is one class, name them all in `classes` "
            "(--classes).",
            key="labels.actual" if vocabulary.plan.labels else "columns.actual",
        )


def check_class_scores(vocabulary: Vocabulary) -> None:
    """Refuses a score for a class that is mistyped or outside `classes`, and two scores for one class."""
    seen: dict[str, str] = {}
    for name in vocabulary.plan.columns.class_scores:
        key = vocabulary.answer_key(name)
        if vocabulary.is_refused(key):
            fault = f"{fmt.quoted(name)} has a score, but is not in `classes`. Add it there."
        elif key is not None and seen.setdefault(key, name) != name:
            fault = (
                f"{fmt.quoted(seen[key])} and {fmt.quoted(name)} are one class. Give it one score, such as "
                "their sum in a `derived` column (--derive)."
            )
        elif meant := _class_meant(vocabulary, name):
            fault = (
                f"{fmt.quoted(name)} has a score but is no true label, and {fmt.quoted(meant)} has no score. "
                f"Did you mean {fmt.quoted(meant)}? If they are two classes, list every class in `classes` "
                "(--classes)."
            )
        else:
            continue
        raise SourceError(fault, key="columns.class_scores")


def check_positive(vocabulary: Vocabulary, positive: str | None) -> None:
    """Refuses scores or costs when no class is the positive one."""
    plan = vocabulary.plan
    if (plan.columns.score or plan.costs) and vocabulary.true_classes() and positive is None:
        raise SourceError(
            f"{'a score is' if plan.columns.score else 'costs are'} about one class, and nothing says "
            f"which of {fmt.listing(map(fmt.quoted, vocabulary.names.values()), last='or')}. "
            "Name it with `positive` (--positive)."
            + (" If it is the predicted class's, give it as `confidence`." if plan.columns.score else ""),
            key="positive",
        )


def _class_meant(vocabulary: Vocabulary, name: str) -> str | None:
    """The true class without a score that a scored class nearly spells, if the scores decide the answer."""
    columns, true = vocabulary.plan.columns, vocabulary.true_classes()
    if columns.predicted or vocabulary.settings.classes or vocabulary.answer_of(name) in true:
        return None
    scored = set(map(vocabulary.answer_of, columns.class_scores))
    unscored = {each.casefold(): each for each in true if each not in scored}
    return next((unscored[each] for each in difflib.get_close_matches(name.casefold(), unscored, n=1)), None)


def _nothing_in_common(vocabulary: Vocabulary, answers: list[str]) -> SourceError:
    if lists := [name for name in answers if len(tags_in(name) or ()) > 1 or name.startswith(("{", "[{"))]:
        return SourceError(
            f"this column holds lists or JSON, such as {fmt.name(lists[0])}, and not one label. "
            "Name the part that is the answer with a path, as in `column[0]` or `column.label`. "
            "If they are lists of tags, set `multi_label: true` (--multi-label).",
            key="columns.predicted",
        )
    truths = (fmt.quoted(name) for name, _ in vocabulary.true_classes().most_common())
    if not vocabulary.plan.columns.predicted:
        return SourceError(
            f"no class that has a score ({fmt.listing(map(fmt.quoted, answers))}) is a true label "
            f"({fmt.listing(truths)}). Name each class as the labels do.",
            key="columns.class_scores",
        )
    fix = (
        "The counts do not show which is which. If they name the same classes, say so in `predicted_map` "
        "(--predicted-map ANSWER=CLASS). If not, list them all in `classes`."
    )
    if entries := suggested_map(vocabulary):
        flags = as_flags("predicted_map", entries)
        fix = f"The counts suggest `predicted_map: {flow_map(entries)}`. As flags: {flags}"
    return SourceError(
        f"the predictions ({fmt.listing(map(fmt.quoted, answers))}) and the true labels "
        f"({fmt.listing(truths)}) have no label in common. {fix}",
        key="columns.predicted",
    )


def _size(label: str) -> int:
    return min(len(separated(label)), 2)
