-- One row per day with predictions that a batch of labels is for.
select day, count(distinct id) as n
from ({{ log }}) matched
group by day
