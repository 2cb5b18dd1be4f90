-- One row per prediction on a stored day. It is cleaned as the `clean_` views of grains.sql clean the counts.
{% from "store/spelling.sql" import answer, tidy, truth with context %}
{% set source = plan.name | literal %}
{% set segments = dict(plan.segments, **plan.separate) %}
with spelled as (
    select
        day,
        coalesce({{ tidy("model::varchar") ~ ", " if plan.columns.model or plan.columns.models }}{{ nameless | literal }}) as model,
{% for column in segments %}
        {{ tidy(column ~ "::varchar") }} as {{ column }},
{% endfor %}
        {{ truth("actual::varchar", "eligible" if plan.labels and plan.labels.missing_where else "1") }} as actual,
        {{ answer("predicted::varchar") }} as predicted,
        {{ "frequency" if plan.columns.count else "1" }}::bigint as n,
        {{ "labelled_on, " if plan.labels and plan.labels.time }}{{ listing.own | join(", ") }},
        coalesce(day > (select mature_through from kept.sources where source = {{ source }}), false)
            or day in (select day from kept.incomplete where source = {{ source }}) as provisional
    from ({{ listing.sql }})
    where day in (select day from kept.days where source = {{ source }})
)
select
    c.day,
    {# Not a left join: DuckDB 2.0 loses a query's `limit` when the right side of one is empty. #}
    coalesce((select map(list(logged), list(model)) from kept.model_names where source = {{ source }})[c.model], c.model)
        as model,
{% for column, name in segments.items() %}
    c.{{ column }} as {{ name | identifier }},
{% endfor %}
    case when not (truth.once_mature and c.provisional) then truth.class end as actual,
    answer.answer as predicted,
    c.n,
    c.provisional,
{% if plan.labels and plan.labels.time %}
    case when truth.class is not null and not truth.once_mature then coalesce(c.labelled_on - c.day, 0) end as label_age,
{% endif %}
{% for column, name in listing.own.items() %}
    c.{{ column }} as {{ name | identifier }}{{ "," if not loop.last }}
{% endfor %}
from spelled c
join kept.spellings truth on truth.source = {{ source }} and truth.spelling = c.actual and not truth.refused
join kept.spellings answer on answer.source = {{ source }} and answer.spelling = c.predicted and answer.answer is not null
