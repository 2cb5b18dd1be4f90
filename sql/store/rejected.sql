-- `last_day` is that of the row's file. A file whose days are all older than the window is not reported.

-- name: undated
select problem, sum(n)::bigint from kept.undated
where source = $source and coalesce(last_day >= $first, true)
group by all;

-- name: listed
select path, line, day, reason, value from kept.rejected
where source = $source and coalesce(last_day >= $first, true) and (day is null or day between $first and $last)
order by path, line
limit $most;

-- name: staged_undated
-- By file and reason, beside all the file's rows.
select file, read, problem, sum(n)::bigint
from (select *, (sum(n) over (partition by file))::bigint as read from staged where grain = 'cells' and target is null)
where day is null
group by all;

-- name: undated_in
select problem, sum(n)::bigint from kept.undated
where source = $source and path in (select unnest($paths::varchar[]))
group by all;

-- name: forget
delete from kept.undated where source = $source and path in (select unnest($paths::varchar[]));
delete from kept.rejected where source = $source and path in (select unnest($paths::varchar[]));

-- name: rename
-- All at once, since a rotation gives one file's old name to another.
{% for table in ("undated", "rejected") %}
update kept.{{ table }} set path = ($new::varchar[])[list_position($old::varchar[], path)]
where source = $source and list_contains($old::varchar[], path);
{% endfor %}
