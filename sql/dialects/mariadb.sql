{# MariaDB 10.5 and later, where it differs from MySQL. #}

{% macro stop_after(seconds) %}set max_statement_time = {{ seconds }}{% endmacro %}
