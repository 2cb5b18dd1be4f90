-- Each day's figures, for every model or the one named by `model`.
select day, {{ keys }}, n, accuracy, balanced_accuracy, precision, recall, verdict, provisional
from daily_metrics
where source = {{ source | literal }} and segment is null{{ " and target is not null" if keys != "model" }}
{% if model %}
    and model = {{ model | literal }}
{% endif %}
order by {{ keys }}, day
