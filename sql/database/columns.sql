-- No rows: only the names and types of the columns.
select * from {{ relation }}
where 1 = 0
{% if condition is defined %}
    and (
{{ condition }}
    )
{% endif %}
