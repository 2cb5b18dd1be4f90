{# DuckDB: for files, and for a DuckDB database. #}

{% set has_grouping_sets = true %}

{% macro text(value) %}cast({{ value }} as varchar){% endmacro %}

{# The value in a form that groups and sorts by its bytes. #}
{% macro exact(value) %}{{ value }}{% endmacro %}

{% macro double(value) %}cast({{ value }} as double){% endmacro %}

{% macro single(value) %}cast({{ value }} as float){% endmacro %}

{% macro days_between(first, last) %}{{ last }} - {{ first }}{% endmacro %}
