-- One row per day on which labels came. A day whose count or last moment has changed holds new labels.
select day, count(*) as n, max(moment) as latest
from ({{ labels }}) given
group by day
