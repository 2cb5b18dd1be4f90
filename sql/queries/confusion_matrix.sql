-- Rows by true and predicted class over the last `days` days, for every model or the one named by `model`.
with recent as (
    select * from {{ (source ~ "_counts") | identifier }} where not provisional and day <= current_date + 1
)
select {{ keys }}, actual, predicted, sum(n) as n,
    sum({{ size }}) / sum(sum({{ size }})) over (partition by {{ keys }}, actual) as share_of_actual
from recent
where day > (select max(day) from recent) - {{ days | int }}
{% if model %}
    and model = {{ model | literal }}
{% endif %}
group by {{ keys }}, actual, predicted
order by {{ keys }}, actual, predicted
