"""A report as the text of `summary.json`."""

import pydantic_core

from baserate.present.report import Report


def summary_json(report: Report, **more: object) -> bytes:
    """The report's figures and findings, and any `more` fields, as one line of JSON."""
    # pydantic's writer is several times as fast as the standard one on a hundred thousand slices.
    return pydantic_core.to_json(report.to_dict() | more, ensure_ascii=True, inf_nan_mode="null") + b"\n"
