-- name: periods
-- One row per period, slice, actual and predicted class. The last day is in the window too.
with cells as (
    select * from kept.clean_slices
    where source = $source and actual is not null and day between $before and $date
),
periods as (
    select 'window' as period, * from cells where day between $first and $last
    union all select 'day', * from cells where day = $last and $dated
    union all select 'provisional', * from cells where day > $settled
    union all select 'before', * from cells where day < $first and segment is null
)
select period, model, segment, value, actual, predicted, sum(n)::bigint as n,
    sum(weight) as weight, sum(weight_squares) as weight_squares, sum(fp_cost) as fp_cost, sum(fn_cost) as fn_cost
from periods
group by all;

-- name: daily
-- One row per day, slice, actual and predicted class.
select day, model, segment, value, actual, predicted, n, weight, weight_squares, fp_cost, fn_cost
from kept.clean_slices
where source = $source and actual is not null and (segment is null or $with_segments)
    and day in (select unnest($days::date[]));

-- name: score_bins
-- One row per model, group of days and score bin. Days are grouped singly, or at `split` into two.
with bins as (
    select *, actual = positive as is_positive, predicted = positive as flagged
    from kept.clean_scores
    where source = $source and day in (select unnest($days::date[]))
)
select
    model, {{ "day" if singly else "day >= $split as later" }}, edge,
    sum(if(is_positive, weight, 0)) as positives,
    sum(if(not is_positive, weight, 0)) as negatives,
    sum(if(is_positive, weight_squares, 0)) as positive_squares,
    sum(if(not is_positive, weight_squares, 0)) as negative_squares,
    sum(if(is_positive, score_sum, 0)) as positive_scores,
    sum(if(not is_positive, score_sum, 0)) as negative_scores,
    sum(if(actual is not null, score_squares, 0)) as score_squares
{% if not singly %}
    , sum(if(actual is null, weight, 0)) as unlabelled
    , sum(if(is_positive and flagged, weight, 0)) as flagged_positives
    , sum(if(not is_positive and flagged, weight, 0)) as flagged_negatives
    , sum(if(actual is null and flagged, weight, 0)) as flagged_unlabelled
    , sum(if(not is_positive, fp_cost, 0)) as fp_cost
    , sum(if(is_positive, fn_cost, 0)) as fn_cost
    , sum(if(not is_positive and flagged, fp_cost, 0)) as flagged_fp_cost
    , sum(if(is_positive and flagged, fn_cost, 0)) as flagged_fn_cost
{% endif %}
from bins
group by all;

-- name: row_totals
select day, model, outcome, refused, sum(n)::bigint, sum(coalesce(uncosted, n))::bigint
from kept.row_totals
where source = $source and day between $first and $last
group by all
order by all;

-- name: unlabelled
-- By model: the rows without a label that were flagged and not, and the flagged that `missing` labelled.
select
    c.model,
    sum(if(a.class is null and p.class = $positive, weight, 0)),
    sum(if(a.class is null and p.class <> $positive, weight, 0)),
    sum(if(a.once_mature and p.class = $positive, n, 0))::bigint,
    sum(if(a.class is not null and not a.once_mature and p.class = $positive, n, 0))::bigint
from kept.slices c
join kept.spellings a on a.source = c.source and a.spelling = c.actual and not a.refused
join kept.spellings p on p.source = c.source and p.spelling = c.predicted and p.class is not null
where c.source = $source and c.segment is null and c.problem is null and c.day between $first and $last
group by all;

-- name: held
select day, date, reason, n_before, n_after from kept.held where source = $source order by day;

-- name: restated
select day, model, arg_min(n_before, run), arg_max(n_after, run)
from kept.restatements where source = $source and date = $date group by all order by all;

-- name: measured_days
select distinct day from kept.daily_metrics where source = $source;

-- name: metric_columns
select column_name from (describe kept.daily_metrics);

-- name: add_metric
alter table kept.daily_metrics add column {{ name | identifier }} double;

-- name: heat
-- One metric by day, for the few segment values that the page shows.
select model, segment, value, day, {{ metric | identifier }}, n
from kept.daily_metrics m
semi join (
    select unnest($models::varchar[]) as model, unnest($segments::varchar[]) as segment,
        unnest($values::varchar[]) as value
) shown on shown.model = m.model and shown.segment = m.segment and shown.value is not distinct from m.value
where source = $source and day between $first and $last;

-- name: daily_scores
select model, day, roc_auc, average_precision, brier, ece
from kept.daily_metrics
where source = $source and segment is null and day between $first and $last;

-- name: sizes
select day, count(*)
from (select source, day from kept.slices union all select source, day from kept.scores)
where source = $source and day in (select unnest($days::date[]))
group by day
order by day;

-- name: scored_days
select distinct model, day from kept.scores where source = $source and day between $first and $last;
