"""Findings about answers that are not spelled as the true labels are."""

from collections.abc import Iterator

from baserate import formatting as fmt
from baserate.config.options import as_flags
from baserate.config.yaml_text import flow_map
from baserate.data.selection import Days
from baserate.judge import unknown_answers
from baserate.judge.assessment import Assessment
from baserate.judge.finding import Finding
from baserate.judge.rules.registry import recheck, rule
from baserate.measure import tables

_MOST_NAMED = 5


@rule(kinds=["unknown_answers"])
def many_unknown_answers(a: Assessment) -> Iterator[Finding]:
    """Each model with many answers that never occur as a truth, in the window or on its last day."""
    for model in sorted(a.unknown_in_window | a.unknown_on_last_day):
        yield _finding(a, model)


@recheck(kinds=["unknown_answers"])
def still_unknown(a: Assessment, earlier: Finding) -> Finding | None:
    """It is over once they are under half of what it takes to open."""
    limit, unknown = unknown_answers.LEAST_SHARE / 2, a.source.unknown_answers
    is_near = (earlier.model,) in unknown_answers.having_many(a.window_counts, ["model"], unknown, limit)
    return _finding(a, str(earlier.model)) if is_near else None


@rule(kinds=["merged_labels"])
def dressed_answers(a: Assessment) -> Iterator[Finding]:
    """Answers that were read as a class once their punctuation or markup was off."""
    if a.counts.run and (dressed := a.counts.run.dressed_answers):
        read = [f"{fmt.label(text)} as {fmt.label(name)}" for text, name in dressed.items()]
        yield Finding(
            kind="merged_labels",
            level="note",
            source=a.source.name,
            headline=f"Some answers were read as the class that they name, such as {read[0]}.",
            evidence=f"Also {fmt.listing(read[1:], _MOST_NAMED)}." if read[1:] else "",
            next_step="If one is a class of its own, list all the classes in `classes`.",
            details={"topic": "answers"},
        )


def _finding(a: Assessment, model: str) -> Finding:
    is_of_a_day = model in a.unknown_on_last_day - a.unknown_in_window
    first = a.window.last if is_of_a_day else a.window.first
    table = unknown_answers.labelled_models(tables.between(a.window_counts, first, a.window.last))
    table = tables.where(table, tables.equals(table["model"], model))
    unknown = tables.where(table, unknown_answers.is_unknown(table, a.source.unknown_answers))
    by_answer = tables.sum_by(unknown, ["predicted"]).sort_values("n", ascending=False, kind="stable")
    rows = dict(zip(by_answer["predicted"], by_answer["n"], strict=True))
    named = fmt.listing((f"{fmt.label(name)} ({fmt.count(n)})" for name, n in rows.items()), _MOST_NAMED)
    commonest = fmt.label(next(iter(rows)))
    when = f"On {fmt.day(a.window.last)}, " if is_of_a_day else ""
    withheld = ", and its accuracy gets no verdict" if model in a.unknown_in_window else ""
    entries = a.source.suggested_map
    fix = (
        f"The counts suggest `predicted_map: {flow_map(entries)}`."
        if entries
        else "If they are other words for the classes, say which in `predicted_map` (--predicted-map). "
        "If they mean that it passed, list them in `abstain` (--abstain)."
    )
    return Finding(
        kind="unknown_answers",
        level="warning",
        source=a.source.name,
        model=model,
        headline=f"{fmt.name(model)} gives answers that are never the truth, such as {commonest}.",
        evidence=f"{when}{fmt.count(unknown['n'].sum())} of {fmt.plural(table['n'].sum(), 'labelled row')} "
        f"got one: {named}. They count as wrong{withheld}.",
        next_step=f"{fix} If they are simply wrong, list them with the classes in `classes` (--classes).",
        details={
            "answers": {name: int(n) for name, n in list(rows.items())[:_MOST_NAMED]},
            **({"flags": as_flags("predicted_map", entries)} if entries else {}),
        },
        days=Days(first, a.window.last),
    )
