-- Questions about how files spell things. Each returns a few values, however many rows there are.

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
-- For each file: a doubtful number, whether any is whole, and one that proves each decimal mark.
select
    file,
    coalesce(min(value) filter (doubtful and contains(value, ',')), min(value) filter (doubtful)),
    bool_or(regexp_full_match(value, '-?\d+')),
{% for mark, pattern in [(".", numbers.WITH_POINT), (",", numbers.WITH_COMMA)] %}
    min(value) filter (not doubtful and regexp_full_match(value, {{ pattern | literal }})){{ "," if not loop.last }}
{% endfor %}
from (
    select file, value, regexp_full_match(value, {{ numbers.DOUBTFUL | literal }}) as doubtful
    from (select file, regexp_replace(value, {{ numbers.ORNAMENTS | literal }}, '', 'g') as value from ({{ rows }}))
)
group by file
order by file

-- name: difference
select 1
from ({{ rows }})
where {% for i in range(1, copies) %}trim(copy_0) is distinct from trim(copy_{{ i }}){{ " or " if not loop.last }}{% endfor +%}
limit 1

-- name: passing
select count(*) from ({{ rows }}) where passes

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
