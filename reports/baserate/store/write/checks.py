"""The usual mistakes in setting a source up. Each would give a wrong report, so each stops the count."""

import re
from datetime import date

from baserate import formatting as fmt
from baserate.count.plan import Plan
from baserate.count.reading import LabelMatch
from baserate.errors import SourceError
from baserate.store.connection import Store
from baserate.store.state import State

LEAST_MATCH = 0.01
_ENOUGH_LABELS = 20
_NO_DEFAULT = "the scores run {}, so the default threshold of 0.5 means nothing for them. "


def check_thresholds(store: Store, plan: Plan) -> None:
    """Refuses staged counts with a model that has no threshold, or scores that the default does not suit."""
    threshold = plan.threshold
    if plan.tasks.targets:
        for name, span in _scores_outside_0_to_1(store).items():
            if not (target := plan.tasks.targets[str(name)]).predicted and target.threshold is None:
                raise SourceError(_NO_DEFAULT.format(span) + "Set its `threshold`.", key=f"targets.{name}")
    elif isinstance(threshold, dict):
        after = plan.past_thresholds[-1][0] if plan.past_thresholds else date.min
        if unnamed := [
            model for (model,) in store.rows("ingest.models", after=after) if model not in threshold
        ]:
            raise SourceError(
                f"there is no threshold for {fmt.listing(map(fmt.quoted, unnamed))}. "
                "Add one for every model.",
                key="threshold",
            )
    elif threshold is not None and plan.given_threshold is None:
        for span in _scores_outside_0_to_1(store).values():
            raise SourceError(_NO_DEFAULT.format(span) + "Set `threshold` (--threshold).", key="threshold")


def check_same_task(plan: Plan, state: State, has_days: bool) -> None:
    """Refuses to add tags to a history of single labels, or the reverse."""
    if has_days and state.has_tags != plan.tasks.has_tags:
        stored = "tags" if state.has_tags else "one label a row"
        raise SourceError(
            f"the store holds this source's history with {stored}, and the two cannot be mixed. Give the "
            f"source a new name, or erase that history with `baserate forget --source {plan.name}`.",
            key="targets" if plan.tasks.targets else "multi_label",
        )


def check_confidences(store: Store, plan: Plan) -> None:
    """Refuses staged confidences that are not probabilities, since 1 minus such a number means nothing."""
    if plan.columns.confidence and (span := _scores_outside_0_to_1(store).get(None)):
        raise SourceError(
            f"a confidence runs from 0 to 1, and these run {span}. If they are percentages, divide them "
            "by 100 in a `derived` column (--derive).",
            key="columns.confidence",
        )


def check_label_match(match: LabelMatch, is_first: bool) -> None:
    """Refuses a batch of labels of which next to none meet the log: its ids are in another form.

    A later batch may be small, or all for rows that have left the log, so its ids must look different too.
    """
    possible = min(match.labels, match.log_rows)
    looks_different = possible >= _ENOUGH_LABELS and _shape(match.label_id) != _shape(match.log_id)
    could_tell = looks_different or (is_first and not match.is_partial)
    if could_tell and match.matched < LEAST_MATCH * possible:
        raise SourceError(
            f"only {fmt.count(match.matched)} of {fmt.plural(match.labels, 'label')} match a row of the "
            f"log. A label's id looks like {fmt.quoted(match.label_id)}, and the log's like "
            f"{fmt.quoted(match.log_id)}. Point `columns.id` and `labels.id` at the same id.",
            key="labels.id",
        )


def _scores_outside_0_to_1(store: Store) -> dict[str | None, str]:
    """The staged scores' range in words, by tag or else under None, unless it is that of probabilities."""
    return {
        target: f"from about {lowest:.3g} to {highest:.3g}"
        for target, lowest, highest in store.rows("ingest.score_range")
        if lowest < 0 or highest > 1 + 1e-6
    }


def _shape(text: str | None) -> str:
    """An id without its numbers, decimal or hexadecimal. A leading zero stays, as padding breaks a match."""
    return re.sub(r"[0-9a-f]*[0-9][0-9a-f]*", "#", re.sub(r"^00+", "<pad>", text or ""))
