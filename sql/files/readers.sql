{# Calls of DuckDB's readers. Nothing is left to its guesses: text is read as text, and folders are not columns. #}

{% macro compression(layout, uncompressed, by_name) %}
'{{ {"gz": "gzip", "zst": "zstd", "by name": by_name}.get(layout.compression, uncompressed) }}'
{%- endmacro %}

{# The limit on a line is in characters, and DuckDB's is in bytes, so it is widened where ours is checked apart. #}
{% macro line_limit(longest, is_checked) %}
max_line_size = {{ 8 * longest if is_checked else longest }}, buffer_size = {{ 16 * longest }}
{%- endmacro %}

{% macro csv(layout, paths, longest, options="", width=none) %}
read_csv(
    {{ paths | literal }},
    columns = { {{- "'line': 'bigint', " if layout.is_rewritten }}
{%- for column in layout.columns[:width] %}'{{ column.sql }}': 'varchar'{{ ", " if not loop.last }}{% endfor -%} },
    auto_detect = false, header = true, skip = {{ layout.skip }}, delim = {{ layout.delimiter | literal }}, quote = '"', escape = '"',
    compression = {{ compression(layout, "none", "auto") }}, {{ line_limit(longest, layout.is_rewritten) }}, hive_partitioning = false
    {{- ", " ~ options if options }}
)
{%- endmacro %}

{# One row per line, as `raw`, which is null if the line is empty. #}
{% macro lines(layout, paths, longest) %}
read_csv(
    {{ paths | literal }},
    columns = {'raw': 'varchar'}, auto_detect = false, header = false, delim = '', quote = '', escape = '',
    compression = {{ compression(layout, "none", "auto") }}, {{ line_limit(longest, true) }}, hive_partitioning = false
)
{%- endmacro %}

{% macro json(layout, paths, keys, options="") %}
read_json(
    {{ paths | literal }},
    columns = { {%- for key, type in keys.values() %}{{ key | literal }}: {{ type | literal }}{{ ", " if not loop.last }}{% endfor -%} },
    format = '{{ "array" if layout.format == "json_array" else "newline_delimited" }}', records = true,
    compression = {{ compression(layout, "uncompressed", "auto_detect") }}, hive_partitioning = false
    {{- ", " ~ options if options }}
) as scanned({{ keys | join(", ") }})
{%- endmacro %}

{# One row per line that is not blank or a comment: its `text`, and as `record` its JSON object, if it has one.
   A line that is not valid JSON gets a second try, without halves of surrogate pairs and with its tabs escaped. #}
{% macro json_lines(layout, paths, longest, numbered) %}
{% set repaired %}
replace(regexp_replace(text, '(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..', '\1', 'gi'), chr(9), '\t')
{%- endset %}
(
    select *, case
        when not starts_with(text, '{') then null
        when json_valid(text) then text
        when json_valid({{ repaired }}) then {{ repaired }}
    end as record
    from (
        select
            file_index, {{ "row_number() over () as line," if numbered }}
            case when prefix(raw, '{') and suffix(raw, '}') then raw else trim(raw, ' ,' || chr(9) || chr(26) || chr(30)) end as text
        from {{ lines(layout, paths, longest) }}
    )
    where text <> '' and not starts_with(text, '//') and not starts_with(text, '```')
)
{%- endmacro %}
