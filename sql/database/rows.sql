{# A condition may be the user's, and end in a comment. #}
select
{% for name, expression in columns.items() %}
        {{ expression }} as {{ name }}{{ "," if not loop.last }}
{% endfor %}
    from {{ relation }}
{% for condition in conditions %}
    {{ "where" if loop.first else "and" }} (
        {{ condition }}
    )
{% endfor %}
