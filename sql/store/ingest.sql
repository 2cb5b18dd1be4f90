-- name: stage
-- A count's groups, tidied. The result is small, so cleaning it costs nothing per row.
{% from "store/spelling.sql" import answer, tidy, truth with context %}
create or replace temp table staged as
{% set classes = counted.plan.columns.class_scores | list %}
{% macro label(name) %}
{% if classes %}coalesce(case is_{{ name }} when 1 then class when 0 then {{ other_class | literal }} end, {{ name }})
{%- else %}{{ name }}{% endif %}
{% endmacro %}
select * replace (
    coalesce({{ tidy("model") }}, {{ nameless | literal }}) as model,
{% for column in segments %}
    {{ tidy(column) }} as {{ column }},
{% endfor %}
    {{ truth(label("actual"), "eligible") }} as actual,
    {{ answer(label("predicted")) }} as predicted,
    {{ "target" if counted.plan.tasks.has_tags else "null::varchar" }} as target,
    {{ answer("rival") }} as rival,
    if(day is null and problem is distinct from 'malformed', 'time', problem) as problem,
    coalesce(weight, n) as weight,
    coalesce(weight_squares, n) as weight_squares
),
    -- The stratum in words, such as "score 0.2 to 0.5, region east".
    nullif(concat_ws(', ', null::varchar
{% for column, key in counted.plan.strata.items() %}
{% if key.kind == "band" %}
        , coalesce({{ bands | literal }}[{{ column }}::double::integer + 1], 'no score')
{% elif key.kind == "tags" %}
        , if({{ column }}::double = 1, 'some tag predicted', 'no tag predicted')
{% elif key.kind == "rival" and by_threshold %}
        , {{ key.name | literal }} || if({{ column }}::double = 1, ' flagged', ' passed')
{% else %}
        , {{ key.name | literal }} || ' ' || coalesce({{ tidy(column) }}, {{ no_value | literal }})
{% endif %}
{% endfor %}
    ), '') as stratum
{% if counted.plan.tasks.has_tags %}
from expanded
{% else %}
from (select *, ({{ classes | literal }}::varchar[])[target + 1] as class from {{ counted.table }})
{% endif %}
where {{ counted.in_scope }};

-- name: models
select distinct model from staged where grain = 'cells' and problem is null and day > $after order by model;

-- name: score_range
select target, min(edge), max(if(edge = 1, score_sum / weight, edge))
from staged where grain = 'scores' and problem is null and weight > 0 and edge is not null
group by target
order by target;

-- name: start
create or replace temp table earlier (
    day date, model varchar, target varchar, actual varchar, predicted varchar, n hugeint, weight double
);

-- name: counted_cells
{# A tag that comes or goes adds rows that lack it to every day, so those are left out. #}
select day, model, coalesce(target, '') as target, actual, predicted, sum(n) as n, round(sum(weight), 3) as weight
from kept.clean_slices
where source = $source and segment is null and actual is not null and day in (select unnest($days::date[]))
    and (target is null or positive in (actual, predicted))
group by all

-- name: remember
insert into earlier {% include "store/ingest.sql#counted_cells" %};

-- name: erase
{% for table in ["days", "held"] + grains | list %}
delete from kept.{{ table }} where source = $source and day in (select unnest($days::date[]));
{% endfor %}

-- name: fill
-- One grain's rows for these days, from the staged groups.
insert into kept.{{ grain.name }} by name
{% for rollup in rollups %}
{{ "union all" if not loop.first }}
select
    $source as source, day, model, target, actual, predicted, stratum,
{% for key in grain.keys %}
    {{ rollup.values.get(key, key if key in rollup.keys else "null") }} as {{ key }},
{% endfor %}
    {{ grain.sums | join(", ") }}
from (
    select
        {{ (("day", "model", "target", "actual", "predicted", "stratum") + rollup.keys) | join(", ") }},
{% for name in grain.sums %}
        sum({{ name }}) as {{ name }},
{% endfor %}
    from staged
    where grain = {{ rollup.grouping.name | literal }} and {{ rollup.where }}
        and day in (select unnest($days::date[]))
    group by all
)
{% endfor %}
order by day, target;

-- name: restate
-- Days and models whose counted cells differ from those that `remember` put aside.
insert into kept.restatements
with now as ({% include "store/ingest.sql#counted_cells" %})
select $source, day, model,
    coalesce(sum(earlier.n) filter (target = ''), 0), coalesce(sum(now.n) filter (target = ''), 0), $run, $date
from earlier
full join now using (day, model, target, actual, predicted)
group by day, model
having bool_or(earlier.n is distinct from now.n or earlier.weight is distinct from now.weight);

-- name: hold
delete from kept.held where source = $source and day = $day and reason <> $reason;
update kept.held set n_after = $after where source = $source and day = $day;
insert into kept.held
select $source, $day, $date, $reason, $before, $after
where not exists (from kept.held where source = $source and day = $day);

-- name: predictions
select day, predicted, sum(n)::bigint from staged
where grain = 'cells' and problem is null and target is null
group by all
order by all;

-- name: row_totals
select day, outcome, sum(n)::bigint from kept.row_totals
where source = $source and target is null and day in (select unnest($days::date[]))
group by all;

-- name: labelled
select day, sum(before)::bigint, sum(after)::bigint
from (
    select day, actual, n as before, 0 as after from kept.slices
    where source = $source and segment is null and target is null
    union all
    select day, actual, 0, n from staged where grain = 'cells' and target is null
)
where actual not in ('', $missing) and day in (select unnest($days::date[]))
group by day;

-- name: finish
-- These would take up memory for the rest of the run.
drop table if exists temp.staged;
drop table if exists temp.expanded;
drop table if exists temp.counted;
