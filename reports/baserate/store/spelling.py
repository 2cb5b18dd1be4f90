"""Fills the slots of `sql/store/spelling.sql`, which says how the store spells what was counted."""

from baserate import formatting as fmt
from baserate.count.plan import Plan
from baserate.count.spellings import BLANKS
from baserate.store.labels.placeholders import ABOVE, BELOW, MISSING


def spelling_slots(plan: Plan) -> dict[str, object]:
    """The values for one source."""
    return {
        "blanks": BLANKS,
        "nameless": fmt.MISSING_VALUE if plan.columns.model else plan.name,
        "missing": plan.assumes_labels and MISSING,
        "by_threshold": plan.is_thresholded,
        "above": ABOVE,
        "below": BELOW,
    }
