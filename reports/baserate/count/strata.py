"""The strata of a sample: the rows that had the same chance of a label, as `sampled_by` declares them."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

# Where each band of scores starts. From 0 to 1 they are about even in log-odds. The others serve scores that
# are log-odds, percentages or points. Stored counts name their bands, so these must not change.
SCORE_BANDS = (-7, -5, -3, -1, 0, 0.001, 0.01, 0.05, 0.2, 0.5, 0.9, 2, 5, 20, 50, 90, 200, 500, 900)


def band_names() -> list[str]:
    """The name of each band, by the number of edges that its scores reach."""
    between = [
        "score from 0.9" if low == 0.9 else f"score {low:g} to {high:g}"
        for low, high in pairwise(SCORE_BANDS)
    ]
    return [f"score under {SCORE_BANDS[0]}", *between, f"score from {SCORE_BANDS[-1]}"]


@dataclass(frozen=True)
class StratumKey:
    """One thing that divides the rows of a day, model and prediction further.

    With one column per model, the band and the `rival` prediction are the first model's. With tags, rows are
    divided by whether any of their `tags` was predicted.
    """

    kind: Literal["band", "rival", "tags", "segment"]
    name: str = ""  # of the segment or the model
    role: str = ""  # a segment's, in the plan
