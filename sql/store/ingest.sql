-- name: stage
-- A count's groups, tidied. The result is small, so cleaning it costs nothing per row.
{% from "store/spelling.sql" import answer, tidy, truth with context %}
create or replace temp table staged as
select * replace (
    coalesce({{ tidy("model") }}, {{ nameless | literal }}) as model,
{% for column in segments %}
    {{ tidy(column) }} as {{ column }},
{% endfor %}
    {{ truth("actual", "eligible") }} as actual,
    {{ answer("predicted") }} as predicted,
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
{% elif key.kind == "rival" and by_threshold %}
        , {{ key.name | literal }} || if({{ column }}::double = 1, ' flagged', ' passed')
{% else %}
        , {{ key.name | literal }} || ' ' || coalesce({{ tidy(column) }}, {{ no_value | literal }})
{% endif %}
{% endfor %}
    ), '') as stratum
from {{ counted.table }}
where {{ counted.in_scope }};

-- name: models
select distinct model from staged where grain = 'cells' and problem is null and day > $after order by model;

-- name: score_range
select min(edge), max(if(edge = 1, score_sum / weight, edge))
from staged where grain = 'scores' and problem is null and weight > 0;

-- name: start
create or replace temp table earlier (
    day date, model varchar, actual varchar, predicted varchar, n hugeint, weight double
);

-- name: remember
insert into earlier
select day, model, actual, predicted, sum(n) as n, round(sum(weight), 3) as weight
from kept.clean_slices
where source = $source and segment is null and actual is not null and day in (select unnest($days::date[]))
group by all;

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
    $source as source, day, model, actual, predicted, stratum,
{% for key in grain.keys %}
    {{ rollup.values.get(key, key if key in rollup.keys else "null") }} as {{ key }},
{% endfor %}
    {{ grain.sums | join(", ") }}
from (
    select
        {{ (("day", "model", "actual", "predicted", "stratum") + rollup.keys) | join(", ") }},
{% for name in grain.sums %}
        sum({{ name }}) as {{ name }},
{% endfor %}
    from staged
    where grain = {{ rollup.grouping.name | literal }} and {{ rollup.where }}
        and day in (select unnest($days::date[]))
    group by all
)
{% endfor %}
order by day;

-- name: restate
-- Days and models whose counted cells differ from those that `remember` put aside.
insert into kept.restatements
with now as (
    select day, model, actual, predicted, sum(n) as n, round(sum(weight), 3) as weight
    from kept.clean_slices
    where source = $source and segment is null and actual is not null and day in (select unnest($days::date[]))
    group by all
)
select $source, day, model, coalesce(sum(earlier.n), 0), coalesce(sum(now.n), 0), $run, $date
from earlier
full join now using (day, model, actual, predicted)
group by day, model
having bool_or(earlier.n is distinct from now.n or earlier.weight is distinct from now.weight);

-- name: hold
delete from kept.held where source = $source and day = $day and reason <> $reason;
update kept.held set n_after = $after where source = $source and day = $day;
insert into kept.held
select $source, $day, $date, $reason, $before, $after
where not exists (from kept.held where source = $source and day = $day);

-- name: predictions
select day, predicted, sum(n)::bigint from staged where grain = 'cells' and problem is null group by all order by all;

-- name: row_totals
select day, outcome, sum(n)::bigint from kept.row_totals
where source = $source and day in (select unnest($days::date[]))
group by all;

-- name: labelled
select day, sum(before)::bigint, sum(after)::bigint
from (
    select day, actual, n as before, 0 as after from kept.slices where source = $source and segment is null
    union all
    select day, actual, 0, n from staged where grain = 'cells'
)
where actual not in ('', $missing) and day in (select unnest($days::date[]))
group by day;

-- name: forget_metrics
delete from kept.daily_metrics where source = $source and day in (select unnest($days::date[]));
delete from kept.daily_scores where source = $source and day in (select unnest($days::date[]));
