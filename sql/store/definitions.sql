-- name: digest
-- Of the statements, of DuckDB's version, and of the views that there are, so that one which was dropped comes back.
select md5(concat_ws(' ', $statements, version(), string_agg(view_name, ' ' order by view_name)))
from duckdb_views()
where database_name = current_database() and schema_name = $schema and not internal

-- name: is_current
select count(*) > 0 from kept.definitions
where schema_name = $schema and digest = ({% include "store/definitions.sql#digest" %});

-- name: record
-- The public views are made from those of `kept`, so they are outdated with them.
delete from kept.definitions where $schema in (schema_name, 'kept');
insert into kept.definitions select $schema, ({% include "store/definitions.sql#digest" %});

-- name: forget
delete from kept.definitions;

-- name: drop_views
{% for view in views %}
drop view if exists {{ view | identifier }};
{% endfor %}
