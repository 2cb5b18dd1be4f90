{# The FROM clause for files of one layout. Their columns are named c0, c1, ... #}
{% import "files/readers.sql" as readers %}
{% set source %}
{% if layout.format == "frame" %}
{{ frame }}
{%- elif layout.format == "parquet" %}
read_parquet({{ paths | literal }}, hive_partitioning = false)
{%- if layout.columns %} as scanned(
{%- for i in range(layout.columns[-1].position + 1) %}c{{ i }}{{ ", " if not loop.last }}{% endfor -%}
){% endif %}
{%- elif layout.format == "csv" %}
{{ readers.csv(layout, paths, longest, "ignore_errors = true" if layout.is_tolerant or in_view else "") }}
{%- elif in_view %}
{{ readers.json(layout, paths, keys, "ignore_errors = true" if layout.format == "json_lines" else "") }}
{%- else %}
{{ readers.json(layout, paths, keys, "case_insensitive_keys = true") }}
{%- endif %}
{% endset %}
{% if layout.is_json and layout.is_tolerant %}
{% set pointers = columns | map(attribute="pointers") | sum(start=()) %}
(
    select file_index{{ ", line" if numbered }}
{% for column in columns %}
        , coalesce({% for pointer in column.pointers %}fields[{{ pointers.index(pointer) + 1 }}]{{ ", " if not loop.last }}{% endfor %}) as {{ column.sql }}
{% endfor %}
    from (
        select *, json_extract_string(record, {{ pointers | literal }}) as fields
        from {{ readers.json_lines(layout, paths, longest, numbered) }}
        where not regexp_full_match(record, '\{\s*\}')
    )
)
{% elif numbered and not layout.is_rewritten %}
(select *, {{ "file_row_number + 1" if layout.format == "parquet" else "row_number() over ()" }} as line from {{ source }})
{% else %}
{{ source }}
{% endif %}
