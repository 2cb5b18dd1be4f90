"""The findings that a model's ranking or calibration has decayed."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np

from baserate import formatting as fmt
from baserate.judge.assessment import Assessment
from baserate.judge.changes.episodes import Episode
from baserate.judge.changes.score_drops import ScoreDrops
from baserate.judge.finding import IF_LASTING, Finding
from baserate.judge.rules.registry import rule

_FIGURES = {"ranking": ("roc_auc",), "spread": ("slope",), "level": ("mean_score", "prevalence")}


@rule(kinds=["score_regression"])
def score_regressions(a: Assessment, on: date | None = None) -> Iterator[Finding]:
    """The decays that are open `on` a day, or else on the window's last.

    A model has one for ranking, and one for calibration.
    """
    if not a.source.dated or (history := a.history.score_drops) is None:
        return
    day = history.series.last_day_by(on or a.window.last)
    oldest: dict[tuple[str, bool], _Decay] = {}
    for key, episode in history.open_on(day):
        if a.is_fair(model := key.slice.model):
            oldest.setdefault(
                (model, key.label == "ranking"), _Decay(history, episode, model, key.label, day)
            )
    yield from (decay.finding(a) for decay in oldest.values())


@dataclass(frozen=True)
class _Decay:
    """Describes one episode as it stands on one day."""

    history: ScoreDrops
    episode: Episode
    model: str
    aspect: str
    day: int

    def finding(self, a: Assessment) -> Finding:
        """The episode as a finding."""
        episode, series, is_ranking = self.episode, self.history.series, self.aspect == "ranking"
        before, after = (
            {name: self.history.mean(episode.row, name, days) for name in _FIGURES[self.aspect]}
            for days in (episode.baseline_days, np.arange(episode.began, self.day + 1))
        )
        began, label = series.date_of(episode.began), fmt.label(a.source.positive)
        headline, now, then = self._words(before, after, label)
        span = fmt.plural(len(episode.baseline_days), "day")
        step = f"Look at what changed around {fmt.day(began)}: the model, its inputs or the labels."
        step += "" if is_ranking else " If the scores are used as probabilities, recalibrate them."
        return Finding(
            kind="score_regression",
            level="warning",
            source=a.source.name,
            model=self.model,
            period="day",
            class_=a.source.positive,
            metric="roc_auc" if is_ranking else "ece",
            headline=f"{fmt.possessive(self.model)} scores {headline}.",
            evidence=f"From {fmt.days(began, series.date_of(self.day))} {now}; in the {span} before, {then}.",
            next_step=f"{step} {IF_LASTING}",
            details={"before": before, "after": after},
            since=began,
            days=a.history.biased_days.fair_days(self.model, began, series.date_of(self.day)),
        )

    def _words(self, before: dict[str, float], after: dict[str, float], label: str) -> tuple[str, str, str]:
        """The end of the headline, the figure now, and the figure before."""
        if self.aspect == "ranking":
            now, then = (fmt.decimal(each["roc_auc"]) for each in (after, before))
            return f"rank {label} cases worse than they did", f"its daily ROC AUC averaged {now}", then
        if self.aspect == "spread":
            now, then = (f"{each['slope']:.2f}" for each in (after, before))
            how = "overconfident" if after["slope"] < 1 else "underconfident"
            return f"have become {how}", f"their calibration slope was {now}, where 1 is right", then
        now, then = (
            f"{fmt.percent(each['mean_score'])}, and {fmt.percent(each['prevalence'])} of rows were {label}"
            for each in (after, before)
        )
        how = "overstate" if after["mean_score"] > after["prevalence"] else "understate"
        return f"now {how} the chance of {label}", f"the mean score was {now}", then
