-- A source's labels as the log spells them, and what each spelling means.

-- name: spellings
-- Every spelling that the source has stored, with its rows as the truth and as a prediction.
with whole as (from kept.slices where source = $source and segment is null)
select spelling, sum(as_actual)::bigint, sum(as_predicted)::bigint
from (
    select actual as spelling, if(problem is null, n, 0) as as_actual, 0 as as_predicted from whole
    union all
    select predicted, 0, if(problem is null, n, 0) from whole
    union all
    select unnest([class, $other_class]), 0, 0 from (select distinct class from kept.class_scores where source = $source)
)
group by spelling
order by spelling;

-- name: pairs
select actual, predicted, sum(n)::bigint from kept.slices
where source = $source and segment is null and problem is null
group by all
order by all;

-- name: meanings
select spelling, class, refused, once_mature, answer, answer_refused, side from kept.spellings where source = $source;

-- name: forget_meanings
delete from kept.spellings where source = $source;
