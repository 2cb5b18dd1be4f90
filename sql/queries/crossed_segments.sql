-- The segments `first` and `second` crossed, over the last `days` days, lowest recall first.
with recent as (
    select * from {{ (source ~ "_counts") | identifier }} where not provisional and day <= current_date + 1
)
select {{ keys }}, {{ first | identifier }}, {{ second | identifier }}, sum(n) as n,
    sum(correct) / sum({{ size }}) as accuracy,
    precision_score(tp, fp) as precision,
    recall_score(tp, fn) as recall
from recent
where day > (select max(day) from recent) - {{ days | int }}
group by all
order by recall, accuracy, 1, 2, 3
