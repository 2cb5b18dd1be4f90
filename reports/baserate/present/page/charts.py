"""The geometry of a small line chart. `templates/page/chart.html.j2` draws it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import groupby
from typing import NamedTuple

from baserate import formatting as fmt

WIDTH, LEFT, RIGHT, TOP = 320, 38, 310, 10
_UNDER_THE_PLOT = 22

XY = tuple[float, float]


@dataclass(frozen=True)
class Axis:
    """The range of an axis, with its ticks."""

    low: float
    high: float
    ticks: list[tuple[float, str]]
    title: str = ""

    def share(self, value: float) -> float:
        """How far along the axis a value is, from 0 to 1."""
        return min(max((value - self.low) / (self.high - self.low), 0), 1) if self.high > self.low else 0.5


class Line(NamedTuple):
    """One line. A point between two gaps is a dot."""

    style: str
    path: str
    dots: list[XY]


@dataclass
class Chart:
    """A chart's shapes. A style is a class in `styles/charts.css`, such as main, second or guide."""

    title: str
    x: Axis
    y: Axis
    caption: str = ""
    lines: list[Line] = field(default_factory=list)
    areas: list[tuple[str, str]] = field(default_factory=list)  # style, path
    dots: list[tuple[str, float, float]] = field(default_factory=list)
    markers: list[tuple[float, str]] = field(default_factory=list)  # vertical lines: x, tooltip
    legend: list[tuple[str, str]] = field(default_factory=list)
    shaded_from: float | None = None
    readout: dict[str, object] | None = None  # what `scripts/readout.js` shows for each day
    bottom: int = 146  # of the plot

    @property
    def box(self) -> tuple[int, ...]:
        """The width and the height, then the plot's left, right, top and bottom."""
        return WIDTH, self.bottom + _UNDER_THE_PLOT, LEFT, RIGHT, TOP, self.bottom

    def across(self, value: float) -> float:
        """The horizontal position of a value."""
        return round(LEFT + (RIGHT - LEFT) * self.x.share(value), 1)

    def up(self, value: float) -> float:
        """The vertical position of a value."""
        return round(self.bottom - (self.bottom - TOP) * self.y.share(value), 1)

    @property
    def x_ticks(self) -> list[tuple[float, str, str]]:
        """Each tick's position, text and alignment."""
        anchors = {LEFT: "start", RIGHT: "end"}
        return [
            (x := self.across(value), text, anchors.get(int(x), "middle")) for value, text in self.x.ticks
        ]

    @property
    def y_ticks(self) -> list[tuple[float, str]]:
        """Each tick's position and text."""
        return [(self.up(value), text) for value, text in self.y.ticks]

    def line(self, style: str, points: Sequence[XY], name: str = "") -> None:
        """Adds a line. An undefined figure leaves a gap, and a point between two gaps becomes a dot."""
        runs = _runs(points)
        dots = [(self.across(run[0][0]), self.up(run[0][1])) for run in runs if len(run) == 1]
        self.lines.append(Line(style, "".join(self._path(run) for run in runs if len(run) > 1), dots))
        if name:
            self.legend.append((style, name))

    def band(self, style: str, lows: Sequence[XY], highs: Sequence[XY]) -> None:
        """Adds the area between two lines."""
        pairs = zip(_runs(lows), _runs(highs), strict=True)
        self.areas.append((style, "".join(self._path([*low, *high[::-1]]) + "Z" for low, high in pairs)))

    def dot(self, style: str, x: float, y: float) -> None:
        """Adds a dot."""
        self.dots.append((style, self.across(x), self.up(y)))

    def _path(self, points: Sequence[XY]) -> str:
        steps = (f"{self.across(x):g} {self.up(y):g}" for x, y in points)
        return "M" + " ".join(step for step, _ in groupby(steps))


def shares(title: str = "") -> Axis:
    """An axis from 0 to 100%."""
    return Axis(0, 1, [(0, "0"), (0.5, "50%"), (1, "100%")], title)


def numbers(low: float, high: float, title: str = "", show: Callable[[float], str] = "{:.6g}".format) -> Axis:
    """An axis that ends on round numbers."""
    span = high - low or abs(high) or 1
    unit = 10 ** math.floor(math.log10(span / 4))
    step = next(unit * times for times in (1, 2, 2.5, 5, 10) if span / (unit * times) <= 4)
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    return Axis(
        first * step, last * step, [(i * step, show(i * step)) for i in range(first, last + 1)], title
    )


def percent_tick(share: float) -> str:
    """A tick's text on an axis of shares."""
    return f"{100 * share:.3g}%"


def days(first: date, last: date) -> Axis:
    """An axis of days by their ordinal numbers. Each day is a band, with its number in the middle."""
    low, high, length = first.toordinal() - 0.5, last.toordinal() + 0.5, (last - first).days
    middle, with_year = first + timedelta(length // 2), length > 300
    ticks = [(low, first), *([(middle.toordinal(), middle)] if length > 3 else []), (high, last)]
    return Axis(low, high, [(x, fmt.day(day, with_year)) for x, day in ticks])


def _runs(points: Sequence[XY]) -> list[list[XY]]:
    return [
        list(run) for gap, run in groupby(points, lambda point: math.isnan(point[0] + point[1])) if not gap
    ]
