-- Aggregates for the positive class, for any DuckDB client. An undefined figure is null.
-- Sums become doubles first: a product of counts overflows an integer.
create or replace macro precision_score(tp, fp) as sum(tp)::double / nullif(sum(tp) + sum(fp), 0);

create or replace macro recall_score(tp, fn) as sum(tp)::double / nullif(sum(tp) + sum(fn), 0);

create or replace macro specificity_score(tn, fp) as sum(tn)::double / nullif(sum(tn) + sum(fp), 0);

create or replace macro accuracy_score(tp, fp, fn, tn) as
    (sum(tp) + sum(tn))::double / nullif(sum(tp) + sum(fp) + sum(fn) + sum(tn), 0);

create or replace macro balanced_accuracy_score(tp, fp, fn, tn) as
    (sum(tp)::double / nullif(sum(tp) + sum(fn), 0) + sum(tn)::double / nullif(sum(tn) + sum(fp), 0)) / 2;

create or replace macro f1_score(tp, fp, fn) as 2 * sum(tp)::double / nullif(2 * sum(tp) + sum(fp) + sum(fn), 0);

create or replace macro mcc_score(tp, fp, fn, tn) as
    (sum(tp)::double * sum(tn) - sum(fp)::double * sum(fn))
    / nullif(sqrt((sum(tp) + sum(fp))::double * (sum(tp) + sum(fn)) * (sum(tn) + sum(fp)) * (sum(tn) + sum(fn))), 0);
