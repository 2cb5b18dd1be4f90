{# Trino. #}

{% set use_grouping_sets = true %}

{% macro on_connect(seconds) %}
set session query_max_run_time = '{{ seconds }}s'
{% endmacro %}

{# Trino compiles an expression to one Java method, of 64 KB at most, but what `try` holds to another. #}
{% macro apart(expression) %}try({{ expression }}){% endmacro %}

{# Each part of a union would be planned and run on its own. #}
{% macro constants(names, rows) %}
select * from (values {% for row in rows %}({{ row | join(", ") }}){{ ", " if not loop.last }}{% endfor %}) given ({{ names | join(", ") }})
{%- endmacro %}

{# It works each column out once anyway, and a limit would gather the rows in one place. #}
{% macro long_computed_once() %}{% endmacro %}

{% macro text(value) %}cast({{ value }} as varchar){% endmacro %}

{# A list cannot be cast to text, and nor can JSON that holds one. #}
{% macro readable(column, type) %}
{% if type == "list" %}
json_format(cast({{ column }} as json))
{%- else %}
coalesce(json_extract_scalar({{ column }}, '$'), nullif(json_format({{ column }}), 'null'))
{%- endif %}
{% endmacro %}

{# A cast would spell the label 1.0 as 1.0E0. #}
{% macro plain(value, type) %}
{% if type in ("single", "double") %}
case when {{ value }} is not null then format('%s', {{ value }}) end
{%- else %}
{{ d.text(value) if type == "other" else value }}
{%- endif %}
{% endmacro %}

{# Trino compiles what `try` holds apart. Without that, a few uses of a path make a query too large. #}
{% macro at_path(value, type, steps, bind) %}
{% set json = "cast(%s as json)" % value if type != "text" else "json_parse(%s)" % d.text(value) %}
{% set arguments = "parsed, %s" % bind(d.json_path(steps)) %}
try(transform(array[{{ json }}], parsed ->
    coalesce(json_extract_scalar({{ arguments }}), nullif(json_format(json_extract({{ arguments }})), 'null'))
)[1])
{%- endmacro %}

{% macro json_path(steps) %}
${% for step in steps %}[{{ step if step is integer else '"%s"' % d.json_key(step) }}]{% endfor %}
{% endmacro %}

{% macro without_zero_fraction(text) %}regexp_replace({{ text }}, '^(-?[0-9]+)[.]0+$', '$1'){% endmacro %}

{% macro hash(salt, text) %}lower(to_hex(sha256(to_utf8({{ d.quoted(salt) }} || {{ text }})))){% endmacro %}

{% macro flag(condition) %}cast({{ condition }} as integer){% endmacro %}

{% macro parse_number(text) %}try_cast({{ text }} as double){% endmacro %}

{% macro days_between(first, last) %}date_diff('day', {{ first }}, {{ last }}){% endmacro %}

{% macro epoch(instant) %}to_unixtime({{ instant }}){% endmacro %}

{% macro days_after_1970(days) %}date_add('day', cast({{ days }} as integer), date '1970-01-01'){% endmacro %}

{% macro parse_time(text) %}
to_unixtime(try(cast(replace({{ text }}, 'T', ' ') as timestamp(6) with time zone)))
{%- endmacro %}
