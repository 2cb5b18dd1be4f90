{% set amount = "double" if weighted else "bigint" %}
{% set counts %}
    actual, predicted,
    sum(n)::bigint as n,
{% if weighted %}
    sum(weight) as weight,
{% endif %}
    sum(case when actual = predicted then c.weight else 0 end)::{{ amount }} as correct,
    sum(c.weight * (actual = positive and predicted = positive)::integer)::{{ amount }} as tp,
    sum(c.weight * (actual <> positive and predicted = positive)::integer)::{{ amount }} as fp,
    sum(c.weight * (actual = positive and predicted <> positive)::integer)::{{ amount }} as fn,
    sum(c.weight * (actual <> positive and predicted <> positive)::integer)::{{ amount }} as tn,
    provisional
{% endset %}
create or replace view {{ (source ~ "_counts") | identifier }} as
select
    day, model,
{% for name in segments %}
    c.segments[{{ name | literal }}] as {{ name | identifier }},
{% endfor %}
{{ counts }}from kept.clean_cells c
where c.source = {{ source | literal }} and actual is not null
group by all;

create or replace view {{ (source ~ "_segment_counts") | identifier }} as
select
    day, model, segment, value,
{{ counts }}from kept.clean_slices c
where source = {{ source | literal }} and actual is not null and segment is not null
group by all;
{% if scored %}

-- Every day has a row for each threshold that its model has on any day, so days can be summed.
create or replace view {{ (source ~ "_thresholds") | identifier }} as
with bins as (
    select day, model, provisional, edge,
        sum(case when actual = positive then weight else 0 end) as positives,
        sum(case when actual <> positive then weight else 0 end) as negatives
    from kept.clean_scores
    where source = {{ source | literal }} and actual is not null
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
