-- Each model's accuracy beside always guessing the largest class, over the last `days` days.
with recent as (
    select * from {{ (source ~ "_counts") | identifier }} where not provisional and day <= current_date + 1
),
classes as (
    select {{ keys }}, actual, sum(n) as n, sum({{ size }}) as support, sum(correct) as hits
    from recent
    where day > (select max(day) from recent) - {{ days | int }}
    group by all
)
select {{ keys }}, sum(n) as n,
    sum(hits) / sum(support) as accuracy,
    max(support) / sum(support) as baseline_accuracy,
    if(count(*) > 1, avg(hits / support), null) as balanced_accuracy
from classes
group by {{ keys }}
order by balanced_accuracy, {{ keys }}
