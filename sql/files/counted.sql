-- What the file reader asks of `counted`, and adds to it.

-- name: unusable
-- For each file: whether it has rows with a day, rows without, and rows that may be blank or the header again.
select
    file,
    bool_or(day is not null),
    bool_or(day is null),
    bool_or(
        {{ "day is null" if plan.columns.time else "true" }}
{% for column in ["actual", "predicted"] %}
{% if plan.tasks.targets %}
        and not regexp_matches(coalesce({{ column }}, ''), '[01]')
{% else %}
        and lower(trim(coalesce({{ column }}, ''))) in {{ names | literal }}
{% endif %}
{% endfor %}
    )
from counted
where grain = 'cells'
group by file

-- name: add_malformed
insert into counted (grain, problem, file, n)
values
{% for file, n in malformed %}
    ('cells', 'malformed', {{ file }}, {{ n }}){{ "," if not loop.last }}
{% endfor %}

-- name: rejecting
-- The files that have rejected rows, and whether any of those is not a malformed line.
select file, bool_or(problem is distinct from 'malformed')
from counted
where grain = 'cells' and (
    day is null
    or problem <> 'duplicate'
    or coalesce(trim(predicted), '') = ''
    or actual in {{ bad_actual | literal }}
    or predicted in {{ bad_predicted | literal }}
)
group by file
order by file

-- name: unscored
select coalesce(sum(n), 0)
from counted
where grain = 'scores' and edge is null and problem is null and day is not null and trim(predicted) <> ''
