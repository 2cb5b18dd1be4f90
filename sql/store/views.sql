-- Views must bind in a DuckDB 1.4 client too, which cannot read a stored call of the function `if`.
{% from "store/spelling.sql" import named %}
{% set amount = "double" if weighted else "bigint" %}
create or replace view daily_metrics as
{# Columns that are newer than the first release come last, so that none of its own changes place. #}
select m.* exclude ({{ added | join(", ") }}) replace (tp::{{ amount }} as tp, fp::{{ amount }} as fp, fn::{{ amount }} as fn, tn::{{ amount }} as tn),
    coalesce(m.day > s.mature_through, false) as provisional, m.{{ added | join(", m.") }}
from kept.daily_metrics m
join kept.sources s on s.source = m.source;

create or replace view daily_estimates as
select e.* from kept.daily_estimates e join kept.sources s on s.source = e.source and e.day > s.mature_through;

create or replace view class_metrics as
with counted as (
    select * replace ({{ named("actual") }} as actual, {{ named("predicted") }} as predicted),
        lacks_flagged or lacks_passed as lacks_rows
    from kept.corrected_slices
    where segment is null and actual is not null and not abstained
        and (target is not null or not list_contains({{ with_tags | literal }}::varchar[], source))
),
sides as (
    select source, day, model, target, provisional, actual as class, case when not lacks_rows then weight end as support,
        0 as said, case when actual = predicted then weight else 0 end as hits
    from counted
    union all
    select source, day, model, target, provisional, predicted, case when not lacks_rows then 0 end, weight, 0 from counted
)
select
    source, day, model, class,
    sum(support)::{{ amount }} as support, sum(said)::{{ amount }} as predicted, sum(hits)::{{ amount }} as hits,
    sum(sides.hits) / nullif(sum(said), 0) as precision,
    sum(sides.hits) / nullif(sum(sides.support), 0) as recall,
    2 * sum(sides.hits) / nullif(sum(sides.support) + sum(said), 0) as f1,
    provisional
from sides
-- A tag is a class. The rows that lack it are none.
where target is null or class = target
group by source, day, model, class, provisional;

create or replace view findings as
select date, id, kind, level, status, since, source, model, segment, value, period, class, metric,
    trim(headline || ' ' || evidence) as message, next_step, details, target
from kept.findings;

create or replace view restatements as
select source, day, model, n_before, n_after, run, date from kept.restatements;

create or replace view runs as
select run, started_at, date, version, outcome, rows, seconds from kept.runs;
