"""Suggests a `predicted_map` where the counts show which class each unknown answer stands for."""

import math
from collections import Counter, defaultdict

from baserate.count.spellings import tidy, undressed
from baserate.store.labels.vocabulary import Vocabulary

_LEAST_RESIDUAL = 3  # standard deviations
_LEAST_OF_CLASS = 0.25  # of a class's rows, for an answer to be the model's word for it
_LEAST_PURITY = 0.9  # of an answer's rows, for it to be a second word for a class
_MOST_ENTRIES, _LONGEST = 50, 60


def suggested_map(vocabulary: Vocabulary) -> dict[str, str]:
    """The entries to add to `predicted_map`; none if the counts support none."""
    rows, spelling = _labelled_rows(vocabulary)
    supported = _supported(rows)
    now = {answer: vocabulary.answer_of(spelling[answer]) for answer in supported}
    true = vocabulary.true_classes()
    found = {answer: name for answer, name in supported.items() if now[answer] not in true}
    # An answer whose class another has taken must mean something else, as 1 does once -1 is mapped to 1.
    while moved := {
        answer: name
        for answer, name in supported.items()
        if answer not in found and name != now[answer] and now[answer] in found.values()
    }:
        found |= moved
    entries = {spelling[answer]: name for answer, name in sorted(found.items())}
    can_be_typed = all(_can_be_typed(*entry) for entry in entries.items())
    return entries if can_be_typed and len(entries) <= _MOST_ENTRIES else {}


def _labelled_rows(vocabulary: Vocabulary) -> tuple[Counter[tuple[str, str]], dict[str, str]]:
    """The rows by undressed answer and true class; and how a map would spell each answer."""
    rows, spellings = Counter[tuple[str, str]](), defaultdict(set)
    for actual, predicted, n in vocabulary.pairs():
        if (name := vocabulary.class_of(actual)) and vocabulary.answer_key(predicted) is not None:
            answer = vocabulary.folded(undressed(predicted))
            rows[answer, name] += n
            spellings[answer].add(tidy(predicted))
    return rows, {
        answer: min(texts) if len(texts) == 1 else undressed(min(texts))
        for answer, texts in spellings.items()
    }


def _supported(rows: Counter[tuple[str, str]]) -> dict[str, str]:
    """Each answer's class, by Haberman's adjusted residuals. They allow for a rare class, most of whose
    flagged rows may be false alarms."""
    by_answer, by_class, total = Counter[str](), Counter[str](), rows.total()
    for (answer, name), n in rows.items():
        by_answer[answer] += n
        by_class[name] += n

    def residual(cell: tuple[str, str]) -> float:
        share, base_rate = by_answer[cell[0]] / total, by_class[cell[1]] / total
        variance = total * share * base_rate * (1 - share) * (1 - base_rate)
        return (rows[cell] - total * share * base_rate) / math.sqrt(variance) if variance else 0

    clear = sorted((cell for cell in rows if residual(cell) >= _LEAST_RESIDUAL), key=residual)
    best_class, best_answer = dict(clear), {name: answer for answer, name in clear}
    return {
        answer: name
        for answer, name in best_class.items()
        if (best_answer[name] == answer and rows[answer, name] >= _LEAST_OF_CLASS * by_class[name])
        or rows[answer, name] >= _LEAST_PURITY * by_answer[answer]
    }


def _can_be_typed(answer: str, name: str) -> bool:
    return "=" not in answer and all(each.isprintable() and len(each) <= _LONGEST for each in (answer, name))
