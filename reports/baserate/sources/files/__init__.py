"""Counts logs that lie in files or in a DataFrame, however they were saved.

`opening` looks at the start of each file and says how DuckDB can scan it. `selecting` turns those scans into
one SELECT with a column a role, and `reader` counts it. A file that DuckDB would refuse or misread is first
rewritten by Python as a tidy copy, which also gives its line numbers.
"""

from baserate.sources.files.finding import LogFile, find_files
from baserate.sources.files.looking import column_names, sample
from baserate.sources.files.packing import first_bytes
from baserate.sources.files.reader import FileReader

__all__ = ["FileReader", "LogFile", "column_names", "find_files", "first_bytes", "sample"]
