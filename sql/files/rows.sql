-- The SELECTs that read files. Each gives one row per row of a file.

-- name: union
{% for columns, scan in parts %}
select {% for name, sql in columns.items() %}{{ sql }} as {{ name }}{{ ", " if not loop.last }}{% endfor +%}
from {{ scan }}
{{ "union all" if not loop.last }}
{% endfor %}

-- name: timed
{# Outside these years a time is a placeholder, such as 0001-01-01 or 9999-12-31, or was misread. #}
select {{ day }} as day, {{ moment }} as moment, {{ columns | map("identifier") | join(", ") }}
from (
{% if times %}
    select * replace (
{% for name in times %}
        case when {{ name }} between timestamp '1900-01-02' and timestamp '2300-01-01' then {{ name }} end as {{ name }}{{ "," if not loop.last }}
{% endfor %}
    ) from (
{% endif %}
    select
{% for name, sql in times.items() %}
        {{ sql }} as {{ name }},
{% endfor %}
{% if position %}
        {{ position }} as baserate_position,
{% endif %}
{% for name, sql in columns.items() %}
        {{ sql }} as {{ name | identifier }}{{ "," if not loop.last }}
{% endfor %}
    from {{ scan | indent(4) }}
{% if where %}
    where {{ where }}
{% endif %}
{% if times %}
    )
{% endif %}
)

-- name: none
{% set types = {"value": "varchar", "id": "varchar" if text_ids else "bigint"} %}
select 0 as file, cast(null as date) as day, cast(null as timestamp) as moment, 0 as eligible
{% for role in roles if role.kind != "time" %}
    , cast(null as {{ types.get(role.kind, "double") }}) as {{ role.name }}
{% endfor %}
limit 0

-- name: read
with baserate_log as ({{ rows }})
{{ query }}

-- name: view
select * exclude (moment) from ({{ rows }})
