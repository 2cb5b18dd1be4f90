"""Holds the gaps between groups to `max_gap`."""

from collections.abc import Iterator

from baserate import formatting as fmt
from baserate.data.segments import Gap
from baserate.judge.accuracy.goals import ROUNDING
from baserate.judge.assessment import Assessment
from baserate.judge.finding import Finding, Level
from baserate.judge.rules.registry import recheck, rule, unseen
from baserate.judge.segments import gaps
from baserate.judge.segments.rates import RATES


@rule(kinds=["group_gap"])
def wide_gaps(a: Assessment) -> Iterator[Finding]:
    """A gap that is over its limit. It is an alert when its whole interval is."""
    for segment, limits in a.objectives.max_gap.items():
        for model in (each for each in a.models if a.is_fair(each, segment)):
            for metric, limit in limits.items():
                if (gap := a.gap(model, segment, metric)) is None:
                    yield _unmeasured(a, model, segment, metric)
                elif gap.difference.value > limit + ROUNDING:
                    # A small group at one end must not hide a sure gap between two large ones.
                    pairs = (gap, a.gap(model, segment, metric, surest=True))
                    sure = next((each for each in pairs if each and each.difference.low > limit), None)
                    yield _finding(a, sure or gap, limit, "alert" if sure else "warning")


@recheck(kinds=["group_gap"])
def gap_still_in_doubt(a: Assessment, earlier: Finding) -> Finding | None:
    """A gap is over once its whole interval is within the limit. An alert is a warning once its value is."""
    segment, metric = str(earlier.segment), str(earlier.metric)
    limits = a.objectives.max_gap.get(segment, {})
    if (limit := limits.get(metric)) is None or limit != earlier.details.get("max_gap"):
        return earlier.resolved("settings")
    if (gap := a.gap(str(earlier.model), segment, metric)) is None:
        return unseen(a, earlier)
    if gap.difference.high <= limit:
        return None
    return _finding(a, gap, limit, earlier.level if gap.difference.value > limit else "warning")


def _finding(a: Assessment, gap: Gap, limit: float, level: Level) -> Finding:
    size, low, high = (fmt.points(each).removeprefix("+") for each in gap.difference)
    rate = gap.title[0].lower() + gap.title[1:]
    noun = f"audited {gap.case_noun}" if a.is_estimated else gap.case_noun
    lowest, highest = (
        f"{fmt.percent(each.rate.value)} in {fmt.name(each.value)} ({fmt.plural(each.cases, noun)})"
        for each in (gap.lowest, gap.highest)
    )
    against = "over" if gap.difference.value > limit + ROUNDING else "and is not yet surely within"
    doubt = "" if gap.difference.low > limit else ", so this may be chance"
    return Finding(
        kind="group_gap",
        level=level,
        source=a.source.name,
        model=gap.model,
        segment=gap.segment,
        metric=gap.metric,
        headline=f"{fmt.possessive(gap.model)} {rate} differs by {size} points "
        f"across {fmt.name(gap.segment)}, {against} its limit of {limit * 100:g}.",
        evidence=f"It is {lowest}, and {highest}. The true gap is likely {low} to {high} points{doubt}.",
        next_step="Compare the two groups' errors, and how well the training data covers each.",
        size=gap.difference.value - limit,
        details={
            "max_gap": limit,
            "gap": gap.difference._asdict(),
            **{
                name: {"value": each.value, "rate": each.rate.value, "cases": each.cases}
                for name, each in (("lowest", gap.lowest), ("highest", gap.highest))
            },
        },
    )


def _unmeasured(a: Assessment, model: str, segment: str, metric: str) -> Finding:
    """A limit that cannot be checked must not pass in silence."""
    lacks_positive, info = a.source.positive is None and metric != "accuracy", RATES[metric]
    return Finding(
        kind="group_gap",
        level="warning" if lacks_positive else "note",
        source=a.source.name,
        model=model,
        segment=segment,
        metric=metric,
        headline=f"{fmt.possessive(model)} gap in {info.title.lower()} across {fmt.name(segment)} "
        "cannot be measured.",
        evidence="No class is the positive one."
        if lacks_positive
        else f"That takes two groups with {fmt.plural(gaps.FEWEST_ROWS, info.cases)} each.",
        next_step="Set `positive`, or limit the gap in accuracy."
        if lacks_positive
        else "Wait, or lengthen the window.",
    )
