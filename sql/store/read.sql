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
    select distinct class
    from (
        select unnest([class, answer]) as class from kept.spellings where source = $source
        union all select unnest($of_tags::varchar[])
    )
    where class <> $other_class order by 1
);
{% if has_tags or has_class_scores %}
create or replace temporary type target_name as enum (
    select distinct target from kept.slices where source = $source and target is not null
    union select answer from kept.spellings where source = $source and answer is not null
    order by 1
);
create or replace temporary type target_class as enum ({{ tagged | literal }}, {{ untagged | literal }});
{% endif %}

-- name: columns
-- The columns that every table of counts has. Those that would only repeat another are not read.
day, model::model_name as model, actual::class_name as actual, predicted::class_name as predicted
{% include "store/read.sql#target" %} {% include "store/read.sql#sums" %}

-- name: target
{{ ", target::target_name as target" if has_tags }}

-- name: sums
, n::double as n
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

-- name: answered
source = $source and day in (select unnest($days::date[])) and not abstained

-- name: is_complete
day not in (select day from kept.incomplete where source = $source)

-- name: slices
select {% include "store/read.sql#columns" %} {% include "store/read.sql#costs" %}
    , segment::segment_name as segment, value::segment_value as value{{ ", abstained" if abstains }}
from {{ kept }}slices
where source = $source and day in (select unnest($days::date[]));

-- name: cells
select {% include "store/read.sql#columns" %}
{% for name in segments %}
    , segments[{{ name | literal }}]::segment_value as value_{{ loop.index0 }}
{% endfor %}
from {{ kept }}cells
where {% include "store/read.sql#answered" %}
-- A day that was counted before one of the segments was added is left out.
{% for name in segments %}
    and map_contains(segments, {{ name | literal }})
{% endfor %};

-- name: scores
select {% include "store/read.sql#columns" %} {% include "store/read.sql#costs" %}
    , edge, coalesce(score_sum, 0) as score_sum, coalesce(score_squares, 0) as score_squares
from {{ kept }}scores
where {% include "store/read.sql#answered" %} and is_score;

-- name: confidences
-- A binary problem: whether the answer was right.
with bins as (
    select day, model, confidence as edge,
        case actual = predicted when true then $tagged when false then $untagged end as actual,
        sum(n)::double as n, sum(weight) as weight, sum(weight_squares) as weight_squares,
        sum(if(is_turned, weight - score_sum, score_sum)) as score_sum
    from {{ kept }}scores
    where {% include "store/read.sql#answered" %} and confidence is not null and actual is not null
    group by all
)
select * replace (model::model_name as model), 0e0 as score_squares from bins;

-- name: class_scores
-- A binary problem for each class.
select day, model::model_name as model, class::target_name as target,
{% for name in ("actual", "predicted") %}
    (case {{ name }} = class when true then $tagged when false then $untagged end)::target_class as {{ name }},
{% endfor %}
    edge, score_sum, coalesce(score_squares, 0) as score_squares, log_losses, in_top_k
    {% include "store/read.sql#sums" %}
from {{ kept }}class_scores
where {% include "store/read.sql#answered" %};

-- name: answer_scores
-- By the score of the class that was predicted.
{% if has_confidence %}
select {% include "store/read.sql#columns" %}, confidence as edge
from {{ kept }}scores
where {% include "store/read.sql#answered" %} and confidence is not null;
{% else %}
-- A class's bins only say whether its answers were right. The wrong ones are shared out as in the day's counts.
with mistakes as (
    select day, model, actual, predicted, sum(n) / sum(sum(n)) over (partition by day, model, predicted) as share
    from {{ kept }}slices
    where {% include "store/read.sql#answered" %} and segment is null and actual <> predicted
    group by day, model, actual, predicted
),

shared_out as (
    select bins.day, bins.model, coalesce(mistakes.actual, bins.actual) as actual, bins.predicted, edge,
        columns('^(n|weight|weight_squares|logged_weight|logged_squares)$') * coalesce(share, 1) as '\0'
    from (from {{ kept }}class_scores where {% include "store/read.sql#answered" %} and predicted = class) bins
    left join mistakes on mistakes.day = bins.day and mistakes.model = bins.model
        and mistakes.predicted = bins.predicted and bins.actual <> bins.class
    where bins.actual is null or bins.actual = bins.class or share is not null
)
select {% include "store/read.sql#columns" %}, edge from shared_out;
{% endif %}

-- name: segment_scores
select {% include "store/read.sql#columns" %} {% include "store/read.sql#costs" %}
    , segment::segment_name as segment, value::segment_value as value, edge
from {{ kept }}segment_scores
where {% include "store/read.sql#answered" %} and is_score;

-- name: score_days
select * exclude (source, target) replace (model::model_name as model){% include "store/read.sql#target" %}
from kept.daily_scores
where source = $source and day <= $last
order by day, model;

-- name: decisions
-- By day and score bin, for the models that flagged some row with a lower score than one that they passed.
with bins as (
    select day, model, target, edge,
        coalesce(sum(n) filter (predicted = $positive), 0)::double as flagged,
        coalesce(sum(n) filter (predicted <> $positive), 0)::double as passed
    from kept.clean_scores
    where source = $source and day between $first and $last and {% include "store/read.sql#is_complete" %}
        and is_score and not abstained
    group by all
)
select * exclude (target) replace (model::model_name as model){% include "store/read.sql#target" %}
from bins
window problem as (partition by model, target)
qualify min(edge) filter (flagged > 0) over problem < max(edge) filter (passed > 0) over problem;

-- name: pairs
select {% include "store/read.sql#columns" %}, rival::class_name as reference
from {{ kept }}pairs
where {% include "store/read.sql#answered" %} and rival_model = $reference;

-- name: assumed
with assumed as (
    select c.* replace (a.class as actual, p.answer as predicted),
        weight as logged_weight, weight_squares as logged_squares
    from kept.named_slices c
    join kept.spellings a on a.source = c.source and a.spelling = c.actual and a.once_mature and a.class is not null
    join kept.spellings p on p.source = c.source and p.spelling = c.predicted and p.answer is not null
        and p.side is distinct from 'abstain'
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
    select day, model, target, c.segments[$version] as version, s.segment, c.segments[s.segment] as value, actual, predicted,
        sum(n) as n, sum(weight) as weight, sum(weight_squares) as weight_squares
{% if has_own_volume %}
        , sum(logged_weight) as logged_weight, sum(logged_squares) as logged_squares
{% endif %}
    from {{ kept }}cells c
    cross join (select unnest($segments::varchar[]) as segment union all select null) s
    where {% include "store/read.sql#answered" %}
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
        and p.side is distinct from 'abstain'
    where c.source = $source and c.day in (select unnest($days::date[]))
)
select {% include "store/read.sql#columns" %}
    , version::segment_value as version, label_age::double as label_age, is_undated
    , actual_until_then::class_name as actual_until_then
from aged;

-- name: outcomes
select day, model, outcome, refused, sum(n)::bigint, sum(coalesce(uncosted, n))::bigint, target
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
select day, model, predicted, stratum, target from kept.sampling
where source = $source and is_unmeasured and day between $first and $last
order by all;
