-- name: next_run
select coalesce(max(run), 0) + 1 from kept.runs;

-- name: previous_findings
select kind, level, status, since, source, model, segment, value, period, class, metric,
    headline, evidence, next_step, details, target
from kept.findings
where date = (select max(date) from kept.reports where date < $date)
order by place;

-- name: forget_report
delete from kept.reports where date = $date;
delete from kept.findings where date = $date;

-- name: nights
select date, level, headline from kept.reports order by date desc;

-- name: stages
-- One row for each unbroken run of reports, up to $last, in which one alert or warning was open at one level.
-- reports/baserate/data/spans.py describes the columns.
with nights as (
    select date, row_number() over (order by date) as night, lead(date) over (order by date) as next_date
    from kept.reports
    where date <= $last
),

-- The difference of the two row numbers stays the same while the nights follow each other.
open as (
    select f.*, next_date, night - row_number() over (partition by id, level order by date) as run
    from kept.findings f join nights using (date)
    where level <> 'note' and status <> 'resolved'
),

runs as (
    select id, level, min(date) as first, max(date) as last, arg_max_null(next_date, date) as closed
    from open
    group by id, level, run
)

select r.id, r.level, r.first, r.last, r.closed, opening.status = 'new', latest.since,
    opening.headline, opening.evidence, latest.headline,
    opening.kind, opening.source, coalesce(names.model, opening.model), opening.segment, opening.value,
    opening.period, opening.class, opening.metric, opening.target, opening.details->>'topic',
    case
        when (latest.details->>'once') is not null then 'once'
        when after.id is null then 'dropped'
        when after.status = 'resolved' then coalesce(after.details->>'ended', 'over')
        when after.level <> 'note' then 'level'
        when (after.details->>'acknowledged') is not null then 'acknowledged'
        when (after.details->>'superseded_by') is not null then 'superseded'
        else 'note'
    end
from runs r
join kept.findings opening on opening.id = r.id and opening.date = r.first
join kept.findings latest on latest.id = r.id and latest.date = r.last
left join kept.findings after on after.id = r.id and after.date = r.closed
left join kept.model_names names on names.source = opening.source and names.logged = opening.model
order by r.first, opening.place;
