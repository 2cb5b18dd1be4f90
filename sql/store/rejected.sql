-- name: undated
-- A file whose days are all before the window has had its say.
select problem, sum(n)::bigint
from kept.undated u
anti join (from kept.files where role = 'log' and list_max(days) < $first) f using (source, path)
where source = $source
group by all;

-- name: listed
select path, line, day, reason, value
from kept.rejected r
anti join (from kept.files where role = 'log' and list_max(days) < $first) f using (source, path)
where source = $source and (day is null or day between $first and $last)
order by path, line
limit $most;
