-- The SELECTs that read files. Each gives one row per row of a file.

-- name: union
{% for columns, scan in parts %}
select {% for name, sql in columns.items() %}{{ sql }} as {{ name }}{{ ", " if not loop.last }}{% endfor +%}
from {{ scan }}
{{ "union all" if not loop.last }}
{% endfor %}

-- name: extended
{# A scan with more columns, each of which may use those before it. `*` leaves out a reader's hidden columns. #}
{% for name, sql in added.items() | reverse %}
(select *, {% for column in hidden if name == added | first %}{{ column }}, {% endfor %}{{ sql }} as {{ name }} from
{% endfor %}
{{ scan }}{{ ")" * added | length }}

-- name: dated
-- From the inside out: parse the values, drop those that cannot be used, and derive the day.
select
{% for name, sql in outer.items() %}
    {{ sql }} as {{ name }},
{% endfor %}
    {{ shown | map("identifier") | join(", ") }}
from (
    select *{% for name, sql in checked.items() %}{{ " replace (" if loop.first }}
        {{ sql }} as {{ name }}{{ "," if not loop.last else "\n    )" }}{% endfor +%}
    from (
        select
{% for name, sql in columns.items() %}
            {{ sql }} as {{ name | identifier }}{{ "," if not loop.last }}
{% endfor %}
        from {{ scan }}
{% if where %}
        where {{ where }}
{% endif %}
    )
)

-- name: none
{# The same columns, for a set without files. #}
{% set types = {"value": "varchar", "id": "varchar" if text_ids else "bigint"} %}
select 0 as file, cast(null as date) as day, cast(null as timestamp) as moment, 0 as eligible
{% for role in roles if role.kind != "time" %}
    , cast(null as {{ types.get(role.kind, "double") }}) as {{ role.name }}
{% endfor %}
{% if roles | selectattr("name", "eq", "actual_0") | list %}
    , cast(null as varchar) as actual
{% endif %}
limit 0

-- name: read
with baserate_log as ({{ rows }})
{{ query }}

-- name: by_day
select day, count(*) from ({{ rows }}) where day is not null group by day

-- name: view
select * exclude (moment) from ({{ rows }})
