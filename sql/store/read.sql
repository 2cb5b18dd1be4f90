-- Reads one source's counts by day. reports/baserate/data/source_counts.py describes each table.
-- Statements that give a table of counts take $days, and include the rows without a label (a null `actual`).

-- name: declare_names
-- Text is read as these enums, which reach pandas as small codes and not as one string a row.
create or replace temporary type model_name as enum (
    select distinct model from kept.named_slices where source = $source and segment is null order by 1
);
create or replace temporary type segment_name as enum (
    select segment from kept.slices where source = $source and segment is not null
    union select unnest($segments::varchar[])
    order by 1
);
create or replace temporary type segment_value as enum (
    select distinct value from kept.slices where source = $source and value is not null order by 1
);
create or replace temporary type class_name as enum (
    select distinct class from (select unnest([class, answer]) as class from kept.spellings where source = $source)
    where class is not null order by 1
);

-- name: columns
-- The columns that every table of counts has. Those that would only repeat another are not read.
day, model::model_name as model, actual::class_name as actual, predicted::class_name as predicted, n::double as n
{% if weighted %}
, weight, weight_squares
{% endif %}
{% if has_own_volume %}
, logged_weight as volume, logged_squares as volume_squares
{% endif %}

-- name: costs
{% for column in cost_columns %}
, coalesce({{ column }}, 0) as {{ column }}
{% endfor %}

-- name: is_complete
day not in (select day from kept.incomplete where source = $source)

-- name: slices
select {% include "store/read.sql#columns" %} {% include "store/read.sql#costs" %}
    , segment::segment_name as segment, value::segment_value as value
from {{ kept }}slices
where source = $source and day in (select unnest($days::date[]));

-- name: cells
select {% include "store/read.sql#columns" %}
{% for name in segments %}
    , segments[{{ name | literal }}]::segment_value as value_{{ loop.index0 }}
{% endfor %}
from {{ kept }}cells
where source = $source and day in (select unnest($days::date[]))
-- A day that was counted before one of the segments was added is left out.
{% for name in segments %}
    and map_contains(segments, {{ name | literal }})
{% endfor %};

-- name: scores
select {% include "store/read.sql#columns" %} {% include "store/read.sql#costs" %}
    , edge, coalesce(score_sum, 0) as score_sum, coalesce(score_squares, 0) as score_squares
from {{ kept }}scores
where source = $source and day in (select unnest($days::date[]));

-- name: segment_scores
select {% include "store/read.sql#columns" %} {% include "store/read.sql#costs" %}
    , segment::segment_name as segment, value::segment_value as value, edge
from {{ kept }}segment_scores
where source = $source and day in (select unnest($days::date[]));

-- name: score_days
select * exclude (source) replace (model::model_name as model)
from kept.daily_scores
where source = $source and day <= $last
order by day, model;

-- name: decisions
-- By day and score bin, for the models that flagged some row with a lower score than one that they passed.
with bins as (
    select day, model, edge,
        coalesce(sum(n) filter (predicted = $positive), 0)::double as flagged,
        coalesce(sum(n) filter (predicted <> $positive), 0)::double as passed
    from kept.clean_scores
    where source = $source and day between $first and $last and {% include "store/read.sql#is_complete" %}
    group by all
)
select * replace (model::model_name as model) from bins
where model in (
    select model from bins group by model having min(edge) filter (flagged > 0) < max(edge) filter (passed > 0)
);

-- name: pairs
select {% include "store/read.sql#columns" %}, rival::class_name as reference
from {{ kept }}pairs
where source = $source and day in (select unnest($days::date[])) and rival_model = $reference;

-- name: assumed
with assumed as (
    select c.* replace (a.class as actual, p.answer as predicted),
        weight as logged_weight, weight_squares as logged_squares
    from kept.named_slices c
    join kept.spellings a on a.source = c.source and a.spelling = c.actual and a.once_mature and a.class is not null
    join kept.spellings p on p.source = c.source and p.spelling = c.predicted and p.answer is not null
    where c.source = $source and c.day in (select unnest($days::date[])) and c.segment is null and c.problem is null
)
select {% include "store/read.sql#columns" %} from assumed;

-- name: replaced_version_ended
-- Of the versions whose successor has rows on $first or later, the earliest last day. Null if there are none.
with lifetimes as (
    select model, value, min(day) as first, max(day) as last
    from kept.clean_slices
    where source = $source and segment = $version and value is not null and day <= $last
    group by model, value
),
successions as (
    select last, lead(last) over (partition by model order by first, last, length(value), value) as successor_last
    from lifetimes
)
select min(last) from successions where successor_last >= $first;

-- name: versions
-- Each version as a whole, and by one of the other crossed segments at a time.
with by_version as (
    select day, model, c.segments[$version] as version, s.segment, c.segments[s.segment] as value, actual, predicted,
        sum(n) as n, sum(weight) as weight, sum(weight_squares) as weight_squares
{% if has_own_volume %}
        , sum(logged_weight) as logged_weight, sum(logged_squares) as logged_squares
{% endif %}
    from {{ kept }}cells c
    cross join (select unnest($segments::varchar[]) as segment union all select null) s
    where source = $source and day in (select unnest($days::date[]))
    group by all
)
select {% include "store/read.sql#columns" %}
    , version::segment_value as version, segment::segment_name as segment, value::segment_value as value
from by_version;

-- name: ages
-- Unlike in the other tables, a row that takes `labels.missing` has that class on provisional days too.
with aged as (
    select c.* replace (a.class as actual, p.answer as predicted),
        case when not a.once_mature then coalesce(c.labelled_on - c.day, 0) end as label_age,
        c.labelled_on is null as is_undated,
        (select any_value(class) from kept.spellings where source = $source and once_mature) as actual_until_then
    from kept.named_ages c
    join kept.spellings a on a.source = c.source and a.spelling = c.actual and not a.refused
    join kept.spellings p on p.source = c.source and p.spelling = c.predicted and p.answer is not null
    where c.source = $source and c.day in (select unnest($days::date[]))
)
select {% include "store/read.sql#columns" %}
    , version::segment_value as version, label_age::double as label_age, is_undated
    , actual_until_then::class_name as actual_until_then
from aged;

-- name: outcomes
select day, model, outcome, refused, sum(n)::bigint, sum(coalesce(uncosted, n))::bigint
from kept.row_totals
where source = $source and day between $first and $last and {% include "store/read.sql#is_complete" %}
group by all
order by all;

-- name: held
select day, date, reason, n_before, n_after from kept.held where source = $source order by day;

-- name: restated
-- One row per day and model. If several runs for $date restated it, from before the first to after the last.
select day, model, arg_min(n_before, run), arg_max(n_after, run)
from kept.restatements where source = $source and date = $date group by all order by all;

-- name: unmeasured_strata
select day, model, predicted, stratum from kept.sampling
where source = $source and is_unmeasured and day between $first and $last
order by all;
