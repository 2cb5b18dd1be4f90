-- name: tables_with
select table_name,
    coalesce(list(column_name) filter (regexp_matches(data_type, 'VARCHAR|JSON') and column_name <> 'source'), [])
from duckdb_columns()
where table_oid in (select table_oid from duckdb_tables() where database_name = 'store' and schema_name = 'kept')
group by table_name
having list_has_all(list(column_name), $columns::varchar[])
order by table_name;
