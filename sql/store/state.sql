-- name: format
select version from kept.format;

-- name: set_format
update kept.format set version = $version;

-- name: load
select positive, mature_through, state from kept.sources where source = $source;

-- name: everyone
select source from kept.sources order by source;

-- name: save
delete from kept.sources where source = $source;
insert into kept.sources values ($source, $positive, $mature_through, $state);

-- name: cursors
select role, kind, version, json from kept.cursors where source = $source;

-- name: forget_cursors
delete from kept.cursors where source = $source;

-- name: days
select day, n, settings, threshold from kept.days where source = $source order by day;

-- name: label_feed
select day from kept.label_feed where source = $source order by day;

-- name: add_label_feed
insert into kept.label_feed
select $source, day, n from (select unnest($days::date[]) as day, unnest($counts::bigint[]) as n)
where day not in (select day from kept.label_feed where source = $source);

-- name: view_columns
select table_name, column_name from duckdb_columns()
where database_name = current_database() and schema_name = 'main' and not internal
{% if uncommented | default(false) %}
    and table_oid in (select view_oid from duckdb_views() where comment is null)
{% endif %}
order by table_name, column_index;

-- name: models
select distinct model from main.daily_metrics where source = $source order by model;

-- name: most_cells
select coalesce(max(cells), 0) from (select count(*) as cells from kept.cells where source = $source group by day);

-- name: outdate
update kept.days set settings = 'earlier' where source = $source;

-- name: forget_model_names
delete from kept.model_names where source = $source;

-- name: tables
select database_name, schema_name, table_name from duckdb_tables() where database_name = 'store';

-- name: forget_unused_model_names
delete from kept.model_names
where source = $source and logged not in (select model from kept.slices where source = $source and segment is null);
