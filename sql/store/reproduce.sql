select {{ keys }}, sum(n) as n,
    sum(correct) / sum({{ size }}) as accuracy{{ "," if binary }}
{% if binary %}
    recall_score(tp, fn) as recall,
    precision_score(tp, fp) as precision
{% endif %}
from {{ source }}_counts
where day between '{{ first }}' and '{{ last }}'
group by {{ keys }};
