-- name: keys
-- One row per series: a true class in one slice.
create or replace temporary table series as
select
    row_number() over (order by model, actual, segment nulls first, value nulls first) - 1 as row,
    model, actual as label, segment, value,
    sum(if(actual = predicted, weight, 0)) as hits,
    sum(if(actual = predicted, 0, weight)) as misses,
    sum(if(actual = predicted, weight_squares, 0)) as hit_squares,
    sum(if(actual = predicted, 0, weight_squares)) as miss_squares
from kept.clean_slices
where source = $source and actual is not null and day between $first and $last and weight > 0
group by model, actual, segment, value;

from series order by row;

-- name: days
-- One row per series and day with rows, in that order.
select
    s.row::integer as row, (c.day - $first::date)::integer as day,
    sum(if(c.actual = c.predicted, c.weight, 0)) as hits, sum(c.weight) as support
from kept.clean_slices c
join series s on s.model = c.model and s.label = c.actual
    and s.segment is not distinct from c.segment and s.value is not distinct from c.value
where c.source = $source and c.day between $first and $last and c.weight > 0
group by all
order by 1, 2;

-- name: forget
drop table series;

-- name: classes
-- One row per day, whole model and class: as the truth, and as the answer. Unlabelled rows are answers too.
with cells as (
    from kept.clean_slices where source = $source and segment is null and day between $first and $last
),
roles as (
    select day, model, actual as label, weight as support, weight_squares as support_squares,
        if(actual = predicted, weight, 0) as hits
    from cells where actual is not null
    union all by name
    select day, model, predicted as label, if(actual is null, 0, weight) as called,
        weight as answers, weight_squares as answer_squares
    from cells
)
select day, model, label, coalesce(sum(columns(* exclude (day, model, label))), 0)
from roles
group by all;
