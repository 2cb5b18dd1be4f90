"""A whole model's drop, taken apart by the values of one segment column."""

from dataclasses import dataclass

import numpy as np

from baserate.judge.changes import drops
from baserate.judge.changes.episodes import Episode
from baserate.judge.changes.series import Pooled, Series, log_odds
from baserate.measure.arrays import Flags, Floats, Ints, ratio

_CLEARLY = 2  # standard errors


@dataclass(frozen=True)
class Breakdown:
    """Each value's counts over an episode's baseline and over its window."""

    segment: str
    rows: Ints
    hits_before: Floats
    before: Floats
    hits_during: Floats
    during: Floats

    @classmethod
    def of(cls, series: Series, rows: Ints, episode: Episode) -> "Breakdown":
        segment = str(series.keys[rows[0]].segment)
        return cls(
            segment,
            rows,
            *series.pooled(rows, episode.baseline_days),
            *series.pooled(rows, episode.window_days),
        )

    @property
    def shares(self) -> tuple[Floats, Floats]:
        """Each value's share of the class, before and during."""
        return ratio(self.before, self.before.sum(), 0), ratio(self.during, self.during.sum(), 0)

    @property
    def recalls(self) -> tuple[Floats, Floats]:
        """A new value is held to the model's old recall: nothing shows that its rows are harder."""
        usual = float(ratio(self.hits_before.sum(), self.before.sum(), 0))
        before = ratio(self.hits_before, self.before, usual)
        return before, np.where(self.during > 0, ratio(self.hits_during, self.during), before)

    @property
    def mix(self) -> Floats:
        """What each value's change of share took from the model's recall."""
        (w0, w1), (r0, r1) = self.shares, self.recalls
        middle = (r0 + r1) / 2
        # Centring leaves the sum as it is, and gives the blame to values that are hard, not just large.
        part: Floats = (w0 - w1) * (middle - (middle * w0).sum())
        return part

    @property
    def rate(self) -> Floats:
        """What each value's own change of recall took. With `mix` it adds up to the drop."""
        (w0, w1), (r0, r1) = self.shares, self.recalls
        part: Floats = (r0 - r1) * (w0 + w1) / 2
        return part

    @property
    def excess(self) -> Floats:
        """Each value's `rate` part, less what it would be had all fallen alike."""
        w0, w1 = self.shares
        part: Floats = self.rate - (w0 + w1) / 2 * self.rate.sum()
        return part

    def counts(self, which: Flags) -> tuple[Pooled, Pooled]:
        """These values together, before and during."""
        return (
            Pooled(float(self.hits_before[which].sum()), float(self.before[which].sum())),
            Pooled(float(self.hits_during[which].sum()), float(self.during[which].sum())),
        )

    def sure_fall(self, which: Flags, worth: float) -> float | None:
        """How far these values together fell in log-odds, with their mix held still.

        It is 0 when counting noise can explain it, and None when they have too few rows to say.
        """
        before, during = (Pooled(hits * worth, support * worth) for hits, support in self.counts(which))
        if before.support < drops.FEWEST_BEFORE or during.support < drops.FEWEST_NOW:
            return None
        expected = float((self.recalls[0] * self.during)[which].sum()) * worth / during.support
        middle = (expected * before.support + during.hits + 0.5) / (before.support + during.support + 1)
        error = np.sqrt(middle * (1 - middle) * (1 / before.support + 1 / during.support))
        if expected - during.recall < _CLEARLY * error:
            return 0.0
        return fall_between(Pooled(expected * before.support, before.support), during)


def fall_between(before: Pooled, during: Pooled) -> float:
    hits, support = np.array([before, during]).T
    return -float(np.diff(log_odds(hits, support))[0])
