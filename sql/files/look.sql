-- Questions about what files hold. Each returns a few values, however many rows there are.

-- name: dates
-- Each file's dates that have the day or the month first, without their times.
select distinct file, regexp_extract(value, {{ pattern | literal }}) as date
from ({{ rows }})
where date <> ''
order by all

-- name: unread_times
-- One time of each shape that could not be read, the commonest shapes first.
select min(trim(time_text))
from ({{ rows }})
where day is null and trim(time_text) <> ''
group by regexp_replace(regexp_replace(left(time_text, 60), '\d', '0', 'g'), '[a-z]', 'a', 'g')
order by count(*) desc, 1
limit 500

-- name: numbers
-- For each file: an ambiguous number, whether any is whole, and one that proves each decimal mark.
select
    file,
    coalesce(min(value) filter (ambiguous and contains(value, ',')), min(value) filter (ambiguous)),
    bool_or(regexp_full_match(value, '-?\d+')),
{% for mark, pattern in [(".", decimals.WITH_POINT), (",", decimals.WITH_COMMA)] %}
    min(value) filter (not ambiguous and regexp_full_match(value, {{ pattern | literal }})){{ "," if not loop.last }}
{% endfor %}
from (
    select file, value, regexp_full_match(value, {{ decimals.AMBIGUOUS | literal }}) as ambiguous
    from (select file, regexp_replace(value, {{ decimals.DECORATIONS | literal }}, '', 'g') as value from ({{ rows }}))
)
group by file
order by file

-- name: date_format
-- Fails if the pattern is not valid.
select try_strptime('', {{ pattern | literal }})

-- name: first_values
-- The first values of a column that are not blank.
select trim({{ column }}) as shown from {{ scan }} where shown <> '' limit {{ most }}

-- name: containing
-- The first value in these columns that contains the text, and its row.
select line, case
{% for column in columns %}
    when contains({{ column.sql }}, {{ text | literal }}) then {{ column.sql }}
{% endfor %}
end as value
from {{ scan }}
where value is not null
limit 1

-- name: every_value
-- Reads every value, and so fails if any cannot be read. A count could come from a file's statistics.
select bit_xor(hash(columns(*))) from ({{ rows }})

-- name: difference
-- One row if the copies of a column differ anywhere.
select 1
from ({{ rows }})
where {% for i in range(1, copies) %}trim(copy_0) is distinct from trim(copy_{{ i }}){{ " or " if not loop.last }}{% endfor +%}
limit 1

-- name: formula
-- Fails if the user's SQL does. In WHERE, DuckDB also refuses whatever looks beyond one row.
select count(*) from {{ scan }} where {{ value if is_condition else "hash(%s) > 0" % value }}

-- name: type
describe select {{ value }} from {{ scan }} where {{ value }} is null

-- name: labels
-- For each file: its labels, those without an id, those without a time, and what may be its header again.
select
    file,
    count(*),
    count(*) filter (id is null),
    count(*) filter (id is not null and day is null),
    count(*) filter (lower(cast(id as varchar)) = {{ header | literal }})
from ({{ rows }})
group by file

-- name: sample
-- Logs are sorted, so their first rows alone would show one model and one day.
select * from (
{% for part in parts %}
    (from ({{ part }}) limit {{ read }}){{ " union all" if not loop.last }}
{% endfor %}
)
using sample reservoir({{ most }} rows) repeatable (1)

-- name: occurrences
-- The rows that have this value in a column, and those that have a longer one which starts with it.
select count(*) filter (value = {{ value | literal }}), count(*) filter (value <> {{ value | literal }})
from (select trim(coalesce({{ column.sql }}, '')) as value from {{ scan }})
where starts_with(value, {{ value | literal }})
