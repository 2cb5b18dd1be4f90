-- Lists the rows that the counting query sums.

-- name: by_day
-- Each row again under each earlier day on which it could make a duplicate. Duplicates are then looked for within
-- one `listed_day`, so a filter on the day keeps the search from sorting the whole log.
select log.*, log.day - back::integer as listed_day from ({{ log.sql }}) log cross join range({{ days }} + 1) steps(back)

-- name: predictions
-- One row per prediction that is counted.
{% include "count/steps.sql" %}


baserate_listed as (
    select *{{ " replace (listed_day as day)" if "listed_day" in carried }}
    from baserate_predictions
    where {{ "problem is null" if "problem" in keys else "true" }}
{% if "listed_day" in carried %}
        and day = listed_day
{% endif %}
{% if plan.columns.count %}
        and frequency > 0
{% endif %}
)

select * from baserate_listed
