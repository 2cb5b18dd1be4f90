"""The ways in which a number is written as text, with a decimal point or a decimal comma.

DuckDB runs these patterns too, so they use only the syntax that Python and RE2 share.
"""

AMBIGUOUS = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
WITH_POINT = r"[-+]?(\d*\.\d+|[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?)([eE][-+]?\d+)?"
WITH_COMMA = r"[-+]?(\d*,\d+|[1-9]\d{0,2}(\.\d{3})+(,\d*)?)([eE][-+]?\d+)?"
DECORATIONS = "[ '’\xa0\u202f\u2009$€£¥₹%]"  # spaces and apostrophes between thousands, and units
