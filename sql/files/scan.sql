{# Nothing is left to DuckDB's guesses: text is read as text, and folders' names are not columns. #}
{% set columns %}{ {%- for key, type in keys.values() %}{{ key | literal }}: {{ type | literal }}{{ ", " if not loop.last }}{% endfor -%} }{% endset %}
{% if layout.format == "parquet" %}
read_parquet({{ paths | literal }}, hive_partitioning = false)
{%- elif layout.format == "csv" %}
read_csv(
    {{ paths | literal }},
    columns = {{ columns }},
    auto_detect = false, header = true, skip = {{ layout.skip }}, delim = {{ layout.delimiter | literal }}, quote = '"', escape = '"',
    compression = '{{ layout.compression }}', max_line_size = {{ longest }}, hive_partitioning = false
    {{- ", ignore_errors = true" if lenient }}
)
{%- else %}
read_json(
    {{ paths | literal }},
    columns = {{ columns }},
    format = '{{ "array" if layout.format == "json_array" else "newline_delimited" }}', records = true,
    compression = '{{ layout.compression | replace("none", "uncompressed") | replace("auto", "auto_detect") }}', hive_partitioning = false
    {{- ", case_insensitive_keys = true" if not lenient }}
    {{- ", ignore_errors = true" if lenient and layout.format == "json_lines" }}
)
{%- endif %}
 as scanned({{ keys | join(", ") }})
