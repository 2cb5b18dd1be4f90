{# The query at the foot of the page. A window with gaps may have skipped an incomplete day, which is provisional. #}
select {{ keys }}, sum(n) as n,
    sum(correct) / sum({{ size }}) as accuracy{{ "," if binary }}
{% if binary %}
    recall_score(tp, fn) as recall,
    precision_score(tp, fp) as precision
{% endif %}
from {{ source }}_counts
where day between '{{ first }}' and '{{ last }}'{{ " and not provisional" if has_gaps }}
group by {{ keys }};
