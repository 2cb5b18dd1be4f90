"""The short summary that a terminal or a log gets."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from baserate import formatting as fmt
from baserate.judge.finding import KINDS, Finding
from baserate.present import pending
from baserate.present.cards import tile
from baserate.present.contents.report import ReportContents
from baserate.present.contents.source import SourceFigures
from baserate.present.overview import level_counts, used

_MOST_FINDINGS, _MOST_MODELS, _MOST_TAGS = 8, 20, 10
_COLOURS = {"alert": "bold red", "warning": "bold yellow", "note": "dim", "resolved": "green"}
_COLUMNS = {
    "accuracy": "Accuracy",
    "exact_match": "Exact match",
    "baseline_accuracy": "Baseline",
    "balanced_accuracy": "Balanced",
    "recall": "Recall",
    "precision": "Precision",
    "coverage": "Coverage",
}


def log_lines(report: ReportContents) -> Iterator[str]:
    """The alerts and warnings, one a line, for output that is not a terminal."""
    listed = [finding for finding in report.findings if finding.level != "note"]
    for finding in listed[:_MOST_FINDINGS]:
        if finding.is_actionable:
            yield f"{finding.level} ({finding.status}): {finding.message}"
        else:
            yield f"resolved, and {finding.ending.lower()}: {finding.headline}"
    counts = f"{level_counts(report)}."
    yield (
        counts
        if report.actionable
        else report.headline
        if report.level == "note"
        else f"{counts} {report.headline}"
    )


def print_summary(report: ReportContents) -> None:
    """Prints the findings and a table of the models, in colour on a terminal."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(highlight=False)
    lines = Table.grid(padding=(0, 2))
    lines.add_column(no_wrap=True)
    # What flags would change is shown whatever else there is.
    listed = [each for i, each in enumerate(report.findings) if i < _MOST_FINDINGS or "flags" in each.details]
    for finding in listed:
        tag = "resolved" if finding.status == "resolved" else finding.level
        sentence = Text(fmt.one_line(finding.headline), style="bold" if finding.is_actionable else "")
        sentence.append(
            f" {fmt.one_line(finding.evidence)}" if finding.is_actionable else "", style="not bold"
        )
        step = finding.next_step if finding.is_actionable else ""
        sentence.append(step and f"\n-> {fmt.one_line(step)}", style="not bold")
        lines.add_row(Text(tag, style=_COLOURS[tag]), sentence)
    if len(report.findings) > len(listed):
        lines.add_row("", f"and {len(report.findings) - len(listed):,} more in the report")
    if not report.actionable:
        console.print(Text(report.headline, style="bold green" if report.level == "ok" else "bold"))
    console.print(lines)
    for _, source in report.measured:
        for header, *rows in filter(lambda each: each[1:], [_model_rows(source), _tag_rows(source)]):
            table = Table(box=None, pad_edge=False, header_style="dim")
            for i, title in enumerate(header):
                table.add_column(Text(title), justify="right" if i else "left", overflow="fold")
            for row in rows:
                table.add_row(*map(Text, row))
            console.print("", table)
        closing = [*_pending_lines(source), _used_line(source, len(report.sections) > 1)]
        console.print("", *map(Text, closing), sep="\n")
    # On a line of their own, which is never broken, so that they can be pasted.
    for flags in dict.fromkeys(each.details.get("flags") for each in listed if not report.nightly):
        if flags:
            console.print(Text(f"Try: {fmt.one_line(flags)}"), soft_wrap=True)
    console.print()


def backtest_lines(
    nights: Mapping[date, Sequence[Finding]], emails: Mapping[str, Sequence[date]]
) -> Iterator[str]:
    """Each change in an alert or warning, night by night, then the emails of each `when`."""
    opened, levels = Counter[str](), dict[str, str]()
    for day, found in nights.items():
        opened.update(
            KINDS[each.kind].lower() for each in found if each.is_actionable and each.status == "new"
        )
        for finding in found:
            if change := _change(finding, levels.get(finding.id)):
                ending = f"{finding.ending}: " if "ended" in finding.details else ""
                yield f"{day}  {change:10}  {ending}{finding.headline}"
        levels = {finding.id: finding.level for finding in found if finding.is_actionable}
    kinds = fmt.listing((f"{kind} ({n:,})" for kind, n in opened.most_common()), most=len(KINDS))
    yield ""
    yield f"{fmt.plural(len(nights), 'night')} replayed. Opened: {kinds or 'nothing'}."
    for when, days in emails.items():
        share = f" ({fmt.percent(len(days) / len(nights), 0)} of nights)" if nights else ""
        yield f"`when: {when}` would have sent {fmt.plural(len(days), 'email')}{share}."


def _change(finding: Finding, level_before: str | None) -> str | None:
    """What happened to a finding since the last night that was listed, in a word."""
    if finding.status == "resolved":
        return "resolved"
    if level_before is None or finding.status == "new":
        return None if finding.level == "note" else finding.level if finding.status == "new" else "ongoing"
    if finding.level == level_before:
        return None
    return "superseded" if "superseded_by" in finding.details else "eased"


def _pending_lines(source: SourceFigures) -> Iterator[str]:
    for each in list(source.pending.values())[:_MOST_MODELS]:
        card = pending.card(source, each)
        figures = (
            f"{figure.title[0].lower()}{figure.title[1:]}: {figure.text}"
            for figure in card.traffic + card.estimates
        )
        yield f"{card.name} awaits labels · {' · '.join(figures)}"


def _used_line(source: SourceFigures, has_others: bool) -> str:
    positive = [] if source.positive is None else [("positive class", fmt.label(source.positive))]
    parts = " · ".join(f"{role}: {what}" for role, what in [*used(source), *positive])
    return f"{source.name} used {parts}" if has_others else f"Used {parts}"


def _model_rows(source: SourceFigures) -> list[list[str]]:
    titles = _COLUMNS | ({"f1_micro": "Micro F1", "f1_macro": "Macro F1"} if source.is_of_all_tags else {})
    names = [name for name in titles if name in source.slices.metrics]
    rows = [["Model", "Rows", *(titles[name] for name in names)]]
    for model in source.models[:_MOST_MODELS]:
        figures = [tile(source, model, name).text for name in names]
        rows.append([fmt.name(model.name, 40), fmt.count(model.rows), *figures])
    return rows


def _tag_rows(source: SourceFigures) -> list[list[str]]:
    names, worst = ("accuracy", "baseline_accuracy", "recall", "precision"), source.worst_tags[:_MOST_TAGS]
    title = (
        "Tag" if len(worst) == len(source.worst_tags) else f"Worst {len(worst)} of {len(source.worst_tags):,}"
    )
    rows = [[title, "Cases", *(_COLUMNS[name] for name in names)]]
    for tag, model in worst:
        name = fmt.name(tag.target, 40) + (f" ({fmt.name(model.name, 24)})" if source.models[1:] else "")
        rows.append([name, fmt.count(model.cases), *(tile(tag, model, each).text for each in names)])
    return rows
