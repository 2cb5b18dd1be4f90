-- The demo's logs. Every draw is a hash of a row's number, so they are the same each time.
create temp macro draw(id, stream) as (hash(id * 16 + stream) % 1000000 + 0.5) / 1000000;
create temp macro noise(id, stream) as sqrt(-2 * ln(draw(id, stream))) * cos(2 * pi() * draw(id, stream + 8));

-- One row per payment and model. A score is a logistic curve of `signal` times the truth, plus noise; `bias`
-- sets how readily a model flags.
create temp table log as
with payments as (
    select
        id,
        {{ days }} - 1 - id // {{ per_day }} as days_ago,
        ({{ last | literal }} - days_ago::integer)::timestamp + to_seconds(id % {{ per_day }} * 86400 // {{ per_day }}) as scored_at,
        ['north', 'north', 'south', 'east', 'west'][1 + floor(5 * draw(id, 0))::integer] as region,
        case when draw(id, 1) < 0.5 then 'web' when draw(id, 1) < 0.92 then 'store' else 'phone' end
            as channel,
        draw(id, 2) < 0.01 as is_fraud,
        round(exp(3.6 + 0.7 * noise(id, 3) + if(is_fraud, 0.5, 0)), 2) as amount,
        noise(id, 4) as luck
    from range({{ days * per_day }}) numbers(id)
),
scored as (
    select *,
        case
            when model = 'fraud-v2' and region = 'east' and days_ago < {{ delay }} + 4 then 2.5
            when model = 'fraud-lite' and channel = 'phone' then 0.8
            else usual_signal
        end as signal,
        model = 'fraud-lite' and region = 'south' and days_ago < 3 as has_no_input,
        round(1 / (1 + exp(-steepness * (if(has_no_input, 0, if(is_fraud, signal, 0) + luck) - bias))), 5) as score
    from payments, (values
        ('fraud-v3', 4.4, 3.0, 3.6),
        ('fraud-v2', 4.3, 3.0, 3.6),
        ('fraud-lite', 4.3, 2.9, 3.4),
        ('fraud-v1', 3.0, 7.5, 0.6)
    ) models(model, usual_signal, bias, steepness)
)
select id as payment_id, scored_at, model, region, channel, amount, score, if(is_fraud, 'fraud', 'legit') as outcome
from scored;

copy log to {{ payments | literal }} (format parquet);

-- One row per fraud that has been reported so far. One that scored high is confirmed sooner.
copy (
    select payment_id, outcome,
        scored_at::date + least(-ln(draw(payment_id, 13)) * if(score >= 0.5, 1, 3), {{ delay }})::integer as reported_on
    from log
    where model = 'fraud-v3' and outcome = 'fraud' and reported_on <= {{ last | literal }}
    order by reported_on, payment_id
) to {{ chargebacks | literal }} (format csv);

-- One row per post. Moderators review half of the flagged posts, and a random 2% of the others.
create temp table posts as
select
    id as post_id,
    ({{ last | literal }} - ({{ days }} - 1 - id // {{ per_day }})::integer)::timestamp
        + to_seconds(id % {{ per_day }} * 86400 // {{ per_day }}) as posted_at,
    ['en', 'en', 'es', 'de'][1 + floor(4 * draw(id, 5))::integer] as language,
    draw(id, 6) < 0.02 as is_abuse,
    round(1 / (1 + exp(-2.8 * (if(is_abuse, 2.9, 0) + noise(id, 7) - 2.8))), 5) as score,
    draw(id, 1) < if(score >= 0.5, 0.5, 0.02) as is_reviewed
from range({{ days * per_day }}) numbers(id);

copy (select post_id, posted_at, language, score from posts) to {{ posts | literal }} (format parquet);
copy (select post_id, if(is_abuse, 'abuse', 'fine') as decision from posts where is_reviewed order by post_id)
    to {{ reviews | literal }} (format csv);
