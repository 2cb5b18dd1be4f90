-- The latest label of each id, so that the join cannot multiply rows.
baserate_labels as (
    select
        id as label_id,
{% if plan.labels.time %}
        day as labelled_on,
{% endif %}
{% if labels.from_files %}
        file as label_file,
{% endif %}
{% if plan.labels.weight and plan.tasks.empty_tags == "none" %}
        weight as label_weight,
{% elif plan.labels.weight %}
        {# A row that still waits for its label needs no weight. #}
        case when coalesce(trim({{ d.text("actual") }}), '') = '' then 1 else weight end as label_weight,
{% endif %}
{% if plan.tasks.multi_label and not plan.targets %}
        {# An empty list of tags may be a label, unlike no list at all. #}
        coalesce({{ d.text("actual") }}, '') as actual
{% else %}
        actual
{% endif %}
    from (
        select given.*, row_number() over (
            partition by id
            order by
{% if labels.from_files or plan.labels.time %}
                case when moment is null then 1 else 0 end, moment desc,
{% endif %}
                case when actual is null then 1 else 0 end, {{ d.exact(d.text("actual")) }} desc
{% if plan.labels.weight %}
                , coalesce(weight, -1) desc
{% endif %}
        ) as recency
        from ({{ labels.sql }}) given
        where id is not null
    ) ranked
    where recency = 1
),
