"""Builds a report's plain data from an assessment. It decides what is shown, and computes every figure."""

from baserate.present.assemble.section import build_section

__all__ = ["build_section"]
