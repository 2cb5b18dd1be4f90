-- name: models
-- One row per day, whole model or value of a named segment, actual and predicted class.
select day, model, segment, value, actual, predicted, n, weight, weight_squares
from kept.clean_slices
where source = $source and actual is not null and day between $first and $last
    and (segment is null or list_contains($segments::varchar[], segment));

-- name: oldest_first
-- One row per model. Of two that began together, the one with more rows on that day comes first.
select model
from (select model, day, sum(n) as n from kept.clean_slices where source = $source and segment is null group by all)
group by model
order by min(day), arg_min(n, day) desc, model;

-- name: pairs
-- One row per model, actual class, its answer and the first model's answer.
select model, actual, predicted, rival as first,
    sum(n)::bigint as n, sum(weight) as weight, sum(weight_squares) as weight_squares
from kept.clean_pairs
where source = $source and actual is not null and day between $first and $last
    and rival_model = $rival and weight > 0
group by all
order by all;

-- name: lives
-- One row per model and version, oldest first. Of two that began together, the one that ended first is older.
select model, value as version, min(day) as first, max(day) as last
from kept.clean_slices
where source = $source and segment = 'version' and value is not null and day <= $last
group by model, value
order by model, first, last, length(value), value;

-- name: versions
-- One row per day, version, whole version or value of a named segment, actual and predicted class.
select day, c.segments['version'] as version, s.segment, c.segments[s.segment] as value, actual, predicted,
    sum(n)::bigint as n, sum(weight) as weight, sum(weight_squares) as weight_squares
from kept.clean_cells c
cross join (select unnest($segments::varchar[]) as segment union all select null) s
where source = $source and model = $model and actual is not null and day between $first and $last
group by all;

-- name: versions_at_age
-- The same for whole versions, as each day looked `age` days later. A row that had no label by then takes
-- `labels.missing` when that applies to it, and is left out otherwise.
with seen as (
    select c.* replace (
        case
            when a.class is null then null
            when not a.once_mature and coalesce(c.labelled_on - c.day, 0) <= $age then a.class
            else (select any_value(class) from kept.spellings where source = $source and once_mature)
        end as actual,
        p.class as predicted
    )
    from kept.ages c
    join kept.spellings a on a.source = c.source and a.spelling = c.actual and not a.refused
    join kept.spellings p on p.source = c.source and p.spelling = c.predicted and p.class is not null
    where c.source = $source and c.model = $model and c.day between $first and $last
)
select day, version, null::varchar as segment, null::varchar as value, actual, predicted,
    sum(n)::bigint as n, sum(weight) as weight, sum(weight_squares) as weight_squares
from seen
where actual is not null
group by all;
