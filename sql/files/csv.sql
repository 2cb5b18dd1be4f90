-- Finds the records of one CSV file that DuckDB rejects.

-- name: estimate_rejects
-- All the records, less the good ones. A reader that is not strict accepts any record as one column.
{% from "files/readers.sql" import csv %}
select (select count(*) from {{ csv(layout, paths, longest, "ignore_errors = true, strict_mode = false", width=1) }})
    - (select count(*) from {{ csv(layout, paths, longest, "ignore_errors = true") }})

-- name: store_rejects
{% from "files/readers.sql" import csv %}
select count(*) from {{ csv(layout, paths, longest, "store_rejects = true, rejects_line_size_limit = %d" % kept) }}

-- name: rejects
-- The byte offset and the text of each. DuckDB counts bytes from 1, and starts a record at the blank lines before it.
select distinct
    line_byte_position - 1 + strlen(csv_line) - strlen(ltrim(csv_line, chr(13) || chr(10))) as start,
    replace(ltrim(csv_line, chr(13) || chr(10)), chr(13), '')
from reject_errors
order by start
