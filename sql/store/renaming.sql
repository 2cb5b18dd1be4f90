-- name: make_room
create or replace temp table outdone as
select if(newer.n >= older.n, $old, $new) as source, day
from (from kept.days where source = $old) older join (from kept.days where source = $new) newer using (day);
{% for table in tables %}
{% if table in ("sources", "spellings", "cursors", "model_names", "set_aside", "undated", "rejected") %}
delete from kept.{{ table }} where source = $old;
{% elif table == "findings" %}
delete from kept.findings where source = $old and date in (select date from kept.findings where source = $new);
{% elif table == "label_feed" %}
delete from kept.label_feed where source = $old and day in (select day from kept.label_feed where source = $new);
{% elif table != "restatements" and table in by_day %}
delete from kept.{{ table }} where (source, day) in (select source, day from outdone);
{% endif %}
{% endfor %}

-- name: rename
{% for table in tables %}
update kept.{{ table }}
set source = $new{{ ", model = if(model = $old, $new, model)" if table in by_model }}
where source = $old;
{% endfor %}
