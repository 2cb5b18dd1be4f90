"""A model's provisional days in words. The page, the email and the terminal all show them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from baserate import formatting as fmt
from baserate.data.forecasts import BASES, Forecast
from baserate.present.cards import Tile
from baserate.present.contents.pending import Pending
from baserate.present.contents.source import SourceFigures

_SHOWN = ("recall", "precision", "accuracy")
_BLIND_SPOTS = {
    "arrival": "It assumes that labels come at their usual pace.",
    "scores": "It assumes that a score means what it did, so it cannot see the model getting worse.",
}


@dataclass(frozen=True)
class PendingCard:
    """What needs no label, and then what is estimated."""

    name: str
    title: str
    traffic: list[Tile]
    estimates: list[Tile]
    notes: list[str]  # where the estimates are from, and why some are withheld
    drawn: str  # the same for those in the trends, where each day takes the best method that it can


def card(source: SourceFigures, pending: Pending) -> PendingCard:
    """The card of one model."""
    days, forecasts = pending.days, pending.outlook.forecasts
    shown = {name: forecasts[name][0] for name in _SHOWN if name in forecasts}
    labelled = f"{fmt.count(pending.labelled)} of {fmt.plural(pending.rows, 'row')}"
    return PendingCard(
        name=fmt.name(pending.name),
        title=f"{fmt.days(days[0], days[-1])}: labels so far for {labelled}",
        traffic=_traffic(pending),
        estimates=[_estimate(source, name, each) for name, each in shown.items()],
        notes=[*_bases(source, pending, shown), *_withheld(source, pending)],
        drawn=_drawn(pending),
    )


def _traffic(pending: Pending) -> list[Tile]:
    day, newest, usual = fmt.day(pending.days[-1]), pending.newest, pending.usual
    before = "the day before" if len(pending.daily) == 2 else f"the {len(pending.daily) - 1} days before"
    return [
        Tile(
            f"Rows on {day}",
            fmt.count(newest.rows),
            about=f"Against {fmt.count(usual.rows)} a day in {before}." if usual else "",
        ),
        Tile(
            f"{pending.trends[1].title} on {day}",
            fmt.percent(newest.share),
            about=f"Against {fmt.percent(usual.share)} in {before}." if usual else "",
        ),
    ]


def _estimate(source: SourceFigures, name: str, forecast: Forecast) -> Tile:
    metric, record = source.metrics[name], str(forecast.record)
    return Tile(
        title=f"Estimated {metric.in_sentence}",
        text=f"≈{metric.show(forecast.overall.value)}",
        interval=metric.show_interval(forecast.overall),
        about=f"{record[0].upper()}{record[1:]}.",
        is_estimate=True,
    )


def _bases(source: SourceFigures, pending: Pending, shown: dict[str, Forecast]) -> Iterator[str]:
    alike = defaultdict(list)
    for name, each in shown.items():
        first, last = each.days
        has_gaps = any(first < day < last and day not in each.daily for day in pending.days)
        days = f"{len(each.daily)} of the days from " * has_gaps + fmt.days(first, last)
        alike[each.method, days].append(source.metrics[name].in_sentence)
    for (method, days), names in alike.items():
        which = "Each estimate" if len(alike) == 1 else f"The estimate of {fmt.listing(names)}"
        yield f"{which} is for {days}, from {BASES[method]}. {_BLIND_SPOTS[method]}"


def _drawn(pending: Pending) -> str:
    methods = {method for name in _SHOWN for method, _ in pending.outlook.by_day(name).values()}
    if methods == {"arrival", "scores"}:
        return (
            "What is drawn there is estimated from the labels so far, or where those are too few from the "
            "scores, which cannot show the model getting worse."
        )
    return "".join(f"What is drawn there is estimated from {BASES[each]}." for each in methods)


def _withheld(source: SourceFigures, pending: Pending) -> Iterator[str]:
    alike = defaultdict(list)
    for name in (each for each in _SHOWN if each in pending.outlook.withheld):
        alike[" ".join(pending.outlook.withheld[name])].append(source.metrics[name].in_sentence)
    for reasons, names in alike.items():
        yield f"No estimate of {fmt.listing(names, last='or')}. {reasons}"
