-- Erases a day, a model or a source. forget_segment.sql has the further steps for a segment's value.

-- name: sources
-- One that has never been counted still has findings.
select source from kept.sources union select source from kept.findings where source is not null order by 1;

-- name: model_names
select logged, model from kept.model_names where source = $source;

-- name: counted_names
select distinct model, 'model', null from kept.slices where source = $source and segment is null
union
select coalesce(value, $none), 'value', lower(segment) from kept.slices where source = $source and segment is not null
union
select text, 'label', null from (select unnest([spelling, class, answer]) as text from kept.spellings where source = $source)
where text <> ''
union
select target, 'label', null from kept.slices where source = $source and target is not null;

-- name: names_in_findings
select model, 'model', null from kept.findings where source = $source and model is not null
union
select coalesce(value, $none), 'value', lower(segment) from kept.findings
where source = $source and segment is not null;

-- name: choose
-- One row per day and model that loses rows. Duplicates and rejected rows are not kept by segment: they are
-- `unplaced`, and go only with the last of the model's other rows.
create or replace temp table forgotten as
with own as (
    select day, model, sum(n) as n, coalesce(sum(n) filter (actual not in ('', $assumed)), 0) as labelled
    from kept.slices
    where source = $source and target is null
{% if segment %}
        and lower(segment) = lower($segment) and coalesce(value, $none) = $value
{% else %}
        and segment is null {{ "and day = $day" if day }} {{ "and list_contains($models, model)" if models }}
{% endif %}
    group by all
),
unplaced as (
    select day, model, sum(n) as unplaced from kept.slices
    where source = $source and problem is not null and {{ "true" if segment else "false" }}
    group by all
)
select own.*, coalesce(unplaced, 0) as unplaced from own left join unplaced using (day, model);

-- name: rows_by_day
select day, sum(n)::bigint, sum(n + unplaced)::bigint from forgotten group by day order by day;

-- name: source
{% for table in tables %}
delete from kept.{{ table | identifier }} where source = $source;
{% endfor %}

-- name: model
{% for table in tables %}
delete from kept.{{ table | identifier }} where source = $source and list_contains($models, model);
{% endfor %}

-- name: model_in_others
-- With one column per model, the others are paired with the first, and their strata are named after it.
delete from kept.pairs where source = $source and rival_model = $model;
{% for table in grains %}
update kept.{{ table }} set stratum = substr(replace(', ' || stratum, ', ' || $model || ' ', ', (forgotten) '), 3)
where source = $source and contains(stratum, $model) and day in (select day from forgotten);
{% endfor %}
update kept.days set threshold = json_merge_patch(threshold, json_object($model, null))
where source = $source and json_type(threshold) = 'OBJECT';

-- name: days
create or replace temp table shortened as
select day, days.n as n_before, lost.n, lost.unplaced, lost.labelled
from (select day, sum(n) as n, sum(unplaced) as unplaced, sum(labelled) as labelled from forgotten group by day) lost
join (from kept.days where source = $source) days using (day);

-- A recount is held against this size, so it leaves out the rows that may have been among the erased.
update kept.days d set n = d.n - s.n - s.unplaced from shortened s where d.source = $source and d.day = s.day;

-- A hold's sizes are rows or else labels. It is over if the day lacked only what is now erased.
create or replace temp table amended_holds as
select h.day, h.n_after, h.n_before as n_held,
    greatest(h.n_before - if(h.n_before = s.n_before, s.n + s.unplaced, s.labelled), 0) as n_before
from kept.held h join shortened s using (day) where h.source = $source;
update kept.held h set n_before = a.n_before from amended_holds a where h.source = $source and h.day = a.day;
delete from kept.held where source = $source
    and day in (select day from amended_holds where n_after < n_held and n_after >= n_before);

-- The list of rejected rows does not say which model or segment a row had.
delete from kept.rejected where source = $source and day in (select day from shortened);

create or replace temp table emptied as
select day from shortened
where {{ "true" if day else "day not in (select day from kept.slices where source = $source)" }};
{% for table in tables %}
delete from kept.{{ table | identifier }} where source = $source and day in (select day from emptied);
{% endfor %}

-- name: spellings
select spelling, coalesce(class, answer) from kept.spellings where source = $source order by spelling;

-- name: unused_spellings
delete from kept.spellings
where source = $source
    and spelling not in (select unnest([actual, predicted]) from kept.slices where source = $source and segment is null)
    and spelling not in (select unnest([actual, predicted, class]) from kept.class_scores where source = $source);

-- name: weighing
-- The corrected weights add up to the volume, which is the rows or else their weights.
with days as (select distinct day, model from kept.sampling where source = $source)
select
    if(abs(sum(weight) - sum(n)) < abs(sum(weight) - sum(logged_weight)), 'n', 'weight'),
    not bool_or(provisional)
from kept.corrected_slices semi join days using (day, model)
where source = $source and segment is null
having count(*) > 0;

-- name: outdated_scores
delete from kept.daily_scores
where source = $source and day not in (select day from kept.daily_metrics where source = $source);

-- name: text
concat_ws(chr(10){% for column in columns %}, {{ column | identifier }}::varchar{% endfor %})

-- name: texts
select distinct {% include "store/forget.sql#text" %} from kept.{{ table | identifier }}
{{ "where source = $source" if source }};

-- name: rows_with_texts
delete from kept.{{ table | identifier }}
where {% include "store/forget.sql#text" %} in (select unnest($texts::varchar[])) {{ "and source = $source" if source }};

-- name: sources_with_text
{% for table, columns in tables.items() if columns %}
{{ "union" if not loop.first }}
select source from kept.{{ table | identifier }}
where source = $text or contains({% include "store/forget.sql#text" %}, $text)
{% endfor %}

-- name: view
select sql from duckdb_views() where database_name = 'store' and schema_name = 'main' and view_name = $name;

-- name: file
select path, rtrim(tags['storage_version'], '+'), block_size
from duckdb_databases() join pragma_database_size() using (database_name)
where database_name = 'store';

-- name: copy
attach {{ fresh | literal }} as fresh (storage_version {{ version | literal }}, block_size {{ block_size }});
copy from database store to fresh;
checkpoint fresh;
use memory;
detach fresh;
detach store;

-- name: attach
attach {{ path | literal }} as store (recovery_mode 'no_wal_writes');
use store;

-- name: files_with_rows
-- Of a trial count in `staged`: the numbers of the files that have the target's rows, or null if unknown.
select distinct file from staged
where true {{ "and day = $day" if day }} {{ "and list_contains($models, model)" if models }}
{% if column %}
    and grain = $grouping and coalesce({{ column }}, $none) = $value
{% else %}
    and grain = 'cells'
{% endif %}
order by file;

