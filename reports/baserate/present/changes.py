"""The page's tables of rivals, weak spots and gaps."""

from collections import defaultdict
from dataclasses import dataclass, field

from baserate import words
from baserate.judge.changes import drops, gaps
from baserate.judge.changes.comparison import Comparison
from baserate.judge.changes.gaps import Gap
from baserate.judge.changes.weak_spots import Spot
from baserate.present.report import Section

_MOST_RIVALS = 20


@dataclass
class OfModel:
    spots: list[Spot] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    versions: list[Comparison] = field(default_factory=list)
    untested: list[str] = field(default_factory=list)

    @property
    def widest_gap(self) -> Gap | None:
        """The one that is surely the widest, if any is sure."""
        return max((gap for gap in self.gaps if gap.is_sure), key=lambda gap: gap.low, default=None)

    @property
    def untested_classes(self) -> str:
        return words.listing(map(words.label, self.untested), most=3)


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
        models[gap.model].gaps.append(gap)
    for key in changes.untested:
        models[key.model].untested.append(key.label)
    for each in changes.comparisons:
        if each.of_versions:
            models[each.model].versions.append(each)
    rivals = sorted(
        (each for each in changes.comparisons if not each.of_versions), key=lambda each: -each.gain
    )
    return View(rivals[:_MOST_RIVALS], len(rivals[_MOST_RIVALS:]), models)
