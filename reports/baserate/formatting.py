"""Figures and names as a reader sees them. Findings, the page, the email and the terminal share these."""

import math
import re
from collections.abc import Iterable
from datetime import date

UNDEFINED = "–"
MISSING_VALUE = "(missing)"

# Spelled out because strftime follows the machine's locale.
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")


def count(number: float) -> str:
    """A whole number with commas."""
    return f"{round(number):,}"


def per_day(total: float, days: int) -> str:
    """A count over some days, as a day's average. A small one keeps two significant digits."""
    average = total / days
    return count(average) if average >= 9.5 else f"{round(average, 9):.2g}"


def plural(number: float, one: str, many: str | None = None) -> str:
    """`plural(2, "row")` is "2 rows"."""
    return f"{count(number)} {one if round(number) == 1 else many or one + 's'}"


def rough(number: float, is_estimate: bool = True) -> float:
    """An estimated count to two significant digits, since the rest are noise. A true count stays as it is."""
    return float(f"{number:.2g}") if is_estimate else number


def part_of(part: float, whole: float, is_estimate: bool, noun: str = "") -> str:
    """As in: 3 of 50 cases, or about 2,800 of 5,400 cases."""
    # A small remainder gets more digits, so that 9,960 of 10,000 does not read as all of them.
    digits = next((n for n in range(2, 7) if f"{part:.{n}g}" != f"{whole:.{n}g}"), 2)
    if is_estimate:
        part, whole = (float(f"{each:.{digits}g}") for each in (part, whole))
    total = plural(whole, noun) if noun else count(whole)
    if not is_estimate:
        return f"{count(part)} of {total}"
    return f"about {count(part)} of {total}" if part else f"none of about {total}"


def audited(rows: float) -> str:
    """What an estimate rests on, to follow it in a sentence."""
    return f"from {plural(rows, 'audited row')}"


def percent(share: float | None, digits: int = 1) -> str:
    """A share as a percentage. Rounding never turns almost all into 100%, or almost none into 0%."""
    if share is None or math.isnan(share):
        return UNDEFINED
    if share in (0, 1):
        return f"{share:.0%}"
    for places in range(digits, 4):
        if round(share * 100, places) not in (0, 100):
            return f"{share:.{places}%}"
    return "<0.001%" if share < 0.5 else ">99.999%"


def points(difference: float) -> str:
    """A difference between two shares, signed, in percentage points."""
    size = f"{abs(difference) * 100:.1f}"
    return size if size == "0.0" else ("+" if difference > 0 else "−") + size


def decimal(number: float | None) -> str:
    """A figure that is no share: about three significant digits, and never a false 1."""
    if number is None or math.isnan(number):
        return UNDEFINED
    size = abs(number)
    if size >= 100 or size == round(size):
        text = count(size)
    elif size >= 1:
        text = f"{size:.2f}"
    elif size >= 0.9995:
        text = f"{min(size, 0.9999):.4f}"
    else:
        text = f"{size:.3f}" if size >= 0.01 else f"{size:.2g}"
    return ("−" if number < 0 else "") + text


def day(when: date, year: bool = False) -> str:
    """As in: 9 Mar, or 9 Mar 2026."""
    return f"{when.day} {_MONTHS[when.month - 1]}" + (f" {when.year}" if year else "")


def days(first: date, last: date, year: bool = False) -> str:
    """As in: 1 Mar to 9 Mar."""
    if first == last:
        return day(last, year)
    apart = first.year != last.year
    return f"{day(first, apart)} to {day(last, year or apart)}"


def month(when: date) -> str:
    """As in: Mar 2026."""
    return f"{_MONTHS[when.month - 1]} {when.year}"


def one_line(text: str) -> str:
    """Text that cannot break a mail header, forge a log line or drive a terminal."""
    return _CONTROLS.sub(" ", text)


def name(text: str | None, longest: int = 80) -> str:
    """A user's model, class or segment value, fit for a sentence."""
    if text is None:
        return MISSING_VALUE
    text = one_line(text)
    if len(text) > longest:
        # Long names often differ only at the end, so the middle is what goes, with any word that it splits.
        half = (longest - 1) // 2
        start, end = text[: half + 1].rpartition(" ")[0], text[-half - 1 :].partition(" ")[2]
        start = start if len(start) > half / 3 else text[:half]
        text = f"{start}…{end if len(end) > half / 3 else text[-half:]}"
    # Without a left-to-right mark, the figure after such a name would be drawn before it.
    return f"{text}\u200e" if _RIGHT_TO_LEFT.search(text) and not text.endswith("\u200e") else text


def possessive(text: str | None) -> str:
    """A user's name for something, as in "fraud's" or "tickets'"."""
    shown = name(text)
    return f"{shown}'" if len(shown) > 1 and shown.endswith("s") else f"{shown}'s"


def quoted(text: str | None) -> str:
    """A user's text within straight quotes."""
    return f'"{name(text)}"'


def label(text: str | None) -> str:
    """A class name. It is quoted, or a class called 1 would read as a count."""
    return f"“{name(text)}”"


def place(segment: str, value: str | None) -> str:
    """A segment value in a sentence: "region east"."""
    return f"{name(segment)} {name(value)}"


def listing(items: Iterable[str], most: int = 5, last: str = "and") -> str:
    """The items as "a, b and c", or "a, b and 7 more"."""
    shown = list(items)
    if len(shown) > most:
        shown = [*shown[:most], f"{len(shown) - most:,} more"]
    return "".join(shown) if len(shown) < 2 else f"{', '.join(shown[:-1])} {last} {shown[-1]}"


def threshold(value: float | None) -> str:
    """A threshold with every digit that matters, since the reader will type it."""
    return UNDEFINED if value is None else f"{max(value, -1e10):.11g}"
