"""The page's tables of rivals, weak spots and gaps."""

from collections import defaultdict
from dataclasses import dataclass, field

from baserate import formatting as fmt
from baserate.judge.changes import drops, gaps
from baserate.judge.changes.comparison import Comparison
from baserate.judge.changes.gaps import Gap
from baserate.judge.changes.weak_spots import Spot
from baserate.present.report import Section

_MOST_RIVALS = 20


@dataclass(frozen=True)
class GapRow:
    gap: Gap

    @property
    def digits(self) -> int:
        """The rates of a rare class would all round to the same figure."""
        return 1 if self.gap.highest.rate >= 0.05 else 2

    def points(self, size: float) -> str:
        return f"{round(100 * size, self.digits) + 0:.{self.digits}f}".replace("-", "−")


@dataclass
class OfModel:
    spots: list[Spot] = field(default_factory=list)
    gaps: list[GapRow] = field(default_factory=list)
    versions: list[Comparison] = field(default_factory=list)
    untested: list[str] = field(default_factory=list)

    @property
    def widest_gap(self) -> GapRow | None:
        """The one that is surely the widest, if any is sure."""
        return max((row for row in self.gaps if row.gap.is_sure), key=lambda row: row.gap.low, default=None)

    @property
    def untested_classes(self) -> str:
        return fmt.listing(map(fmt.label, self.untested), most=3)


@dataclass(frozen=True)
class View:
    rivals: list[Comparison]
    rivals_left_out: int
    models: dict[str, OfModel]
    fewest_group_rows: int = gaps.FEWEST_ROWS
    fewest_days: int = drops.FEWEST_DAYS
    fewest_cases: int = drops.FEWEST_BEFORE


def view(section: Section) -> View:
    models: dict[str, OfModel] = defaultdict(OfModel)
    changes = section.changes
    if changes is None:
        return View([], 0, models)
    for spot in changes.spots:
        models[spot.model].spots.append(spot)
    for gap in changes.gaps:
        models[gap.model].gaps.append(GapRow(gap))
    for key in changes.untested:
        models[key.model].untested.append(key.label)
    for each in changes.comparisons:
        if each.of_versions:
            models[each.model].versions.append(each)
    rivals = sorted(
        (each for each in changes.comparisons if not each.of_versions), key=lambda each: -each.gain
    )
    return View(rivals[:_MOST_RIVALS], len(rivals[_MOST_RIVALS:]), models)
