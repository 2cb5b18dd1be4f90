{% from "count/decisions.sql" import tag_decision with context %}
{% if plan.tasks.targets %}
{% set digits = [] %}
{% for target in plan.tasks.targets.values() %}
{% set _ = digits.append("flag_%d" % loop.index0 if target.predicted else tag_decision(loop.index0)) %}
{% endfor %}
-- The answer is the pattern of the tags that were predicted.
baserate_log as{{ cte_hint }} (
    select baserate_logged.*, {{ tags.pattern(d, digits) }} as predicted_0
    from baserate_logged{{ d.long_computed_once() }}
),
{% else %}
{# Some engines take few arguments, and none agree on what a null among them does. #}
{% set lowest = d.double("-1.7e308") %}
{% set highest = [] %}
{% for numbers in plan.scored_targets | batch(50) %}
{% set scores = [lowest] %}
{% for i in numbers %}
{% set _ = scores.append("coalesce(%s, %s)" % (d.double("target_score_%d" % i), lowest)) %}
{% endfor %}
{% set _ = highest.append(d.apart(d.greatest(scores))) %}
{% endfor %}
{% macro winner(among) %}
case
{% for i in among %}
            when target_score_{{ i }} = top_score then {{ d.text(bind(plan.targets[i])) }}
{% endfor %}
        end
{%- endmacro %}
-- The answer is the class with the highest score; of several, the first that is named.
baserate_log as{{ cte_hint }} (
    select ranked.*,
        coalesce({% for numbers in plan.scored_targets | batch(50) %}{{ d.apart(winner(numbers)) }}, {% endfor %}null) as predicted_0
    from (
        select baserate_logged.*, {{ d.greatest(highest) if highest[1:] else highest[0] }} as top_score
        from baserate_logged{{ d.long_computed_once() }}
    ) ranked{{ d.long_computed_once() }}
),
{% endif %}
