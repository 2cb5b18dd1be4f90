-- One row per file: its schema as one string, its columns of the old INT96 type, and its number of rows.
select file_name, schema, int96_columns, num_rows
from (
    select
        file_name,
        string_agg(concat_ws(':', name, type, logical_type, duckdb_type, num_children), ',' order by column_id) as schema,
        list(name) filter (type = 'INT96') as int96_columns
    from parquet_schema({{ paths | literal }})
    group by file_name
)
join parquet_file_metadata({{ paths | literal }}) using (file_name)
