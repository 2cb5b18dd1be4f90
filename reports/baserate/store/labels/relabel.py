"""Applies today's label settings to all that a source has stored."""

from baserate.config.classes import ClassSettings
from baserate.count.plan import Plan
from baserate.data.keys import TAGGED
from baserate.store import sampling
from baserate.store.connection import Store
from baserate.store.labels import checks
from baserate.store.labels.meanings import Meaning, meanings
from baserate.store.labels.placeholders import OTHER_CLASS
from baserate.store.labels.positive import positive_class
from baserate.store.labels.vocabulary import Vocabulary
from baserate.store.state import State, save_model_names, save_state


def vocabulary_of(store: Store, plan: Plan, classes: ClassSettings, state: State) -> Vocabulary:
    """What a source's stored spellings mean under today's settings."""
    rows = store.rows("labels.spellings", source=plan.name, other_class=OTHER_CLASS)
    actual, predicted = {text: n for text, n, _ in rows}, {text: n for text, _, n in rows}
    return Vocabulary(
        classes, plan, state, actual, predicted, pairs=lambda: store.rows("labels.pairs", source=plan.name)
    )


def relabel(store: Store, plan: Plan, classes: ClassSettings, state: State) -> Vocabulary:
    """Works out what the stored spellings mean under today's settings, and what each label weighs."""
    vocabulary = vocabulary_of(store, plan, classes, state)
    state.positive = TAGGED if plan.tasks.has_tags else _checked_positive(vocabulary)
    before, now = stored_meanings(store, plan.name), meanings(vocabulary, state.positive)
    if any(now.get(text, meaning) != meaning for text, meaning in before.items()):
        state.measured_under = ""  # a new truth can change what an old answer means
    if now != before:
        store.run("labels.forget_meanings", source=plan.name)
        store.insert("spellings", [(plan.name, text, *meaning) for text, meaning in now.items()])
    state.pinned = vocabulary.spelling_of(state.positive) or state.pinned
    state.names = list(vocabulary.names.values())
    state.merges_booleans = vocabulary.merges_booleans
    save_model_names(store, plan.name, plan.model_map)
    was_sampled, state.sampled = state.sampled, plan.is_sampled
    save_state(store, plan.name, state)
    if was_sampled or state.sampled:
        sampling.weigh(store, plan)
    return vocabulary


def _checked_positive(vocabulary: Vocabulary) -> str | None:
    checks.check_truths(vocabulary)
    checks.check_predictions(vocabulary, {text: n for text, n in vocabulary.predicted.items() if n})
    checks.check_class_scores(vocabulary)
    positive = positive_class(vocabulary)
    checks.check_positive(vocabulary, positive)
    return positive


def stored_meanings(store: Store, source: str) -> dict[str, Meaning]:
    """What each spelling meant when the source was last relabelled."""
    return {text: Meaning(*rest) for text, *rest in store.rows("labels.meanings", source=source)}
