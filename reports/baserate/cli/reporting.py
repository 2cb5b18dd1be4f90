"""`baserate report`, `check` and `backtest`."""

import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from baserate.cli import terminal
from baserate.cli.terminal import say
from baserate.errors import BaserateError, UsageError
from baserate.pipeline import outputs
from baserate.present import text

STANDARD = Path("-")


def report_once(files: list[Path], options: dict[str, Any], page: Path | None, figures: Path | None) -> None:
    from baserate.pipeline.one_off import report_on

    options["label_map"] = terminal.pairs(list(options["label_map"] or ()), "--label-map")
    page = page or (None if figures else Path("report.html"))
    for target in (page, figures):
        if target and target != STANDARD and any(target.resolve() == file.resolve() for file in files):
            raise UsageError(f"{target} is the log itself. Write the report to another file.")
    with tempfile.TemporaryDirectory(prefix="baserate-") as folder, terminal.progress():
        paths = [_standard_input(Path(folder)) if file == STANDARD else file for file in files]
        try:
            report = report_on(paths, options, as_flags=True)
        except BaserateError as error:
            raise type(error)(str(error).replace(str(Path(folder, "stdin")), "standard input")) from None
    for target, content in ((page, report.to_html), (figures, lambda: outputs.summary_json(report).decode())):
        if target:
            _put(target, content())
    written = [target for target in (page, figures) if target and target != STANDARD]
    if written and outputs.write_rejected(written[0].with_name("rejected.csv"), report):
        written.append(written[0].with_name("rejected.csv"))
    if STANDARD not in (page, figures):
        terminal.summarise(report, written)


def check_all(config: Path) -> int:
    from baserate.pipeline.check import check

    with terminal.progress():
        results = list(check(config))
    for passed, line in results:
        say(f"ok: {line}" if passed else f"error: {line}", error=not passed)
    return 0 if all(passed for passed, _ in results) else 1


def replay(config: Path, figures: Path | None) -> None:
    from baserate.pipeline.backtest import backtest

    with terminal.progress():
        nights = backtest(config)
    if figures:
        rows = [
            {"date": str(day), **finding.to_dict()}
            for day, findings in nights.items()
            for finding in findings
        ]
        _put(figures, json.dumps(rows, allow_nan=False) + "\n")
    if figures != STANDARD:
        for line in text.backtest_lines(nights):
            say(line)


def _put(target: Path, content: str) -> None:
    if target == STANDARD:
        sys.stdout.write(content)
    else:
        outputs.write(target, content)


def _standard_input(folder: Path) -> Path:
    """The log is read more than once, so it goes to a file first."""
    if sys.stdin.isatty():
        raise UsageError("- reads the log from standard input, which is a terminal. Pipe a file into it.")
    path = folder / "stdin"
    if not path.exists():
        with path.open("wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
    return path
