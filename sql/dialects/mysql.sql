{# MySQL 8.0.17 and later. MariaDB starts from these too. #}

{# A TIMESTAMP column is read in the session's zone. #}
{% macro on_connect(seconds) %}
set session transaction read only
set time_zone = '+00:00'
{{ d.stop_after(seconds) }}
{% endmacro %}

{% macro stop_after(seconds) %}set max_execution_time = {{ seconds * 1000 }}{% endmacro %}

{% macro name(text) %}`{{ text | replace("`", "``") }}`{% endmacro %}

{% macro quoted(text) %}'{{ text | replace("\\", "\\\\") | replace("'", "''") }}'{% endmacro %}

{% macro limit(rows) %}limit {{ rows }}{% endmacro %}

{% macro nulls_first(value) %}{{ value }}{% endmacro %}

{% macro text(value) %}cast({{ value }} as char character set utf8mb4){% endmacro %}

{% macro readable(column, type) %}
case when json_type({{ column }}) <> 'NULL' then json_unquote({{ column }}) end
{%- endmacro %}

{# To MySQL, anything but a list is its own item 0. #}
{% macro at_path(value, type, steps, bind) %}
{% set json = value if type == "json" else "if(json_valid(%s), %s, null)" % (d.text(value), d.text(value)) %}
{% macro extract(steps) %}json_extract({{ json }}, {{ bind(d.json_path(steps)) }}){% endmacro %}
case when true{% for step in steps %}{% if step == 0 %} and json_type({{ extract(steps[:loop.index0]) }}) = 'ARRAY'{% endif %}{% endfor +%}
    then {{ d.readable(extract(steps), "json") }}
end
{%- endmacro %}

{% set has_strict_collations = true %}

{% macro collation_of(text) %}collation({{ text }}){% endmacro %}

{# A collation's name starts with that of its character set. #}
{% macro collated(text, collation) %}
convert({{ text }} using {{ d.name(collation.partition("_")[0]) }}) collate {{ d.name(collation) }}
{%- endmacro %}

{# The default collation would merge 'a', 'A' and 'á'. #}
{% macro exact(value) %}cast({{ value }} as binary){% endmacro %}

{# The only boolean type is BIT, which would arrive as a byte. #}
{% macro plain(value, type) %}
{{ value ~ " + 0" if type == "boolean" else d.text(value) if type in ("text", "other") else value }}
{%- endmacro %}

{# The server indexes a derived table only on a short key. On a TEXT id it would compare every pair of rows. #}
{% macro key(text) %}unhex(sha2({{ text }}, 256)){% endmacro %}

{% macro without_zero_fraction(text) %}
case when {{ text }} regexp '^-?[0-9]+[.]0+$' then substring_index({{ text }}, '.', 1) else {{ text }} end
{%- endmacro %}

{% macro hash(salt, text) %}sha2(concat({{ d.quoted(salt) }}, {{ text }}), 256){% endmacro %}

{% macro joined(texts) %}concat({{ texts | join(", ") }}){% endmacro %}

{% macro whole(number) %}cast({{ number }} as signed){% endmacro %}

{% macro double(value) %}cast({{ value }} as double){% endmacro %}

{% macro single(value) %}cast({{ value }} as float){% endmacro %}

{% macro flag(condition) %}({{ condition }}){% endmacro %}

{# A bare cast would read any other text as 0. #}
{% macro parse_number(text) %}
case when {{ text }} regexp '{{ d.number_pattern }}' then {{ d.double(text) }} end
{%- endmacro %}

{% macro timestamp(text) %}cast({{ text }} as datetime){% endmacro %}

{% macro instant(text) %}cast(left({{ text }}, 19) as datetime){% endmacro %}

{# A lax `sql_mode` lets in a month or day of 0, and 30 February. #}
{% set has_impossible_dates = true %}

{% macro is_real_date(value) %}
coalesce(dayofmonth({{ value }}) between 1 and dayofmonth(last_day({{ value }})), false)
{%- endmacro %}

{% macro days_between(first, last) %}datediff({{ last }}, {{ first }}){% endmacro %}

{% macro epoch(instant) %}(timestampdiff(microsecond, '1970-01-01', {{ instant }}) / 1e6){% endmacro %}

{% macro days_after_1970(days) %}date '1970-01-01' + interval ({{ days }}) day{% endmacro %}

{# The offset is taken apart by hand: MariaDB's cast ignores it. #}
{% macro parse_time(text) %}
{% set local = "cast(regexp_substr(%s, '^.{10}(.[0-9:]+([.][0-9]{1,6})?)?') as datetime(6))" % text %}
{% set offset = "replace(coalesce(regexp_substr(substr(%s, 12), '[-+].*'), ''), ':', '')" % text %}
case when {{ text }} regexp '{{ d.time_pattern }}' then
    {{ d.epoch(local) }} - if({{ offset }} like '-%', -1, 1)
        * (3600 * concat('0', substr({{ offset }}, 2, 2)) + 60 * concat('0', substr({{ offset }}, 4, 2)))
end
{%- endmacro %}
