-- name: columns
select column_name from (describe kept.daily_metrics);

-- name: add_column
alter table kept.daily_metrics add column {{ name | identifier }} double;

-- name: days
select distinct day from kept.daily_metrics where source = $source;

-- name: sizes
-- How many stored rows each day's metrics are computed from.
select day, count(*)
from (select source, day from kept.slices union all select source, day from kept.scores
    union all select source, day from kept.class_scores)
where source = $source and day in (select unnest($days::date[]))
group by day
order by day;

-- name: forget
delete from kept.daily_metrics where source = $source and day in (select unnest($days::date[]));
delete from kept.daily_scores where source = $source and day in (select unnest($days::date[]));

-- name: forget_estimates
delete from kept.daily_estimates where source = $source;
