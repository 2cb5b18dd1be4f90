{# DuckDB: for files, and for a DuckDB database. #}

{# DuckDB streams a shared step to all its readers, as it does for grouping sets, and this way each grain
   computes only its own sums. #}
{% set materialize_hint = " materialized" %}
{% set inline_hint = " not materialized" %}

{% macro on_connect(seconds) %}
set TimeZone = 'UTC'
set enable_progress_bar = false
{% endmacro %}

{% macro limit(rows) %}limit {{ rows }}{% endmacro %}

{# It works each column out once anyway, and a limit would gather the rows in one place. #}
{% macro long_computed_once() %}{% endmacro %}

{% macro text(value) %}cast({{ value }} as varchar){% endmacro %}

{% macro readable(column, type) %}({{ column }} ->> '$'){% endmacro %}

{# A list's own text leaves the tags None and nan without quotes, so they would be read as nulls. #}
{% macro tag_list(value, type) %}
{{ d.plain(d.readable("to_json(%s)" % value, "json") if type == "other" else value, type) }}
{%- endmacro %}

{% macro at_path(value, type, steps, bind) %}
{% set json = "to_json(%s)" % value if type != "text" else "try_cast(%s as json)" % d.text(value) %}
json_extract_string({{ json }}, {{ bind(d.json_path(steps)) }})
{%- endmacro %}

{# A table's column may carry a collation such as NOCASE. #}
{% macro plain(value, type) %}
{{ '(%s collate "binary")' % d.text(value) if type in ("text", "other") else value }}
{%- endmacro %}

{% macro key(text) %}({{ text }}) collate "binary"{% endmacro %}

{% macro without_zero_fraction(text) %}regexp_replace({{ text }}, '^(-?[0-9]+)[.]0+$', '\1'){% endmacro %}

{% macro hash(salt, text) %}sha256({{ d.quoted(salt) }} || {{ text }}){% endmacro %}

{% macro double(value) %}cast({{ value }} as double){% endmacro %}

{% macro single(value) %}cast({{ value }} as float){% endmacro %}

{% macro flag(condition) %}cast({{ condition }} as tinyint){% endmacro %}

{% macro square(score) %}case when abs({{ score }}) <= 1 then {{ score }} * {{ score }} end{% endmacro %}

{% macro parse_number(text) %}try_cast({{ text }} as double){% endmacro %}

{% macro epoch(instant) %}epoch({{ instant }}){% endmacro %}

{% macro parse_time(text) %}epoch(try_cast({{ text }} as timestamptz)){% endmacro %}
