"""The output folder's index: what is open now, and then what opened and closed on each night."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import groupby, pairwise

from baserate import formatting as fmt
from baserate.data.spans import JobRecord, Reported, Span, Stage
from baserate.judge.finding import SEVERITY
from baserate.present import templating
from baserate.present.page import anchors
from baserate.present.spans import ending

# These keep the page small, however many nights and findings there are. The oldest nights only give counts.
_MOST_OPEN, _MOST_A_NIGHT, _MOST_CHANGES = 50, 8, 1000
_OPEN_IN_VIEW = 10
_MONTHS_IN_VIEW = 2


@dataclass(frozen=True)
class Line:
    """A finding in the index. It links to the page of `night`."""

    badge: str
    style: str
    headline: str
    about: str
    night: date
    id: str

    @property
    def anchor(self) -> str:
        """The finding's place on that page."""
        return anchors.of_finding(self.id)


@dataclass(frozen=True)
class Changes:
    """A night on which something opened, closed or changed its level."""

    day: date
    counts: str
    lines: list[Line]
    left_out: int


@dataclass(frozen=True)
class Month:
    """A month's nights, oldest first, and the changes on them, newest first."""

    name: str
    counts: str
    nights: list[Reported]
    changes: list[Changes]
    is_open: bool


def index(record: JobRecord, kept: Collection[date], has_latest: bool, today: date) -> str:
    """The page. The nights in `kept` have a page to link to, and one after `today` has a mistyped date."""
    spans, has_sources = record.spans, len({span.opening.source for span in record.spans}) > 1
    still_open = sorted((span for span in spans if span.is_open), key=_worst_and_newest_first)
    lines = [_open_line(span, has_sources) for span in still_open[:_MOST_OPEN]]
    return templating.render(
        "page/index.html.j2",
        newest=next((night for night in reversed(record.nights) if night.day <= today), None),
        open_count=len(still_open),
        in_view=lines[:_OPEN_IN_VIEW],
        folded=lines[_OPEN_IN_VIEW:],
        months=list(_months(record, has_sources, today)),
        kept=kept,
        has_latest=has_latest,
    )


def _worst_and_newest_first(span: Span) -> tuple[int, int]:
    return -SEVERITY[span.latest.level], span.days


def _open_line(span: Span, has_sources: bool) -> Line:
    stage, opened = span.latest, span.opening.first
    about = [f"open since {fmt.day(opened, opened.year != stage.last.year)}", fmt.plural(span.days, "day")]
    if span.opening.is_new and stage.since and stage.since < opened:
        about.append(f"began {fmt.day(stage.since, stage.since.year != stage.last.year)}")
    text = _about(stage, has_sources, *about)
    return Line(stage.level.capitalize(), stage.level, stage.last_headline, text, stage.last, stage.id)


def _changes(span: Span, has_sources: bool) -> Iterator[tuple[date, str, Line]]:
    """Each night on which a span changed, with the verb that counts the change, and its line."""
    first, last, length = span.opening, span.latest, fmt.plural(span.days, "day")
    about = _about(first, has_sources, "opened", "still open" if span.is_open else f"lasted {length}")
    yield first.first, "opened", _stage_line(first, about)
    for before, stage in pairwise(span.stages):
        if stage.level != before.level:
            verb = "rose" if SEVERITY[stage.level] > SEVERITY[before.level] else "eased"
            yield (
                stage.first,
                verb,
                _stage_line(stage, _about(stage, has_sources, f"{verb} from {before.level}")),
            )
    if last.closed:
        word, reason, style = ending(span)
        since = fmt.day(first.first, first.first.year != last.closed.year)
        about = _about(last, has_sources, f"{last.level} for {length}, from {since}", reason)
        # Its last report as an alert or a warning has the evidence, which a later one may lack.
        yield last.closed, "closed", Line(word, style, last.headline, about, last.last, last.id)


def _stage_line(stage: Stage, about: str) -> Line:
    return Line(stage.level.capitalize(), stage.level, stage.headline, about, stage.first, stage.id)


def _about(stage: Stage, has_sources: bool, *parts: str) -> str:
    return " · ".join(filter(None, [stage.source if has_sources else "", *parts]))


def _months(record: JobRecord, has_sources: bool, today: date) -> Iterator[Month]:
    """Newest first."""
    by_night: dict[date, list[tuple[str, Line]]] = defaultdict(list)
    for span in record.spans:
        for day, verb, line in _changes(span, has_sources):
            by_night[day].append((verb, line))
    room, in_view = _MOST_CHANGES, _MONTHS_IN_VIEW
    for name, group in groupby(reversed(record.nights), key=lambda night: fmt.month(night.day)):
        nights, changes = list(group), []
        for day in (night.day for night in nights if night.day in by_night):
            own = sorted(by_night[day], key=lambda each: -SEVERITY.get(each[1].style, 0))
            lines = [line for _, line in own[: min(_MOST_A_NIGHT, room)]]
            room -= len(lines)
            changes.append(Changes(day, _counts(own), lines, len(own) - len(lines)))
        every = [each for night in nights for each in by_night.get(night.day, ())]
        is_past = nights[-1].day <= today
        in_view -= is_past
        yield Month(name, _counts(every), nights[::-1], changes, is_past and in_view >= 0)


def _counts(changes: list[tuple[str, Line]]) -> str:
    """As in: 2 opened and 1 closed."""
    verbs = [verb for verb, _ in changes]
    known = ("opened", "rose", "eased", "closed")
    return fmt.listing(f"{fmt.count(verbs.count(verb))} {verb}" for verb in known if verb in verbs)
