-- Aggregates for the positive class, for any DuckDB client. An undefined figure is null.
-- Sums become doubles first: a product of counts overflows an integer.
{# A sample can leave one side of a day's matrix null. `total` then leaves out the other side too. #}
{% macro total(cells, needs) %}(sum({{ cells }}) filter (where {{ needs }} is not null))::double{% endmacro %}
{% set all = "tp + fp + fn + tn" %}
create or replace macro precision_score(tp, fp) as sum(tp)::double / nullif(sum(tp + fp), 0);

create or replace macro recall_score(tp, fn) as {{ total("tp", "fn") }} / nullif(sum(tp + fn), 0);

create or replace macro specificity_score(tn, fp) as {{ total("tn", "fp") }} / nullif(sum(tn + fp), 0);

create or replace macro accuracy_score(tp, fp, fn, tn) as {{ total("tp + tn", all) }} / nullif(sum({{ all }}), 0);

create or replace macro balanced_accuracy_score(tp, fp, fn, tn) as
    ({{ total("tp", "fn") }} / nullif(sum(tp + fn), 0) + {{ total("tn", "fp") }} / nullif(sum(tn + fp), 0)) / 2;

create or replace macro f1_score(tp, fp, fn) as 2 * {{ total("tp", "fp + fn") }} / nullif(sum(tp + fn + tp + fp), 0);

create or replace macro mcc_score(tp, fp, fn, tn) as
    ({{ total("tp", all) }} * {{ total("tn", all) }} - {{ total("fp", all) }} * {{ total("fn", all) }})
    / nullif(sqrt(
        {{ total("tp + fp", all) }} * {{ total("tp + fn", all) }}
        * {{ total("tn + fp", all) }} * {{ total("tn + fn", all) }}
    ), 0);
