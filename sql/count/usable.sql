{# Which counts and weights can be used. The count and the list of rejected rows must agree on it. #}

{% macro is_usable_count(frequency) %}
{{ frequency }} between 0 and 1e15 and {{ frequency }} = {{ d.floor(frequency) }}
{%- endmacro %}

{% macro is_unusable_weight(weight) %}
{{ weight }} is null or {{ weight }} not between 0 and 1e15
{%- endmacro %}
