-- Post-stratification: within a day, model, prediction and stratum, the labelled rows are scaled up to all rows.

-- name: weigh
-- One row per day, model, prediction and stratum. migrations/2.sql describes the columns.
create or replace temp table weighed as
with strata as (
    select day, model, target, predicted, stratum, provisional, abstained, predicted = positive as is_flagged,
        sum({{ volume }})::double as volume,
        coalesce(sum(n) filter (actual is not null), 0) as labels,
        coalesce(sum(weight) filter (actual is not null), 0) as labelled,
        coalesce(sum(weight) filter (actual = positive), 0) as positives
    from kept.clean_slices
    where source = $source and segment is null and $is_declared and not (provisional and $mature_only)
    group by all
    having volume > 0
),

-- A stratum that has no label on a day borrows those of the nearest day that has some.
donors as (
    select *,
        max(day) filter (labelled > 0) over (days range between {{ reach }} preceding and current row) as earlier,
        min(day) filter (labelled > 0) over (days range between current row and {{ reach }} following) as later,
        if(later - day < day - earlier, later, coalesce(earlier, later)) as labels_from,
        sum(volume) over (days range between {{ reach }} preceding and {{ reach }} following) as nearby_volume
    from strata
    window days as (partition by model, target, predicted, stratum, provisional order by day - date '1970-01-01')
),

pools as (
    select *,
        sum(labelled) over pool as pool_labelled,
        sum(volume) over pool as pool_volume,
        pool_volume / nullif(sum(labels) over pool, 0) as rows_a_label,
        volume * sum(positives) over pool / nullif(pool_labelled, 0) as estimated_positives
    from donors
    window pool as (partition by model, target, predicted, stratum, labels_from)
),

-- A stratum with no label within reach is unmeasured, unless it is too small to matter. It is too small if it
-- has under 2% as many rows as there are positives, or no more than five labels usually stand for, so that it
-- may lack one by chance. The other strata of its prediction then take its place.
judged as (
    select *,
        sum(volume) filter (labels_from is not null) over side as covered,
        coalesce(
            sum(volume * rows_a_label) over side / covered,
            if(is_flagged, null, sum(volume * rows_a_label) over whole / sum(volume) over whole),
            0
        ) as usual_rows_a_label,
        labels_from is null
            and not abstained
            and nearby_volume > 5 * usual_rows_a_label
            and volume > 0.02 * coalesce(sum(estimated_positives) over history, 0)
                * sum(volume) over whole / sum(volume) over history
            as is_unmeasured
    from pools
    window
        side as (partition by day, model, target, predicted),
        whole as (partition by day, model, target),
        history as (partition by model, target)
),

scaled as (
    select *, sum(volume) filter (not is_unmeasured) over (partition by day, model, target, predicted) / covered as stretch
    from judged
    window whole as (partition by day, model, target)
    -- A day that has no label of its own is left out, unless it can be estimated in full.
    qualify sum(labels) over whole > 0 or not bool_or(is_unmeasured) over whole
)

select $source as source, day, model, predicted, stratum, labels_from,
    stretch * volume / nullif(pool_labelled, 0) as factor,
    stretch * pool_volume / nullif(pool_labelled, 0) as pool_factor,
    is_unmeasured, target
from scaled;

-- name: replace
-- A day's metrics are outdated if its weights differ, or if it borrows from a day that was recounted.
delete from kept.daily_metrics
where source = $source and day in (
    with earlier as (from kept.sampling where source = $source)
    select day from (from weighed except from earlier)
    union
    select day from (from earlier except from weighed)
    union
    select day from weighed where labels_from not in (select day from kept.daily_metrics where source = $source)
);
delete from kept.sampling where source = $source;
insert into kept.sampling from weighed;

-- name: strata
-- One row per day, model, prediction and stratum. A row that will take `labels.missing` needs no label.
with counted as (
    select c.*, a.class as truth, p.answer as answer
    from (
        select source, day, model, actual, predicted, stratum, n, weight, 0 as score_sum, 0 as scored,
            false as is_confidence
        from kept.named_slices where segment is null and problem is null and target is null
        union all
        select source, day, model, actual, predicted, stratum, 0, 0, score_sum, weight, complement_edge is not null
        from kept.named_scores where target is null
    ) c
    join kept.spellings a on a.source = c.source and a.spelling = c.actual and not a.refused
    join kept.spellings p on p.source = c.source and p.spelling = c.predicted and p.answer is not null
    where c.source = $source and c.day in (select unnest($days::date[])) and c.model = coalesce($model, c.model)
)
select day, model, answer as predicted, coalesce(stratum, '') as stratum,
    sum(n)::double as n,
    sum({{ volume }})::double as volume,
    coalesce(sum(n) filter (truth is not null), 0)::double as labels,
    coalesce(sum(n) filter (if($positive is null, truth <> answer, truth = $positive)), 0)::double as cases,
    -- Unless it is in the positive class, 1 minus a confidence is the chance of a case.
    coalesce(sum(if(is_confidence and answer is distinct from $positive, scored - score_sum, score_sum)), 0) as score_sum,
    coalesce(sum(scored), 0) as scored
from counted
group by all
order by all;

-- name: candidates
-- The staged rows that have no label, in their random order.
select c.id, c.day, c.model, p.answer as predicted, c.score, coalesce(c.stratum, '') as stratum, c.draw, c.n as models
from staged c
join kept.spellings a on a.source = $source and a.spelling = c.actual and a.class is null and not a.refused
join kept.spellings p on p.source = $source and p.spelling = c.predicted and p.answer is not null
order by c.draw, c.day, c.model;
