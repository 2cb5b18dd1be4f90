"""A comparison in words."""

from collections.abc import Iterator

from baserate import formatting as fmt
from baserate.judge.compare.comparison import TOO_CLOSE, Comparison
from baserate.measure.slices import METRICS


def headline(c: Comparison, where: str = "") -> str:
    """The verdict, as a sentence. `where` qualifies one that has a winner."""
    first, second = _names(c)
    second = f"{fmt.name(c.model)} {second}" if c.of_versions else second
    return (
        f"{second} is {c.verdict} than {first}{where}."
        if c.sign
        else f"{second} against {first} is {TOO_CLOSE}."
    )


def evidence(c: Comparison) -> str:
    """The two figures and their difference, then anything that qualifies the verdict."""
    metric, lead = METRICS[c.lead.metric], c.lead
    show = fmt.points if metric.is_share else fmt.decimal
    values = f"{metric.title} is {metric.show(lead.second)} against {metric.show(lead.first)}"
    size = f"{show(lead.value)}{' points' * metric.is_share}"
    interval = f"95% interval {show(lead.low)} to {show(lead.high)}"
    return " ".join([f"{values} {_basis(c)}: a difference of {size} ({interval}).", *_remarks(c)])


def _names(c: Comparison) -> tuple[str, str]:
    kind = "version " if c.of_versions else ""
    return kind + fmt.name(c.first), kind + fmt.name(c.second)


def _basis(c: Comparison) -> str:
    row = "audited row" if c.is_estimated else "row"
    if c.only_right:
        return f"on the same {fmt.plural(c.rows[0], row)}"
    rows = f"on {fmt.count(c.rows[1])} and {fmt.plural(c.rows[0], row)}"
    if c.rows[0] == c.rows[1]:
        rows = f"on {fmt.plural(c.rows[0], row)} each"
    if c.label_age is not None:
        return f"{rows}, by the labels that came within {fmt.plural(c.label_age, 'day')}"
    return f"{rows} ({fmt.days(*c.days)})" if c.days else rows


def _remarks(c: Comparison) -> Iterator[str]:
    first, second = _names(c)
    winner, loser = (second, first) if c.sign > 0 else (first, second)
    if c.only_right:
        by_first, by_second = (
            "about " * c.is_estimated + fmt.count(fmt.rough(n, c.is_estimated)) for n in c.only_right
        )
        yield f"Only {second} was right on {by_second}, and only {first} on {by_first}."
    if c.sign * (c.accuracy[1] - c.accuracy[0]) < 0:
        less, more = (fmt.percent(each) for each in sorted(c.accuracy))
        yield f"Accuracy alone would pick {loser} ({more} against {less}), the worse of the two."
    if c.reversed_in:
        yield f"Yet {winner} loses in every {fmt.name(c.reversed_in)}: their traffic may differ."
    if c.one_after_other:
        yield "They ran on different days, so the interval allows for how such periods usually differ."
