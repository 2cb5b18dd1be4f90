-- Aggregates for the positive class, for any DuckDB client. An undefined figure is null.
-- Counts become doubles first: a sum or a product of them can overflow an integer.
{# A sample can leave one side of a day's matrix null. `total` sums `cells` over the rows that have all of `needs`. #}
{% macro total(cells, needs) %}sum({{ cells | join("::double + ") }}::double) filter (where {{ needs | join(" is not null and ") }} is not null){% endmacro %}
{% macro share(part, whole) %}{{ total(part, whole) }} / nullif({{ total(whole, whole) }}, 0){% endmacro %}
{% set all = ["tp", "fp", "fn", "tn"] %}
create or replace macro precision_score(tp, fp) as {{ share(["tp"], ["tp", "fp"]) }};

create or replace macro recall_score(tp, fn) as {{ share(["tp"], ["tp", "fn"]) }};

create or replace macro specificity_score(tn, fp) as {{ share(["tn"], ["tn", "fp"]) }};

create or replace macro accuracy_score(tp, fp, fn, tn) as {{ share(["tp", "tn"], all) }};

create or replace macro balanced_accuracy_score(tp, fp, fn, tn) as
    ({{ share(["tp"], ["tp", "fn"]) }} + {{ share(["tn"], ["tn", "fp"]) }}) / 2;

create or replace macro f1_score(tp, fp, fn) as 2 * {{ share(["tp"], ["tp", "fp", "tp", "fn"]) }};

create or replace macro mcc_score(tp, fp, fn, tn) as
    ({{ total(["tp"], all) }} * {{ total(["tn"], all) }} - {{ total(["fp"], all) }} * {{ total(["fn"], all) }})
    / nullif(sqrt(
        {{ total(["tp", "fp"], all) }} * {{ total(["tp", "fn"], all) }}
        * {{ total(["tn", "fp"], all) }} * {{ total(["tn", "fn"], all) }}
    ), 0);
