{% if checks_repeats %}
-- Mostly no id repeats. To find that out takes a third as long as to sort the rows.
baserate_ids as (select count(id) > count(distinct id) as have_repeats from baserate_log),

{% endif %}
-- The day on which a row's model next wrote the same id. Rows of one moment are ordered by their content.
baserate_retried as{{ cte_hint }} (
    select baserate_log.*, lead(day) over (
        partition by id{{ ", " ~ d.exact("trim(%s)" % d.text("model")) if plan.columns.model }}{{ ", listed_day" if "listed_day" in carried }}
        order by case when day is null then 1 else 0 end{{ ", moment" if plan.columns.time }}
{% for name in ["predicted_0", "actual"][:1 if labels else 2] if plan.tasks.targets %}
            , {{ d.nulls_first(d.exact(name)) }}
{% endfor %}
{% for role in plan.roles if role.kind not in ("time", "id", "flag") and role.name != "model" %}
            , {{ d.nulls_first(d.exact(d.text(role.name)) if role.kind == "value" else role.name) }}
{% endfor %}
    ) as retried_on
    from baserate_log
{% if checks_repeats %}
    where (select have_repeats from baserate_ids)
    union all
    select baserate_log.*, null from baserate_log where not (select have_repeats from baserate_ids)
{% endif %}
),
