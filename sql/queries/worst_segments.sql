-- The segment values where a model's weakest class is found least often, over the last `days` days.
with recent as (
    select * from {{ (source ~ "_segment_counts") | identifier }} where not provisional and day <= current_date + 1
),
classes as (
    select {{ keys }}, segment, value, actual as class, sum(n) as cases,
        sum(correct) / sum({{ size }}) as recall
    from recent
    where day > (select max(day) from recent) - {{ days | int }}
    group by all
)
select * from classes
where cases >= 10
qualify row_number() over (partition by {{ keys }}, segment, value order by recall, class) = 1
order by recall, cases desc, {{ keys }}, segment, value
limit 20
