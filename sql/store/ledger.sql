-- name: files
select role, path, size, modified, inode, days, head from kept.files where source = $source;

-- name: day_files
select role, path, day, n, earliest, outdated from kept.day_files
where source = $source and day in (select unnest($days::date[]));

-- name: rename
-- All at once, since a rotation gives one file's old name to another.
{% for table in ("files", "day_files", "undated", "rejected") %}
update kept.{{ table }} set path = ($new::varchar[])[list_position($old::varchar[], path)]
where source = $source and list_contains($old::varchar[], path);
{% endfor %}

-- name: hand_over
update kept.day_files set path = ($new::varchar[])[list_position($old::varchar[], path)]
where source = $source and role = $role and list_contains($old::varchar[], path);

-- name: set_aside
-- A renamed file has taken these names from files that are gone.
delete from kept.files where source = $source and path in (select unnest($paths::varchar[]));
delete from kept.undated where source = $source and path in (select unnest($paths::varchar[]));
delete from kept.rejected where source = $source and path in (select unnest($paths::varchar[]));
update kept.day_files set path = path || ' (gone)'
where source = $source and path in (select unnest($paths::varchar[]));

-- name: forget_files
delete from kept.files where source = $source and role = $role and path in (select unnest($paths::varchar[]));

-- name: forget_rejected
delete from kept.undated where source = $source and path in (select unnest($paths::varchar[]));
delete from kept.rejected where source = $source and path in (select unnest($paths::varchar[]));

-- name: forget_day_files
delete from kept.day_files where source = $source and day in (select unnest($days::date[]));

-- name: outdate
update kept.day_files set outdated = true
where source = $source and day in (select unnest($days::date[])) and path in (select unnest($paths::varchar[]));

-- name: stamps
select path, size, modified from kept.files where source = $source and role = 'log';
