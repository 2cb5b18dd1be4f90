"""Chooses a source's positive class, and the other one when there are two."""

from baserate import formatting as fmt
from baserate.count.spellings import class_in_name, conventional_positive, tidy
from baserate.errors import SourceError, suggest
from baserate.store.labels.vocabulary import Vocabulary

_SIGNS = ("positive", "negative")
_MOST_UNKNOWN = 0.25  # of the answers. With more, they may be classes whose labels have yet to come.
_ENOUGH_LABELS = 20  # to tell a stray answer from such a class
_MOST_OTHER_TRUTHS = 0.01  # of the labels, beside two classes


def positive_class(vocabulary: Vocabulary) -> str | None:
    """The class given as positive; else the pinned one, the score's, the usual one, or the rarer of two."""
    given, pinned = vocabulary.settings.positive, vocabulary.state.pinned
    if given is not None:
        return _given(vocabulary, given)
    if pinned is not None and (name := vocabulary.class_of(pinned) or vocabulary.answer_of(pinned)):
        return name
    classes = vocabulary.known_classes() if _has_stray_answers(vocabulary) else [*vocabulary.names.values()]
    if name := _of_the_score(vocabulary, classes) or conventional_positive(classes):
        return name
    if classes and {name.casefold() for name in classes} <= set(_SIGNS):
        return next((name for name in classes if name.casefold() == _SIGNS[0]), _SIGNS[0])
    if len(classes) != 2 or not vocabulary.true_classes():
        return None
    return min(sorted(classes), key=_likely_sizes(vocabulary).__getitem__)


def negative_class(vocabulary: Vocabulary, positive: str | None) -> str | None:
    """The other class, if there are two. A few mistyped labels do not make a third."""
    others = [name for name in vocabulary.known_classes() if name != positive]
    if positive is None or not others:
        return None
    sizes = vocabulary.true_classes() + vocabulary.answers()
    *rest, largest = sorted(others, key=sizes.__getitem__)
    return largest if sum(sizes[name] for name in rest) <= _MOST_OTHER_TRUTHS * sizes.total() else None


def _given(vocabulary: Vocabulary, given: str) -> str:
    seen = {key.casefold() for key in vocabulary.names}
    if name := vocabulary.name_of(given) or vocabulary.answer_of(given):
        return name
    if not seen or (seen <= set(_SIGNS) and given.casefold() in _SIGNS):
        return tidy(given)
    raise SourceError(
        f"no row has the label {fmt.quoted(given)}. {suggest(given, vocabulary.names.values(), 'labels')} "
        "If it is right and has not occurred yet, list it in `classes` (--classes).",
        key="positive",
    )


def _has_stray_answers(vocabulary: Vocabulary) -> bool:
    """Whether the unknown answers are strays such as "Unsure", and not classes that still lack a label."""
    answers, true = vocabulary.answers(), vocabulary.true_classes()
    unknown = vocabulary.unknown_answers()
    if len(true) < 2:
        return bool(true) and not any(name.isdigit() for name in unknown)
    is_complete = true.total() == sum(vocabulary.actual.values())
    are_few = sum(answers[name] for name in unknown) <= _MOST_UNKNOWN * answers.total()
    return is_complete or (are_few and true.total() >= _ENOUGH_LABELS)


def _of_the_score(vocabulary: Vocabulary, classes: list[str]) -> str | None:
    """The class that every score's column is named after, under its own name or one in `label_map`."""
    score = vocabulary.plan.columns.score
    names = {name: name for name in classes}
    names |= {old: name for old in vocabulary.settings.label_map if (name := vocabulary.class_of(old))}
    columns = score.values() if isinstance(score, dict) else [score] if score else []
    found = {names.get(class_in_name(column, names) or "") for column in columns}
    return found.pop() if len(found) == 1 else None


def _likely_sizes(vocabulary: Vocabulary) -> dict[str, float]:
    """The first labels may all be of the rare class, so unlabelled rows go by their predictions."""
    true, answers = vocabulary.true_classes(), vocabulary.answers()
    unlabelled = 1 - true.total() / sum(vocabulary.actual.values())
    return {name: true[name] + answers[name] * unlabelled for name in vocabulary.names.values()}
