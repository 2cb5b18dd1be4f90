{% set amount = "double" if weighted else "bigint" %}
{% set kept = "kept.corrected_" if sampled else "kept.clean_" %}
{# In a sample, a sum is null on the days when it lacks rows that no label stands for. #}
{% macro known(value, lacks="lacks_flagged or lacks_passed") %}
{{ "case when not (%s) then %s end" % (lacks, value) if sampled else value }}
{%- endmacro %}
{% set counts %}
    actual, predicted,
    sum(n)::bigint as n,
{% if weighted %}
    sum({{ known("weight") }}) as weight,
{% endif %}
    sum({{ known("c.weight * (actual = predicted)::integer") }})::{{ amount }} as correct,
{% for cell, truth, answer, lacks in [
    ("tp", "=", "=", "lacks_flagged"), ("fp", "<>", "=", "lacks_flagged"),
    ("fn", "=", "<>", "lacks_passed"), ("tn", "<>", "<>", "lacks_passed"),
] %}
{% set is_in_cell = "(actual %s positive and predicted %s positive)::integer" % (truth, answer) %}
    sum({{ known("c.weight * " ~ is_in_cell, lacks) }})::{{ amount }} as {{ cell }},
{% endfor %}
    provisional
{% endset %}
create or replace view {{ (source ~ "_counts") | identifier }} as
select
    day, model,
{% for name in segments %}
    c.segments[{{ name | literal }}] as {{ name | identifier }},
{% endfor %}
{{ counts }}from {{ kept }}cells c
where c.source = {{ source | literal }} and actual is not null
group by all;

create or replace view {{ (source ~ "_segment_counts") | identifier }} as
select
    day, model, segment, value,
{{ counts }}from {{ kept }}slices c
where source = {{ source | literal }} and actual is not null and segment is not null
group by all;

create or replace view {{ (source ~ "_predictions") | identifier }} as
select
    day, model,
{% for name in segments %}
    c.segments[{{ name | literal }}] as {{ (name ~ " (log)" if name | lower == "labelled" else name) | identifier }},
{% endfor %}
    predicted,
    sum(n)::bigint as n,
    sum(n * (actual is not null)::integer)::bigint as labelled,
{% if weighs_rows %}
    sum(c.weight) as weight,
{% endif %}
    provisional
from kept.clean_cells c
where c.source = {{ source | literal }}
group by all;
{% if scored %}

-- Every day has a row for each threshold that its model has on any day, so days can be summed.
create or replace view {{ (source ~ "_thresholds") | identifier }} as
with bins as (
    select day, model, provisional, edge,
        sum(case when actual = positive then weight else 0 end) as positives,
        sum(case when actual <> positive then weight else 0 end) as negatives
    from {{ kept }}scores
    where source = {{ source | literal }} and actual is not null{{ " and not (lacks_flagged or lacks_passed)" if sampled }}
    group by all
),
grid as (
    from (select distinct day, model, provisional from bins)
    join (select distinct model, edge from bins) using (model)
)
select
    day, model, edge as threshold,
    coalesce(sum(positives) over reached, 0)::{{ amount }} as tp,
    coalesce(sum(negatives) over reached, 0)::{{ amount }} as fp,
    coalesce(sum(positives) over under, 0)::{{ amount }} as fn,
    coalesce(sum(negatives) over under, 0)::{{ amount }} as tn,
    provisional
from grid
left join bins using (day, model, provisional, edge)
window
    reached as (partition by day, model order by edge desc rows unbounded preceding),
    under as (partition by day, model order by edge rows between unbounded preceding and 1 preceding);
{% endif %}
