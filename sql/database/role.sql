{# One column, in the form that the counting query wants for a role of this kind. #}
{% set value = column.sql %}
{% if kind == "value" %}
{{ d.plain(value, column.type) }}
{% elif kind in ("number", "score") %}
{{ d.number(value, column.type) }}
{% elif kind == "id" %}
{{ d.native_id(value) }}
{% elif kind == "shown" %}
{{ d.text(value) }}
{% elif column.type in ("single", "double") %}
{# Engines write a large float with an exponent. #}
{{ d.key("case when abs(%s) < 1e18 and %s = %s then %s else %s end"
    % (value, value, d.floor(value), d.text(d.whole(value)), d.text(value))) }}
{% else %}
{{ d.key("nullif(%s, '')" % d.without_zero_fraction("trim(%s)" % d.text(value))) }}
{% endif %}
