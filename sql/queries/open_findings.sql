-- The newest report's alerts and warnings.
select level, status, since, source, message
from findings
where date = (select max(date) from runs) and level <> 'note' and status <> 'resolved'
order by level, since
