"""The short summary that a person gets in a terminal."""

from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from baserate import formatting as fmt
from baserate.judge.finding import Finding
from baserate.present import pending
from baserate.present.cards import tile
from baserate.present.contents.report import ReportContents
from baserate.present.contents.source import SourceFigures
from baserate.present.overview import used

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


def print_summary(report: ReportContents) -> None:
    """Prints the findings and a table of the models, in colour on a terminal."""
    console = Console(highlight=False)
    # What flags would change is shown whatever else there is.
    listed = [each for i, each in enumerate(report.findings) if i < _MOST_FINDINGS or "flags" in each.details]
    lines = _finding_lines(listed)
    if len(report.findings) > len(listed):
        lines.add_row("", f"and {len(report.findings) - len(listed):,} more in the report")
    if not report.actionable:
        console.print(Text(report.headline, style="bold green" if report.level == "ok" else "bold"))
    console.print(lines)
    for _, source in report.measured:
        for rows in (_model_rows(source), _tag_rows(source)):
            if rows[1:]:
                console.print("", _table(rows))
        closing = [*_pending_lines(source), _used_line(source, len(report.sections) > 1)]
        console.print("", *map(Text, closing), sep="\n")
    # On a line of their own, which is never broken, so that they can be pasted.
    for flags in dict.fromkeys(each.details.get("flags") for each in listed if not report.nightly):
        if flags:
            console.print(Text(f"Try: {fmt.one_line(flags)}"), soft_wrap=True)
    console.print()


def print_story(report: ReportContents, before_models: str, before_findings: str) -> None:
    """For the demo: prints the first source's models, then the alerts and warnings, each under a lead-in."""
    console = Console(highlight=False)
    for _, source in report.measured[:1]:
        console.print(Text(before_models), "", _table(_model_rows(source)), "", sep="\n")
    console.print(Text(before_findings), "", _finding_lines(report.actionable, most_steps=1), "", sep="\n")


def _finding_lines(findings: Sequence[Finding], most_steps: int | None = None) -> Table:
    """Each finding's headline. An alert or a warning also gets its evidence and its next step."""
    lines = Table.grid(padding=(0, 2))
    lines.add_column(no_wrap=True)
    for place, finding in enumerate(findings):
        tag = "resolved" if finding.status == "resolved" else finding.level
        sentence = Text(fmt.one_line(finding.headline), style="bold" if finding.is_actionable else "")
        if finding.is_actionable:
            sentence.append(f" {fmt.one_line(finding.evidence)}", style="not bold")
            if finding.next_step and place < (most_steps or len(findings)):
                sentence.append(f"\n-> {fmt.one_line(finding.next_step)}", style="not bold")
        lines.add_row(Text(tag, style=_COLOURS[tag]), sentence)
    return lines


def _table(rows: Sequence[Sequence[str]]) -> Table:
    """The first row is the header."""
    table = Table(box=None, pad_edge=False, header_style="dim")
    for i, title in enumerate(rows[0]):
        table.add_column(Text(title), justify="right" if i else "left", overflow="fold")
    for row in rows[1:]:
        table.add_row(*map(Text, row))
    return table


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
