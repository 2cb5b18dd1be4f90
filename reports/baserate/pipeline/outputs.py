"""Writes a report's files. Each appears whole or not at all."""

import os
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import pydantic_core

from baserate.errors import BaserateError
from baserate.present import page, tables
from baserate.present.report import Report


def write(path: Path, content: str | bytes) -> None:
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # a device or a pipe, which a rename would replace
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(data)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise BaserateError(
            f"{path}: it could not be written: {error.strerror}. "
            "Check that the place is writable and has room."
        ) from None


def summary_json(report: Report) -> bytes:
    # pydantic's writer is several times as fast as the standard one on a hundred thousand slices.
    return pydantic_core.to_json(report.to_dict(), ensure_ascii=True, inf_nan_mode="null") + b"\n"


def write_rejected(path: Path, report: Report) -> bool:
    text = tables.rejected_csv(report)
    if text:
        write(path, text)
    return bool(text)


def write_night(output: Path, report: Report, nights: Sequence[tuple[date, str, str]]) -> Path:
    """`nights` has each stored report's date, level and headline, newest first. Returns the page's path."""
    folder = output / str(report.date)
    write(folder / "report.html", report.to_html())
    write(folder / "summary.json", summary_json(report))
    if not write_rejected(folder / "rejected.csv", report):
        (folder / "rejected.csv").unlink(missing_ok=True)
    kept = {day for day, _, _ in nights if (output / str(day) / "report.html").exists()}
    write(output / "index.html", page.index(nights, kept))
    # A run for a mistyped date in the future must not stay the newest.
    if report.date and report.date >= max((day for day in kept if day <= date.today()), default=date.min):
        write(output / "latest.html", report.to_html())
    return folder / "report.html"
