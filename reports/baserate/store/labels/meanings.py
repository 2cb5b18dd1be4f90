"""What each stored spelling means, as a truth and as an answer: the rows of `kept.spellings`."""

from typing import NamedTuple

from baserate.data.keys import NO_ANSWER, UNTAGGED
from baserate.store.labels.placeholders import ABOVE, BELOW, MISSING, OF_TAGS, OTHER_CLASS
from baserate.store.labels.positive import negative_class
from baserate.store.labels.vocabulary import Vocabulary

UNNAMED_POSITIVE = "positive"  # the class that a threshold flags, until a label gives it a name


class Meaning(NamedTuple):
    """What one spelling stands for. A class is None for no label, or for one that is refused.

    The fields are in the order of the columns of `kept.spellings`, which the `clean_` views read.
    """

    truth: str | None = None
    refused: bool = False  # as a truth, it is outside `classes`
    once_mature: bool = False  # it counts as a truth only on mature days
    answer: str | None = None
    answer_refused: bool = False
    side: str | None = None  # of the answer: positive, negative if there are two classes, unknown, or abstain


def meanings(vocabulary: Vocabulary, positive: str | None) -> dict[str, Meaning]:
    """The meaning of each stored spelling."""
    if vocabulary.plan.tasks.has_tags:
        return {text: _of_tags(text) for text in sorted(vocabulary.actual)}
    sides = dict.fromkeys(vocabulary.unknown_answers(), "unknown")
    if vocabulary.plan.columns.confidence and (negative := negative_class(vocabulary, positive)):
        sides |= {str(positive): "positive", negative: "negative"}
    found = {}
    for text in sorted({*vocabulary.actual, *vocabulary.predicted}):
        answer = vocabulary.answer_of(text)
        found[text] = Meaning(
            truth=vocabulary.class_of(text),
            refused=text != MISSING and vocabulary.is_refused(vocabulary.key(text)),
            once_mature=text == MISSING,
            answer=answer,
            answer_refused=vocabulary.is_refused(vocabulary.answer_key(text)),
            side=sides.get(answer or ""),
        )
    if ABOVE in found or BELOW in found:
        found = _with_decisions(vocabulary, found, positive or UNNAMED_POSITIVE)
    if OTHER_CLASS in found:
        found[OTHER_CLASS] = Meaning(truth=OTHER_CLASS, answer=OTHER_CLASS)
    return {
        text: each._replace(answer=NO_ANSWER, side="abstain") if vocabulary.abstains(text) else each
        for text, each in found.items()
    }


def _of_tags(spelling: str) -> Meaning:
    """Tags are read as they are counted. All that is stored as it was logged is a tag outside `classes`."""
    if spelling == MISSING:
        return Meaning(truth=UNTAGGED, once_mature=True)
    name = next((name for name, text in OF_TAGS.items() if text == spelling), None)
    is_refused = bool(spelling) and name is None
    return Meaning(truth=name, refused=is_refused, answer=name, answer_refused=is_refused)


def _with_decisions(vocabulary: Vocabulary, found: dict[str, Meaning], positive: str) -> dict[str, Meaning]:
    """A threshold tells only the positive class from the rest, so the rest become one class."""
    others = set(vocabulary.names.values()) - {positive}
    rest = next(iter(others)) if len(others) == 1 else f"not {positive}"
    if vocabulary.plan.is_thresholded:
        found = {
            text: each._replace(
                truth=rest if each.truth in others else each.truth,
                answer=rest if each.answer in others else each.answer,
                side=None,
            )
            for text, each in found.items()
        }
    return found | {ABOVE: Meaning(answer=positive), BELOW: Meaning(answer=rest)}
