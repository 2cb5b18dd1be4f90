{% set amount = "double" if weighted else "bigint" %}
{% set kept = "kept.corrected_" if sampled else "kept.clean_" %}
{% from "store/spelling.sql" import named %}
{# A multi-label source's views have each tag, and not the rows as wholes. #}
{% set target = " target," if has_tags else "" %}
{% set own = "c.source = %s%s" % (source | literal, " and target is not null" if has_tags else "") %}
{% set answered = own ~ " and c.actual is not null and not abstained" %}
{% macro class(column) %}{{ named("c." ~ column) ~ " as " if has_tags }}{{ column }}{% endmacro %}
{# In a sample, a sum is null on the days when it lacks rows that no label stands for. #}
{% macro known(value, lacks="lacks_flagged or lacks_passed") %}
{{ "case when not (%s) then %s end" % (lacks, value) if sampled else value }}
{%- endmacro %}
{% set counts %}
    {{ class("actual") }}, {{ class("predicted") }},
    sum(n)::bigint as n,
{% if weighted %}
    sum({{ known("weight") }}) as weight,
{% endif %}
    sum({{ known("c.weight * (c.actual = c.predicted)::integer") }})::{{ amount }} as correct,
{% for cell, truth, answer, lacks in [
    ("tp", "=", "=", "lacks_flagged"), ("fp", "<>", "=", "lacks_flagged"),
    ("fn", "=", "<>", "lacks_passed"), ("tn", "<>", "<>", "lacks_passed"),
] %}
{% set is_in_cell = "(c.actual %s positive and c.predicted %s positive)::integer" % (truth, answer) %}
    sum({{ known("c.weight * " ~ is_in_cell, lacks) }})::{{ amount }} as {{ cell }},
{% endfor %}
    provisional
{% endset %}
create or replace view {{ (source ~ "_counts") | identifier }} as
select
    day, model,{{ target }}
{% for name in segments %}
    c.segments[{{ name | literal }}] as {{ name | identifier }},
{% endfor %}
{{ counts }}from {{ kept }}cells c
where {{ answered }}
group by all;

create or replace view {{ (source ~ "_segment_counts") | identifier }} as
select
    day, model,{{ target }} segment, value,
{{ counts }}from {{ kept }}slices c
where {{ answered }} and segment is not null
group by all;

create or replace view {{ (source ~ "_predictions") | identifier }} as
select
    day, model,{{ target }}
{% for name in segments %}
    c.segments[{{ name | literal }}] as {{ (name ~ " (log)" if name | lower == "labelled" else name) | identifier }},
{% endfor %}
    {{ class("predicted") }},
    sum(n)::bigint as n,
    sum(n * (actual is not null)::integer)::bigint as labelled,
{% if weighs_rows %}
    sum(c.weight) as weight,
{% endif %}
    provisional
from kept.clean_cells c
where {{ own }}
group by all;
{% if scored or has_class_scores %}
{% set target = " target," if has_class_scores else target %}

-- Every day has a row for each threshold that its model has on any day, so days can be summed.
create or replace view {{ (source ~ "_thresholds") | identifier }} as
with bins as (
    select day, model,{{ target }} provisional, edge,
        sum(case when actual = positive then weight else 0 end) as positives,
        sum(case when actual <> positive then weight else 0 end) as negatives
{% if has_class_scores %}
    from (select * replace (class as target, class as positive), true as is_score from {{ kept }}class_scores) c
{% else %}
    from {{ kept }}scores c
{% endif %}
    where {{ answered }} and is_score{{ " and not (lacks_flagged or lacks_passed)" if sampled }}
    group by all
),
grid as (
    from (select distinct day, model,{{ target }} provisional from bins)
    join (select distinct model,{{ target }} edge from bins) using ({{ target }} model)
)
select
    day, model,{{ target }} edge as threshold,
    coalesce(sum(positives) over reached, 0)::{{ amount }} as tp,
    coalesce(sum(negatives) over reached, 0)::{{ amount }} as fp,
    coalesce(sum(positives) over under, 0)::{{ amount }} as fn,
    coalesce(sum(negatives) over under, 0)::{{ amount }} as tn,
    provisional
from grid
left join bins using (day, model,{{ target }} provisional, edge)
window
    reached as (partition by day,{{ target }} model order by edge desc rows unbounded preceding),
    under as (partition by day,{{ target }} model order by edge rows between unbounded preceding and 1 preceding);
{% endif %}
