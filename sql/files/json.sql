-- Questions about one file of JSON Lines, read line by line.

-- name: malformed
-- The first lines that hold no JSON object: number, length, text unless it is long, and how many there are in all.
{% from "files/readers.sql" import json_lines %}
select line, length(text), case when strlen(text) < 10000 then text end, count(*) over ()
from {{ json_lines(layout, paths, longest, true) }}
where record is null
order by line
limit {{ most }}

-- name: structures
-- The keys of each kind of record, as JSON.
{% from "files/readers.sql" import json_lines %}
select distinct json_structure(record)
from {{ json_lines(layout, paths, longest, false) }}
where not regexp_full_match(record, '\{\s*\}')
