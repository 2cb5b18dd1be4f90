"""Which threshold a model uses today. It may be newer than the days that are judged."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from baserate import formatting as fmt
from baserate.count.plan import for_model
from baserate.data.source_counts import SourceCounts
from baserate.judge.changes.cuts import Cuts
from baserate.measure import tables

_FEWEST_DECISIONS = 20  # of each kind, to read a threshold from


class InUse(NamedTuple):
    """Today's threshold."""

    threshold: float | None  # None when it is not given, and none explains the logged predictions
    is_new: bool  # some of the window's rows were decided otherwise


def in_use(counts: SourceCounts, model: str, scores: pd.DataFrame) -> InUse:
    """The config's threshold, or else the one that the latest logged predictions follow.

    `scores` is the model's part of `counts.scores`, with its provisional days.
    """
    source, window = counts.source, counts.window
    stated = for_model(source.threshold, model)
    if source.deciding_threshold is not None:
        used = {for_model(counts.thresholds[day], model) for day in window.days}
        if stated is None or used != {stated}:
            return InUse(stated, stated is not None)
    if stated is None:
        return followed(counts, scores)
    decisions = tables.between(_decisions(scores, source.positive), window.first, window.last)
    return InUse(stated, _go_against(decisions, stated))


def followed(counts: SourceCounts, scores: pd.DataFrame) -> InUse:
    """The threshold that the latest logged predictions in a table of score bins follow."""
    cuts, window = Cuts.of(_decisions(scores, counts.source.positive)), counts.window
    found = _latest_cut(cuts)
    return InUse(found, found is not None and cuts.between(window.first, window.last).at(found) > 0)


def follows_one(counts: SourceCounts, scores: pd.DataFrame) -> bool:
    """Whether one threshold explains the fewest latest days that can show it, undiluted by older ones."""
    cuts = Cuts.of(_decisions(scores, counts.source.positive))
    fits = (cuts.between(first, cuts.days[-1]) for first in reversed(cuts.days))
    telling = (fit for fit in fits if min(fit.flagged, fit.passed) >= _FEWEST_DECISIONS)
    return next((fit.cut is not None for fit in telling), True)


def _decisions(scores: pd.DataFrame, positive: str | None) -> pd.DataFrame:
    rows = tables.floats(scores["n"])
    flagged = rows * tables.equals(scores["predicted"], positive)
    return scores[["day", "edge"]].assign(flagged=flagged, passed=rows - flagged)


def _go_against(decisions: pd.DataFrame, threshold: float) -> bool:
    """Whether any decision contradicts a threshold. The bin that it may split can hold both kinds."""
    edge, flagged, passed = (tables.floats(decisions[name]) for name in ("edge", "flagged", "passed"))
    own_bin = edge[edge <= threshold].max(initial=-np.inf)
    return bool(flagged[edge < own_bin].any() or passed[edge >= threshold].any())


def _latest_cut(cuts: Cuts) -> float | None:
    """The cut of the longest run of latest days that one cut explains."""
    for first in cuts.days:
        fit = cuts.between(first, cuts.days[-1])
        if min(fit.flagged, fit.passed) >= _FEWEST_DECISIONS and (cut := fit.cut) is not None:
            # The next edge flags the same rows, and may be the shorter number.
            edge = float(fit.edges[fit.edges >= cut][0])
            return min(cut, edge, key=lambda each: len(fmt.threshold(each)))
    return None
