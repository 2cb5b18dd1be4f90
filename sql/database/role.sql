{# One column, in the form that the counting query wants for a role of this kind. #}
{% set value = column.sql %}
{% if kind == "value" %}
{{ d.plain(value, column.type) }}
{% elif kind == "tag_list" %}
{{ d.tag_list(value, column.type) }}
{% elif kind in ("number", "score") %}
{{ d.number(value, column.type) }}
{% elif kind == "flag" %}
{{ d.tag_digit(value, column.type) }}
{% elif kind == "id" %}
{{ d.native_id(value) }}
{% elif kind == "shown" %}
{{ d.text(value) }}
{% elif column.type in ("single", "double") %}
{# Engines write a large float with an exponent. #}
{{ d.key("case when abs(%s) < 1e18 and %s = %s then %s else %s end"
    % (value, value, d.floor(value), d.text(d.whole(value)), d.text(value))) }}
{% else %}
{# As in files: 7.0 is 7, a UUID is the same in either case, and a word for "missing" is no id. #}
{% set id = "trim(%s)" % d.text(value) %}
{% set cleaned %}
case
            when lower({{ id }}) in ({% for text in empty %}{{ d.quoted(text) }}{{ ", " if not loop.last }}{% endfor %}) then null
            when {{ id }} like '________-____-____-____-____________' then lower({{ id }})
            when {{ id }} like '%.%0' then {{ d.without_zero_fraction(id) }}
            else {{ id }}
        end
{%- endset %}
{{ d.key(cleaned) }}
{% endif %}
