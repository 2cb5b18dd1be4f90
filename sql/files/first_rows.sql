{% from "files/values.sql" import text %}
-- The first rows of a file, as text.
select
{% for column in columns %}
    {{ text(column.sql, column.type) | trim }}{{ "," if not loop.last }}
{% endfor %}
from {{ scan }}
limit {{ most }}
