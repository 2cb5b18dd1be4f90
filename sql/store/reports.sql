-- name: next_run
select coalesce(max(run), 0) + 1 from kept.runs;

-- name: previous_findings
select kind, level, status, since, source, model, segment, value, period, class, metric,
    headline, evidence, next_step, details
from kept.findings
where date = (select max(date) from kept.reports where date < $date)
order by place;

-- name: forget_report
delete from kept.reports where date = $date;
delete from kept.findings where date = $date;

-- name: nights
select date, level, headline from kept.reports order by date desc;
