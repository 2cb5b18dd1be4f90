-- What counting hands to the store: one row a group of the counting query.
create or replace temp table counted (
{% for name, type in columns.items() %}
    {{ name }} {{ type }}{{ "," if not loop.last }}
{% endfor %}
)
